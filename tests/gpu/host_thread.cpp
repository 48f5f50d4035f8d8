#include "host_thread.h"

#include <gridwork/kernel/gpu_abi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const host_thread *running;
static gw_impl_gpu_dispatch hidden;

/* What a vendor's header supplies. */
#define GW_FUNC [[maybe_unused]] static inline
#define GW_IMPL_SUBGROUP_SIZE 32
/* NOLINTBEGIN(bugprone-reserved-identifier): they stand in for the GPU compilers' own */
#define __shared__
#define __builtin_assume(condition) ((condition) ? (void)0 : abort())
/* NOLINTEND(bugprone-reserved-identifier) */
#define gw_impl_thread(axis) running->thread[axis]
#define gw_impl_threads(axis) running->launch->threads[axis]
#define gw_impl_block(axis) running->block[axis]
#define gw_impl_blocks(axis) running->launch->blocks[axis]
#define gw_impl_declare_hidden() ((void)0)
#define gw_impl_publish_hidden(dispatch) ((void)(hidden = (dispatch)))
#define gw_impl_atomic_load(p) (*(p))
#define gw_impl_atomic_load_acquire gw_impl_atomic_load
#define gw_impl_atomic_add __sync_fetch_and_add
#define gw_impl_fence_device() ((void)0)
#define gw_impl_barrier abort
#define gw_impl_atomic_cas __sync_val_compare_and_swap
#define gw_impl_end_item() ((void)0)
typedef size_t gw_impl_grid_index;

template <int index> static uint32_t gw_impl_hidden_word()
{
    uint32_t word;
    memcpy(&word, (const char *)&hidden + sizeof word * index, sizeof word);
    return word;
}

#include <gridwork/kernel/gpu.h>

static bool enter(const host_thread *thread)
{
    running = thread;
    if (!strstr(thread->launch->entry->name, GW_IMPL_GENERAL_SUFFIX)) {
        thread->is_shaped ? gw_impl_enter_whole<8, 4, 2>() : gw_impl_enter_whole<0, 0, 0>();
        return true;
    }
    gw_impl_gpu_dispatch dispatch;
    memcpy(&dispatch, thread->launch->parameters, sizeof dispatch);
    return thread->is_shaped ? gw_impl_enter_general<8, 4, 2>(dispatch)
                             : gw_impl_enter_general<0, 0, 0>(dispatch);
}

template <int axis> static void read_axis(item_ids *ids)
{
    ids->global_id[axis] = gw_impl_global_id(axis);
    ids->global_size[axis] = gw_impl_global_size(axis);
    ids->local_id[axis] = gw_impl_local_id(axis);
    ids->group_id[axis] = gw_impl_group_id(axis);
    ids->num_groups[axis] = gw_impl_num_groups(axis);
    ids->group_size[axis] = gw_impl_group_size(axis);
    ids->full_group_size[axis] = gw_impl_full_group_size(axis);
}

bool read_ids(const host_thread *thread, item_ids *ids)
{
    if (!enter(thread)) return false;
    read_axis<0>(ids);
    read_axis<1>(ids);
    read_axis<2>(ids);
    ids->subgroup_id = gw_impl_subgroup_id();
    return true;
}

void fail_assert(const host_thread *thread, const double_control *fake)
{
    if (!enter(thread)) abort();
    hidden.fault = static_cast<gw_impl_gpu_fault *>(fake->resolve(hidden.fault, sizeof *hidden.fault));
    gw_impl_assert_failed("data > 0", "kernels.gw.c", 7);
}
