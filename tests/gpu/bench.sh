#!/bin/sh
# Usage: bench.sh BENCHMARK TWINS_FOLDER
# The benchmark fails where a kernel and its twin disagree. Its times mean nothing here.
set -eu
image=$(mktemp)
trap 'rm -f "$image"' EXIT
"$2/build-twins" compute_80 "$image"
printed=$("$1" "$image")
echo "$printed"
[ "$(echo "$printed" | grep -c ' 64x64 ')" = 13 ]
echo "$printed" | grep -q '^submit and wait'
