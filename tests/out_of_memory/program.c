/* Runs a program once for each host allocation that it makes, in a new process, with that one failing. It has
 * to get the right result or an error that says why, and then to work when it tries again. */
#include "failing.h"
#include "program.gw.h"
#include "test.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 8, NOTHING_FAILED = 3, HANG_SECONDS = 60 };

typedef struct program {
    gw_queue *first, *second;
    gw_event *event;
    int *values, *count, *pinned;
    int input[ITEMS], counted; /* they belong to the queues until close_program */
} program;

static bool open_program(program *p)
{
    gw_device *const device = gw_device_find(NULL);
    return device && (p->first = gw_queue_create(device, NULL)) &&
           (p->second = gw_queue_create(device, &(gw_queue_options){.async = true})) &&
           (p->event = gw_event_create(device)) && (p->values = gw_alloc(device, sizeof p->input)) &&
           (p->count = gw_alloc_managed(device, sizeof *p->count)) &&
           (p->pinned = gw_alloc_host(device, sizeof p->input));
}

/* The graph has a branch. */
static bool swap_by_graph(const program *p)
{
    if (gw_graph_begin(p->second) != GW_OK) return false;
    gw_event_record(p->second, p->event);
    if (gw_queue_wait_event(p->first, p->event) == GW_OK) {
        swap_groups_launch(p->first, (gw_launch){.global_size = GW_DIM(ITEMS)}, p->values);
        gw_event_record(p->first, p->event);
        gw_queue_wait_event(p->second, p->event);
    }
    gw_graph *const graph = gw_graph_end(p->second);
    const bool is_launched = graph && gw_graph_launch(p->second, graph) == GW_OK;
    gw_graph_destroy(graph);
    return is_launched;
}

static bool run_program(program *p)
{
    const gw_launch launch = {.global_size = GW_DIM(ITEMS), .shared_bytes_per_item = sizeof(int)};
    gw_launch best;
    for (int i = 0; i < ITEMS; i++) p->input[i] = i;
    gw_copy(p->first, p->values, p->input, sizeof p->input);
    gw_fill(p->first, p->count, 0, sizeof *p->count);
    /* One trial, so that every run allocates the same. */
    const gw_tune_options briefly = {.max_seconds = 1e-9};
    if (reverse_tune(p->first, launch, &briefly, &best, p->values, p->count) != GW_OK) return false;
    if (gw_event_record(p->first, p->event) != GW_OK) return false;

    gw_queue_wait_event(p->second, p->event);
    reverse_launch(p->second, best, p->values, p->count);
    if (!swap_by_graph(p)) return false;
    gw_copy_pitched(p->second, p->pinned, p->values, (gw_pitched){.size = GW_DIM(sizeof(int), ITEMS)});
    gw_copy(p->second, &p->counted, p->count, sizeof p->counted);
    gw_free_after(p->second, p->values);
    p->values = NULL;
    return gw_queue_wait(p->second) == GW_OK && gw_queue_wait(p->first) == GW_OK;
}

static void close_program(const program *p)
{
    gw_queue_destroy(p->first), gw_queue_destroy(p->second), gw_event_destroy(p->event);
    gw_free(p->values), gw_free(p->count), gw_free(p->pinned);
}

_Noreturn static void give_up(const char *problem)
{
    printf("%s: %s\n", problem, gw_last_error());
    _exit(EXIT_FAILURE);
}

static void try_program(bool may_fail)
{
    program p = {0};
    const bool ran = open_program(&p) && run_program(&p);
    if (!ran && !may_fail) give_up("it did not recover");
    if (!ran && !strstr(gw_last_error(), "memory")) give_up("the error does not give the cause");
    for (int i = 0; ran && i < ITEMS; i++)
        if (p.pinned[i] != (i ^ 7) || p.counted != ITEMS) give_up("the result is wrong");
    close_program(&p);
}

static void fail_each_allocation(const char *trace)
{
    for (long count = 0;; count++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(HANG_SECONDS);
            if (trace) setenv("GW_TRACE", trace, 1);
            fail_allocation_after(count);
            try_program(true);
            if (!stop_failing()) _exit(NOTHING_FAILED);
            try_program(false);
            _exit(EXIT_SUCCESS);
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == NOTHING_FAILED) {
            printf("Failed each of %ld allocations\n", count);
            CHECK(count > 10);
            return;
        }
        CHECK_MSG(status == 0, "failing allocation %ld ended the program with wait status %d", count, status);
    }
}

TEST(each_allocation_may_fail)
{
    fail_each_allocation(NULL);
}

TEST(each_allocation_may_fail_while_tracing)
{
    char folder[] = "traces-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    fail_each_allocation("trace");
    glob_t traces;
    CHECK(glob("*", 0, NULL, &traces) == 0);
    for (size_t i = 0; i < traces.gl_pathc; i++) unlink(traces.gl_pathv[i]);
    globfree(&traces);
    CHECK(chdir("..") == 0 && rmdir(folder) == 0);
}
