/* A user's program for the tests of tracing and `gridwork compare`: subject SCENE [VALUE [WIDE_VALUE]].
 * A scene takes WIDE_VALUE, where given, on a device whose sub-groups have 64 items. */
#include "subject.gw.h"

#include <gridwork/descriptor.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1024 };

static gw_device *device;
static gw_queue *queue;
static double value = 1;
static void *memory; /* N doubles */

#define ONE ((gw_launch){.global_size = GW_DIM(1)})
#define ALL ((gw_launch){.global_size = GW_DIM(N)})

static void count(void)
{
    for (long i = 0; i < (long)value; i++) count_up_launch(queue, ALL, memory);
}

static void copies(void)
{
    static int host[N];
    gw_copy(queue, memory, host, sizeof host);
    count();
    gw_copy_pitched(queue, host, memory, (gw_pitched){.size = GW_DIM(8, 3), .from_row_pitch = 16});
}

static void rows(void)
{
    count_up_launch(queue, ALL, memory);
    count_up_launch(queue, ALL, memory);
    int *const sums = gw_alloc(device, N / 32 * sizeof *sums);
    sum_rows_launch(queue, ALL, memory, sums);
    count_up_launch(queue, ALL, memory);
    gw_free(sums);
}

static void one_float(void)
{
    set_float_launch(queue, ONE, (float *)memory + 10, -3, (float)value);
}

static void among_thousands(void)
{
    static float host[N];
    for (int i = 0; i < N; i++) host[i] = 1000;
    gw_copy(queue, memory, host, sizeof host);
    one_float();
}

/* One allocation holds two types, as an arena would. */
static void one_real(void)
{
    set_real_launch(queue, ONE, memory, 5, value);
    set_float_launch(queue, ONE, memory, 0, 1);
}

static void one_body(void)
{
    body chosen;
    memset(&chosen, 1 + getpid() % UCHAR_MAX,
           sizeof chosen); /* differs by run, but is never a null pointer */
    chosen.tag = 'x';
    for (int i = 0; i < 3; i++) chosen.position[i] = 1;
    for (int i = 0; i < 2; i++) chosen.parts[i].weight = gw_to_half(1), chosen.parts[i].charge = -1;
    chosen.parts[1].charge = (short)value;
    set_body_launch(queue, ONE, memory, chosen);
}

static void one_cell(void)
{
    int *const host[2] = {gw_alloc(device, 16), gw_alloc(device, 16)};
    gw_copy(queue, memory, host, sizeof host);
    float *const sums = gw_alloc(device, sizeof *sums);
    set_cell_launch(queue, ONE, (table){memory, sums}, (int)value);
    gw_free(host[0]), gw_free(host[1]), gw_free(sums);
}

/* Only the second build stores the value. */
static void two_builds(void)
{
    extern const gw_module *const build_one, *const build_two;
    for (int i = 0; i < 3; i++) {
        const struct {
            double *out, value;
        } arguments = {(double *)memory + i, i == 0 ? 1 : value};
        gw_launch_kernel_sized(queue, (i == 0 ? build_one : build_two)->kernels[0], &ONE, sizeof(gw_launch),
                               &arguments, sizeof arguments);
    }
}

static void foreign(void)
{
    static float host;
    set_float_launch(queue, ONE, &host, 0, (float)value);
}

static void sized(void)
{
    float *const out = gw_alloc(device, (size_t)value * sizeof *out);
    set_float_launch(queue, ONE, out, 0, 1);
    gw_free(out);
}

static void choose(void)
{
    if (value > 0)
        count_up_launch(queue, ALL, memory);
    else
        one_float();
}

/* 8 MiB of snapshots, with the value stored last. */
static void long_way(void)
{
    for (int i = 0; i < 800; i++) count_up_launch(queue, ALL, memory);
    one_float();
}

static void spin(void)
{
    for (int i = 0; i < 5; i++) spin_launch(queue, ONE, memory, (unsigned)value);
}

static void variants(void)
{
    spin_launch(queue, (gw_launch){.global_size = GW_DIM(2), .params = "BLOCK=1"}, memory, 1);
    spin_launch(queue, (gw_launch){.global_size = GW_DIM(2), .params = "BLOCK=2"}, memory, 1);
}

static void one_variant(void)
{
    spin_launch(queue, (gw_launch){.global_size = GW_DIM(2), .group_size = GW_DIM(value)}, memory, 1);
}

static void many(void)
{
    for (long i = 0; i < (long)value; i++) set_float_launch(queue, ONE, memory, 0, 1);
    variants();
}

static void tune(void)
{
    gw_launch best;
    spin_tune(queue, (gw_launch){.global_size = GW_DIM(8)}, &(gw_tune_options){.max_seconds = 0.01}, &best,
              memory, 9);
    spin_launch(queue, best, memory, 9);
}

static void refused(void)
{
    count();
    count_up_launch(queue, ONE, memory);
    gw_queue_wait(queue);
}

static void use_queue(gw_device *other, bool async)
{
    gw_queue_destroy(queue);
    queue = gw_queue_create(other, &(gw_queue_options){.async = async});
}

static void fixed_device(void)
{
    use_queue(gw_device_find("cpu,threads=1"), false);
    count();
}

static void async(void)
{
    use_queue(device, true);
    count();
}

/* Leaves with no wait for the queue, and after an event's where the value is not 0. */
static void unwaited(void)
{
    use_queue(device, true);
    count_up_launch(queue, ALL, memory);
    gw_event *const done = gw_event_create(device);
    gw_event_record(queue, done);
    if (value > 0) gw_event_wait(done);
    _exit(0);
}

static void *work_apart(void *number)
{
    const int own = *(const int *)number;
    usleep(own == (int)value ? 30000 : 0);
    gw_queue *const mine = gw_queue_create(device, NULL);
    float *const out = gw_alloc(device, sizeof *out);
    for (int i = 0; i < 100; i++) set_float_launch(mine, ONE, out, 0, (float)own);
    gw_queue_destroy(mine);
    gw_free(out);
    return NULL;
}

/* The value picks the thread that starts last. */
static void threads(void)
{
    static int numbers[2] = {0, 1};
    pthread_t workers[2];
    for (int i = 0; i < 2; i++) pthread_create(&workers[i], NULL, work_apart, &numbers[i]);
    for (int i = 0; i < 2; i++) pthread_join(workers[i], NULL);
}

static void forks(void)
{
    one_float();
    const pid_t child = fork();
    if (child == 0) {
        one_real();
        _exit(0);
    }
    waitpid(child, NULL, 0);
    one_float();
}

static void killed(void)
{
    count();
    raise(SIGKILL);
}

static void crash(void)
{
    count();
    puts("last words");
    fflush(stdout);
    signal(SIGSEGV, SIG_DFL);
    if (value > 0)
        set_float_launch(queue, ONE, mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, 1);
}

static void hang(void)
{
    for (;;) spin_launch(queue, ONE, memory, UINT32_MAX);
}

/* Says that it has begun, and then needs its input to go on. */
static void prompt(void)
{
    puts("ready");
    fflush(stdout);
    char line[32];
    value = fgets(line, sizeof line, stdin) ? strtod(line, NULL) : 0;
    count();
}

static void ignore(void *context)
{
    (void)context;
}

/* Twice over: a host call, and the launches on a branch. */
static void graph(void)
{
    gw_queue *const first = queue;
    gw_event *const baton = gw_event_create(device);
    gw_graph_begin(first);
    gw_queue_call(first, ignore, NULL);
    gw_event_record(first, baton);
    queue = gw_queue_create(device, NULL);
    gw_queue_wait_event(queue, baton);
    count();
    gw_event_record(queue, baton);
    gw_queue_wait_event(first, baton);
    gw_queue_destroy(queue);
    queue = first;
    gw_graph *const recorded = gw_graph_end(queue);
    for (int i = 0; i < 2; i++) gw_graph_launch(queue, recorded);
    gw_graph_destroy(recorded);
    gw_event_destroy(baton);
}

static void nothing(void) {}

int main(int argc, char **argv)
{
#define SCENE(name) {#name, name}
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        SCENE(count),    SCENE(copies),   SCENE(rows),     SCENE(one_float),    SCENE(among_thousands),
        SCENE(one_real), SCENE(one_body), SCENE(one_cell), SCENE(foreign),      SCENE(sized),
        SCENE(choose),   SCENE(long_way), SCENE(spin),     SCENE(variants),     SCENE(one_variant),
        SCENE(many),     SCENE(tune),     SCENE(refused),  SCENE(fixed_device), SCENE(async),
        SCENE(unwaited), SCENE(threads),  SCENE(forks),    SCENE(killed),       SCENE(crash),
        SCENE(hang),     SCENE(prompt),   SCENE(nothing),  SCENE(two_builds),   SCENE(graph)};
    gw_device_info info = {0};
    device = gw_device_find(NULL);
    gw_device_get_info(device, &info);
    if (argc > 2) value = strtod(argv[argc > 3 && info.subgroup_size == 64 ? 3 : 2], NULL);
    queue = gw_queue_create(device, NULL);
    memory = gw_alloc(device, N * sizeof(double));
    gw_fill(queue, memory, 0, N * sizeof(double));
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) scenes[i].play();
    const bool succeeded = gw_queue_wait(queue) == GW_OK;
    if (!succeeded) fprintf(stderr, "%s\n", gw_last_error());
    gw_free(memory);
    gw_queue_destroy(queue);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
