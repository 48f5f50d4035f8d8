/* Chooses how a group's items are dealt to a machine's lanes. */
#include "analyse.h"

enum {
    /* Four registers a value hide the latency of a chain of operations, and spread the scalar work. */
    REGISTERS_PER_VALUE = 4,
    MAX_LIVE_WORDS = 9,
    MAX_LIVE_WORDS_IN_TWO = 24,
    /* Longer kernels get less code for each value, to bound the build time. */
    MAX_WIDE_VALUES = 800,
    MAX_SHORT_VALUES = 1500,
    MAX_SHORT_SUBGROUP_VALUES = 6000,
    MAX_SHORT_NODES = 240,
    TILE_COLUMNS = 16,
    MIN_COLUMNS = 4,
    LOOPING_STRIP_COLUMNS = 128,
    /* With more private data than this an item, the lanes that overhang a thin group would waste too much. */
    MAX_SPARSE_PRIVATE_BYTES = 1024
};

static bool is_long(const flow *f)
{
    if (f->unit->subgroup_size) return f->value_count > MAX_SHORT_SUBGROUP_VALUES;
    return f->value_count > MAX_SHORT_VALUES || f->node_count > MAX_SHORT_NODES;
}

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
    for (unsigned columns = lanes; columns >= MIN_COLUMNS; columns /= 2)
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

static layout exact_layout(unsigned columns, unsigned rows)
{
    return (layout){.columns = columns,
                    .rows = rows,
                    .always_full = true,
                    .max_vectors = GW_IMPL_MAX_GROUP_ITEMS / (columns * rows)};
}

/* Common sizes get code without edges, and the rest a narrower vector. */
static unsigned undeclared_layouts(const flow *f, unsigned lanes, const machine *target, layout *layouts)
{
    const unit *u = f->unit;
    const bool is_flat = !reads_axis(f, 1);
    const unsigned room = is_flat ? 2 * TILE_COLUMNS : TILE_COLUMNS, narrow = lanes < room ? lanes : room;
    const bool has_more = target->tuned && !is_long(f) && (lanes > narrow || u->subgroup_size);
    unsigned count = 0;
    if (has_more) layouts[count++] = exact_layout(lanes, 1);
    if (has_more && !u->subgroup_size && !is_flat) {
        layouts[count++] = exact_layout(TILE_COLUMNS, lanes / TILE_COLUMNS);
        layouts[count++] = exact_layout(TILE_COLUMNS / 2, MAX_ROWS);
    }
    if (u->subgroup_size || (f->has_barriers && u->private_bytes > MAX_SPARSE_PRIVATE_BYTES))
        layouts[count++] = linear_layout(u->subgroup_size ? lanes : narrow, GW_IMPL_MAX_GROUP_ITEMS, false);
    else
        layouts[count++] = (layout){.columns = narrow, .rows = 1, .max_vectors = GW_IMPL_MAX_GROUP_ITEMS};
    return count;
}

/* How wide a strip to make of neighbouring groups, or 0. A loop may come back to data that the rows above
 * have just used, and one whose lanes part does best on a compact tile. */
static unsigned choose_strip(const flow *f, unsigned lanes)
{
    const uint32_t *size = f->unit->kernel->limits.group_size;
    if (!f->joins_groups || f->may_wait || (size[0] && size[0] < MIN_COLUMNS)) return 0;
    for (unsigned i = 0; i < f->loop_count; i++)
        if (f->loops[i].parts_group && reads_axis(f, 1)) return 0;
    if (f->has_turns) return MAX_TURNS * lanes;
    return f->loop_count ? LOOPING_STRIP_COLUMNS : MAX_STRIP_COLUMNS;
}

static unsigned registers_per_value(const flow *f, const machine *target)
{
    if (is_long(f)) return 1;
    /* Narrower vectors of AVX2 spill less, and lose as much again on their scalar work. */
    const unsigned live = target->register_lanes > 8 ? f->most_live : 0;
    if (live > MAX_LIVE_WORDS_IN_TWO && !reads_axis(f, 1)) return 1;
    return !target->tuned || live > MAX_LIVE_WORDS || f->value_count > MAX_WIDE_VALUES ? 2
                                                                                       : REGISTERS_PER_VALUE;
}

void choose_layouts(build *code)
{
    const flow *f = code->flow;
    const machine *target = code->target;
    layout *const layouts = code->layouts;
    const unit *u = f->unit;
    const uint32_t *size = u->kernel->limits.group_size;
    const unsigned plain_lanes = target->register_lanes * registers_per_value(f, target);
    const unsigned lanes = u->subgroup_size ? u->subgroup_size : plain_lanes;
    const unsigned strip = choose_strip(f, lanes);
    unsigned count = 1;
    if (code->by_items)
        layouts[0] = (layout){1, 1, .always_full = true, .strip_columns = f->has_turns ? 0 : strip,
                              .max_vectors = size[0] ? size[0] * size[1] * size[2] : GW_IMPL_MAX_GROUP_ITEMS};
    else if (strip)
        layouts[0] = (layout){.columns = lanes, .rows = 1, .strip_columns = strip};
    else if (!size[0])
        count = undeclared_layouts(f, lanes, target, layouts);
    else
        layouts[0] =
            u->subgroup_size ? declared_subgroup_layout(size, lanes) : declared_layout(size, lanes, target);
    /* What three exact layouts leave to a fourth is too rare to be worth two copies. */
    for (unsigned i = 0; i < count; i++)
        layouts[i].has_all_on =
            target->tuned && !code->by_items && (size[0] || !layouts[i].linear) && i + 1 < MAX_LAYOUTS;
    code->layout_count = count;
}
