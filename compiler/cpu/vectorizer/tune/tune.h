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

/* Tests at run time whether a VARYING pointer has the given stride in the lanes that are on. `holds` is NULL
 * where it never can. */
affine test_stride(emitter *e, const value *pointer, int64_t stride);

/* ---- records.c ---- */

/* Up to this many elements apart, moving whole vectors beats moving lanes one by one. */
enum { MAX_WIDE_STEP = 4 };

typedef struct record {
    const value *stores[MAX_WIDE_STEP]; /* of each field, in order */
    unsigned count;
} record;

/* The record of so many fields that `store` is part of; an empty one where there is none. */
record find_record(const emitter *e, const value *store, int64_t field_count);
/* With all lanes on. `addresses` are the first field's. */
void store_records(emitter *e, const record *r, const affine *addresses);

/* ---- caches.c ---- */

/* `access` is contiguous. */
void prefetch_ahead(emitter *e, const value *access, const value *pointer);
/* Stores a whole contiguous row. */
void store_row_or_stream(emitter *e, const value *store, LLVMValueRef data, LLVMValueRef address,
                         unsigned alignment);
/* Before a group's function returns. */
void finish_streams(const emitter *e);

/* ---- formulas.c ---- */

/* NULL where the function that math.h calls `name` has no formula. */
LLVMValueRef apply_formula(emitter *e, const value *call, const char *name);
/* Refines the machine's estimate where the division is gw_rsqrt's, and there is a close one. */
LLVMValueRef divide_floats(emitter *e, const value *division);

#endif
