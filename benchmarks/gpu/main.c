/* Usage: gridwork-gpu-bench [IMAGE]
 * Times Gridwork's kernels and launches beside the bare driver's, in turns on one stream of the GPU that
 * GW_DEVICE names. IMAGE is what build-twins made for that GPU; without it, this prints the GPU's target. */
#include "clock.h"
#include "example.h"
#include "twins.gw.h"

#include <dlfcn.h>
#include <gridwork/descriptor.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

enum { TILE = 16, GROUP = 256, LEAST_SIDE = 64, MOST_SIDE = 8192 };
enum { KERNEL_ROUNDS = 21, LAUNCH_ROUNDS = 201, BATCH = 100 };

typedef struct arguments {
    unsigned side;
    const float *in;
    float *out;
} arguments;

/* Both vendors' calls have these types. */
static struct {
    int (*load)(void **module, const void *image);
    int (*find)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  unsigned shared_bytes, void *stream, void **arguments, void **extra);
    int (*wait)(void *stream);
    void *module, *stream;
    char *image; /* ROCm keeps pointing to it */
} native;

static gw_queue *queue;
static gw_event *start, *end;

static void must_succeed(int code, const char *doing)
{
    if (code != 0) fail("the driver gave error %d while %s", code, doing);
}

static void find_symbol(void *library, const char *name, void *slot)
{
    void *const address = library ? dlsym(library, name) : NULL;
    if (!address) fail("the GPU's runtime lacks %s", name);
    memcpy(slot, (const void *)&address, sizeof address);
}

/* Gridwork has loaded the library. */
static void load_native(bool is_cuda, const char *path)
{
    static const char *const hip_names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
    void *library = NULL;
    for (int i = 0; i < 3 && !library; i++)
        library = dlopen(is_cuda ? "libcuda.so.1" : hip_names[i], RTLD_NOW | RTLD_NOLOAD);
    find_symbol(library, is_cuda ? "cuModuleLoadData" : "hipModuleLoadData", (void *)&native.load);
    find_symbol(library, is_cuda ? "cuModuleGetFunction" : "hipModuleGetFunction", (void *)&native.find);
    find_symbol(library, is_cuda ? "cuLaunchKernel" : "hipModuleLaunchKernel", (void *)&native.launch);
    find_symbol(library, is_cuda ? "cuStreamSynchronize" : "hipStreamSynchronize", (void *)&native.wait);

    FILE *const file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0 || status.st_size <= 0) fail("cannot open %s", path);
    native.image = host_array((size_t)status.st_size + 1, 1);
    if (fread(native.image, 1, (size_t)status.st_size, file) != (size_t)status.st_size)
        fail("cannot read %s", path);
    fclose(file);
    must_succeed(native.load(&native.module, native.image), "loading the twins");
    native.stream = gw_queue_native(queue);
}

/* ---- One kernel, either way ---- */

typedef struct pair {
    const gw_kernel *kernel;
    void *twin;
    unsigned groups[2], size[2];
    arguments values;
} pair;

static pair pair_of(const gw_kernel *kernel, arguments values)
{
    pair made = {kernel, NULL, {values.side * values.side / GROUP, 1}, {GROUP, 1}, values};
    if (kernel == &stencil_kernel || kernel == &transpose_kernel || kernel == &matmul_kernel)
        made = (pair){kernel, NULL, {values.side / TILE, values.side / TILE}, {TILE, TILE}, values};
    must_succeed(native.find(&made.twin, native.module, kernel->name), "finding a twin");
    return made;
}

static void launch(pair *both, bool is_native)
{
    const unsigned *const groups = both->groups, *const size = both->size;
    arguments *const values = &both->values;
    if (is_native) {
        must_succeed(native.launch(both->twin, groups[0], groups[1], 1, size[0], size[1], 1, 0, native.stream,
                                   (void *[]){&values->side, (void *)&values->in, (void *)&values->out},
                                   NULL),
                     "launching a twin");
        return;
    }
    const gw_launch shape = {.num_groups = GW_DIM(groups[0], groups[1]),
                             .group_size = GW_DIM(size[0], size[1])};
    must(gw_launch_kernel_sized(queue, both->kernel, &shape, sizeof shape, values, sizeof *values));
}

static size_t out_count(unsigned side)
{
    return (size_t)side * side + 1;
}

static void clear_output(const pair *both)
{
    gw_fill(queue, both->values.out, 0, out_count(both->values.side) * sizeof(float));
}

/* The data are small whole numbers, so sums are exact in any order. Only compact's order is left open. */
static uint64_t digest_of_output(pair *both, bool is_native)
{
    clear_output(both);
    launch(both, is_native);
    const size_t count = out_count(both->values.side);
    uint32_t *const words = download(queue, both->values.out, count, sizeof *words);
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest = digest * (both->kernel == &compact_kernel ? 1 : 1000003) + words[i];
    free(words);
    return digest;
}

/* ---- Timing ---- */

typedef double measure(pair *both, bool is_native);

/* The fill keeps the GPU busy while the host submits the rest. */
static double kernel_time(pair *both, bool is_native)
{
    clear_output(both);
    gw_event_record(queue, start);
    launch(both, is_native);
    gw_event_record(queue, end);
    double seconds = 0;
    must(gw_queue_wait(queue));
    must(gw_event_elapsed(start, end, &seconds));
    return seconds;
}

static double submitting_time(pair *both, bool is_native)
{
    const double before = clock_seconds();
    for (int i = 0; i < BATCH; i++) launch(both, is_native);
    const double seconds = clock_seconds() - before;
    must(gw_queue_wait(queue));
    return seconds / (double)BATCH;
}

typedef struct errand {
    pair *both;
    bool is_native;
    double seconds;
} errand;

static void *run_errand(void *argument)
{
    errand *const job = argument;
    if (job->is_native) must(gw_device_make_current(gw_queue_device(queue)));
    submitting_time(job->both, job->is_native);
    job->seconds = submitting_time(job->both, job->is_native);
    return NULL;
}

/* On a new thread, Gridwork has to make the GPU current around each call. */
static double submitting_time_unbound(pair *both, bool is_native)
{
    errand job = {both, is_native, 0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_errand, &job) != 0 || pthread_join(thread, NULL) != 0)
        fail("cannot start a thread");
    return job.seconds;
}

static double round_trip_time(pair *both, bool is_native)
{
    const double before = clock_seconds();
    for (int i = 0; i < BATCH; i++) {
        launch(both, is_native);
        is_native ? must_succeed(native.wait(native.stream), "waiting") : must(gw_queue_wait(queue));
    }
    return (clock_seconds() - before) / (double)BATCH;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Prints medians. The two take turns at going first. */
static void compare(const char *name, pair *both, measure *time, size_t rounds)
{
    double seconds[2][LAUNCH_ROUNDS];
    for (size_t round = 0; round < rounds; round++)
        for (size_t turn = round; turn < round + 2; turn++) seconds[turn % 2][round] = time(both, turn % 2);
    for (int side = 0; side < 2; side++) qsort(seconds[side], rounds, sizeof(double), compare_times);
    const double ours = seconds[0][rounds / 2], theirs = seconds[1][rounds / 2];
    printf("%-28s %11.3f %11.3f %7.3f %+11.3f\n", name, ours * 1e6, theirs * 1e6, ours / theirs,
           (ours - theirs) * 1e6);
}

static arguments make_arguments(unsigned side)
{
    const size_t count = (size_t)side * side;
    float *const host = host_array(count, sizeof *host);
    for (size_t i = 0; i < count; i++) host[i] = (float)(random_bits() % 4);
    const arguments made = {side, upload(queue, host, count, sizeof *host),
                            device_array(queue, out_count(side), sizeof *host)};
    must(gw_queue_wait(queue));
    free(host);
    return made;
}

static void free_arguments(const arguments *values)
{
    must(gw_free((void *)values->in));
    must(gw_free(values->out));
}

/* At the least size that takes half a millisecond, so that the events' resolution does not matter. */
static void compare_kernel(const gw_kernel *kernel)
{
    for (unsigned side = LEAST_SIDE;; side *= 2) {
        pair both = pair_of(kernel, make_arguments(side));
        if (digest_of_output(&both, false) != digest_of_output(&both, true))
            fail("%s and its twin disagree at %u x %u", kernel->name, side, side);
        const bool is_enough = side == MOST_SIDE || kernel_time(&both, true) > 0.5e-3;
        char name[64];
        snprintf(name, sizeof name, "%s %ux%u", kernel->name, side, side);
        if (is_enough) compare(name, &both, kernel_time, KERNEL_ROUNDS);
        free_arguments(&both.values);
        if (is_enough) return;
    }
}

int main(int argc, char **argv)
{
    queue = open_queue();
    gw_device *const device = gw_queue_device(queue);
    const gw_device_info info = device_of(queue);
    if (!gw_queue_native(queue)) fail("%s is no GPU", info.name);
    if (argc < 2) {
        puts(info.target);
        return gw_queue_destroy(queue) != GW_OK;
    }
    must(gw_device_make_current(device));
    load_native(strcmp(info.backend, "cuda") == 0, argv[1]);
    start = gw_event_create(device);
    end = gw_event_create(device);

    printf("%s: %s, %s\n%-28s %11s %11s %7s %11s\n", info.name, info.product, info.target,
           "Median, microseconds", "Gridwork", "native", "ratio", "difference");
    const gw_module *const module = saxpy_kernel.module;
    for (uint32_t i = 0; i < module->kernel_count; i++) compare_kernel(module->kernels[i]);

    pair tiny = pair_of(&saxpy_kernel, make_arguments(TILE));
    tiny.size[0] = 2;
    compare("submit", &tiny, submitting_time, LAUNCH_ROUNDS);
    compare("submit, GPU not current", &tiny, submitting_time_unbound, LAUNCH_ROUNDS);
    compare("submit and wait", &tiny, round_trip_time, LAUNCH_ROUNDS);
    free_arguments(&tiny.values);
    must(gw_event_destroy(start));
    must(gw_event_destroy(end));
    return gw_queue_destroy(queue) != GW_OK;
}
