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

if [ "$backend" = cuda ]; then
    # These fit only without padding.
    cat >k.gw.c <<'END'
#include <gridwork/kernel.h>
GW_KERNEL void k(int *p)
{
    GW_SHARED int a[6143], b[6145];
    a[p[0]] = b[p[1]] = 1;
    gw_barrier();
    *p = a[p[2]] + b[p[3]];
}
END
    expect 0 "" --cuda-arch "$good"

    cat >k.gw.c <<END
#include <gridwork/kernel.h>
GW_FUNC void say(const char *format, size_t n) { printf(format, n); }
GW_KERNEL void k(size_t n)
{
    say(n > 9 ? "%zx" : "%zo", n);
    printf("%hhu", (unsigned char)n);
    printf("$(printf '%%zu%.0s' $(seq 33))" $(printf ', n%.0s' $(seq 33)));
}
END
    expect 0 "k.gw.c: warning: printf on NVIDIA GPUs does not take '%hh', as in \"%hhu\"" --cuda-arch "$good" --save-temps kept
    grep -q "does not take more than 32 arguments" log
    [ "$(grep -Ec '= .37, 108, (120|111)}' kept/*.ptx)" = 2 ]
fi

# A call that stays a call is refused only where it needs the launch's ids.
cat >k.hip <<'END'
__device__ int walk(int *p, int n) { return n < 2 ? p[START] : walk(p, n - 1) ^ (walk(p, n - 2) + 1); }
__global__ void k(int *p, int n) { *p = walk(p, n); }
END
"$gwcc" k.hip --backends "$backend" "--$backend-arch" "$good" -DSTART=0
"$gwcc" k.hip --backends "$backend" "--$backend-arch" "$good" -DSTART=threadIdx.x 2>&1 | grep "cannot be inlined for $good"

# Names that the vendors declare are the user's to define.
cat >types.h <<'END'
typedef struct float3 { float min, max, z; } float3;
struct dim3 { char only; };
enum { warpSize = 7, time };
END
cat >k.gw.c <<'END'
#define NDEBUG
#include "types.h"
#include <gridwork/kernel.h>
GW_CONSTANT float threadIdx[] = {1, 2};
GW_FUNC double min(double a, double b) { return gw_min(a, b); }
GW_FUNC float rsqrtf(float x) { return gw_rsqrt(x); }
GW_FUNC float atomicAdd(float *p, float x) { return gw_atomic_add(p, x); }
GW_FUNC int max(int *p, int x) { return gw_max(gw_atomic_min(p, x), gw_atomic_max(p, x)); }
GW_FUNC int any(int x) { return gw_any(gw_this_subgroup(), x); }
GW_FUNC int all(int x) { return gw_all(gw_this_subgroup(), x); }
GW_FUNC unsigned ballot(int x) { return (unsigned)gw_ballot(gw_this_subgroup(), x); }
GW_FUNC int float2int(float x) { return (int)x; }
GW_FUNC float3 make_float3(float a, float b, float c) { float3 v = {a, b, c}; return v; }
GW_KERNEL void k(float3 v, struct dim3 d, float *out, int *count)
{
    assert(this is left out);
    v = make_float3((float)min(v.min, warpSize + time), rsqrtf(v.max), threadIdx[gw_local_id(0) % 2]);
    v.z += (float)max(count, any(float2int(v.z)) + all(d.only) + (int)ballot(d.only));
    atomicAdd(out, gw_reduce(gw_this_group(), v.min + v.max + v.z + d.only, GW_MIN));
}
END
expect 0 "" "--$backend-arch" "$good"
