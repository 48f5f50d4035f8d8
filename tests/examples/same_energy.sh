#!/bin/sh
# Usage: same_energy.sh PROGRAM STEPS SIZE DEVICE...
# molecular_dynamics prints the same energies, to the last digit, on each device as on one thread.
set -eu
program=$1 steps=$2 size=$3
shift 3

energies() {
    printed=$(GW_DEVICE=$1 "$program" "$steps" "$size")
    echo "$printed" | grep energy
}

want=$(energies cpu,threads=1)
echo "$want"
for device; do
    got=$(energies "$device")
    [ "$got" = "$want" ] || { printf 'but %s gives\n%s\n' "$device" "$got"; exit 1; }
done
