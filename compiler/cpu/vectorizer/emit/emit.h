/* Emits a kernel's code, from its instructions up to the table that a backend reads. Each section below calls
 * only those before it. lanes.h gives the rules that all of them keep. */
#ifndef GW_VECTORIZER_EMIT_H
#define GW_VECTORIZER_EMIT_H

#include "tune/tune.h"

/* ---- memory.c, runs.c, atomics.c, calls.c and subgroups.c ---- */

access describe_access(emitter *e, const value *v);
/* Takes the fastest way that the pointer's shape allows. */
LLVMValueRef access_lanes(emitter *e, const access *a);
void emit_load(emitter *e, const value *load);
void emit_store(emitter *e, const value *store);
void emit_run(emitter *e, const run *r);
/* For one item. */
LLVMValueRef update_atomically(const emitter *e, const value *atomic, LLVMValueRef pointer,
                               LLVMValueRef operand);
void emit_atomic(emitter *e, const value *atomic);
/* On scalars or vectors, as the emitter has them. NULL where it takes the kernel's own call, lane by lane. */
LLVMValueRef call_maths(emitter *e, const value *call, LLVMValueRef *operands);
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
void restore_vector(emitter *e, const node *start, bool by_items);
/* The same for one lane, after restore_vector(): of a value that is not recomputed, and that is_changed_here.
 */
LLVMValueRef restore_for_item(emitter *e, const value *v, LLVMValueRef lane);
bool is_changed_here(const emitter *e, const node *after, const value *v);
void save_for_item(const emitter *e, const value *v, LLVMValueRef lane, LLVMValueRef scalar);
/* `lane` is NULL for all that are on. */
void reach_barrier(const emitter *e, const node *before, LLVMValueRef lane);
/* The address of the vector's lanes that have not returned, as bits. */
LLVMValueRef running_lanes(const emitter *e);

/* ---- control.c and items.c: a vector's code from `start` to the next barriers, or the return ---- */

void emit_all_on(emitter *e, const node *start);
void emit_masked(emitter *e, const node *start, LLVMValueRef mask);
/* For the lanes whose bits are set. */
void emit_items(emitter *e, const node *start, LLVMValueRef running);

/* ---- groups.c and entry.c ---- */

/* The function that runs one group in the layout in hand. */
build_pass emit_group;
/* The gw_vector_function that calls those, and its descriptor. */
build_pass emit_entry;
/* Each kernel's table of descriptors. */
module_pass emit_tables;

#endif
