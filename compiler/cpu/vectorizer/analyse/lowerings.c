/* Chooses what a unit is built as: for which machines, and whether with lanes across items, as a loop over
 * items, or both, which leaves the choice to the run time. */
#include "analyse.h"

enum {
    MAX_COUNTED_DEPTH = 4,
    /* With more values than this going round a loop, lanes keep them on the stack. */
    MAX_CARRIED = 24,
    MIN_TILE_BYTES = 256, /* of private arrays, which one item may keep in registers */
    /* LLVM's time grows faster than the code. Past these sizes a kernel gets one lowering, then no AVX-512,
     * and then only the cheaper lowering. */
    MAX_TWICE_BUILT_VALUES = 3000,
    MAX_EVERYWHERE_VALUES = 10000,
    MAX_LANE_VALUES = 20000,
    MAX_LANE_NODES = 600
};

/* Rough cycles for one item. */
typedef struct cost {
    double lanes, items;
    double irregular; /* the part of `lanes` that goes on lanes apart or idle */
} cost;

static const double guessed_trips = 8, sure_of_lanes = 4, each_item = 1, idle_lanes = 2.5, unprefetched = 1.3,
                    mispredicted = 3;

static cost cost_of_access(const ir *m, const value *v, double whole_vector)
{
    const shape s = pointer_of(v)->shape;
    const int64_t bytes = (int64_t)LLVMABISizeOfType(m->data, accessed_type(v));
    if (s.kind == VARYING ? may_be_contiguous(pointer_of(v), bytes) || may_be_level(pointer_of(v))
                          : -bytes <= s.stride && s.stride <= bytes)
        return (cost){2 * whole_vector, 0.5, s.kind == VARYING ? 2 * whole_vector : 0};
    const double apart = v->run ? 1.0 / v->run->count : v->walk ? 0.4 : v->opcode == LLVMLoad ? 1.2 : 1.5;
    return (cost){apart, 0.5, apart};
}

static bool is_long_call(const value *v)
{
    static const char brief[] =
        "abs copysign ctlz ctpop cttz fabs floor fma fmuladd maxnum minnum smax smin umax umin";
    if (v->opcode != LLVMCall || v->primitive) return false;
    const string_list parts = split_text(ir_callee_name(v->ir), ".");
    return parts.count < 2 || !is_one_of(parts.items[1], brief);
}

/* The lanes' part is yet to be multiplied by `waste`, which a loop over the lanes that are on does not
 * suffer. */
static cost cost_of_value(const ir *m, const machine *target, const value *v, double waste)
{
    const double operation = 0.5 / target->register_lanes;
    if (v->opcode == LLVMGetElementPtr || v->opcode == LLVMSExt || is_uniform(v))
        return (cost){0, v->group_uniform ? 0 : 0.1, 0};
    if (v->opcode == LLVMLoad || v->opcode == LLVMStore) return cost_of_access(m, v, operation);
    if (v->opcode == LLVMAtomicRMW || v->opcode == LLVMAtomicCmpXchg) {
        const double update = is_shared(v->operands[0]) ? 2 : 20;
        /* Lanes that retry spoil one another's tries. */
        if (v->opcode == LLVMAtomicCmpXchg && v->node->loop) return (cost){4 * update, update, 4 * update};
        return v->opcode == LLVMAtomicRMW && is_uniform(v->operands[0])
                   ? (cost){1, update, 0}
                   : (cost){(update + 1) / waste, update * (is_shared(v->operands[0]) ? 1 : unprefetched),
                            (update + 1) / waste};
    }
    if (is_long_call(v)) return (cost){1, 10, 0};
    if (v->opcode == LLVMFDiv || is_division(v)) return (cost){1, 3, 0};
    return (cost){v->shape.kind == VARYING ? operation : 0, 0.3, 0};
}

static bool spills(const loop *l)
{
    unsigned carried = 0;
    for (unsigned i = 0; i < l->header->phi_count; i++) carried += !is_uniform(&l->header->values[i]);
    return carried > MAX_CARRIED;
}

/* Of the nodes that `within` marks, or of all. */
static cost cost_of(const build *code, const bool *within)
{
    const flow *const f = code->flow;
    cost total = {0};
    for (const node *n = f->nodes; n < f->nodes + f->node_count; n++) {
        if (within && !within[n->index]) continue;
        double trips = 1, waste = 1;
        bool is_cramped = false;
        for (const loop *l = n->loop; l; l = l->parent) {
            if (l->depth <= MAX_COUNTED_DEPTH) trips *= guessed_trips;
            /* A counter that runs to a bound they share parts the lanes in the last trip alone. */
            const value *const test = l->latch->condition;
            if (l->divergent && !(test && test->lazy_steps)) waste *= idle_lanes;
            is_cramped |= spills(l) || f->unit->private_bytes >= MIN_TILE_BYTES;
        }
        if (n->divergent && !n->condition->lazy_steps && !(n->loop && n == n->loop->latch))
            total.items += trips * mispredicted;
        for (const value *v = n->values; v < n->values + n->value_count; v++) {
            const cost c = cost_of_value(f->m, code->target, v, waste);
            total.lanes += trips * waste * c.lanes;
            total.items += trips * c.items;
            total.irregular += trips * (is_cramped ? waste * c.lanes : waste * c.irregular);
        }
    }
    return total;
}

/* Whether the order in which items take their steps can show in the results of a kernel without races, or in
 * what it prints. */
static bool shows_order(const flow *f)
{
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        if (v->opcode == LLVMAtomicCmpXchg) return true;
        if ((v->opcode == LLVMLoad || v->opcode == LLVMStore) && !ir_is_plain_access(v->ir)) return true;
        if (v->opcode == LLVMCall && !v->primitive && !ir_is_pure_call(v->ir) && !ir_calls(v->ir, "llvm."))
            return true;
        if (v->opcode == LLVMAtomicRMW && (LLVMGetFirstUse(v->ir) || ir_is_real(v->type) ||
                                           LLVMGetAtomicRMWBinOp(v->ir) == LLVMAtomicRMWBinOpXchg))
            return true;
    }
    return false;
}

/* Old CUDA code passes values along a warp through volatile memory or flags, with no sync. */
static bool may_need_lockstep(const flow *f)
{
    const uint32_t *const size = f->unit->kernel->limits.group_size;
    if (size[0] * size[1] * size[2] == 1) return false;
    for (const value *v = f->values; v < f->values + f->value_count; v++)
        if ((v->opcode == LLVMLoad || v->opcode == LLVMStore) && LLVMGetVolatile(v->ir)) return true;
    return f->watches_flag;
}

/* Marks the regions in which a loop over items looks faster, in a kernel that has lanes. */
static void choose_regions(const build *code)
{
    const flow *const f = code->flow;
    for (node *start = f->nodes; start < f->nodes + f->node_count; start++) {
        if (start != f->nodes && !start[-1].ends_at_barrier) continue;
        const bool *const region = region_from(f, start);
        const cost c = cost_of(code, region);
        const value *first_access = NULL;
        start->by_items = c.items + each_item < c.lanes;
        for (const value *v = f->values; v < f->values + f->value_count && start->by_items; v++) {
            if (!region[v->node->index]) continue;
            start->by_items = !needs_subgroups(v->primitive) || is_query(v->primitive);
            if (!first_access && touches_memory(v) && !loads_argument(v)) first_access = v;
        }
        if (start->by_items)
            remark_at(f, first_access,
                      "a loop over items up to the next barrier, since lanes would be apart or idle");
    }
}

typedef struct choice {
    lowering built;
    const char *why;
} choice;

static choice choose(flow *f, const machine *target)
{
    const unit *const u = f->unit;
    if (u->needs_items) return (choice){LOWER_TO_ITEMS, format_text("it has %s", u->needs_items)};
    if (f->takes_locks && !u->subgroup_size) return (choice){LOWER_TO_ITEMS, "several may spin for locks"};
    if (may_need_lockstep(f)) return (choice){LOWER_TO_LANES, "its items may wait for one another"};
    const lowering asked = u->job->lowering;
    if (!asked && !u->subgroup_size && (f->value_count > MAX_LANE_VALUES || f->node_count > MAX_LANE_NODES))
        return (choice){LOWER_TO_ITEMS, "lanes would take too long to build"};

    build sketch = {.flow = f, .target = target};
    choose_layouts(&sketch);
    sketch.layout = sketch.layouts;
    find_shapes(&sketch);
    find_pressure(f);
    find_runs(&sketch);
    find_walks(&sketch);
    if (f->has_barriers && (!asked || asked == LOWER_TO_BOTH)) choose_regions(&sketch);
    if (u->subgroup_size) return (choice){LOWER_TO_LANES, "it uses sub-groups"};
    if (asked) return (choice){asked, "--lowering asks for that"};
    const cost c = cost_of(&sketch, NULL);
    if (c.items >= sure_of_lanes * c.lanes && 2 * c.irregular <= c.lanes)
        return (choice){LOWER_TO_LANES, "its items mostly keep together"};
    const lowering faster = c.items < c.lanes ? LOWER_TO_ITEMS : LOWER_TO_LANES;
    if (u->kernel->is_cooperative)
        return (choice){faster, "that looks faster, and a group cannot change over between grid barriers"};
    if (shows_order(f))
        return (choice){faster,
                        "that looks faster, and timing both could change the order of its atomics or output"};
    if (f->value_count > MAX_TWICE_BUILT_VALUES)
        return (choice){faster, "that looks faster, and both would take long to build"};
    return (choice){LOWER_TO_BOTH, "either may be faster"};
}

void choose_lowerings(flow *f)
{
    static const char *const names[] = {[LOWER_TO_LANES] = "lanes across items",
                                        [LOWER_TO_ITEMS] = "a loop over items",
                                        [LOWER_TO_BOTH] =
                                            "both lanes and a loop over items, timed when it runs"};
    const unit *u = f->unit;
    uint32_t isa_mask = u->job->isa_mask;
    /* A sub-group fills all of SSE2's registers with one value, and that code would double the build time. */
    if (!isa_mask) isa_mask = u->subgroup_size ? ~(1U << GW_ISA_BASELINE) : ~0U;
    if (!u->job->isa_mask && f->value_count > MAX_EVERYWHERE_VALUES) isa_mask &= ~(1U << GW_ISA_X86_64_V4);
    const machine *machines[MAX_MACHINES];
    const unsigned count = list_machines(f->m, isa_mask, machines);
    const choice chosen = choose(f, machines[count - 1]);
    remark_at(f, NULL, format_text("%s, since %s", names[chosen.built], chosen.why));

    f->builds = NEW(build, MAX_BUILDS);
    for (unsigned i = 0; i < count; i++) {
        const bool is_spared = !machines[i]->tuned && !u->job->lowering && chosen.built == LOWER_TO_BOTH;
        if (chosen.built & LOWER_TO_LANES)
            f->builds[f->build_count++] = (build){f, machines[i], .remarks = i + 1 == count};
        if (chosen.built & LOWER_TO_ITEMS && !is_spared)
            f->builds[f->build_count++] = (build){f, machines[i], .by_items = true};
    }
}
