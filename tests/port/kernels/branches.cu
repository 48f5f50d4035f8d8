// Every way to branch, round helpers that count the active lanes. Each thread writes a row of counts.
#include "branches.h"

__device__ int count()
{
    return __popc(__activemask());
}

__device__ int count_and_add(int n)
{
    return 100 * count() + n;
}

template <int N> struct Lanes {
    __device__ int size() const
    {
        return count();
    }
    __device__ int operator+() const
    {
        return count();
    }
    static __device__ int total()
    {
        return count();
    }
};

struct Pair {
    static constexpr __device__ int size()
    {
        return 2;
    }
};

__global__ void choices(int (*out)[COUNTS])
{
    const int lane = threadIdx.x % 32;
    int *const row = out[threadIdx.x];
    const Lanes<1> lanes[Pair::size()] = {};
    int other(0), total(0);
    switch (lane % 4) {
    case 0: row[0] = count(), row[1] = +lanes[0]; break;
    case 1: row[0] = 100 + count(), row[1] = 100 + +lanes[0]; break;
    default: row[0] = 200 + count(), row[1] = 200 + +lanes[0];
    }
    row[2] = lane < 5 ? 100 + lanes[1].size() : lane < 12 ? 200 + (&lanes[0])->size() : Lanes<1>::total();
    row[3] = +lanes[0];
    lane < 3 && (other = count());
    lane < 9 || (total = count());
    row[4] = 100 * other + total;
    row[5] = count_and_add(lane < 6 ? count() : 0);
    const auto ask = [&](int limit) { return lane < limit && count() == limit; };
    row[6] = ask(4);
    row[6] += 2 * (lane % 2 ? ask(32) : ask(1));
    for (int trip = 0; trip < 2 && (lane < 7 || count() == 25); trip++) row[7] += count();
}

struct Listed {
    int lanes;
    __device__ Listed() : lanes(count()) {}
};

struct Defaulted {
    int lanes = count();
};

__global__ void initialisers(int (*out)[COUNTS])
{
    const int lane = threadIdx.x % 32;
    int *const row = out[threadIdx.x];
    row[0] = [&] { return count(); }();
    for (int trip = 0; row[1] += count(), trip < 2; trip++, lane < 5 && (row[2] += count())) continue;
    row[3] = lane < 6 ? Listed().lanes : 100 + Listed().lanes;
    row[4] = Listed{}.lanes;
    row[5] = lane < 8 ? Defaulted().lanes : 100 + Defaulted().lanes;
    if (lane < 9) row[6] = Defaulted{}.lanes;
    if (lane < 10) {
        const Defaulted one;
        row[7] = one.lanes;
    } else {
        const Defaulted other;
        row[7] = 100 + other.lanes;
    }
}

__device__ __noinline__ int count_in_a_call()
{
    return count();
}

__global__ void jumps(int (*out)[COUNTS])
{
    const int lane = threadIdx.x % 32;
    int *const row = out[threadIdx.x];
    int trip = 0;
    if (lane < 10) goto second;
    row[0] = count();
    goto joined;
second:
    row[0] = 100 + count();
joined:
    row[1] = count();
    if (lane < 2) goto inside;
    if (lane < 6) {
        row[2] = count();
    inside:
        row[3] = 1;
    }
again:
    if (lane % 3 == trip) row[4 + trip] = count();
    if (++trip < 2) goto again;
    row[6] = count();
    row[7] = lane < 11 ? count_in_a_call() : 100 + count_in_a_call();
}

__device__ int count_in_own_trip(int bin, int bins)
{
    for (int trip = 0; trip < bins; trip++)
        if (trip == bin) return count();
    return 0;
}

__global__ void leavers(int (*out)[COUNTS], int bins)
{
    const int bin = threadIdx.x % 4;
    int *const row = out[threadIdx.x];
    for (int trip = 0; trip < bins; trip++) {
        if (trip == bin) {
            row[0] = count();
            break;
        }
    }
#pragma unroll
    for (int trip = 0; trip < 4; trip++) {
        if (trip == bin) {
            row[1] = count();
            break;
        }
    }
    row[2] = count_in_own_trip(bin, bins);
    int trip = 0;
    while (true) {
        if (trip++ < bin) continue;
        row[3] += count();
        if (trip > 3) break;
    }
    row[4] = count();
}
