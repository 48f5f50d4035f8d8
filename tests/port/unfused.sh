#!/bin/sh
# The scalar engine's code keeps __fadd_rn and its kin apart where it may fuse. Usage: unfused.sh GWCC OBJDUMP
set -eux
gwcc=$1 objdump=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >k.cu <<'END'
__global__ void k(float *f, double *d)
{
    f[0] = __fadd_rn(f[1] * f[2], f[3]) + __fmul_rn(f[4], f[5]);
    d[0] = __dsub_rn(d[1], d[2] * d[3]) - __dmul_rn(d[4], d[5]);
#ifdef PLAIN
    f[6] = f[7] * f[8] + f[9];
#endif
}
END
fusions() {
    "$gwcc" k.cu --backends cpu --no-vector --no-check "$@" -- -mfma -ffp-contract=fast &&
        "$objdump" -d k.gw.o | grep -Ec 'vfn?m(add|sub)'
}
test "$(fusions -DPLAIN)" -gt 0
test "$(fusions)" = 0
