/* Groups the n sales by region, leaving out those before day m: the count, the whole dollars taken and the
 * largest sale of each. */
#include "sales_by_region.h"
#include "both_languages.h"

GW_KERNEL void sales_by_region(GLOBAL const sale_record *sales, GLOBAL int *out, int n, int m)
{
    GW_SHARED int count[SALES_REGIONS];
    GW_SHARED int total[SALES_REGIONS];
    GW_SHARED int largest[SALES_REGIONS];
    const int i = (int)gw_global_id(0), tid = (int)gw_local_id(0);
    if (tid < SALES_REGIONS) {
        count[tid] = 0;
        total[tid] = 0;
        largest[tid] = 0;
    }
    gw_barrier();

    if (i < n && sales[i].day >= m) {
        sale_record s = sales[i];
        int dollars = s.cents * s.quantity * (100 - s.discount) / 10000;
        gw_atomic_add(&count[s.region], 1);
        gw_atomic_add(&total[s.region], dollars);
        gw_atomic_max(&largest[s.region], dollars);
    }
    gw_barrier();

    if (tid < SALES_REGIONS && count[tid] > 0) {
        gw_atomic_add(&out[3 * tid], count[tid]);
        gw_atomic_add(&out[3 * tid + 1], total[tid]);
        gw_atomic_max(&out[3 * tid + 2], largest[tid]);
    }
}
