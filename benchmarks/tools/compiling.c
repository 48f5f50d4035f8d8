/* Times gw_program_compile on the default device, with an empty cache and with a hit. Each time is of a new
 * process's first call. */
#include "clock.h"

#include <ftw.h>
#include <gridwork/compile.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HITS = 21 };

static const char *const sources[][2] = {
    {"Gridwork's", "GW_KERNEL void saxpy(float a, const float *x, float *y) { y[gw_global_id(0)] += a * "
                   "x[gw_global_id(0)]; }"},
    {"CUDA's",
     "__global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += a * x[threadIdx.x]; }"},
};

/* `seconds` is shared with the child. */
static bool time_in_child(const char *source, bool is_hit, double *seconds)
{
    if (fork() == 0) {
        gw_device *const device = gw_device_find(NULL);
        const double start = clock_seconds();
        const gw_program *const program = gw_program_compile(device, source, NULL);
        *seconds = clock_seconds() - start;
        const bool is_right = program && gw_program_was_cached(program) == is_hit;
        if (!is_right) fprintf(stderr, "error: %s\n", program ? "the cache did not work" : gw_last_error());
        _exit(!is_right);
    }
    int status = 1;
    return wait(&status) > 0 && status == 0;
}

static int by_time(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    char cache[] = "/tmp/gridwork-bench-XXXXXX";
    double *const times =
        mmap(NULL, (HITS + 1) * sizeof *times, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (times == MAP_FAILED || !mkdtemp(cache) || setenv("XDG_CACHE_HOME", cache, 1) != 0)
        return EXIT_FAILURE;
    bool is_fine = true;
    printf("%-12s %12s %14s %14s\n", "spelling", "compile, ms", "median hit, ms", "worst hit, ms");
    for (size_t i = 0; is_fine && i < sizeof sources / sizeof *sources; i++) {
        for (size_t run = 0; is_fine && run <= HITS; run++)
            is_fine = time_in_child(sources[i][1], run > 0, &times[run]);
        qsort(times + 1, HITS, sizeof *times, by_time);
        if (is_fine)
            printf("%-12s %12.0f %14.2f %14.2f\n", sources[i][0], times[0] * 1e3, times[1 + HITS / 2] * 1e3,
                   times[HITS] * 1e3);
    }
    nftw(cache, remove_file, 4, FTW_DEPTH | FTW_PHYS);
    return is_fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
