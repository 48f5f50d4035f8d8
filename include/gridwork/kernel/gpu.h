/* What both GPU vendors share; see target.h, and gpu_abi.h for the two entries.
 *
 * Each id has a form for either entry. An entry begins by assuming its block's width, so the other form is
 * gone once helpers are inlined; where an optimiser keeps both, the test between them is still right. */
#ifndef GRIDWORK_KERNEL_GPU_H
#define GRIDWORK_KERNEL_GPU_H

#define GW_KERNEL GW_FUNC
#define GW_SHARED __shared__
#define GW_IMPL_PRAGMA(text) _Pragma(#text)
#define GW_UNROLL(n) GW_IMPL_PRAGMA(unroll n)

/* ---- The general entry's hidden argument ---- */

#define GW_IMPL_HIDDEN_AT(member, index, words) \
    ((int)(offsetof(gw_impl_gpu_dispatch, member) / 4) + (index) * (words))
#define GW_IMPL_HIDDEN_32(member, index) gw_impl_hidden_word<GW_IMPL_HIDDEN_AT(member, index, 1)>()
#define GW_IMPL_HIDDEN_64(member, index) gw_impl_hidden_pair<GW_IMPL_HIDDEN_AT(member, index, 2)>()

template <int index> GW_FUNC uint64_t gw_impl_hidden_pair()
{
    return (uint64_t)gw_impl_hidden_word<index + 1>() << 32 | gw_impl_hidden_word<index>();
}

GW_FUNC bool gw_impl_is_general()
{
    return gw_impl_threads(0) == 1;
}

template <int axis> GW_FUNC unsigned gw_impl_general_group_id()
{
    return GW_IMPL_HIDDEN_32(first_group, axis) + gw_impl_block(axis);
}

#ifdef GW_IMPL_FULL_ROWS
/* Each kernel of the file requires a shape along x alone. nvcc carries no assumption from one reading of the
 * hidden argument to the next, so without these it would keep the code for partial sets. */
template <int axis> GW_FUNC unsigned gw_impl_general_group_size()
{
    return axis == 0 ? gw_impl_threads(1) : 1;
}

GW_FUNC unsigned gw_impl_general_local_id(int axis)
{
    return axis == 0 ? gw_impl_thread(1) : 0;
}
#else
template <int axis> GW_FUNC bool gw_impl_is_last_group()
{
    return gw_impl_general_group_id<axis>() + 1 == GW_IMPL_HIDDEN_32(num_groups, axis);
}

template <int axis> GW_FUNC unsigned gw_impl_general_group_size()
{
    const unsigned full = GW_IMPL_HIDDEN_32(group_size, axis),
                   last = GW_IMPL_HIDDEN_32(last_group_size, axis);
    return gw_impl_is_last_group<axis>() ? last : full;
}

template <int axis> GW_FUNC unsigned gw_impl_over_group_size(unsigned count)
{
    const unsigned full = GW_IMPL_HIDDEN_32(reciprocal, axis),
                   last = GW_IMPL_HIDDEN_32(last_reciprocal, axis);
    return count * (gw_impl_is_last_group<axis>() ? last : full) >> GW_IMPL_RECIPROCAL_SHIFT;
}

GW_FUNC unsigned gw_impl_general_local_id(int axis)
{
    const unsigned rank = gw_impl_thread(1);
    const unsigned row = gw_impl_over_group_size<0>(rank);
    const unsigned plane = gw_impl_over_group_size<1>(row);
    return axis == 0   ? rank - row * gw_impl_general_group_size<0>()
           : axis == 1 ? row - plane * gw_impl_general_group_size<1>()
                       : plane;
}
#endif

/* ---- Ids ---- */

#define gw_impl_local_id(axis) (gw_impl_is_general() ? gw_impl_general_local_id(axis) : gw_impl_thread(axis))
#define gw_impl_group_id(axis) (gw_impl_is_general() ? gw_impl_general_group_id<axis>() : gw_impl_block(axis))
#define gw_impl_num_groups(axis) \
    (gw_impl_is_general() ? GW_IMPL_HIDDEN_32(num_groups, axis) : gw_impl_blocks(axis))
#define gw_impl_group_size(axis) \
    (gw_impl_is_general() ? gw_impl_general_group_size<axis>() : gw_impl_threads(axis))
#define gw_impl_full_group_size(axis) \
    (gw_impl_is_general() ? GW_IMPL_HIDDEN_32(group_size, axis) : gw_impl_threads(axis))
#define gw_impl_global_id(axis)                                                             \
    (gw_impl_is_general()                                                                   \
         ? (size_t)gw_impl_general_group_id<axis>() * GW_IMPL_HIDDEN_32(group_size, axis) + \
               gw_impl_general_local_id(axis)                                               \
         : (size_t)((gw_impl_grid_index)gw_impl_block(axis) * gw_impl_threads(axis) + gw_impl_thread(axis)))
#define gw_impl_global_size(axis)                                        \
    (gw_impl_is_general() ? (size_t)GW_IMPL_HIDDEN_64(global_size, axis) \
                          : (size_t)((gw_impl_grid_index)gw_impl_blocks(axis) * gw_impl_threads(axis)))

GW_FUNC unsigned gw_impl_subgroup_size()
{
    return GW_IMPL_SUBGROUP_SIZE;
}

/* In either entry, a thread's place in its block is its item's rank. */
GW_FUNC unsigned gw_impl_thread_rank()
{
    const unsigned row = gw_impl_thread(2) * gw_impl_threads(1) + gw_impl_thread(1);
    return row * gw_impl_threads(0) + gw_impl_thread(0);
}

GW_FUNC unsigned gw_impl_subgroup_id()
{
    return gw_impl_thread_rank() / GW_IMPL_SUBGROUP_SIZE;
}

/* The hardware's own lane number would take an instruction and a register more. */
GW_FUNC unsigned gw_impl_lane()
{
    return gw_impl_thread_rank() % GW_IMPL_SUBGROUP_SIZE;
}

GW_FUNC void *gw_impl_dynamic_shared()
{
    extern __shared__ __attribute__((aligned(16))) unsigned char gw_impl_dynamic_bytes[];
    return gw_impl_dynamic_bytes;
}

/* ---- The first statement of each entry. x, y and z are the required shape, or zeros. ---- */

template <int axis, unsigned size> GW_FUNC void gw_impl_assume_threads()
{
    const unsigned threads = gw_impl_threads(axis), thread = gw_impl_thread(axis);
    __builtin_assume(threads == size);
    if (size == 1) __builtin_assume(thread == 0);
}

template <unsigned x, unsigned y, unsigned z> GW_FUNC void gw_impl_enter_whole()
{
    gw_impl_declare_hidden();
    const bool is_general = gw_impl_is_general();
    __builtin_assume(!is_general);
    if constexpr (x != 0) {
        gw_impl_assume_threads<0, x>();
        gw_impl_assume_threads<1, y>();
        gw_impl_assume_threads<2, z>();
    }
}

/* A required shape is never cut short. */
template <int axis, unsigned size> GW_FUNC void gw_impl_assume_group_size()
{
    const unsigned full = GW_IMPL_HIDDEN_32(group_size, axis),
                   last = GW_IMPL_HIDDEN_32(last_group_size, axis);
    __builtin_assume(full == size);
    __builtin_assume(last == size);
    if constexpr (axis < 2) {
        const unsigned of_full = GW_IMPL_HIDDEN_32(reciprocal, axis);
        const unsigned of_last = GW_IMPL_HIDDEN_32(last_reciprocal, axis);
        __builtin_assume(of_full == GW_IMPL_RECIPROCAL(size));
        __builtin_assume(of_last == GW_IMPL_RECIPROCAL(size));
    }
}

/* Whether this thread has an item. */
template <unsigned x, unsigned y, unsigned z>
GW_FUNC bool gw_impl_enter_general(const gw_impl_gpu_dispatch &dispatch)
{
    gw_impl_declare_hidden();
    gw_impl_publish_hidden(dispatch);
    gw_impl_assume_threads<0, 1>();
    gw_impl_assume_threads<2, 1>();
    if constexpr (x != 0) {
        gw_impl_assume_threads<1, x * y * z>();
        gw_impl_assume_group_size<0, x>();
        gw_impl_assume_group_size<1, y>();
        gw_impl_assume_group_size<2, z>();
    }
    return gw_impl_thread(1) < gw_impl_general_group_size<0>() * gw_impl_general_group_size<1>() *
                                   gw_impl_general_group_size<2>();
}

/* ---- Atomics that no vendor has everywhere ---- */

template <class Word, class Real> GW_FUNC Real gw_impl_atomic_extreme(Real *p, Real value, bool least)
{
    Word wanted, seen = gw_impl_atomic_load((const Word *)p);
    __builtin_memcpy(&wanted, &value, sizeof value);
    for (;;) {
        Real old;
        __builtin_memcpy(&old, &seen, sizeof old);
        if (!(least ? value < old : value > old) && !isnan(old)) return old;
        const Word expected = seen;
        seen = gw_impl_atomic_cas((Word *)p, expected, wanted);
        if (seen == expected) return old;
    }
}

GW_FUNC float gw_impl_atomic_extreme(float *p, float value, bool least)
{
    return gw_impl_atomic_extreme<unsigned, float>(p, value, least);
}

GW_FUNC double gw_impl_atomic_extreme(double *p, double value, bool least)
{
    return gw_impl_atomic_extreme<unsigned long long, double>(p, value, least);
}

#define gw_impl_atomic_min_real(p, v) gw_impl_atomic_extreme(p, v, true)
#define gw_impl_atomic_max_real(p, v) gw_impl_atomic_extreme(p, v, false)

/* ---- assert ---- */

/* The record starts as zeros, which end the text. */
GW_FUNC void gw_impl_copy_text(char *to, const char *from, unsigned length)
{
    GW_UNROLL(1)
    for (unsigned i = 0; i < length; i++) to[i] = from[i];
}

/* NOLINTBEGIN(performance-no-int-to-ptr): the hidden argument is read as words */
GW_FUNC gw_impl_gpu_grid *gw_impl_grid()
{
    return (gw_impl_gpu_grid *)GW_IMPL_HIDDEN_64(grid, 0);
}

GW_FUNC void gw_impl_leave_grid()
{
    if (!gw_impl_grid()) return;
    gw_impl_fence_device();
    gw_impl_atomic_add(&gw_impl_grid()->state, 1ULL);
}

GW_FUNC void gw_impl_record_failure(const char *expression, unsigned expression_length, const char *file,
                                    unsigned file_length, unsigned line)
{
    gw_impl_gpu_fault *const fault = (gw_impl_gpu_fault *)GW_IMPL_HIDDEN_64(fault, 0);
    const bool is_first = gw_impl_atomic_cas(&fault->failed, 0U, 1U) == 0;
    gw_impl_leave_grid();
    if (!is_first) return;
    fault->line = line;
    fault->kernel_name = (const char *)GW_IMPL_HIDDEN_64(kernel_name, 0);
    fault->group_id[0] = gw_impl_general_group_id<0>();
    fault->group_id[1] = gw_impl_general_group_id<1>();
    fault->group_id[2] = gw_impl_general_group_id<2>();
    for (int axis = 0; axis < 3; axis++) fault->local_id[axis] = gw_impl_general_local_id(axis);
    const unsigned room = GW_IMPL_FAULT_TEXT_BYTES;
    const unsigned skipped = file_length > room ? file_length - room : 0;
    gw_impl_copy_text(fault->expression, expression, expression_length > room ? room : expression_length);
    gw_impl_copy_text(fault->file, file + skipped, file_length - skipped);
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* A kernel that keeps one of these after optimisation is only ever launched through its general entry. */
#define gw_impl_assert_failed(expression, file, line)                                               \
    (gw_impl_is_general()                                                                           \
         ? gw_impl_record_failure(expression, sizeof(expression) - 1, file, sizeof(file) - 1, line) \
         : (void)0,                                                                                 \
     gw_impl_end_item())

/* ---- Grids. A cooperative kernel has only the general entry, and each group's first item stands for it ----
 */

GW_FUNC uint64_t *gw_impl_grid_words()
{
    return gw_impl_grid() ? (uint64_t *)(gw_impl_grid() + 1) : nullptr;
}

/* The last statement of its entry. */
GW_FUNC void gw_impl_end_cooperation()
{
    if (gw_impl_thread(1) == 0) gw_impl_leave_grid();
}

GW_FUNC bool gw_impl_await_groups()
{
    const unsigned others = gw_impl_blocks(0) * gw_impl_blocks(1) * gw_impl_blocks(2) - 1;
    const bool is_first = (gw_impl_block(0) | gw_impl_block(1) | gw_impl_block(2)) == 0;
    const unsigned long long share = is_first ? (1U << 31) - others : 1;
    unsigned long long *const state = &gw_impl_grid()->state;
    gw_impl_fence_device();
    const unsigned long long before = gw_impl_atomic_add(state, share << 32);
    for (;;) {
        const unsigned long long now = gw_impl_atomic_load_acquire(state);
        if ((now ^ before) >> 63) return true;
        if ((uint32_t)now != 0) return false;
    }
}

/* All items clear the answer, as the one that gives it may be gone. */
GW_FUNC void gw_impl_grid_barrier()
{
    __shared__ unsigned gw_impl_is_met;
    gw_impl_is_met = false; /* NOLINT(clang-analyzer-deadcode.DeadStores): it is shared */
    gw_impl_barrier();
    if (gw_impl_thread(1) == 0) gw_impl_is_met = gw_impl_await_groups();
    gw_impl_barrier();
    const bool is_met = gw_impl_is_met;
    gw_impl_barrier();
    if (!is_met)
        gw_impl_assert_failed("a group's first item returned while others wait at a grid barrier",
                              "gridwork/kernel.h", 0);
}

#endif
