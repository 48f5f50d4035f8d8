/* Runs every kernel of the library that GW_TEST_KERNELS names on the scalar engine and in each lowering, and
 * compares all that they write, bit for bit. Each buffer lies between guard pages, and each kernel has its
 * own process, so that a crash or a hang fails only that one. */
#include "generated.h"
#include "test.h"

#include <dlfcn.h>
#include <gridwork/descriptor.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LAUNCHES_PER_KERNEL = 4,
    MAX_SECONDS_PER_LAUNCH = 5, /* of processor time, which a busy machine does not stretch */
    SMALL_GROUPS_ITEMS = 150,   /* small groups come in numbers, enough to fill a few vectors */
    RUNNING_BYTES = 256,
    EXIT_DISAGREED = 3 /* and has said how, unlike a sanitizer */
};

static const char *const widths[] = {"", ",like=gfx90a"};
/* With neither named, groups take turns at them. */
static const char *const lowerings[] = {",lowering=lanes", ",lowering=items", ""};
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

/* Names the launch in progress. The parent shares it, and reads it if the child dies. */
static char *running;

/* Gives the counters, followed by the output. */
static fenced run(const gw_kernel *kernel, const char *device_name, const gw_launch *launch,
                  generated_arguments arguments, size_t items)
{
    snprintf(running, RUNNING_BYTES, "%s on %s, %dx%dx%d in groups of %dx%dx%d: ", kernel->name, device_name,
             (int)launch->global_size.x, (int)launch->global_size.y, (int)launch->global_size.z,
             (int)launch->group_size.x, (int)launch->group_size.y, (int)launch->group_size.z);
    const size_t out_words = items * OUTPUT_WORDS_PER_ITEM;
    const fenced result = fence(out_words + COUNTER_WORDS);
    arguments.job.out = result.words;
    arguments.job.counters = result.words + out_words;
    gw_queue *queue = gw_queue_create(gw_device_find(device_name), NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MAX_SECONDS_PER_LAUNCH}, NULL);
    gw_launch_kernel_sized(queue, kernel, launch, sizeof *launch, &arguments, sizeof arguments);
    if (gw_queue_destroy(queue) != GW_OK) {
        printf("%s%s\n", running, gw_last_error());
        _exit(EXIT_DISAGREED);
    }
    return result;
}

static gw_launch draw_launch(const gw_kernel *kernel, uint64_t *state)
{
    const uint32_t *declared = kernel->variants[0].limits.group_size;
    const uint32_t *drawn =
        declared[0] ? declared : free_shapes[test_random(state) % (sizeof free_shapes / sizeof *free_shapes)];
    const bool is_flat = strstr(kernel->name, FLAT_SUFFIX), is_single = strstr(kernel->name, SINGLE_SUFFIX);
    const uint32_t shape[] = {is_single ? 1 : drawn[0], is_flat ? 1 : drawn[1], is_flat ? 1 : drawn[2]};
    const uint64_t most_groups[] = {3 + SMALL_GROUPS_ITEMS / (shape[0] * shape[1] * shape[2]),
                                    is_flat ? 1 : 2, 1};
    int64_t global[3];
    for (int axis = 0; axis < 3; axis++) {
        /* Groups pass different numbers of barriers, so a grid has just one. */
        const uint64_t most = gw_variant_grid(kernel, kernel->variants) ? 1 : most_groups[axis];
        global[axis] = (int64_t)(shape[axis] * (1 + test_random(state) % most));
        if (!declared[0] && test_random(state) % 2)
            global[axis] -= (int64_t)(test_random(state) % shape[axis]);
    }
    return (gw_launch){.global_size = GW_DIM(global[0], global[1], global[2]),
                       .group_size = GW_DIM(shape[0], shape[1], shape[2]),
                       .shared_bytes = SHARED_WORDS * sizeof(uint32_t)};
}

static bool engines_agree(const gw_kernel *kernel, const gw_launch *launch, generated_arguments arguments,
                          const char *width)
{
    const size_t items = (size_t)(launch->global_size.x * launch->global_size.y * launch->global_size.z);
    char name[96];
    snprintf(name, sizeof name, "cpu,engine=scalar,threads=1%s", width);
    const fenced want = run(kernel, name, launch, arguments, items);
    size_t wrong = 0;
    for (size_t i = 0; i < sizeof lowerings / sizeof *lowerings; i++) {
        snprintf(name, sizeof name, "cpu,engine=vector,threads=1%s%s", lowerings[i], width);
        const fenced got = run(kernel, name, launch, arguments, items);
        for (size_t w = 0; w < want.bytes / sizeof(uint32_t); w++)
            if (got.words[w] != want.words[w] && wrong++ == 0)
                printf("%sword %zu of item %zu is %#x, not %#x\n", running, w / items, w % items,
                       got.words[w], want.words[w]);
        munmap(got.mapping, got.mapped_bytes);
    }
    munmap(want.mapping, want.mapped_bytes);
    return wrong == 0;
}

static generated_arguments draw_arguments(const uint32_t *in, uint64_t *state)
{
    generated_arguments drawn = {.job = {.in = in, .knob = (uint32_t)test_random(state)}};
    drawn.gap = (uint8_t)(test_random(state) % (MAX_GAP + 1));
    for (size_t i = 0; i < sizeof drawn.given; i++)
        ((uint8_t *)&drawn.given)[i] = (uint8_t)test_random(state);
    drawn.given.inner.third = drawn.gap;
    return drawn;
}

static bool kernel_agrees(const gw_kernel *kernel, const uint32_t *in)
{
    uint64_t state = gw_image_checksum(kernel->name, strlen(kernel->name));
    for (int i = 0; i < LAUNCHES_PER_KERNEL; i++) {
        const gw_launch launch = draw_launch(kernel, &state);
        if (!engines_agree(kernel, &launch, draw_arguments(in, &state), widths[i % 2])) return false;
    }
    return true;
}

static bool kernel_agrees_in_child(const gw_kernel *kernel, const uint32_t *in)
{
    const pid_t child = fork();
    if (child == 0) _exit(kernel_agrees(kernel, in) ? EXIT_SUCCESS : EXIT_DISAGREED);
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        printf("%s%s\n", running, WTERMSIG(status) == SIGPROF ? "hangs" : strsignal(WTERMSIG(status)));
    else if (status != 0 && WEXITSTATUS(status) != EXIT_DISAGREED)
        printf("%sexits with status %d\n", running, WEXITSTATUS(status));
    return status == 0;
}

TEST(engines_agree_on_generated_kernels)
{
    const char *path = getenv("GW_TEST_KERNELS");
    CHECK_MSG(path, "GW_TEST_KERNELS is not set; the sweep script runs this program");
    void *library = dlopen(path, RTLD_NOW);
    CHECK_MSG(library, "%s", dlerror());
    const gw_module *const *module = (const gw_module *const *)dlsym(library, "generated_module");
    CHECK(module && (*module)->kernel_count > 0);

    running = mmap(NULL, RUNNING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(running != MAP_FAILED);
    const fenced in = fence(INPUT_WORDS);
    uint64_t state = 1;
    for (size_t i = 0; i < INPUT_WORDS; i++)
        in.words[i] = (uint32_t)test_random(&state) >> (i % 5 == 0 ? 26 : 0);

    uint32_t disagreeing = 0;
    for (uint32_t i = 0; i < (*module)->kernel_count; i++)
        disagreeing += !kernel_agrees_in_child((*module)->kernels[i], in.words);
    CHECK_EQ(disagreeing, 0);
}
