/* Which bytes have been written. */
#include "memory.h"

static uint64_t load_marks(const region *memory, size_t offset)
{
    uint64_t marks;
    memcpy(&marks, memory->written + offset / 32 * 4, sizeof marks);
    return marks;
}

static uint32_t low_bits(size_t count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* Of at most 32 bytes: bit k is byte k. */
static uint32_t written_bytes(const region *memory, size_t offset, size_t bytes)
{
    if (memory->is_all_written) return low_bits(bytes);
    return memory->written ? (uint32_t)(load_marks(memory, offset) >> offset % 32) & low_bits(bytes) : 0;
}

void gw_check_add_marks(const address_space *space, region *memory)
{
    if (!memory->written) memory->written = gw_check_take_sparse(space->order, marks_bytes(memory->capacity));
}

static void store_marks(const address_space *space, region *memory, size_t offset, size_t bytes,
                        uint32_t written)
{
    gw_check_add_marks(space, memory);
    const uint64_t marks = (load_marks(memory, offset) & ~((uint64_t)low_bits(bytes) << offset % 32)) |
                           (uint64_t)written << offset % 32;
    memcpy(memory->written + offset / 32 * 4, &marks, sizeof marks);
}

static size_t piece_of(size_t bytes)
{
    return bytes < 32 ? bytes : 32;
}

void gw_check_mark_written(const address_space *space, region *memory, size_t offset, size_t bytes)
{
    memory->is_all_written |= bytes == memory->bytes;
    for (size_t piece; !memory->is_all_written && (piece = piece_of(bytes)) > 0;
         offset += piece, bytes -= piece)
        store_marks(space, memory, offset, piece, low_bits(piece));
}

static void spell_out_marks(const address_space *space, region *memory)
{
    if (!memory->is_all_written) return;
    gw_check_add_marks(space, memory);
    memory->is_all_written = false;
    memset(memory->written, UINT8_MAX, marks_bytes(memory->bytes));
}

void gw_check_mark_unwritten(const address_space *space, region *memory, size_t offset, size_t bytes)
{
    if (memory->kind != DEVICE_MEMORY && !is_shared(memory)) return;
    spell_out_marks(space, memory);
    if (offset < memory->written_start) memory->written_start = offset;
    memory->last_unwritten = gw_check_advance(space->order);
    for (size_t piece; (piece = piece_of(bytes)) > 0; offset += piece, bytes -= piece)
        store_marks(space, memory, offset, piece, 0);
}

void gw_check_copy_marks(const address_space *space, region *to, size_t to_offset, const region *from,
                         size_t from_offset, size_t bytes)
{
    /* The host may write any other memory unseen. */
    if (!from || from->is_all_written || to->kind != DEVICE_MEMORY) {
        gw_check_mark_written(space, to, to_offset, bytes);
        return;
    }
    spell_out_marks(space, to);
    if (to_offset < to->written_start) to->written_start = to_offset;
    for (size_t done = 0, piece; (piece = piece_of(bytes - done)) > 0; done += piece)
        store_marks(space, to, to_offset + done, piece, written_bytes(from, from_offset + done, piece));
}

/* ---- Reads of those that have not ---- */

size_t gw_check_end_of_run(const region *memory, size_t offset, size_t end, bool is_written)
{
    for (size_t piece; (piece = piece_of(end - offset)) > 0; offset += piece) {
        const uint32_t others = written_bytes(memory, offset, piece) ^ (is_written ? low_bits(piece) : 0);
        if (others) return offset + (size_t)__builtin_ctz(others);
    }
    return end;
}

size_t gw_check_written_start(region *memory)
{
    if (memory->is_all_written) return memory->bytes;
    if (is_shared(memory)) return 0;
    return memory->written_start = gw_check_end_of_run(memory, memory->written_start, memory->bytes, true);
}

/* Padding never starts a struct. It ends where the next member or the struct's end is aligned, and is shorter
 * than that alignment. */
static bool fits_padding(const char *start, size_t bytes, size_t first, size_t end)
{
    enum { LARGEST_NUMBER = 8 };
    const uintptr_t multiples = (uintptr_t)start | bytes | end | (bytes <= LARGEST_NUMBER ? bytes / 2 : 0);
    return first > 0 && end - first < (multiples & (0 - multiples));
}

/* A compiler loads a small struct that it knows to be aligned just as it does a number. */
static bool may_hold_structs(const address_space *space, const region *memory, size_t offset)
{
    const gw_argument *const argument = gw_check_argument_into(space, memory, (ptrdiff_t)offset);
    const gw_value *const pointer = argument ? argument->values : NULL;
    return !pointer || pointer->kind != GW_VALUE_POINTER || pointer->parts == 0 ||
           pointer[1].kind == GW_VALUE_STRUCT;
}

size_t gw_check_find_unwritten(const address_space *space, const region *memory, size_t start, size_t bytes,
                               bool is_block)
{
    const size_t end = start + bytes;
    for (size_t offset = start; (offset = gw_check_end_of_run(memory, offset, end, true)) < end;) {
        const size_t gap_end = gw_check_end_of_run(memory, offset, end, false);
        if (!fits_padding(memory->start + start, bytes, offset - start, gap_end - start) ||
            !(is_block || may_hold_structs(space, memory, start)))
            return offset;
        offset = gap_end;
    }
    return end;
}
