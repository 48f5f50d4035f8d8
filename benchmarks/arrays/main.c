/* Usage: gridwork-bench-arrays [COUNT [PEER]]
 * Times the array algorithms on the device that GW_DEVICE names, on COUNT random elements and on ten times as
 * many. PEER is a module that peer.h describes; on a CPU the default is oneTBB's. All take turns, and each
 * figure is a median of the times between two events. */
#include "example.h"
#include "peer.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { LEAST_ROUNDS = 3, ROUNDS = 9, GROWTH = 10 };

static gw_queue *queue;
static gw_event *start, *end;
static __typeof__(peer_run) *run_peer;

static size_t bytes_of(gw_element type)
{
    return type == GW_UINT32 || type == GW_FLOAT32 ? 4 : 8;
}

static void run_ours(const array_task *t)
{
    switch (t->kind) {
    case REDUCE: gw_array_reduce_typed(queue, t->type, t->out, t->in, t->count, GW_ADD); break;
    case SCAN: gw_array_scan_inclusive_typed(queue, t->type, t->out, t->in, t->count, GW_ADD); break;
    case SORT: gw_array_sort_typed(queue, t->type, t->out, t->count); break;
    case SORT_PAIRS: gw_array_sort_pairs_typed(queue, t->type, t->out, 4, t->values, t->count); break;
    case SELECT:
        gw_array_select_typed(queue, t->type, t->out, GW_UINT64, t->out_count, t->in, GW_UINT8, t->flags,
                              t->count);
        break;
    case HISTOGRAM: gw_array_histogram_typed(queue, t->type, t->out, BINS, t->type, t->in, t->count); break;
    }
}

/* Is 0 where the peer lacks the algorithm. */
static double time_of(const array_task *task, bool is_peer)
{
    if (task->kind == SORT || task->kind == SORT_PAIRS)
        gw_copy(queue, task->out, task->in, task->count * bytes_of(task->type));
    if (task->kind == SORT_PAIRS)
        gw_copy(queue, task->values, task->in_values, task->count * sizeof(uint32_t));
    gw_event_record(queue, start);
    if (!is_peer) run_ours(task);
    if (is_peer && !(run_peer && run_peer(task, gw_queue_native(queue)))) return 0;
    gw_event_record(queue, end);
    must(gw_queue_wait(queue));
    double seconds;
    must(gw_event_elapsed(start, end, &seconds));
    return seconds;
}

/* Each library's threads spin for a while after its turn, which would slow the start of the next. */
static double settled_time_of(const array_task *task, bool is_peer)
{
    const double long_enough = 0.05;
    double seconds = time_of(task, is_peer), spent = seconds;
    for (int i = 0; i < 8 && spent < long_enough; i++) spent += seconds = time_of(task, is_peer);
    return seconds;
}

static void *result_of(const array_task *task, bool is_peer)
{
    gw_fill(queue, task->out, 0, task->count * bytes_of(task->type));
    return time_of(task, is_peer) > 0 ? download(queue, task->out, task->count, bytes_of(task->type)) : NULL;
}

/* A peer's float sums have another order, and errors that grow with the count. */
static void check_against_peer(const array_task *task)
{
    void *const ours = result_of(task, false), *const theirs = result_of(task, true);
    bool agree = !theirs || memcmp(ours, theirs, task->count * bytes_of(task->type)) == 0;
    if (!agree && task->kind <= SCAN && task->type >= GW_FLOAT32) {
        double worst = 0;
        for (size_t i = 0; i < task->count; i++)
            worst = fmax(worst, task->type == GW_FLOAT32 ? fabsf(((float *)ours)[i] - ((float *)theirs)[i])
                                                         : fabs(((double *)ours)[i] - ((double *)theirs)[i]));
        agree = worst < 1e-6 * (double)task->count;
    }
    if (!agree) fail("Gridwork and its peer disagree");
    free(ours), free(theirs);
}

static array_task make_task(algorithm kind, gw_element type, size_t count)
{
    void *const host = host_array(count, bytes_of(type));
    for (size_t i = 0; i < count; i++) {
        const uint64_t high = random_bits(), bits = high << 32 | random_bits();
        if (type == GW_UINT32) ((uint32_t *)host)[i] = (uint32_t)(kind == HISTOGRAM ? bits % BINS : bits);
        if (type == GW_UINT64) ((uint64_t *)host)[i] = bits;
        if (type == GW_FLOAT32) ((float *)host)[i] = (float)(int64_t)bits * 0x1p-63f;
        if (type == GW_FLOAT64) ((double *)host)[i] = (double)(int64_t)bits * 0x1p-63;
    }
    uint8_t *const flags = host_array(count, 1);
    for (size_t i = 0; i < count; i++) flags[i] = random_bits() & 1;
    const size_t pairs = kind == SORT_PAIRS ? count : 0;
    const array_task task = {kind,
                             type,
                             count,
                             upload(queue, host, count, bytes_of(type)),
                             device_array(queue, count + BINS, bytes_of(type)),
                             upload(queue, host, pairs, sizeof(uint32_t)),
                             device_array(queue, pairs, sizeof(uint32_t)),
                             upload(queue, flags, count, 1),
                             device_array(queue, 1, sizeof(uint64_t))};
    must(gw_queue_wait(queue));
    free(host), free(flags);
    return task;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void measure(const char *name, algorithm kind, gw_element type, size_t count)
{
    const array_task large = make_task(kind, type, GROWTH * count);
    array_task task = large;
    task.count = count;
    must(gw_queue_free_scratch(queue));
    check_against_peer(&task);
    const size_t input_bytes = count * (bytes_of(type) + (kind == SORT_PAIRS ? sizeof(uint32_t) : 0));
    const double scratch = (double)gw_queue_scratch_bytes(queue) / (double)input_bytes;

    enum { OURS, THEIRS, LARGE, TURNS };
    double seconds[TURNS][ROUNDS];
    size_t rounds = 0;
    for (double spent = 0; rounds < ROUNDS && (rounds < LEAST_ROUNDS || spent < 1); rounds++)
        for (int turn = 0; turn < TURNS; turn++)
            spent += seconds[turn][rounds] = settled_time_of(turn == LARGE ? &large : &task, turn == THEIRS);
    for (int turn = 0; turn < TURNS; turn++) qsort(seconds[turn], rounds, sizeof(double), compare_times);
    const double ours = seconds[OURS][rounds / 2], theirs = seconds[THEIRS][rounds / 2];
    printf("| %s | %s | %.4g | ", name,
           type == GW_UINT32    ? "uint32_t"
           : type == GW_UINT64  ? "uint64_t"
           : type == GW_FLOAT32 ? "float"
                                : "double",
           ours * 1e3);
    theirs > 0 ? printf("%.4g | %.2f", theirs * 1e3, theirs / ours) : printf(" | ");
    printf(" | %.1f | %.1f%% |\n", seconds[LARGE][rounds / 2] / ours, scratch * 100);
    fflush(stdout);

    const void *const arrays[] = {task.in, task.out, task.in_values, task.values, task.flags, task.out_count};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) must(gw_free((void *)arrays[i]));
}

static const char *load_peer(const char *path)
{
    if (!*path) return "Peer";
    void *const module = dlopen(path, RTLD_NOW);
    void *const entries[] = {module ? dlsym(module, "peer_name") : NULL,
                             module ? dlsym(module, "peer_run") : NULL};
    if (!entries[0] || !entries[1]) fail("%s", dlerror());
    __typeof__(peer_name) *name;
    memcpy((void *)&name, (const void *)&entries[0], sizeof name);
    memcpy((void *)&run_peer, (const void *)&entries[1], sizeof run_peer);
    return name();
}

int main(int argc, char **argv)
{
    const size_t count = count_argument(argc, argv, 1, 1 << 24, 1 << 27);
    queue = open_queue();
    gw_device *const device = gw_queue_device(queue);
    const gw_device_info info = device_of(queue);
    must(gw_device_make_current(device));
    const char *const peer = load_peer(argc > 2 ? argv[2] : strcmp(info.backend, "cpu") == 0 ? CPU_PEER : "");
    start = gw_event_create(device), end = gw_event_create(device);

    printf("%s: %s, %zu elements\n\n", info.name, info.product, count);
    printf("| Call | Type | Gridwork, ms | %s, ms | Ratio | Ten times the count | Scratch |\n", peer);
    puts("|---|---|--:|--:|--:|--:|--:|");
    static const char *const names[] = {"reduce", "scan", "sort", "sort_pairs", "select", "histogram"};
    static const gw_element types[] = {GW_UINT32, GW_FLOAT32, GW_UINT64, GW_FLOAT64};
    for (algorithm kind = REDUCE; kind <= HISTOGRAM; kind++)
        for (size_t i = 0; i < (kind <= SORT ? 4U : 1U); i++) measure(names[kind], kind, types[i], count);
    must(gw_event_destroy(start));
    must(gw_event_destroy(end));
    return gw_queue_destroy(queue) != GW_OK;
}
