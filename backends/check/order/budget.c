/* Ends a task that cannot go on. Time and memory are rationed, so that work is refused before the records
 * would wrap or the system would end the process. */
#include "order.h"

#include "scalar.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, STEP = 4 * MIB };

void gw_check_abandon_task(timeline *order)
{
    if (order->outcome == GW_OK) {
        order->outcome = GW_ERROR_KERNEL;
        gw_check_make_latest_fatal(order->reports);
    }
    gw_cpu_scalar_abandon();
    longjmp(order->early_end, 1);
}

void gw_check_refuse_task(timeline *order, gw_status status)
{
    order->outcome = status;
    gw_check_abandon_task(order);
}

stamp gw_check_advance(timeline *order)
{
    if (order->now + 2 * TICK < TICK)
        gw_check_refuse_task(order,
                             gw_fail(GW_ERROR_LIMIT,
                                     "too long to check: a process may run 2^%d groups, syncs and fences",
                                     64 - TIME_SHIFT));
    return order->now += TICK;
}

/* `format` converts one number. Zero where no line of the file fits it. */
__attribute__((format(scanf, 2, 0))) static uint64_t number_in(const char *path, const char *format)
{
    FILE *const file = fopen(path, "re");
    if (!file) return 0;
    uint64_t number = 0;
    char line[256];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    while (fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1) continue;
#pragma GCC diagnostic pop
    fclose(file);
    return number;
}

static uint64_t resident_bytes(void)
{
    return number_in("/proc/self/statm", "%*u %" SCNu64) * (uint64_t)sysconf(_SC_PAGESIZE);
}

void gw_check_lower_memory_limit(timeline *order, uint64_t bytes)
{
    if (bytes > 0 && bytes < gw_check_memory_limit(order)) order->memory_limit = bytes;
}

uint64_t gw_check_memory_limit(timeline *order)
{
    if (order->memory_limit) return order->memory_limit;
    order->memory_limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t available = number_in("/proc/meminfo", "MemAvailable: %" SCNu64) * 1024;
    if (available) gw_check_lower_memory_limit(order, available + resident_bytes());
    gw_check_lower_memory_limit(order, number_in("/sys/fs/cgroup/memory.max", "%" SCNu64));
    gw_check_lower_memory_limit(order, number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "%" SCNu64));
    order->memory_limit -= order->memory_limit / 10; /* for page tables, and for the rest of the machine */
    return order->memory_limit;
}

static _Noreturn void refuse(timeline *order, const char *reason, uint64_t bytes)
{
    gw_check_refuse_task(
        order, gw_fail(GW_ERROR_MEMORY,
                       "too large to check: %s %" PRIu64
                       " MiB. Checking takes up to 8 times the data touched; try --quick or a smaller input",
                       reason, bytes / MIB));
}

void gw_check_spend(timeline *order, size_t bytes)
{
    order->spent_since_look += bytes;
    if (order->spent_since_look < STEP) return;
    if (resident_bytes() + bytes + STEP > gw_check_memory_limit(order))
        refuse(order, "the process may hold only", order->memory_limit);
    order->spent_since_look = 0;
}

static void *granted(timeline *order, void *memory)
{
    if (!memory) refuse(order, "the system refused more memory at", resident_bytes());
    return memory;
}

void *gw_check_take_sparse(timeline *order, size_t bytes)
{
    return granted(order, calloc(1, bytes));
}

void *gw_check_take(timeline *order, size_t bytes)
{
    gw_check_spend(order, bytes);
    return gw_check_take_sparse(order, bytes);
}

void *gw_check_take_pages(timeline *order, size_t bytes)
{
    gw_check_spend(order, bytes);
    char *const mapping = mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    granted(order, mapping == MAP_FAILED ? NULL : mapping);
    const size_t before = -(uintptr_t)mapping % bytes;
    if (before > 0) munmap(mapping, before);
    munmap(mapping + before + bytes, bytes - before);
    madvise(mapping + before, bytes, MADV_HUGEPAGE); /* only a hint */
    return mapping + before;
}

void *gw_check_grow(timeline *order, void *array, size_t count, size_t element_bytes)
{
    if (count & (count - 1)) return array;
    gw_check_spend(order, count * element_bytes);
    return granted(order, realloc(array, (count ? 2 * count : 1) * element_bytes));
}
