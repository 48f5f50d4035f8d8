/* Eight threads share devices, queues, events, graphs and memory. `.ci/run threads` runs this under
 * ThreadSanitizer.
 */
#include "fixture.h"
#include "running.gw.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, OPERATIONS = 100000, MAX_QUEUES = 6, ITEMS = 64, BYTES = ITEMS * sizeof(int) };

typedef struct station {
    gw_queue *queue;
    gw_event *event;
    gw_graph *graph; /* of one launch */
    int *counts;     /* only add_at writes them */
    atomic_int launches;
} station;

static station stations[MAX_QUEUES];
static size_t station_count;
static atomic_size_t gpu_launches;

static void must(bool succeeded)
{
    if (succeeded) return;
    puts(gw_last_error());
    abort();
}

/* What one thread writes, it reads back, whatever the others put between. */
static void round_trip(const station *at, unsigned char byte, bool frees_later)
{
    unsigned char *const scratch = gw_alloc(gw_queue_device(at->queue), BYTES), back[4] = {0};
    gw_fill(at->queue, scratch, byte, BYTES);
    gw_copy_pitched(at->queue, back, scratch, (gw_pitched){.size = GW_DIM(2, 2), .from_row_pitch = 8});
    must((frees_later ? gw_free_after(at->queue, scratch) : gw_free(scratch)) == GW_OK);
    must(gw_queue_wait(at->queue) == GW_OK && back[0] == byte && back[3] == byte);
}

static void count_launch(station *at)
{
    atomic_fetch_add_explicit(&at->launches, 1, memory_order_relaxed);
    if (gw_queue_native(at->queue)) atomic_fetch_add_explicit(&gpu_launches, 1, memory_order_relaxed);
}

static void launch(station *at, size_t shared_bytes)
{
    const gw_launch shape = {.global_size = GW_DIM(ITEMS), .shared_bytes = shared_bytes};
    must(add_at_launch(at->queue, shape, 1, 0, at->counts) == GW_OK);
    count_launch(at);
}

/* On another queue of the same GPU, where there is one. */
static void replay(station *at, const station *other)
{
    const bool is_gpu = gw_queue_native(at->queue),
               may_move = is_gpu && gw_queue_device(other->queue) == gw_queue_device(at->queue);
    must(gw_graph_launch(may_move ? other->queue : at->queue, at->graph) == GW_OK);
    count_launch(at);
}

static void *work(void *seed)
{
    for (int i = 0; i < OPERATIONS / THREADS; i++) {
        station *const at = &stations[test_random(seed) % station_count];
        const station *const other = &stations[test_random(seed) % station_count];
        gw_device *const device = gw_queue_device(at->queue);
        const uint64_t choice = test_random(seed);
        switch (choice % 16) {
        case 0: round_trip(at, (unsigned char)(choice >> 8), choice & 16); break;
        case 1: must(gw_event_record(at->queue, at->event) == GW_OK); break;
        case 2: must(gw_queue_wait_event(at->queue, other->event) == GW_OK); break;
        case 3: must(gw_event_wait(at->event) == GW_OK); break;
        case 4: must(gw_queue_wait(at->queue) == GW_OK); break;
        case 5: must(gw_queue_status(at->queue) <= GW_NOT_READY); break;
        case 6: must(gw_queue_destroy(gw_queue_wrap(device, gw_queue_native(at->queue))) == GW_OK); break;
        case 7: must(gw_device_make_current(gw_device_find_for_rank(tested->backend, i)) == GW_OK); break;
        case 8: must(gw_free_after(at->queue, gw_alloc_host(device, BYTES)) == GW_OK); break;
        case 9: replay(at, other); break;
        /* A small launch must not lower the shared-memory limit under a large one. */
        default: launch(at, choice & 16 ? 4 : 64 << 10);
        }
    }
    return NULL;
}

static void add_station(const char *name, bool async)
{
    gw_device *const device = gw_device_find(name);
    station *const added = &stations[station_count++];
    added->queue = gw_queue_create(device, &(gw_queue_options){.async = async});
    added->event = gw_event_create(device);
    added->counts = gw_alloc(device, BYTES);
    CHECK_OK(gw_fill(added->queue, added->counts, 0, BYTES));
    CHECK_OK(gw_graph_begin(added->queue));
    CHECK_OK(add_at_launch(added->queue, (gw_launch){.global_size = GW_DIM(ITEMS)}, 1, 0, added->counts));
    added->graph = end_graph(added->queue);
}

DOUBLE_TEST(eight_threads_share_devices_and_queues)
{
    for (int i = 0; i < 4; i++) add_station(i % 2 ? tested->backend : tested->second_device, true);
    /* One thread each, as ThreadSanitizer cannot see OpenMP's own synchronisation. */
    for (int async = 0; async < 2 && gw_device_find("cpu"); async++) add_station("cpu,threads=1", async);

    pthread_t threads[THREADS];
    uint64_t seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = (uint64_t)i << 40;
        CHECK(pthread_create(&threads[i], NULL, work, &seeds[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);

    for (station *at = stations; at < stations + station_count; at++) {
        CHECK_OK(gw_queue_wait(at->queue));
        if (!gw_queue_native(at->queue)) CHECK_EQ(at->counts[ITEMS - 1], at->launches);
        CHECK_OK(gw_queue_destroy(at->queue));
        CHECK_OK(gw_event_destroy(at->event));
        CHECK_OK(gw_graph_destroy(at->graph));
        CHECK_OK(gw_free(at->counts));
    }
    CHECK_EQ(launch_count, gpu_launches);
    CHECK_EQ(live_objects() + fake->shared_limits_lowered, 0);
}
