#include <gridwork/kernel.h>

/* One step of Jacobi's method, with an item for each inner point. */
GW_KERNEL void relax(int n, const double *old, double *next)
{
    const size_t row = (size_t)n, at = (gw_global_id(1) + 1) * row + gw_global_id(0) + 1;
    next[at] = 0.25 * (old[at - 1] + old[at + 1] + old[at - row] + old[at + row]);
}

GW_KERNEL void largest_change(const double *old, const double *next, double *change)
{
    const size_t at = gw_global_id(0);
    const double most = gw_reduce(gw_this_group(), fabs(next[at] - old[at]), GW_MAX);
    if (gw_local_id(0) == 0) gw_atomic_max(change, most);
}
