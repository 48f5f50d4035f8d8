/* The accesses of instrumented code; see kernel/instrumented_abi.h. Each tries three ways in turn: through
 * its site's window, which tests next to nothing; in its site's region, where it races with nothing; and in
 * full.
 */
#include "device.h"

/* ---- Through a window ---- */

/* The commonest cases of gw_check_touch_plainly(). */
__attribute__((always_inline)) static inline bool touch_at_once(const site *here, cell *own, record rank_bits,
                                                                access_kind kind)
{
    const record same_item = (record)1 << RANK_SHIFT, time_and_kind = ~(TICK - 1) | ((1U << KIND_BITS) - 1);
    const record first = own->others[0], second = own->others[1], access = here->access | rank_bits;
    const record write = own->write;
    const stamp floor = here->floor;
    if ((write >= floor && (write ^ access) >= same_item) ||
        (kind != PLAIN_WRITE && write < here->first_written))
        return false;
    /* Two items have done the same since any order was made, so a third has little to add. */
    if (kind != PLAIN_WRITE && !(((first ^ access) | (second ^ access)) & time_and_kind) &&
        (first ^ second) >= same_item) {
        if (here->keeps == TWO_ITEMS) return true;
        if (here->keeps == CROWDS) return false;
        /* Records of one time compare by rank. */
        const record low = first < second ? first : second, high = first < second ? second : first;
        own->others[0] = access < low ? access : low;
        own->others[1] = access > high ? access : high;
        return true;
    }
    if (write & IS_CROWDED) return false;
    const bool is_first_free = first < floor || (first ^ access) < same_item;
    if (kind == PLAIN_WRITE) {
        if (!is_first_free || (second >= floor && (second ^ access) >= same_item)) return false;
        *own = (cell){.write = access};
        return true;
    }
    if (second >= floor || (first >= floor && kind_of(first) != kind)) return false;
    own->others[!is_first_free] = access;
    return true;
}

/* `bytes`, here and below, is a power of two up to 16, and is the alignment too. */
__attribute__((always_inline)) static inline bool is_in_window(const checker *self, const site *here,
                                                               uintptr_t return_address, const void *address,
                                                               size_t bytes)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)here->start;
    return here->key == return_address && here->opened == self->order.now && offset < here->bytes &&
           offset % bytes == 0 && self->dog.steps_to_watch > 1;
}

__attribute__((always_inline)) static inline bool
touch_in_window(checker *self, const site *here, const void *address, size_t bytes, access_kind kind)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)here->start,
                 cell_bytes = bytes < WORD_BYTES ? bytes : WORD_BYTES;
    const chunk *const own = &here->chunks[offset / CHUNK_BYTES];
    if (own->cell_bytes != cell_bytes) return false;
    cell *const first = cell_in(own, offset, cell_bytes);
    for (size_t i = 0; i < bytes / cell_bytes; i++)
        if (!touch_at_once(here, first + i, self->order.rank_bits, kind)) return false;
    if (kind == PLAIN_WRITE && here->marks)
        for (size_t i = 0; i < (bytes + 7) / 8; i++)
            here->marks[offset / 8 + i] |= (unsigned char)(((1U << bytes) - 1) << offset % 8);
    self->dog.steps_to_watch--;
    return true;
}

static void open_window(checker *self, site *here, size_t bytes, access_kind kind)
{
    region *const memory = here->region;
    const timeline *const order = &self->order;
    const bool keeps_records = kind != PLAIN_READ || !memory->is_only_read;
    size_t reach = memory->reach;
    here->first_written = 0;
    if (kind != PLAIN_WRITE && !memory->is_all_written) {
        /* A plain write sets the marks, but an undefined value that it stores clears them again. */
        const stamp since = is_shared(memory) ? order->group_start : order->task_start;
        const size_t written = gw_check_written_start(memory);
        if (written == 0 && keeps_records && memory->last_unwritten < since)
            here->first_written = since;
        else
            reach = written;
    }
    here->opened = order->now;
    here->start = memory->start;
    here->bytes = reach >= bytes && !((uintptr_t)memory->start & (bytes - 1)) ? reach - bytes + 1 : 0;
    here->chunks = keeps_records ? memory->chunks : NULL;
    here->access = record_by(order, 0, here->number, kind);
    here->floor = floor_of(order, memory);
    here->marks = memory->is_all_written ? NULL : memory->written;
    here->keeps = has_crowd_room(&self->space)   ? CROWDS
                  : self->space.crowds.is_needed ? OUTER_ITEMS
                                                 : TWO_ITEMS;
}

/* ---- In the site's region ---- */

static bool touch_run(checker *self, site *here, const void *address, size_t bytes, access_kind kind)
{
    enum { MOST_BYTES = 56 }; /* whose marks one load holds */
    region *const memory = here->region;
    const size_t offset = (size_t)offset_in(memory, address), reach = memory->quick_reach[is_write(kind)];
    if (bytes - 1 >= MOST_BYTES || offset >= reach || offset + bytes > reach) return false;
    const uint64_t marks = ((UINT64_C(1) << bytes) - 1) << offset % 8;
    uint64_t written = UINT64_MAX;
    if (!memory->is_all_written) memcpy(&written, memory->written + offset / 8, sizeof written);
    if (kind != PLAIN_WRITE && ~written & marks) return false;

    if (kind != PLAIN_READ || !memory->is_only_read) {
        const chunk *const own = &memory->chunks[offset / CHUNK_BYTES];
        if (!own->cell_bytes || (offset | bytes) & (own->cell_bytes - 1U) ||
            offset % CHUNK_BYTES + bytes > CHUNK_BYTES)
            return false;
        const record access = record_now(&self->order, here->number, kind);
        const stamp floor = floor_of(&self->order, memory);
        const unsigned shift = own->cell_bytes / 2U;
        for (size_t i = offset % CHUNK_BYTES >> shift, end = i + (bytes >> shift); i < end; i++)
            if (!gw_check_touch_plainly(&self->space, cell_in(own, i, 1), access, floor)) return false;
    }
    if (~written & marks) memcpy(memory->written + offset / 8, &(uint64_t){written | marks}, sizeof written);
    self->dog.steps_to_watch--;
    return true;
}

/* ---- In full ---- */

/* An array of the module's that the access must stay within, or NULL. Variables may lie end to end, so a base
 * at the start of one may be meant as the end of the one before. */
static region *array_at_base(const checker *self, const void *base, const void *address, size_t bytes)
{
    region *const memory = gw_check_region_near(&self->space, base);
    if (!memory || is_allocation(memory) || !holds(memory, base, 1)) return NULL;
    const region *const other = gw_check_region_near(&self->space, address);
    return other && other->start + other->bytes == base && holds(other, address, bytes) ? NULL : memory;
}

/* NULL where the access is in no region, and then `*address` is where it may go. */
static region *find_region(checker *self, void **address, const void *base, size_t bytes, record access)
{
    const region *const meant = array_at_base(self, base, *address, bytes);
    if (meant && !holds(meant, *address, bytes)) {
        gw_check_report_stray(&self->space, OUT_OF_BOUNDS, meant, *address, bytes, access);
        *address = gw_check_divert(self, bytes, 0);
        return NULL;
    }
    if (!meant && gw_check_is_own_data(&self->space, *address, kind_of(access))) return NULL;
    return gw_check_reach(&self->space, *address, bytes, access);
}

static void check_contents(checker *self, region *memory, size_t offset, size_t bytes, size_t manner,
                           record access)
{
    address_space *const space = &self->space;
    const access_kind kind = kind_of(access);
    /* Only an index that has strayed from another allocation gets here. */
    if (is_write(kind) && memory->is_only_read) {
        memory->is_only_read = false;
        memory->quick_reach[0] = 0;
        gw_check_advance(&self->order);
    }
    if (is_write(kind) && self->order.running->launch.is_rehearsal) gw_check_back_up(space, memory);
    if (is_write(kind) && !memory->is_all_written) gw_check_mark_written(space, memory, offset, bytes);
    if (kind == PLAIN_WRITE && bytes <= MAX_HELD_BYTES && gw_check_meets_write(space, memory, offset)) {
        self->held.memory = memory, self->held.offset = offset, self->held.bytes = bytes,
        self->held.access = access;
        memcpy(self->held.before, memory->start + offset, bytes);
        self->least_steps = UINT32_MAX;
        gw_check_advance(&self->order); /* which closes every window */
        return;
    }
    if (!memory->is_only_read)
        gw_check_touch(space, memory, offset, bytes, access,
                       manner & GW_CHECK_IS_SEED ? ONLY_SEEDS : NO_EXCUSE);
    gw_check_add_marks(space, memory);
    if (!memory->is_aliased) memory->quick_reach[is_write(kind)] = memory->reach;
}

__attribute__((noinline)) static void *access_slowly(void *address, const void *base, size_t bytes,
                                                     size_t manner, uint64_t expected,
                                                     uintptr_t return_address)
{
    checker *const self = &gw_check_checker;
    const gw_check_frame *const frame = OWN_FRAME;
    settle_any_write(self);
    if (bytes == 0) return address;
    access_kind kind = manner & GW_CHECK_WRITES ? PLAIN_WRITE : PLAIN_READ;
    const unsigned site_number = site_returning_to(self, return_address, frame)->number;
    if (is_private(self, frame, address) || is_private(self, frame, base))
        return gw_check_reach_private(self, address, base, bytes,
                                      record_now(&self->order, site_number, kind));

    const size_t alignment = (size_t)1 << (manner & GW_CHECK_ALIGNMENT_BITS);
    gw_check_atomic atomic = (gw_check_atomic)(manner >> GW_CHECK_ATOMIC_SHIFT);
    if (manner & GW_CHECK_IS_ATOMIC) {
        atomic = gw_check_begin_atomic(self, frame, address, bytes, atomic, expected);
        kind = atomic_writes(atomic) ? ATOMIC_WRITE : ATOMIC_READ;
    } else if ((uintptr_t)address & (alignment - 1)) {
        gw_check_report_misaligned(&self->space, address, alignment,
                                   record_now(&self->order, site_number, kind));
    }
    /* Of the other accesses, a seed races with plain writes alone, as an atomic read does. */
    const record access = record_now(&self->order, site_number, kind),
                 kept =
                     manner & GW_CHECK_IS_SEED ? record_now(&self->order, site_number, ATOMIC_READ) : access;

    site *const here = site_returning_to(self, return_address, frame);
    region *const memory = here->region->reach && holds(here->region, address, bytes)
                               ? here->region
                               : find_region(self, &address, base, bytes, access);
    if (!memory) return address;
    here->region = memory;
    count_step(self, frame, access, address, bytes);
    if (memory->is_read_only && manner & GW_CHECK_WRITES) {
        gw_check_report_stray(&self->space, CONSTANT_WRITE, memory, address, bytes, access);
        return gw_check_divert(self, bytes, 0);
    }
    if (memory->kind == CONSTANT_DATA) return address;

    const size_t offset = (size_t)offset_in(memory, address);
    if (manner & GW_CHECK_IS_ATOMIC ? atomic_needs_value(atomic) : kind == PLAIN_READ)
        gw_check_expect_defined(self, memory, offset, bytes, manner & GW_CHECK_IS_BLOCK, access);
    check_contents(self, memory, offset, bytes, manner, kept);
    if (manner & GW_CHECK_IS_ATOMIC) gw_check_end_atomic(self, memory, address, atomic);
    return address;
}

/* ---- The hooks ---- */

__attribute__((noinline)) static void *access_run(void *address, const void *base, size_t bytes,
                                                  size_t manner, uint64_t expected, uintptr_t return_address)
{
    checker *const self = &gw_check_checker;
    const size_t what = manner & ~(size_t)(GW_CHECK_ALIGNMENT_BITS | GW_CHECK_IS_BLOCK);
    const size_t alignment = (size_t)1 << (manner & GW_CHECK_ALIGNMENT_BITS);
    const access_kind kind = what == 0 ? PLAIN_READ : what == GW_CHECK_WRITES ? PLAIN_WRITE : ATOMIC_WRITE;
    site *const here = quick_site(self, return_address);
    if (!here || (uintptr_t)address & (alignment - 1) ||
        (kind == ATOMIC_WRITE && (what != GW_CHECK_UPDATES || self->order.release_count > 0)) ||
        !touch_run(self, here, address, bytes, kind))
        return access_slowly(address, base, bytes, manner, expected, return_address);
    if (bytes == alignment &&
        (here->opened != self->order.now || here->start != here->region->start || here->keeps == CROWDS))
        open_window(self, here, bytes, kind);
    return address;
}

static void *on_access(void *address, const void *base, size_t bytes, size_t manner, uint64_t expected)
{
    gw_check_checker.values.unset_block_bytes = bytes;
    return access_run(address, base, bytes, manner, expected, RETURN_ADDRESS);
}

/* In two functions, so that a read which needs no record saves no registers. */
#define SIZED_HOOK(name, size_log2, kind, how)                                                           \
    __attribute__((noinline)) static void *name##_cells_##size_log2(void *address, const void *base,     \
                                                                    const site *here)                    \
    {                                                                                                    \
        if (touch_in_window(&gw_check_checker, here, address, 1U << (size_log2), kind)) return address;  \
        return access_run(address, base, 1U << (size_log2), (how) | (size_log2), 0, here->key);          \
    }                                                                                                    \
    static void *on_##name##_##size_log2(void *address, const void *base)                                \
    {                                                                                                    \
        checker *const self = &gw_check_checker;                                                         \
        const site *const here = site_entry(self, RETURN_ADDRESS);                                       \
        if ((how) == (GW_CHECK_WRITES | GW_CHECK_IS_BLOCK))                                              \
            self->values.unset_block_bytes = 1U << (size_log2);                                          \
        if (!is_in_window(self, here, RETURN_ADDRESS, address, 1U << (size_log2)))                       \
            return access_run(address, base, 1U << (size_log2), (how) | (size_log2), 0, RETURN_ADDRESS); \
        if ((kind) != PLAIN_READ || here->chunks) return name##_cells_##size_log2(address, base, here);  \
        self->dog.steps_to_watch--;                                                                      \
        return address;                                                                                  \
    }
#define NUMBER_HOOKS(name, kind, how) \
    SIZED_HOOK(name, 0, kind, how)    \
    SIZED_HOOK(name, 1, kind, how)    \
    SIZED_HOOK(name, 2, kind, how)    \
    SIZED_HOOK(name, 3, kind, how)
NUMBER_HOOKS(read, PLAIN_READ, 0)
NUMBER_HOOKS(write, PLAIN_WRITE, GW_CHECK_WRITES)
NUMBER_HOOKS(update, ATOMIC_WRITE, GW_CHECK_UPDATES)
SIZED_HOOK(read_block, 3, PLAIN_READ, GW_CHECK_IS_BLOCK)
SIZED_HOOK(read_block, 4, PLAIN_READ, GW_CHECK_IS_BLOCK)
SIZED_HOOK(write_block, 3, PLAIN_WRITE, GW_CHECK_WRITES | GW_CHECK_IS_BLOCK)
SIZED_HOOK(write_block, 4, PLAIN_WRITE, GW_CHECK_WRITES | GW_CHECK_IS_BLOCK)

void gw_check_link_hooks(gw_check_link *link)
{
    *link = (gw_check_link){
        .sized = {on_read_0, on_read_1, on_read_2, on_read_3, on_write_0, on_write_1, on_write_2, on_write_3,
                  on_update_0, on_update_1, on_update_2, on_update_3, on_read_block_3, on_read_block_4,
                  on_write_block_3, on_write_block_4},
        .access = on_access,
        .fence = gw_check_on_fence,
        .bad_index = gw_check_on_bad_index,
    };
    gw_check_link_values(link);
    gw_check_link_meetings(link);
}
