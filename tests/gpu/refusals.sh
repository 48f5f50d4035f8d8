#!/bin/sh
# What gwcc says when a GPU build cannot be made. Usage: refusals.sh GWCC BACKEND GOOD_TARGET UNKNOWN_TARGET
set -eu
gwcc=$1 backend=$2 good=$3 unknown=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/odd, \$name"
cd "$work/odd, \$name"

# expect STATUS TEXT FLAG...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$gwcc" k.gw.c --backends "$backend" -I "$PWD" "$@" >log 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || { [ -n "$text" ] && ! grep -q "$text" log; }; then
        echo "gwcc $*: status $status, not $wanted with \"$text\""
        cat log
        exit 1
    fi
}

cat >types.h <<'END'
typedef struct pair {
#if defined(DIFFERS) && (defined(__CUDACC__) || defined(__HIP__))
    int extra;
#endif
    int values[2];
} pair;
END
cat >k.gw.c <<'END'
#include "types.h"
#include <gridwork/kernel.h>
GW_KERNEL void k(pair p, int *out)
{
    GW_SHARED int tile[ITEMS];
    tile[gw_local_id(0)] = gw_reduce(gw_this_group(), p.values[1], GW_ADD);
    gw_barrier();
    printf("%d\n", *out = tile[*out]);
}
END

expect 3 "unknown target '$unknown'" -DITEMS=64 "--$backend-arch" "$unknown"
expect 0 "" -DITEMS=64 --skip-unknown-targets --nvcc ./absent --hipcc ./absent
expect 1 "k.gw.c.3.*argument p of kernel k has size 8" -DITEMS=64 -DDIFFERS "--$backend-arch" "$good"
expect 1 "k.gw.c:3.*80256" -DITEMS=20000 "--$backend-arch" "$good"
for folder in first second; do
    expect 0 "" "-DSECOND(a,b)=b" "-DITEMS=SECOND(1,64)" "--$backend-arch" "$unknown,$good" --skip-unknown-targets --save-temps $folder
done
# The same source gives the same image.
cmp first/*"$good".* second/*"$good".*

cat >k.gw.c <<'END'
#include <gridwork/kernel.h>
GW_KERNEL void k(int *p, int n)
{
    volatile int own[50000];
    own[n] = *p;
    *p = own[gw_local_id(0)];
}
END
expect 1 "k.gw.c:2.*has 2000.. bytes of private data" "--$backend-arch" "$good"
