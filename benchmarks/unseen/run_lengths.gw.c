/* Run-length encodes a column of n values in pages of 256. A page becomes its number of runs, and then
 * a value and a length for each. */
#include "both_languages.h"

#define PAGE 256

GW_KERNEL GW_GROUP_SIZE(256) void run_lengths(GLOBAL const int *column, GLOBAL int *out, int n, int m)
{
    GW_SHARED int runs[PAGE];
    GW_SHARED int starts[PAGE];
    int i = (int)gw_global_id(0), tid = (int)gw_local_id(0), page = (int)gw_group_id(0);
    int head = i < n && (tid == 0 || column[i] != column[i - 1]);
    runs[tid] = head;
    gw_barrier();
    for (int offset = 1; offset < PAGE; offset *= 2) {
        int earlier = tid >= offset ? runs[tid - offset] : 0;
        gw_barrier();
        runs[tid] += earlier;
        gw_barrier();
    }
    if (head) starts[runs[tid] - 1] = tid;
    gw_barrier();

    int count = runs[PAGE - 1];
    GLOBAL int *encoded = out + page * (2 * PAGE + 1);
    if (tid == 0) encoded[0] = count;
    if (tid < count) {
        int end = tid + 1 < count ? starts[tid + 1] : gw_min(PAGE, n - page * PAGE);
        encoded[1 + 2 * tid] = column[page * PAGE + starts[tid]];
        encoded[2 + 2 * tid] = end - starts[tid];
    }
}
