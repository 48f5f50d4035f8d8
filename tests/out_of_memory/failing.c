#include "failing.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <gridwork/gridwork.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool is_armed;
static atomic_long left;

void fail_allocation_after(long count)
{
    void *frame;
    backtrace(&frame, 1); /* the first call allocates */
    left = count;
    is_armed = true;
}

bool stop_failing(void)
{
    is_armed = false;
    return left < 0;
}

/* The file of the code that wants the memory: the caller, or whoever called libc, as for tsearch. */
static const char *asking_file(const void *caller)
{
    void *frames[32];
    const int count = backtrace(frames, sizeof frames / sizeof *frames);
    int at = 0;
    while (at < count && frames[at] != caller) at++;
    for (Dl_info object; at < count && dladdr(frames[at], &object); at++)
        if (!strstr(object.dli_fname, "/libc.so")) return object.dli_fname;
    return "";
}

/* The OpenMP runtimes and the loader end the process when refused, and the doubles are not on trial. */
static bool is_spared(const void *caller)
{
    static const char *const names[] = {"/libgomp", "/libomp", "/ld-linux", "/libcuda"};
    const char *const file = asking_file(caller);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(file, names[i])) return true;
    return false;
}

static bool is_refused(const void *caller)
{
    if (!is_armed || is_spared(caller) || left-- != 0) return false;
    errno = ENOMEM;
    return true;
}

#define REFUSED is_refused(__builtin_return_address(0))

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): libc's names
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *pointer, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

GW_API void *malloc(size_t bytes)
{
    return REFUSED ? NULL : __libc_malloc(bytes);
}

GW_API void *calloc(size_t count, size_t bytes)
{
    return REFUSED ? NULL : __libc_calloc(count, bytes);
}

GW_API void *realloc(void *pointer, size_t bytes)
{
    return REFUSED ? NULL : __libc_realloc(pointer, bytes);
}

GW_API void *aligned_alloc(size_t alignment, size_t bytes)
{
    return REFUSED ? NULL : __libc_memalign(alignment, bytes);
}

GW_API int posix_memalign(void **pointer, size_t alignment, size_t bytes)
{
    void *const memory = REFUSED ? NULL : __libc_memalign(alignment, bytes);
    if (memory) *pointer = memory;
    return memory ? 0 : ENOMEM;
}

GW_API void *mmap(void *address, size_t bytes, int rights, int flags, int file, off_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): what the system call gives
    return REFUSED ? MAP_FAILED : (void *)syscall(SYS_mmap, address, bytes, rights, flags, file, offset);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
