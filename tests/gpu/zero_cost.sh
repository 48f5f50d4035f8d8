#!/usr/bin/env bash
# Usage: zero_cost.sh GWCC TWINS_FOLDER TARGET
# Each kernel's whole-group entry may have 3% more instructions than its native twin, and no more registers.
# The few that `allowance` names may have more.
# It needs $NVCC for an NVIDIA target, and $HIPCC and the folder $LLVM_PROGRAMS for an AMD one.
set -euo pipefail
gwcc=$1 twins=$2 target=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure_VENDOR SIDE ENTRY prints instructions and registers.

# An instruction is 16 bytes, and NOPs pad the end.
measure_cuda() {
    local offset bytes
    read -r offset bytes < <(readelf -SW "$work/$1.image" 2>/dev/null |
        sed -n "s/.* \.text\.$2  *PROGBITS  *[0-9a-f]* \([0-9a-f]*\) \([0-9a-f]*\) .*/\1 \2/p")
    od -An -v -w16 -tx2 -j "0x$offset" -N "0x$bytes" "$work/$1.image" | awk '$1 !~ /918$/ { last = NR } END { printf "%d ", last }'
    sed -n "/Function properties for $2\$/,/Used/s/.*Used \([0-9]*\) registers.*/\1/p" "$work/$1.report"
}

# Vector registers: scalar ones, at these counts, limit nothing.
measure_hip() {
    "$LLVM_PROGRAMS/llvm-objdump" -d --mcpu="$target" --disassemble-symbols="$2" "$work/$1.image" |
        awk '/^\t/ { count++; if ($1 != "s_nop" && $1 != "s_code_end") last = count } END { printf "%d ", last }'
    "$LLVM_PROGRAMS/llvm-readelf" --notes "$work/$1.image" | sed -n "/\.name: *$2\$/,/vgpr_count/s/.*\.vgpr_count: *//p"
}

# Prints the instructions allowed, as a percentage of the twin's, and the registers allowed beyond the twin's.
# A kernel with no declared group size also holds code for partial sets, which whole ones skip.
allowance() {
    case $1 in
    group_sum) echo 105 0 ;;
    any_scan) echo 150 0 ;;
    any_team_sum) echo 335 3 ;;
    *) echo 103 0 ;;
    esac
}

case $target in sm_*) vendor=cuda ;; *) vendor=hip ;; esac
"$gwcc" "$twins/twins.gw.c" -o "$work/twins.o" --backends $vendor "--$vendor-arch" "$target" --save-temps "$work"
if [ $vendor = cuda ]; then
    "$NVCC" -cubin -arch="$target" -Xptxas=-v "$work/twins.compute_${target#sm_}.ptx" -o "$work/ours.image" 2>"$work/ours.report"
    "$twins/build-twins" "$target" "$work/native.image" -Xptxas=-v 2>"$work/native.report"
else
    mv "$work/twins.$target.hsaco" "$work/ours.image"
    "$twins/build-twins" "$target" "$work/native.image"
fi

passed=0
printf '%-14s %12s %9s   (Gridwork / native)\n' "$target" instructions registers
for kernel in $(grep -oP '^GW_KERNEL.* void \K\w+' "$twins/twins.gw.c" | xargs); do
    read -r count registers <<<"$(measure_$vendor ours "gw_entry_${kernel}_0_whole")"
    read -r native_count native_registers <<<"$(measure_$vendor native "$kernel")"
    read -r percent spare <<<"$(allowance "$kernel")"
    verdict=
    if ((count > 0 && registers > 0 && count * 100 <= native_count * percent && registers <= native_registers + spare)); then
        passed=$((passed + 1))
    else
        verdict=FAIL
    fi
    printf '%-14s %12s %9s   %s\n' "$kernel" "$count / $native_count" "$registers / $native_registers" "$verdict"
done
[ $passed = 13 ]
