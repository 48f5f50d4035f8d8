/* Moves a block of 16 bytes for each lane and transposes, which gives four vectors for little more than one
 * gather costs. That serves runs, and through a window that it refills, walks. */
#include "tune.h"

enum { WINDOW_WORD_BYTES = 4, PREFETCH_BYTES = 4 * WINDOW_BYTES };

/* Transposes each square of blocks in `count` registers, whose blocks have `count` units each. */
static void transpose(const emitter *e, LLVMValueRef *registers, unsigned count)
{
    const unsigned width = ir_lane_count(registers[0]);
    for (unsigned round = 1; round < count; round *= 2) {
        LLVMValueRef mixed[4];
        for (unsigned i = 0; i < count; i++) {
            unsigned picks[MAX_LANES];
            for (unsigned k = 0; k < width; k++)
                picks[k] = k % 2 * width + k / count * count + i % 2 * count / 2 + k % count / 2;
            mixed[i] = ir_shuffle(e->m, registers[i / 2], registers[i / 2 + count / 2], picks, width);
        }
        for (unsigned i = 0; i < count; i++) registers[i] = mixed[i];
    }
}

/* How many lanes have their units in one register. */
static unsigned width_for(const emitter *e, unsigned count)
{
    const unsigned room = e->target->register_lanes * count / 4;
    return e->lanes < room ? e->lanes : room;
}

/* Floats have the most shuffles. */
static LLVMTypeRef unit_type(const emitter *e, unsigned count)
{
    return count == 4 ? LLVMFloatTypeInContext(e->m->context) : LLVMDoubleTypeInContext(e->m->context);
}

/* For the lanes of one register. */
static void load_square(const emitter *e, const LLVMValueRef *addresses, LLVMValueRef *units, unsigned count)
{
    const unsigned blocks = width_for(e, count) / count;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef loaded[4];
        for (unsigned k = 0; k < blocks; k++)
            loaded[k] =
                ir_load(e->m, LLVMVectorType(unit_type(e, count), count), addresses[k * count + i], 1);
        units[i] = ir_concatenate(e->m, loaded, blocks);
    }
    transpose(e, units, count);
}

void load_blocks(const emitter *e, const LLVMValueRef *addresses, LLVMValueRef *units, unsigned count)
{
    const unsigned width = width_for(e, count);
    LLVMValueRef pieces[4][MAX_LANES], square[4];
    unsigned done = 0;
    for (unsigned lane = 0; lane < e->lanes; lane += width, done++) {
        load_square(e, addresses + lane, square, count);
        for (unsigned i = 0; i < count; i++) pieces[i][done] = square[i];
    }
    for (unsigned i = 0; i < count; i++) units[i] = ir_concatenate(e->m, pieces[i], done);
}

void store_blocks(const emitter *e, const LLVMValueRef *addresses, const LLVMValueRef *units, unsigned count)
{
    const unsigned width = width_for(e, count);
    for (unsigned lane = 0; lane < e->lanes; lane += width) {
        LLVMValueRef square[4] = {0};
        for (unsigned i = 0; i < count; i++)
            square[i] = ir_slice(
                e->m, LLVMBuildBitCast(e->b, units[i], vector_type(e, unit_type(e, count)), ""), lane, width);
        transpose(e, square, count);
        for (unsigned k = 0; k < width; k++)
            ir_store(e->m, ir_slice(e->m, square[k % count], k / count * count, count), addresses[lane + k],
                     1);
    }
}

/* ---- Windows: what a walk will load in its next trips, as a vector for each word ---- */

typedef struct window {
    LLVMValueRef words;
    LLVMValueRef first_trip, trips; /* slots, in terms of the loop's counter */
} window;

static const window *window_of(const emitter *e, const value *load)
{
    window **const w = &e->held[load->index].window;
    if (*w) return *w;
    LLVMTypeRef counter = load->walk->counter->type;
    *w = NEW(window, 1);
    **w = (window){ir_slot(e->m, LLVMArrayType2(e->m->i8, (uint64_t)e->lanes * WINDOW_BYTES)),
                   ir_slot(e->m, counter), ir_slot(e->m, counter)};
    LLVMSetAlignment((*w)->words, CONTEXT_ALIGNMENT);
    return *w;
}

void close_windows(const emitter *e, const loop *l)
{
    for (const value *v = l->header->values; v < l->latch->values + l->latch->value_count; v++) {
        if (!v->walk || v->node->loop != l) continue;
        ir_write(e->m, window_of(e, v)->first_trip, LLVMConstNull(v->walk->counter->type));
        ir_write(e->m, window_of(e, v)->trips, LLVMConstNull(v->walk->counter->type));
    }
}

static LLVMValueRef scaled(const emitter *e, LLVMValueRef base, LLVMValueRef index, int64_t bytes)
{
    LLVMValueRef wide = LLVMBuildIntCast2(e->b, index, e->m->i64, false, "");
    return ir_offset(e->m, base, LLVMBuildMul(e->b, wide, ir_int(e->m->i64, bytes), ""));
}

/* Copies each lane's row whole before it transposes, since rows a power of two apart evict one another. */
static void refill(emitter *e, const value *load, LLVMValueRef word_count, unsigned count)
{
    const ir *m = e->m;
    const unsigned width = width_for(e, count), row_words = WINDOW_BYTES / WINDOW_WORD_BYTES;
    const int64_t unit_bytes = MAX_RUN_BYTES / count;
    LLVMValueRef table = tabulate(e, pointer_of(load), 0), numbers[MAX_LANES];
    LLVMValueRef rows = ir_slot(m, LLVMArrayType2(m->i8, (uint64_t)e->lanes * WINDOW_BYTES));
    LLVMSetAlignment(rows, CONTEXT_ALIGNMENT);
    for (unsigned i = 0; i < row_words; i++) numbers[i] = ir_int(m->i32, i);
    LLVMValueRef wanted = LLVMBuildICmp(e->b, LLVMIntULT, LLVMConstVector(numbers, row_words),
                                        ir_splat(m, word_count, row_words), "");

    const counted_loop lanes = begin_counting(e, ir_int(m->i32, e->lanes / 4));
    for (unsigned i = 0; i < 4; i++) {
        LLVMValueRef lane =
            advance(e, LLVMBuildMul(e->b, lanes.index, ir_int(m->i32, 4), ""), ir_int(m->i32, i));
        LLVMValueRef row = address_in(e, table, lane);
        ir_prefetch(m, ir_offset_by(m, row, PREFETCH_BYTES), false);
        ir_store(m,
                 ir_masked_access(m, LLVMConstNull(LLVMVectorType(m->i32, row_words)), row, 1, wanted, false),
                 scaled(e, rows, lane, WINDOW_BYTES), CONTEXT_ALIGNMENT);
    }
    end_counting(e, &lanes);

    LLVMValueRef block_count =
        LLVMBuildUDiv(e->b, advance(e, word_count, ir_int(m->i32, 3)), ir_int(m->i32, 4), "");
    const counted_loop blocks = begin_counting(e, block_count);
    const counted_loop squares = begin_counting(e, ir_int(m->i32, e->lanes / width));
    LLVMValueRef from =
        scaled(e, scaled(e, rows, blocks.index, MAX_RUN_BYTES), squares.index, (int64_t)width * WINDOW_BYTES);
    LLVMValueRef to =
        scaled(e, scaled(e, window_of(e, load)->words, blocks.index, (int64_t)e->lanes * MAX_RUN_BYTES),
               squares.index, width * unit_bytes);
    LLVMValueRef addresses[MAX_LANES], units[4];
    for (unsigned lane = 0; lane < width; lane++)
        addresses[lane] = ir_offset_by(m, from, (int64_t)lane * WINDOW_BYTES);
    load_square(e, addresses, units, count);
    for (unsigned i = 0; i < count; i++)
        ir_store(m, units[i], ir_offset_by(m, to, unit_bytes * i * e->lanes), 1);
    end_counting(e, &squares);
    end_counting(e, &blocks);
}

static LLVMValueRef read_window(const emitter *e, const value *load, LLVMValueRef trip, int64_t bytes)
{
    LLVMValueRef words = window_of(e, load)->words;
    if (bytes >= WINDOW_WORD_BYTES)
        return ir_load(e->m, vector_type(e, load->type), scaled(e, words, trip, bytes * e->lanes),
                       MAX_RUN_BYTES);
    LLVMValueRef bit = LLVMBuildMul(e->b, LLVMBuildIntCast2(e->b, trip, e->m->i32, false, ""),
                                    ir_int(e->m->i32, 8 * bytes), "");
    LLVMValueRef word = LLVMBuildUDiv(e->b, bit, ir_int(e->m->i32, 32), "");
    LLVMValueRef shift = ir_splat(e->m, LLVMBuildURem(e->b, bit, ir_int(e->m->i32, 32), ""), e->lanes);
    LLVMValueRef held = ir_load(e->m, mask_type(e),
                                scaled(e, words, word, (int64_t)WINDOW_WORD_BYTES * e->lanes), MAX_RUN_BYTES);
    return narrow_to(e, LLVMBuildLShr(e->b, held, shift, ""), load->type);
}

LLVMValueRef load_through_window(emitter *e, const access *a)
{
    const ir *m = e->m;
    LLVMBuilderRef b = e->b;
    const value *const load = a->v;
    const walk *const route = load->walk;
    const window *const w = window_of(e, load);
    const int64_t bytes = (int64_t)LLVMABISizeOfType(m->data, load->type);
    LLVMBasicBlockRef empty = ir_block(m, "window.empty"), filling = ir_block(m, "window.fill"),
                      ends[] = {ir_block(m, "window"), ir_block(m, "no.window")},
                      done = ir_block(m, "walked");
    LLVMValueRef counter = base_of(e, route->counter, 0), bound = base_of(e, route->bound, 0);
    LLVMTypeRef type = LLVMTypeOf(counter);
    LLVMValueRef used = LLVMBuildSub(b, counter, ir_read(m, w->first_trip), "");
    ir_branch_likely(m, LLVMBuildICmp(b, LLVMIntULT, used, ir_read(m, w->trips), ""), ends[0], empty);

    /* It holds whole words, and only what the loop is sure to read. */
    ir_move_to(m, empty);
    LLVMValueRef left = LLVMBuildSub(
        b, ir_binary_intrinsic(m, route->is_signed ? "llvm.smax" : "llvm.umax", bound, counter), counter, "");
    LLVMValueRef trips = ir_binary_intrinsic(m, "llvm.umin", left, ir_int(type, WINDOW_BYTES / bytes));
    if (bytes < WINDOW_WORD_BYTES)
        trips = LLVMBuildAnd(b, trips, ir_int(type, -WINDOW_WORD_BYTES / bytes), "");
    const node *const header = load->node->loop->header;
    LLVMValueRef is_safe = keep_apart(e, route->clashes, route->count, header->values + header->phi_count);
    LLVMValueRef pays = LLVMBuildICmp(b, LLVMIntUGT, trips, ir_int(type, 2), "");
    LLVMBuildCondBr(b, both(e, pays, is_safe), filling, ends[1]);

    ir_move_to(m, filling);
    LLVMValueRef size =
        LLVMBuildMul(b, LLVMBuildIntCast2(b, trips, m->i32, false, ""), ir_int(m->i32, bytes), "");
    refill(e, load, LLVMBuildUDiv(b, size, ir_int(m->i32, WINDOW_WORD_BYTES), ""), bytes == 8 ? 2 : 4);
    ir_write(m, w->first_trip, counter);
    ir_write(m, w->trips, trips);
    LLVMBuildBr(b, ends[0]);

    LLVMValueRef results[2];
    for (unsigned i = 0; i < 2; i++) {
        ir_move_to(m, ends[i]);
        results[i] =
            i == 0 ? read_window(e, load, LLVMBuildSub(b, counter, ir_read(m, w->first_trip), ""), bytes)
                   : access_anywhere(e, a);
        ends[i] = LLVMGetInsertBlock(b);
        LLVMBuildBr(b, done);
    }
    return ir_merge(m, done, results, ends);
}
