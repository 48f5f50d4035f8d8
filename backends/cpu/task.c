#include "task.h"

#include "crew.h"
#include "grid.h"
#include "substitute.h"

#include <stdlib.h>
#include <string.h>

static bool has_kernel(const task *work)
{
    return work->kind == LAUNCH || work->kind == GRID;
}

static size_t argument_bytes(const task *work)
{
    return has_kernel(work) ? work->launch.kernel->kernel->argument_bytes : 0;
}

void gw_cpu_store_task(stored_task *slot, const task *work)
{
    slot->task = *work;
    if (!has_kernel(work)) return;
    if (argument_bytes(work) > 0) memcpy(slot->arguments, work->launch.arguments, argument_bytes(work));
    slot->geometry = *work->launch.geometry;
    slot->task.launch.arguments = slot->arguments;
    slot->task.launch.geometry = &slot->geometry;
}

gw_status gw_cpu_add_to_graph(gw_backend_graph *graph, const task *work)
{
    void *room = NULL;
    if (posix_memalign(&room, _Alignof(stored_task), sizeof(stored_task) + argument_bytes(work)) != 0)
        return gw_fail(GW_ERROR_MEMORY, "out of host memory for a graph");
    stored_task *const added = room;
    gw_cpu_store_task(added, work);
    added->next = NULL;
    *(graph->last ? &graph->last->next : &graph->first) = added;
    graph->last = added;
    return GW_OK;
}

gw_status gw_cpu_destroy_graph(gw_backend_graph *graph)
{
    for (stored_task *each = graph->first, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(graph);
    return GW_OK;
}

/* ---- Running ---- */

static void copy(const gw_rows *rows)
{
    for (size_t row = 0; row < rows->count; row++)
        memcpy((char *)rows->to + row * rows->to_pitch, (const char *)rows->from + row * rows->from_pitch,
               rows->bytes);
}

static gw_status run_graph(const task *work);

/* `order` is the task that the queue got. */
static gw_status run(const task *work, const task *order)
{
    switch (work->kind) {
    case COPY: copy(&work->copy); break;
    case FILL: memset(work->fill.to, work->fill.byte, work->fill.bytes); break;
    case LAUNCH:
    case GRID:
        if (work->launch.substitute) {
            gw_cpu_run_substitute(work->launch.substitute, work->launch.geometry, work->launch.arguments,
                                  order->threads, order->is_fixed);
            break;
        }
        return (work->kind == GRID ? gw_cpu_run_grid : gw_cpu_run_kernel)(
            work->launch.kernel, work->launch.geometry, work->launch.arguments, order->threads,
            order->is_fixed);
    case CALL: work->call.function(work->call.context); break;
    case GRAPH: return run_graph(work);
    case REACH_MARK: gw_cpu_mark_reach(work->mark); break;
    case AWAIT_MARK: return gw_cpu_mark_await(work->mark);
    }
    return GW_OK;
}

typedef struct replay {
    const task *order;
    const stored_task *next; /* NULL after a failure */
    gw_status status;
} replay;

/* A host call may have parallel regions of its own. */
static bool needs_own_team(const task *work)
{
    return work->kind == CALL ||
           (work->kind == GRID && gw_cpu_grid_owns_team(work->launch.kernel, work->launch.geometry));
}

static bool run_next(void *context)
{
    replay *const self = context;
    self->status = run(&self->next->task, self->order);
    self->next = self->status == GW_OK ? self->next->next : NULL;
    return self->next && !needs_own_team(&self->next->task);
}

static gw_status run_graph(const task *work)
{
    replay self = {work, work->graph->first, GW_OK};
    while (self.next)
        if (needs_own_team(&self.next->task))
            run_next(&self);
        else
            gw_cpu_keep_team(run_next, &self);
    return self.status;
}

gw_status gw_cpu_run_task(const task *work)
{
    return run(work, work);
}
