/* Where the lanes that part at a branch meet again. Each way out of the branch gets a label, labels flow down
 * the order, and a node that gets two is a join. */
#include "analyse/analysis.h"

typedef struct walk {
    flow *f;
    const node *branch;
    unsigned *labels; /* by node; 0 where no lane goes */
    unsigned last_label;
    unsigned pending; /* labelled nodes still ahead */
    bool passes_barrier;
} walk;

static void send(walk *w, node *to, unsigned label)
{
    unsigned *held = &w->labels[to->index];
    if (*held == 0) {
        *held = label;
        w->pending++;
    } else if (*held != label) {
        *held = ++w->last_label;
        to->joins = true;
    }
}

/* Some lanes go round again while others have left, so any lane may yet leave by any exit. */
static void diverge_loop(walk *w, loop *l)
{
    l->divergent = true;
    for (const node *n = l->header; n <= l->latch; n++) {
        w->passes_barrier |= n->ends_at_barrier;
        for (unsigned i = 0; i < n->next_count; i++) {
            if (loop_contains(l, n->next[i])) continue;
            send(w, n->next[i], ++w->last_label);
            n->next[i]->joins = true;
        }
    }
}

static void leave(walk *w, const node *n)
{
    for (unsigned i = 0; i < n->next_count; i++)
        if (!is_back_edge(n, n->next[i]))
            send(w, n->next[i], n == w->branch ? ++w->last_label : w->labels[n->index]);
    if (n->loop && n->loop->latch == n && loop_contains(n->loop, w->branch)) diverge_loop(w, n->loop);
}

bool spread_divergence(ir *m, flow *f, node *branch)
{
    walk w = {.f = f, .branch = branch, .labels = IR_NEW(m, unsigned, f->node_count)};
    branch->divergent = true;
    leave(&w, branch);
    const node *n = branch + 1, *const end = f->nodes + f->node_count;
    for (; n < end; n++) {
        if (!w.labels[n->index]) continue;
        /* Lanes inside a later loop may still be going round it. */
        if (w.pending == 1 && (!n->loop || loop_contains(n->loop, branch))) break;
        w.pending--;
        w.passes_barrier |= n->ends_at_barrier;
        leave(&w, n);
    }
    branch->meet = n < end && !w.passes_barrier ? n : NULL;

    const value *first = branch->values + branch->value_count;
    for (const loop *l = branch->loop; l && !(branch->meet && loop_contains(l, branch->meet)); l = l->parent)
        first = l->header->values;
    branch->parted_size =
        (unsigned)((branch->meet ? branch->meet->values : f->values + f->value_count) - first);
    return w.passes_barrier;
}
