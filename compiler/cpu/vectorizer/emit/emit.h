/* Emits a kernel's code, from its instructions up to the table that a backend reads. Each section below calls
 * only those before it. lanes.h gives the rules that all of them keep. */
#ifndef GW_VECTORIZER_EMIT_H
#define GW_VECTORIZER_EMIT_H

#include "tune/tune.h"

/* ---- memory.c, atomics.c and subgroups.c ---- */

void emit_load(emitter *e, const value *load);
void emit_store(emitter *e, const value *store);
void emit_atomic(emitter *e, const value *atomic);
void emit_collective(emitter *e, const value *call);
/* Turns a shuffle into code, once LLVM has shown that its pattern is constant. */
instruction_pass lower_shuffle;

/* ---- instructions.c ---- */

void emit_values(emitter *e, const node *n);

/* ---- regions.c: the order of the regions, and what is kept between them ---- */

/* Returns the bytes of context that the vectors need. */
uint64_t plan_regions(emitter *e);
/* Moves to a region that is reached and has no code yet, and gives its first node; NULL where none is left.
 */
const node *begin_region(emitter *e);
/* Once all vectors have been through it. */
void end_region(emitter *e);
/* These save what a vector needs after a barrier, and bring it back. */
void emit_barrier(emitter *e, const node *before);
void restore_vector(emitter *e, const node *start);
/* The address of the vector's lanes that have not returned, as bits. */
LLVMValueRef running_lanes(const emitter *e);

/* ---- control.c: a vector's code from `start` to the next barriers, or the return ---- */

void emit_all_on(emitter *e, const node *start);
void emit_masked(emitter *e, const node *start, LLVMValueRef mask);

/* ---- groups.c and entry.c ---- */

enum { MAX_NAME = 256 }; /* of their functions */

/* The function that runs one group in the layout in hand. */
build_pass emit_group;
/* The gw_vector_function that calls those, and its descriptor. */
build_pass emit_entry;
/* Each kernel's table of descriptors. */
module_pass emit_tables;

#endif
