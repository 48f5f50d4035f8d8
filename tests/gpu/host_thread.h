/* The id and assert code of kernel/gpu.h, compiled for the host and run as one thread of a double's launch.
 */
#ifndef GW_TEST_GPU_HOST_THREAD_H
#define GW_TEST_GPU_HOST_THREAD_H

#include "doubles/control.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct host_thread {
    const double_launch *launch;
    unsigned block[3], thread[3];
    bool is_shaped; /* the kernel requires 8 x 4 x 2 */
} host_thread;

typedef struct item_ids {
    size_t global_id[3], global_size[3];
    unsigned local_id[3], group_id[3], num_groups[3], group_size[3], full_group_size[3];
    unsigned subgroup_id;
} item_ids;

/* False where the thread has no item. Aborts where anything that the entry assumes is false. */
bool read_ids(const host_thread *thread, item_ids *ids);
/* Fails "assert(data > 0)" at kernels.gw.c:7, in the record that `fake` holds. */
void fail_assert(const host_thread *thread, const double_control *fake);

#ifdef __cplusplus
}
#endif
#endif
