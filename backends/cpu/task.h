/* The pieces of a queue's work, and graphs of them. */
#ifndef GW_CPU_TASK_H
#define GW_CPU_TASK_H

#include "event.h"

typedef enum task_kind { COPY, FILL, LAUNCH, GRID, CALL, GRAPH, REACH_MARK, AWAIT_MARK } task_kind;

typedef struct task {
    task_kind kind;
    /* For kernels, a graph's too: the team, and whether it may not shrink. */
    uint32_t threads;
    bool is_fixed;
    union {
        gw_rows copy;
        struct {
            void *to;
            size_t bytes;
            unsigned char byte;
        } fill;
        struct {
            gw_backend_kernel *kernel;
            const gw_geometry *geometry;
            const void *arguments;
            const gw_substitute *substitute; /* or NULL */
        } launch;
        struct {
            void (*function)(void *context);
            void *context;
        } call;
        const gw_backend_graph *graph;
        gw_cpu_mark *mark;
    };
} task;

/* A task with its own copy of what it points to. */
typedef struct stored_task {
    task task;
    gw_geometry geometry;
    struct stored_task *next; /* in a graph */
    _Alignas(256) unsigned char arguments[];
} stored_task;

enum { LARGEST_TASK_BYTES = sizeof(stored_task) + ((size_t)GW_MAX_ARGUMENT_BYTES + 255) / 256 * 256 };

/* Starts as zeros. Its tasks run in the order in which they were added. */
struct gw_backend_graph {
    stored_task *first, *last;
};

void gw_cpu_store_task(stored_task *slot, const task *work);
gw_status gw_cpu_run_task(const task *work);

gw_status gw_cpu_add_to_graph(gw_backend_graph *graph, const task *work);
gw_status gw_cpu_destroy_graph(gw_backend_graph *graph);

#endif
