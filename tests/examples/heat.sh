#!/usr/bin/env bash
# Usage: heat.sh MPIRUN PROGRAM [GRIDWORK_COMMAND]
# The heat example under Open MPI: the same bits from 1, 2 and 4 ranks, no more threads than cores, and no report
# from the check device.
set -euo pipefail
mpirun=$1 heat=$2 gridwork=${3:-}
"$mpirun" --version | grep -q 'Open MPI\|OpenRTE' || { echo "Skipped: the options here are Open MPI's" && exit 77; }
unset OMP_NUM_THREADS
export GW_DEVICE=cpu OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Shared memory only; and Open MPI leaves its own allocations behind.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none ASAN_OPTIONS=detect_leaks=0

problem() { echo "FAIL: $1" && exit 1; }
job=("$mpirun" --oversubscribe --bind-to none -n)

for arguments in '4 9' '67 40'; do
    for ranks in 1 2 4; do
        # shellcheck disable=SC2086 # a list of numbers
        output=$("${job[@]}" $ranks "$heat" $arguments)
        result=$(grep checksum <<<"$output")
        [[ $ranks != 1 ]] || alone=$result
        [[ $result == "$alone" ]] || problem "$ranks ranks give '$result', and one gives '$alone'"
        threads=$(awk '/processors:/ { sum += $NF } END { print sum }' <<<"$output")
        ((threads == ranks * ($(nproc) > ranks ? $(nproc) / ranks : 1))) ||
            problem "$ranks ranks run $threads threads on $(nproc) cores"
    done
done
output=$(OMP_NUM_THREADS=3 "${job[@]}" 2 "$heat" 8 1)
[[ $output == *'processors: 3'* ]] || problem "OMP_NUM_THREADS was not followed: $output"

if [[ -n $gridwork ]]; then
    output=$("$gridwork" check -- "${job[@]}" 4 "$heat" 21 6 2>&1) || problem "$output"
    [[ $output == *'Rank 3: 6 rows on check'* && $output != *warning* ]] || problem "$output"
fi
