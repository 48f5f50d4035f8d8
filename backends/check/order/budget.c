#include "budget.h"

#include "task.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, STEP = 4 * MIB };

static uint64_t limit;
static size_t spent_since_look;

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

void gw_check_lower_memory_limit(uint64_t bytes)
{
    if (bytes > 0 && bytes < gw_check_memory_limit()) limit = bytes;
}

uint64_t gw_check_memory_limit(void)
{
    if (limit) return limit;
    limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t available = number_in("/proc/meminfo", "MemAvailable: %" SCNu64) * 1024;
    if (available) gw_check_lower_memory_limit(available + resident_bytes());
    gw_check_lower_memory_limit(number_in("/sys/fs/cgroup/memory.max", "%" SCNu64));
    gw_check_lower_memory_limit(number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "%" SCNu64));
    limit -= limit / 10; /* for page tables, and for the rest of the machine */
    return limit;
}

static _Noreturn void refuse(const char *reason, uint64_t bytes)
{
    gw_check_refuse_task(gw_fail(GW_ERROR_MEMORY,
                                 "too large to check: %s %" PRIu64
                                 " MiB. Checking takes 8 times the data touched, or 32 "
                                 "times where accesses are narrower than four bytes; try a smaller input",
                                 reason, bytes / MIB));
}

void gw_check_spend(size_t bytes)
{
    spent_since_look += bytes;
    if (spent_since_look < STEP) return;
    if (resident_bytes() + bytes + STEP > gw_check_memory_limit()) refuse("the process may hold only", limit);
    spent_since_look = 0;
}

static void *granted(void *memory)
{
    if (!memory) refuse("the system refused more memory at", resident_bytes());
    return memory;
}

void *gw_check_take_sparse(size_t bytes)
{
    return granted(calloc(1, bytes));
}

void *gw_check_take(size_t bytes)
{
    gw_check_spend(bytes);
    return gw_check_take_sparse(bytes);
}

void *gw_check_grow(void *array, size_t count, size_t element_bytes)
{
    if (count & (count - 1)) return array;
    gw_check_spend(count * element_bytes);
    return granted(realloc(array, (count ? 2 * count : 1) * element_bytes));
}
