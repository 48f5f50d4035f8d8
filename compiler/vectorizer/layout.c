#include "analysis.h"

enum {
    /* Four registers a value hide the latency of a chain of operations, and spread the cost of scalar work.
     */
    REGISTERS_PER_VALUE = 4,
    MAX_PLAIN_LANES = 32,
    /* With more private data than this an item, the lanes that overhang a thin group would waste too much. */
    MAX_SPARSE_PRIVATE_BYTES = 1024
};

static unsigned divide_up(unsigned count, unsigned size)
{
    return (count + size - 1) / size;
}

static layout linear_layout(unsigned lanes, unsigned items, bool exact)
{
    return (layout){.columns = lanes,
                    .rows = 1,
                    .linear = true,
                    .always_full = exact && items % lanes == 0,
                    .max_vectors = divide_up(items, lanes)};
}

static layout tiled_layout(const uint32_t *size, unsigned columns, unsigned rows)
{
    return (layout){.columns = columns,
                    .rows = rows,
                    .always_full = size[0] % columns == 0 && size[1] % rows == 0,
                    .max_vectors = divide_up(size[0], columns) * divide_up(size[1], rows) * size[2]};
}

/* Each vector must be a run of consecutive items. */
static layout declared_subgroup_layout(const uint32_t *size, unsigned lanes)
{
    if (size[0] % lanes == 0 || size[1] * size[2] == 1) return tiled_layout(size, lanes, 1);
    const unsigned rows = lanes / size[0];
    if (lanes % size[0] == 0 && rows <= MAX_ROWS && (size[1] % rows == 0 || size[2] == 1))
        return tiled_layout(size, size[0], rows);
    return linear_layout(lanes, size[0] * size[1] * size[2], true);
}

/* The tile that covers the group with the fewest lanes and vectors. */
static layout declared_layout(const uint32_t *size, unsigned lanes, const machine *target)
{
    layout best = {0};
    unsigned least_cost = UINT32_MAX;
    for (unsigned columns = lanes; columns >= 4; columns /= 2)
        for (unsigned rows = 1; rows <= MAX_ROWS && columns * rows <= lanes; rows *= 2) {
            const layout tile = tiled_layout(size, columns, rows);
            const unsigned registers = rows * divide_up(columns, target->register_lanes);
            const unsigned cost = tile.max_vectors * (registers + 1);
            if (cost >= least_cost) continue;
            least_cost = cost;
            best = tile;
        }
    if (best.max_vectors * lanes_of(&best) <= 2 * size[0] * size[1] * size[2] + lanes) return best;
    return linear_layout(lanes, size[0] * size[1] * size[2], true);
}

static bool reads_y(const flow *f)
{
    int64_t axis = 0;
    for (const value *v = f->values; v < f->values + f->value_count; v++)
        if (v->primitive == LOCAL_ID && constant_of(v->operands[0], &axis) && axis == 1) return true;
    return false;
}

static unsigned undeclared_layouts(const flow *f, unsigned lanes, const machine *target, layout *layouts)
{
    const unit *u = f->unit;
    const layout one_row = {.columns = lanes, .rows = 1, .max_vectors = MAX_GROUP_ITEMS};
    unsigned count = 0;
    if (u->subgroup_size || (f->has_barriers && u->private_bytes > MAX_SPARSE_PRIVATE_BYTES)) {
        const layout linear = linear_layout(lanes, MAX_GROUP_ITEMS, false);
        if (target->tuned)
            layouts[count++] =
                (layout){.columns = lanes, .rows = 1, .fit = WHOLE_ROWS, .max_vectors = linear.max_vectors};
        layouts[count++] = linear;
        return count;
    }
    if (target->tuned && lanes > 16 && reads_y(f))
        layouts[count++] =
            (layout){.columns = lanes / 2, .rows = 2, .fit = NARROW_GROUP, .max_vectors = MAX_GROUP_ITEMS};
    layouts[count++] = one_row;
    return count;
}

static unsigned choose_lanes(const machine *target)
{
    const unsigned lanes = target->register_lanes * (target->tuned ? REGISTERS_PER_VALUE : 2);
    return lanes < MAX_PLAIN_LANES ? lanes : MAX_PLAIN_LANES;
}

unsigned choose_layouts(const flow *f, const machine *target, layout *layouts)
{
    const unit *u = f->unit;
    const uint32_t *size = u->kernel->limits.group_size;
    const unsigned lanes = u->subgroup_size ? u->subgroup_size : choose_lanes(target);
    unsigned count = 1;
    if (!size[0])
        count = undeclared_layouts(f, lanes, target, layouts);
    else
        layouts[0] =
            u->subgroup_size ? declared_subgroup_layout(size, lanes) : declared_layout(size, lanes, target);
    for (unsigned i = 0; i < count; i++)
        layouts[i].has_all_on = target->tuned && (size[0] || !layouts[i].linear);
    return count;
}
