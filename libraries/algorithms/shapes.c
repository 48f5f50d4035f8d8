#include "shapes.h"

#include "gpu_moves.gw.h"
#include "gpu_sort.gw.h"
#include "gpu_sums.gw.h"
#ifdef HAS_CPU_SHAPE
#include "cpu_moves.gw.h"
#include "cpu_sort.gw.h"
#include "cpu_sums.gw.h"
#endif

#include <string.h>

#define KERNEL(kind, name, word) .name = (&kind##_##name##_##word##_kernel)
#define KERNELS(kind, word)                                                                          \
    .word_bytes = sizeof(word), KERNEL(kind, reduce, word), KERNEL(kind, scan, word),                \
    KERNEL(kind, fill, word), KERNEL(kind, count_flags, word), KERNEL(kind, select, word),           \
    KERNEL(kind, histogram, word), KERNEL(kind, find_range, word), KERNEL(kind, count_digits, word), \
    KERNEL(kind, scatter, word)
#define GPU_TILE(word) (ITEM_BYTES / sizeof(word) * GROUP_ITEMS)
#define GPU_SHAPE(word) {KERNELS(gpu, word), .sum_tile = GPU_TILE(word), .least_part = GPU_TILE(word)}
#define CPU_SHAPE(word)                                                                   \
    {KERNELS(cpu, word), KERNEL(cpu, merge_counts, word), KERNEL(cpu, settle_ties, word), \
     .is_serial = true,  .sum_tile = CPU_SUM_TILE,        .least_part = 16384}

/* The check device gets a GPU's kernels, as it is there to stand for one. */
const shape *gw_algorithms_shape(gw_queue *queue, size_t word_bytes)
{
#ifdef HAS_CPU_SHAPE
    static const shape for_cpus[] = {CPU_SHAPE(uint32_t), CPU_SHAPE(uint64_t)};
    gw_device_info info;
    if (queue && gw_device_get_info(gw_queue_device(queue), &info) == GW_OK &&
        strcmp(info.backend, "cpu") == 0)
        return &for_cpus[word_bytes == sizeof(uint64_t)];
#else
    (void)queue;
#endif
    static const shape for_gpus[] = {GPU_SHAPE(uint32_t), GPU_SHAPE(uint64_t)};
    return &for_gpus[word_bytes == sizeof(uint64_t)];
}

size_t gw_algorithms_part_size(gw_queue *queue, const shape *kernels, const gw_kernel *kernel,
                               const char *params, size_t count)
{
    /* A CPU's threads may be slowed unevenly. A stand-in claims more of them than any machine has. */
    enum { PARTS_PER_THREAD = 4, MOST_CPU_PARTS = 512 };
    const size_t largest = (size_t)1 << 31;
    size_t parts = 1;
    gw_plan plan;
    /* Where this fails, so will the launch. */
    if (queue && count > kernels->least_part &&
        gw_plan_launch(kernel, gw_queue_device(queue), (gw_launch){.params = params, .flags = GW_FILL_DEVICE},
                       &plan) == GW_OK)
        parts = plan.num_groups[0];
    if (kernels->is_serial && parts > 1)
        parts = parts < MOST_CPU_PARTS / PARTS_PER_THREAD ? parts * PARTS_PER_THREAD : MOST_CPU_PARTS;
    const size_t units = divide_up(count > 0 ? divide_up(count, parts) : 1, kernels->least_part);
    return units < largest / kernels->least_part ? units * kernels->least_part : largest;
}
