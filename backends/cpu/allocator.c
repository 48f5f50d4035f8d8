#include "allocator.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 256, HUGE_PAGE_BYTES = 2 * 1024 * 1024, LARGE_BYTES = 2 * HUGE_PAGE_BYTES };

/* Arrays that all started on a huge page would meet in the same cache sets, element by element. */
static size_t next_stagger(void)
{
    enum { STEP = 4096 + 5 * ALIGNMENT, STEPS = 16 };
    static atomic_size_t large_allocations;
    return large_allocations++ % STEPS * STEP;
}

/* The C library's allocator, not mmap, so that sanitizers and Valgrind know where an allocation ends. */
gw_status gw_cpu_allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer)
{
    (void)device, (void)kind;
    const bool large = bytes >= LARGE_BYTES;
    const size_t stagger = large ? next_stagger() : 0;
    void *block = NULL;
    if (bytes > PTRDIFF_MAX - stagger ||
        posix_memalign(&block, large ? HUGE_PAGE_BYTES : ALIGNMENT, stagger + bytes) != 0)
        return gw_fail(GW_ERROR_MEMORY, "out of host memory for %zu more bytes", bytes);
    if (large)
        madvise(block, (stagger + bytes) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE); /* only a hint */
    *pointer = (char *)block + stagger;
    return GW_OK;
}

gw_status gw_cpu_release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes)
{
    (void)device, (void)kind;
    free((char *)pointer - (bytes >= LARGE_BYTES ? (uintptr_t)pointer % HUGE_PAGE_BYTES : 0));
    return GW_OK;
}
