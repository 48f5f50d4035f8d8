#!/bin/sh
# Options that must reach a vendor's compiler. Usage: flags.sh GWCC BACKEND TARGET
set -eux
gwcc=$1 backend=$2 target=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >k.gw.c <<'END'
#include <gridwork/kernel.h>
GW_KERNEL void k(float *f, double *d) { f[0] = f[0] * f[1] - f[2], d[0] = d[0] * d[1] - d[2]; }
END

# build NAME FLAG...: NAME/code is PTX or assembly. ptxas may fuse whatever PTX does not round explicitly.
build() {
    name=$1
    shift
    "$gwcc" k.gw.c --backends "$backend" "--$backend-arch" "$target" --save-temps "$name" --header "$name.h" "$@"
    case $backend in
    cuda) cp "$name"/*.ptx "$name/code" ;;
    hip) "$LLVM_PROGRAMS/llvm-objdump" -d --mcpu="$target" "$name"/*.hsaco >"$name/code" ;;
    esac
}
fuses() {
    grep -Eq 'fma|mul\.f(32|64)' "$1/code"
}

case $backend in
cuda) own='--nvcc-flag --fmad=false' ;;
hip) own='--hipcc-flag -ffp-contract=off' ;;
esac
build fast --fp-contract=fast -- -ffp-contract=off
fuses fast
build option --fp-contract=off -- -ffp-contract=fast
build host -- -ffp-contract=off
# shellcheck disable=SC2086 # an option and its value
build own --fp-contract=fast $own -- -ffp-contract=off
for name in option host own; do
    if fuses $name || cmp -s fast.h $name.h; then exit 1; fi
done
"$gwcc" k.gw.c --fp-contract=on 2>&1 | grep "is off or fast, not 'on'"

# With these flags hipcc inlines only what it must, as newer releases do with a long function. gwcc would refuse a call.
[ "$backend" = hip ] || exit 0
echo '__global__ void k(int *p) { *p = [] { return threadIdx.x; }(); }' >k.cu
"$gwcc" k.cu --backends hip --hip-arch "$target" --hipcc-flag --hipcc-func-supp --hipcc-flag -fno-inline-functions
