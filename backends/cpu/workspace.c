#include "workspace.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { MAPPING_GRAIN = 64 * 1024, MOST_KEPT_BYTES = 64 * 1024 * 1024 };

typedef struct mapping {
    char *start;
    size_t bytes;
} mapping;

static _Thread_local struct {
    mapping scratch;
    mapping dynamic_shared;
    mapping grid;
} own;

static pthread_key_t exit_key;
static bool has_exit_key;

static void unmap(mapping *memory)
{
    if (memory->start) munmap(memory->start, memory->bytes);
    *memory = (mapping){0};
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    unmap(&own.scratch);
    unmap(&own.dynamic_shared);
    unmap(&own.grid);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static void free_at_thread_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    if (has_exit_key) pthread_setspecific(exit_key, &own);
}

/* Pages cost nothing until they are touched. */
static char *reserve(mapping *memory, size_t bytes, const char *purpose)
{
    if (bytes < memory->bytes) return memory->start;
    unmap(memory);
    const size_t rounded = (bytes / MAPPING_GRAIN + 1) * MAPPING_GRAIN;
    char *start =
        mmap(NULL, rounded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        gw_fail(GW_ERROR_MEMORY, "cannot map %zu bytes of %s for a thread: %s", bytes, purpose,
                strerror(errno));
        return NULL;
    }
    *memory = (mapping){start, rounded};
    free_at_thread_exit();
    return start;
}

void *gw_cpu_thread_scratch(size_t bytes)
{
    return reserve(&own.scratch, bytes, "private data");
}

void *gw_cpu_thread_dynamic_shared(size_t bytes)
{
    char *start =
        reserve(&own.dynamic_shared, GW_CPU_SHARED_PADDING + bytes + GW_CPU_SHARED_PADDING, "shared memory");
    return start ? start + GW_CPU_SHARED_PADDING : NULL;
}

void *gw_cpu_thread_grid(size_t bytes)
{
    const bool is_new = bytes >= own.grid.bytes;
    char *const start = reserve(&own.grid, bytes, "a grid's data");
    /* Groups touch little of what they have. */
    if (start && is_new) madvise(start, own.grid.bytes, MADV_NOHUGEPAGE);
    return start;
}

void gw_cpu_trim_grid(void)
{
    if (own.grid.bytes > MOST_KEPT_BYTES) unmap(&own.grid);
}
