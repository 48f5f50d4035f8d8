/* Faster ways to run particular patterns. Each is a pass that marks the flow, or is tried by emit/ where the
 * pattern may arise. None calls another. */
#ifndef GW_VECTORIZER_TUNE_H
#define GW_VECTORIZER_TUNE_H

#include "lanes/lanes.h"

/* ---- strips.c ---- */

/* Sets the flow's joins_groups. */
flow_pass find_strips;

/* ---- turns.c: further rounds of a region's loops, for vectors that paused in a grid-stride loop ---- */

/* Sets each loop's takes_turns. */
flow_pass find_turns;
/* Returns the bytes of context that paused vectors need, from `offset` on. */
uint64_t plan_turns(emitter *e, uint64_t offset);
/* Around a region's loops over vectors. */
void begin_rounds(emitter *e);
void end_rounds(const emitter *e);
/* Around a vector's code. */
void begin_turn(const emitter *e);
void end_turn(emitter *e);
/* Takes a back edge with all lanes on, once the phis are written. */
void go_round(emitter *e, const loop *l, LLVMBasicBlockRef header);

/* ---- gathers.c ---- */

/* Tests at run time whether a VARYING pointer has the given stride in the lanes that are on. */
affine test_stride(emitter *e, const value *pointer, int64_t stride);

/* ---- tables.c ---- */

/* Lane k is the word sources[k] of `values`, which fills a power of two of x86-64's registers. */
LLVMValueRef permute_registers(const emitter *e, LLVMValueRef values, LLVMValueRef sources);
/* NULL unless it loads from a small constant table. */
LLVMValueRef look_up_table(emitter *e, const access *a);

/* ---- blocks.c ---- */

/* A block is `count` units, 2 or 4, at an address for each lane. */
void load_blocks(const emitter *e, const LLVMValueRef *addresses, LLVMValueRef *units, unsigned count);
void store_blocks(const emitter *e, const LLVMValueRef *addresses, const LLVMValueRef *units, unsigned count);
/* Before a loop; and for a load in it that has a walk. */
void close_windows(const emitter *e, const loop *l);
LLVMValueRef load_through_window(emitter *e, const access *a);

/* ---- caches.c ---- */

/* The access is contiguous. */
void prefetch_ahead(emitter *e, const value *load_or_store, const value *pointer);
/* Stores a whole contiguous row. */
void store_row_or_stream(emitter *e, const value *store, LLVMValueRef data, LLVMValueRef address,
                         unsigned alignment);
/* Before a group's function returns. */
void finish_streams(const emitter *e);

/* ---- formulas.c ---- */

/* NULL where the function that math.h calls `name` has no formula. */
LLVMValueRef apply_formula(emitter *e, const value *call, const char *name, LLVMValueRef x);
LLVMValueRef find_remainder(emitter *e, const value *fmod, const LLVMValueRef *operands);
/* Refines the machine's estimate, where there is a close one. */
LLVMValueRef reciprocal_root(const emitter *e, LLVMValueRef x);

#endif
