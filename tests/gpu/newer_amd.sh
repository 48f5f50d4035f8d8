#!/bin/sh
# Builds for the AMD targets that an old hipcc does not know. Usage: newer_amd.sh GWCC KERNEL_FILE...
set -eu
if [ -z "${GW_ROCM_DEVICE_LIBS:-}" ]; then
    echo "skipped: GW_ROCM_DEVICE_LIBS is not set; see docs/gpus.md"
    exit 77
fi
gwcc=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for file; do
    "$gwcc" "$file" -o "$work/kernels.o" --backends hip --hip-arch gfx942,gfx1100,gfx1201
    for target in gfx942 gfx1100 gfx1201; do
        grep -q "amdgcn-amd-amdhsa--$target" "$work/kernels.o"
    done
done
