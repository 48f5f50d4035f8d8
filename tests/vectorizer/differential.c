/* Runs every kernel of the library that GW_TEST_KERNELS names on both engines, and compares all that they
 * write, bit for bit. Each buffer lies between guard pages. */
#include "generated.h"
#include "test.h"

#include <dlfcn.h>
#include <gridwork/descriptor.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LAUNCHES_PER_KERNEL = 4, MAX_SECONDS_PER_LAUNCH = 60 };

static const char *const widths[] = {"", ",like=gfx90a"};
static const uint32_t free_shapes[][3] = {{1, 1, 1},   {31, 1, 1},   {64, 1, 1},  {100, 1, 1},
                                          {256, 1, 1}, {1024, 1, 1}, {16, 16, 1}, {32, 4, 1},
                                          {5, 13, 1},  {48, 3, 1},   {8, 2, 3},   {1, 70, 1}};

typedef struct fenced {
    unsigned char *mapping;
    size_t mapped_bytes, bytes;
    uint32_t *words;
} fenced;

static fenced fence(size_t word_count)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = word_count * sizeof(uint32_t);
    const size_t usable = (bytes + page - 1) / page * page;
    unsigned char *mapping = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapping != MAP_FAILED && mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) == 0);
    return (fenced){mapping, usable + 2 * page, bytes, (uint32_t *)(mapping + page)};
}

static char running[256];

static void say_what_crashed(int number)
{
    if (write(STDOUT_FILENO, running, strlen(running)) >= 0) raise(number);
}

/* Gives the counters, followed by the output. */
static fenced run(const gw_kernel *kernel, const char *device_name, const gw_launch *launch,
                  generated_job job, size_t items)
{
    snprintf(running, sizeof running, "%s on %s, in groups of %dx%dx%d: ", kernel->name, device_name,
             (int)launch->group_size.x, (int)launch->group_size.y, (int)launch->group_size.z);
    const size_t out_words = items * OUTPUT_WORDS_PER_ITEM;
    const fenced result = fence(out_words + COUNTER_WORDS);
    job.out = result.words;
    job.counters = result.words + out_words;
    gw_queue *queue = gw_queue_create(gw_device_find(device_name), NULL);
    alarm(MAX_SECONDS_PER_LAUNCH);
    gw_launch_kernel_sized(queue, kernel, launch, sizeof *launch, &job, sizeof job);
    CHECK_MSG(gw_queue_destroy(queue) == GW_OK, "%s%s", running, gw_last_error());
    alarm(0);
    return result;
}

static gw_launch draw_launch(const gw_kernel *kernel, uint64_t *state)
{
    const uint32_t *declared = kernel->variants[0].limits.group_size;
    const uint32_t *shape =
        declared[0] ? declared : free_shapes[test_random(state) % (sizeof free_shapes / sizeof *free_shapes)];
    int64_t global[3];
    for (int axis = 0; axis < 3; axis++) {
        global[axis] = (int64_t)(shape[axis] * (1 + test_random(state) % (uint64_t)(3 - axis)));
        if (!declared[0] && test_random(state) % 2)
            global[axis] -= (int64_t)(test_random(state) % shape[axis]);
    }
    return (gw_launch){.global_size = GW_DIM(global[0], global[1], global[2]),
                       .group_size = GW_DIM(shape[0], shape[1], shape[2]),
                       .shared_bytes = SHARED_WORDS * sizeof(uint32_t)};
}

static bool engines_agree(const gw_kernel *kernel, const gw_launch *launch, generated_job job,
                          const char *width)
{
    const size_t items = (size_t)(launch->global_size.x * launch->global_size.y * launch->global_size.z);
    char name[96];
    snprintf(name, sizeof name, "cpu,engine=scalar,threads=1%s", width);
    const fenced want = run(kernel, name, launch, job, items);
    snprintf(name, sizeof name, "cpu,engine=vector,threads=1%s", width);
    const fenced got = run(kernel, name, launch, job, items);
    size_t wrong = 0;
    for (size_t w = 0; w < want.bytes / sizeof(uint32_t); w++)
        if (got.words[w] != want.words[w] && wrong++ == 0)
            printf("%sword %zu of item %zu is %#x, not %#x\n", running, w / items, w % items, got.words[w],
                   want.words[w]);
    munmap(got.mapping, got.mapped_bytes);
    munmap(want.mapping, want.mapped_bytes);
    return wrong == 0;
}

static bool kernel_agrees(const gw_kernel *kernel, const uint32_t *in)
{
    uint64_t state = gw_image_checksum(kernel->name, strlen(kernel->name));
    for (int i = 0; i < LAUNCHES_PER_KERNEL; i++) {
        const gw_launch launch = draw_launch(kernel, &state);
        const generated_job job = {.in = in, .knob = (uint32_t)test_random(&state)};
        if (!engines_agree(kernel, &launch, job, widths[i % 2])) return false;
    }
    return true;
}

TEST(engines_agree_on_generated_kernels)
{
    const char *path = getenv("GW_TEST_KERNELS");
    CHECK_MSG(path, "GW_TEST_KERNELS is not set; the sweep script runs this program");
    void *library = dlopen(path, RTLD_NOW);
    CHECK_MSG(library, "%s", dlerror());
    const gw_module *const *module = (const gw_module *const *)dlsym(library, "generated_module");
    CHECK(module && (*module)->kernel_count > 0);

    static const int fatal[] = {SIGSEGV, SIGFPE, SIGILL, SIGALRM};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i],
                  &(struct sigaction){.sa_handler = say_what_crashed, .sa_flags = (int)SA_RESETHAND}, NULL);
    const fenced in = fence(INPUT_WORDS);
    uint64_t state = 1;
    for (size_t i = 0; i < INPUT_WORDS; i++)
        in.words[i] = (uint32_t)test_random(&state) >> (i % 5 == 0 ? 26 : 0);

    uint32_t disagreeing = 0;
    for (uint32_t i = 0; i < (*module)->kernel_count; i++)
        disagreeing += !kernel_agrees((*module)->kernels[i], in.words);
    CHECK_EQ(disagreeing, 0);
}
