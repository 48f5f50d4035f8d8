#include "written.h"

#include "arguments.h"
#include "budget.h"
#include "faults.h"

#include <string.h>

/* ---- Marks ---- */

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

/* With room for a wide load at the end. */
static size_t marks_bytes(size_t bytes)
{
    return bytes / 8 + sizeof(uint64_t);
}

/* Of at most 32 bytes: bit k is byte k. */
static uint32_t written_bytes(const region *memory, size_t offset, size_t bytes)
{
    if (memory->is_all_written) return low_bits(bytes);
    return memory->written ? (uint32_t)(load_marks(memory, offset) >> offset % 32) & low_bits(bytes) : 0;
}

static void store_marks(region *memory, size_t offset, size_t bytes, uint32_t written)
{
    if (!memory->written) memory->written = gw_check_take_sparse(marks_bytes(memory->capacity));
    const uint64_t marks = (load_marks(memory, offset) & ~((uint64_t)low_bits(bytes) << offset % 32)) |
                           (uint64_t)written << offset % 32;
    memcpy(memory->written + offset / 32 * 4, &marks, sizeof marks);
}

static size_t piece_of(size_t bytes)
{
    return bytes < 32 ? bytes : 32;
}

void gw_check_mark_written(region *memory, size_t offset, size_t bytes)
{
    memory->is_all_written |= bytes == memory->bytes;
    for (size_t piece; !memory->is_all_written && (piece = piece_of(bytes)) > 0;
         offset += piece, bytes -= piece)
        store_marks(memory, offset, piece, low_bits(piece));
}

void gw_check_copy_marks(region *to, size_t to_offset, const region *from, size_t from_offset, size_t bytes)
{
    /* The host may write any other memory unseen. */
    if (!from || from->is_all_written || to->kind != DEVICE_MEMORY) {
        gw_check_mark_written(to, to_offset, bytes);
        return;
    }
    if (to->is_all_written) {
        to->is_all_written = false;
        store_marks(to, 0, 0, 0);
        memset(to->written, UINT8_MAX, marks_bytes(to->bytes));
    }
    for (size_t done = 0, piece; (piece = piece_of(bytes - done)) > 0; done += piece)
        store_marks(to, to_offset + done, piece, written_bytes(from, from_offset + done, piece));
}

void gw_check_forget_writes(region *memory)
{
    memory->is_all_written = false;
    if (memory->written) memset(memory->written, 0, marks_bytes(memory->bytes));
}

/* ---- Reads ---- */

/* The first offset from `offset` on whose byte is not as `is_written` says, or else `end`. */
static size_t end_of_run(const region *memory, size_t offset, size_t end, bool is_written)
{
    for (size_t piece; (piece = piece_of(end - offset)) > 0; offset += piece) {
        const uint32_t others = written_bytes(memory, offset, piece) ^ (is_written ? low_bits(piece) : 0);
        if (others) return offset + (size_t)__builtin_ctz(others);
    }
    return end;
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
static bool may_hold_structs(const region *memory, size_t offset)
{
    const gw_argument *const argument = gw_check_argument_into(memory, (ptrdiff_t)offset);
    const gw_value *const pointer = argument ? argument->values : NULL;
    return !pointer || pointer->kind != GW_VALUE_POINTER || pointer->parts == 0 ||
           pointer[1].kind == GW_VALUE_STRUCT;
}

void gw_check_expect_written(const region *memory, size_t start, size_t bytes, bool is_block, record access)
{
    const size_t end = start + bytes;
    for (size_t offset = start; (offset = end_of_run(memory, offset, end, true)) < end;) {
        const size_t gap_end = end_of_run(memory, offset, end, false);
        if (!fits_padding(memory->start + start, bytes, offset - start, gap_end - start) ||
            !(is_block || may_hold_structs(memory, start))) {
            gw_check_report_unwritten(memory, offset, access);
            return;
        }
        offset = gap_end;
    }
}
