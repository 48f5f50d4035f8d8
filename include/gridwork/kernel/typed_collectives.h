/* Collectives on one type; see typed.h. Every loop over shuffles has a constant trip count after inlining. */

/* Returns the result of `call`, an expression in `word`, on each 32 bits of `value`. */
#if GW_IMPL_BITS == 32
#define GW_IMPL_RETURN_MOVED(value, call)                \
    const uint32_t word = GW_IMPL_TYPED(to_word)(value); \
    return GW_IMPL_FROM_WORD(call)
#else
#define GW_IMPL_RETURN_MOVED(value, call)                    \
    uint32_t word = (uint32_t)GW_IMPL_TYPED(to_word)(value); \
    const uint32_t low = call;                               \
    word = (uint32_t)(GW_IMPL_TYPED(to_word)(value) >> 32);  \
    return GW_IMPL_FROM_WORD((GW_IMPL_WORD)(call) << 32 | low)
#endif

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(move)(const gw_group *set, GW_IMPL_TYPE value, gw_impl_source source,
                                         unsigned operand)
{
    GW_IMPL_RETURN_MOVED(value, gw_impl_move_word(set, word, source, operand));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(from_lane)(uint64_t members, GW_IMPL_TYPE value, unsigned lane)
{
    GW_IMPL_RETURN_MOVED(value, gw_impl_shuffle(members, word, lane));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(from_xor)(uint64_t members, GW_IMPL_TYPE value, unsigned mask)
{
    GW_IMPL_RETURN_MOVED(value, gw_impl_shuffle_xor(members, word, mask));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(from_below)(const gw_group *set, GW_IMPL_TYPE value, unsigned distance)
{
    GW_IMPL_RETURN_MOVED(value, gw_impl_word_from_below(set, word, distance));
}
#undef GW_IMPL_RETURN_MOVED

/* ---- Within one sub-group ---- */

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(shuffle)(gw_group set, GW_IMPL_TYPE value, gw_impl_source source,
                                            unsigned operand)
{
    GW_IMPL_ENFORCE(!GW_IMPL_SPANS_SUBGROUPS(set), "a shuffle takes a set within one sub-group");
    return GW_IMPL_TYPED(move)(&set, value, source, operand);
}

/* A butterfly: after each step, all members of an aligned block of ranks hold that block's result. */
GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(reduce_lanes)(const gw_group *set, GW_IMPL_TYPE value,
                                                           gw_operator op)
{
    if (set->whole) {
        const uint64_t members = gw_impl_whole_run(set->width);
        GW_UNROLL(6)
        for (unsigned block = 1; block < set->width; block *= 2)
            value = GW_IMPL_TYPED(combine)(value, GW_IMPL_TYPED(from_xor)(members, value, block), op);
        return value;
    }
    /* The caller's twin in the other block may be absent, so read that block's first member. */
    for (unsigned block = 1; block < set->width; block *= 2) {
        const unsigned other = (set->rank ^ block) & ~(block - 1);
        const bool present = other < set->size;
        const GW_IMPL_TYPE moved = GW_IMPL_TYPED(from_lane)(
            set->members, value, gw_impl_lane_of_rank(set, present ? other : set->rank));
        value = present ? GW_IMPL_TYPED(combine)(value, moved, op) : value;
    }
    return value;
}

/* Inclusive. */
GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(scan_lanes)(const gw_group *set, GW_IMPL_TYPE value,
                                                         gw_operator op)
{
    GW_UNROLL(6)
    for (unsigned distance = 1; distance < set->width; distance *= 2) {
        const GW_IMPL_TYPE moved = GW_IMPL_TYPED(from_below)(set, value, distance);
        value = set->rank >= distance ? GW_IMPL_TYPED(combine)(moved, value, op) : value;
    }
    return value;
}

/* ---- Across the runs of a group; see sets.h ---- */

/* Slots are 8 bytes apart for every type, so that a run owns the same one in each collective. */
#define GW_IMPL_SLOT(index) (((GW_IMPL_TYPE *)gw_impl_slots())[(size_t)(index) * (64 / GW_IMPL_BITS)])

GW_FUNC void GW_IMPL_TYPED(post)(const gw_group *run, bool posts, GW_IMPL_TYPE value)
{
    gw_impl_sync_lanes(run->members); /* the run may still be collecting an earlier answer */
    if (posts) GW_IMPL_SLOT(run->index) = value;
    gw_impl_full_barrier();
}

GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(reduce_runs)(const gw_group *run, GW_IMPL_TYPE of_run,
                                                          gw_operator op)
{
    GW_IMPL_TYPED(post)(run, run->rank == 0, of_run);
    if (gw_impl_combines_slots(run)) {
        const bool has_slot = run->rank < run->count;
        GW_IMPL_TYPE total = has_slot ? GW_IMPL_SLOT(run->rank) : GW_IMPL_PADDING(op);
        GW_UNROLL(5)
        for (unsigned block = 1; block < GW_IMPL_SLOT_RUN; block *= 2)
            if (block < run->count)
                total = GW_IMPL_TYPED(combine)(total, GW_IMPL_TYPED(from_xor)(UINT32_MAX, total, block), op);
        if (has_slot) GW_IMPL_SLOT(run->rank) = total;
    }
    gw_impl_barrier();
    return GW_IMPL_SLOT(run->index);
}

/* Given a run's inclusive scan, combines all earlier runs. The first run's result means nothing. */
GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(scan_runs)(const gw_group *run, GW_IMPL_TYPE scanned,
                                                        gw_operator op)
{
    GW_IMPL_TYPED(post)(run, run->rank == run->size - 1, scanned);
    if (gw_impl_combines_slots(run)) {
        const bool has_slot = run->rank < run->count;
        const GW_IMPL_TYPE through =
            GW_IMPL_TYPED(scan_lanes)(run, has_slot ? GW_IMPL_SLOT(run->rank) : 0, op);
        const GW_IMPL_TYPE before = GW_IMPL_TYPED(from_below)(run, through, 1);
        if (has_slot) GW_IMPL_SLOT(run->rank) = before;
    }
    gw_impl_barrier();
    return GW_IMPL_SLOT(run->index);
}

GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(broadcast_runs)(const gw_group *run, GW_IMPL_TYPE value,
                                                             unsigned rank)
{
    const unsigned source_run = rank / GW_IMPL_SLOT_RUN;
    GW_IMPL_TYPED(post)(run, run->index == source_run && run->rank == rank % GW_IMPL_SLOT_RUN, value);
    if (gw_impl_combines_slots(run) && run->rank < run->count && run->rank != source_run)
        GW_IMPL_SLOT(run->rank) = GW_IMPL_SLOT(source_run);
    gw_impl_barrier();
    return GW_IMPL_SLOT(run->index);
}
#undef GW_IMPL_SLOT

/* ---- Across the groups of a grid. The result is written only between two barriers, so none of the items can
 * still be reading the last ---- */

#define GW_IMPL_RESULT (*(GW_IMPL_TYPE *)gw_impl_grid_words())
#define GW_IMPL_OF_GROUP(index) (*(GW_IMPL_TYPE *)(gw_impl_grid_words() + 1 + (index)))

/* The first group climbs the tree, three levels in each round. */
GW_IMPL_LONG_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(reduce_groups)(GW_IMPL_TYPE of_group, gw_operator op)
{
    const gw_group group = gw_this_group();
    if (group.rank == 0) GW_IMPL_OF_GROUP(group.index) = of_group;
    gw_impl_grid_barrier();
    for (size_t span = 1; group.index == 0 && span < group.count; span *= 8) {
        for (size_t first = 8 * span * group.rank; first < group.count; first += 8 * span * group.size) {
#define GW_IMPL_LEAF(k) \
    (first + (k) * span < group.count ? GW_IMPL_OF_GROUP(first + (k) * span) : GW_IMPL_PADDING(op))
#define GW_IMPL_PAIR(k) GW_IMPL_TYPED(combine)(GW_IMPL_LEAF(k), GW_IMPL_LEAF((k) + 1), op)
#define GW_IMPL_QUAD(k) GW_IMPL_TYPED(combine)(GW_IMPL_PAIR(k), GW_IMPL_PAIR((k) + 2), op)
            GW_IMPL_OF_GROUP(first) = GW_IMPL_TYPED(combine)(GW_IMPL_QUAD(0), GW_IMPL_QUAD(4), op);
        }
        gw_impl_barrier();
    }
    if (group.index == 0 && group.rank == 0) GW_IMPL_RESULT = GW_IMPL_OF_GROUP(0);
    gw_impl_grid_barrier();
    return GW_IMPL_RESULT;
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(broadcast_groups)(GW_IMPL_TYPE value, bool is_source)
{
    gw_impl_grid_barrier();
    if (is_source) GW_IMPL_RESULT = value;
    gw_impl_grid_barrier();
    return GW_IMPL_RESULT;
}

/* ---- On any set ---- */

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(broadcast)(gw_group set, GW_IMPL_TYPE value, int rank)
{
    if (GW_IMPL_IS_GRID(set))
        return GW_IMPL_TYPED(broadcast_groups)(value, set.rank == gw_impl_wrap_rank(rank, set.size));
    if (set.kind != GW_IMPL_GROUP) return GW_IMPL_TYPED(move)(&set, value, GW_IMPL_FROM_RANK, (unsigned)rank);

    const gw_group run = gw_impl_run_of(GW_IMPL_SLOT_RUN);
    return GW_IMPL_TYPED(broadcast_runs)(&run, value, gw_impl_wrap_rank(rank, set.size));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(reduce)(gw_group set, GW_IMPL_TYPE value, gw_operator op)
{
    GW_IMPL_ENFORCE_OPERATOR(op);
    const gw_group lanes = gw_impl_lanes_of(set);
    value = GW_IMPL_TYPED(reduce_lanes)(&lanes, value, op);
    if (GW_IMPL_SPANS_SUBGROUPS(set)) value = GW_IMPL_TYPED(reduce_runs)(&lanes, value, op);
    return GW_IMPL_IS_GRID(set) ? GW_IMPL_TYPED(reduce_groups)(value, op) : value;
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(scan)(gw_group set, GW_IMPL_TYPE value, gw_operator op, bool inclusive)
{
    GW_IMPL_ENFORCE_OPERATOR(op);
    GW_IMPL_ENFORCE(!GW_IMPL_IS_GRID(set), "a scan takes a set within one group");
    const gw_group lanes = gw_impl_lanes_of(set);
    const GW_IMPL_TYPE scanned = GW_IMPL_TYPED(scan_lanes)(&lanes, value, op);
    value = inclusive ? scanned : GW_IMPL_TYPED(from_below)(&lanes, scanned, 1);
    const bool is_empty = !inclusive && lanes.rank == 0;
    if (set.kind == GW_IMPL_GROUP) {
        const GW_IMPL_TYPE before = GW_IMPL_TYPED(scan_runs)(&lanes, scanned, op);
        if (lanes.index != 0) return is_empty ? before : GW_IMPL_TYPED(combine)(before, value, op);
    }
    return is_empty ? GW_IMPL_IDENTITY(op) : value;
}
