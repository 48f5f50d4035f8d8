/* What the GPU backends and the entries that gwcc generates agree on. Not for applications.
 *
 * A variant has two entries. The whole-group entry takes the kernel's arguments and nothing else, and reads
 * its ids from the hardware. The general entry serves short groups and split grids: it takes a
 * gw_impl_gpu_dispatch before the arguments, and runs each group as a block of 1 x items x 1 threads, so the
 * surplus of a short group is the block's tail and leaves no gaps in the sub-groups.
 *
 * A block width of 1 is what tells inlined helpers that they are in the general entry, so groups that are
 * really 1 wide go there too. A variant that requires such a shape has no whole-group entry. */
#ifndef GRIDWORK_KERNEL_GPU_ABI_H
#define GRIDWORK_KERNEL_GPU_ABI_H

#include <stddef.h>
#include <stdint.h>

/* An entry's name is gw_variant.entry and one of these. */
#define GW_IMPL_WHOLE_SUFFIX "_whole"
#define GW_IMPL_GENERAL_SUFFIX "_general"
/* Marks each assert in the compiled code. A variant with one sets gw_resources.can_assert and always takes
 * the general entry, since a failure must find its queue's record. */
#define GW_IMPL_ASSERT_MARK "gw_impl_assert_"
/* Marks each read of the hidden argument in AMD code, where GW_IMPL_MARKS_HIDDEN is defined. */
#define GW_IMPL_HIDDEN_MARK "gw_impl_hidden_"
#define GW_IMPL_FAULT_TEXT_BYTES 256

/* n * ceil(2^20 / d) >> 20 is n / d for every n < 1024 and d <= 1024. */
#define GW_IMPL_RECIPROCAL_SHIFT 20
#define GW_IMPL_RECIPROCAL(d) (((UINT32_C(1) << GW_IMPL_RECIPROCAL_SHIFT) + (d) - 1) / (d))

typedef struct gw_impl_gpu_dispatch {
    uint64_t global_size[3];
    struct gw_impl_gpu_fault *fault; /* the queue's, if the kernel may assert */
    const char *kernel_name;         /* a host address, only ever copied to that record */
    uint32_t num_groups[3];
    uint32_t first_group[3];
    uint32_t group_size[3];
    uint32_t last_group_size[3];
    uint32_t reciprocal[2];      /* of group_size */
    uint32_t last_reciprocal[2]; /* of last_group_size */
    /* NULL unless the launch is cooperative. The entries of descriptor version 1 end before it. */
    struct gw_impl_gpu_grid *grid;
} gw_impl_gpu_dispatch;

/* Where a cooperative launch's groups meet. It is zero at the start, and is followed by GW_GRID_WORDS of any
 * value. A kernel that uses it counts as one that may assert. */
typedef struct gw_impl_gpu_grid {
    /* The high half counts arrivals, so that its top bit turns over with the last. The low half counts groups
     * that have ended and items that have failed, after which no barrier that is still open will be met. */
    unsigned long long state;
    uint64_t rest_of_line[15];
} gw_impl_gpu_grid;

/* A queue's first failed assert. An item claims the record by changing `failed` from 0 to 1. */
typedef struct gw_impl_gpu_fault {
    uint32_t failed;
    uint32_t line; /* 0 for one of kernel.h's own rules */
    const char *kernel_name;
    uint32_t group_id[3];
    uint32_t local_id[3];
    char expression[GW_IMPL_FAULT_TEXT_BYTES]; /* its start */
    char file[GW_IMPL_FAULT_TEXT_BYTES];       /* its end */
} gw_impl_gpu_fault;

#endif
