#!/bin/sh
# Usage: programs.sh PROGRAM ARGUMENTS...
# Runs an example that checks itself against plain C, with each list of arguments: on the default device, on the
# scalar engine, and with sub-groups of 64. GW_TEST_FULL=1 adds its default size.
set -eu
program=$1
shift
[ "${GW_TEST_FULL-}" != 1 ] || set -- "$@" ''

for device in "${GW_DEVICE-}" cpu,engine=scalar cpu,like=gfx90a; do
    for arguments; do
        # shellcheck disable=SC2086 # a list of numbers
        printed=$(GW_DEVICE=$device "$program" $arguments)
        echo "$printed" | grep 'plain C agrees'
    done
done

refuses() {
    if printed=$(GW_DEVICE=$1 "$program" "$2" 2>&1); then return 1; fi
    echo "$printed" | grep "^error: .*$3"
}
refuses abacus 1 abacus
refuses cpu -1 "not '-1'"
refuses cpu 1e3 "not '1e3'"
refuses cpu 99999999999 "not '99999999999'"
