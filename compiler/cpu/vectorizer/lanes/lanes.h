/* Emits the function that runs one group, for one layout and machine.
 *
 * The scalar function is only read. Every value that outlives its node, every phi and every mask lives in a
 * stack slot, and LLVM rebuilds SSA afterwards, so a node can be emitted any number of times: once with all
 * lanes on, and again under a mask wherever lanes may have parted. Masked code runs only while at least one
 * lane is on, which makes its scalar loads and stores safe.
 *
 * The rule for idle lanes. A lane is idle for an operation if it is off, if it pads the group, or if LLVM has
 * moved the operation above the test that guarded it, so even unmasked code has idle lanes. Such a lane may
 * hold any bits, or undef, and nothing that the source promises is true of it. Therefore:
 *
 * - An operation on lanes is defined for all operands: it never traps and never makes poison. rebuild() sees
 *   to that, whether the operands are constant or not, as LLVM may find them so later.
 * - A value is frozen before it becomes a mask or a divisor, or moves to another lane.
 * - A promise not to overflow is believed only where breaking it would make an item's own address or branch
 *   undefined.
 * - Memory is touched only for lanes that are on, but for the padded memory that one thread owns. */
#ifndef GW_VECTORIZER_EMIT_H
#define GW_VECTORIZER_EMIT_H

#include "analyse/analysis.h"

/* The parameters of a group's function. */
enum group_parameter {
    PARAMETER_ARGUMENTS,
    PARAMETER_GEOMETRY,
    PARAMETER_STATIC_SHARED,
    PARAMETER_CONTEXT, /* what vectors keep across barriers */
    PARAMETER_PRIVATE,
    PARAMETER_DYNAMIC_SHARED,
    PARAMETER_FAULT,
    PARAMETER_THREAD_ITEMS,
    PARAMETER_GROUP_ID,                            /* three of them */
    PARAMETER_GROUP_SIZE = PARAMETER_GROUP_ID + 3, /* three of them */
    PARAMETER_COUNT = PARAMETER_GROUP_SIZE + 3
};

enum { CONTEXT_ALIGNMENT = 64 };

/* A value in its shape's form: one scalar, a base for each row, or one vector. */
typedef struct form {
    LLVMValueRef parts[MAX_ROWS];
} form;

typedef struct holding {
    form slots;
    form latest; /* valid while `visit` is the emitter's */
    unsigned visit;
} holding;

typedef struct regions regions;
typedef struct rota rota;

typedef struct emitter {
    ir *m;
    LLVMBuilderRef b;
    const flow *f;
    const layout *layout;
    const machine *target;
    unsigned lanes;
    bool remarks;
    LLVMValueRef function;
    holding *held;  /* by value */
    unsigned visit; /* counts emitted nodes */
    LLVMValueRef buffers[8];
    regions *regions;
    rota *rota; /* NULL where no loop takes turns */
    bool streams;
    unsigned unrolled_lanes[2]; /* outside loops, and inside */

    /* The vector in hand. */
    LLVMValueRef first_id[3]; /* its first item's local id; in a linear layout, that item's rank, and zeros */
    LLVMValueRef vector_index;
    LLVMValueRef mask; /* NULL where all lanes are on */
    LLVMBasicBlockRef vector_done;
} emitter;

/* ---- entry.c ---- */

/* Emits the gw_vector_function of a kernel for one machine, and sets the sizes in `code`. */
LLVMValueRef emit_entry(ir *m, flow *f, const machine *target, bool remarks, gw_vector_code *code);
LLVMValueRef load_geometry(const ir *m, LLVMValueRef geometry, LLVMTypeRef type, size_t field, unsigned axis);

/* ---- regions.c: the loops over vectors between barriers ---- */

/* Fills in the emitter's function. Returns the bytes of context that it needs. */
uint64_t emit_regions(emitter *e);
/* Saves what the code after the barrier needs. */
void emit_barrier(emitter *e, const node *before);
LLVMValueRef group_extent(const emitter *e, unsigned axis);

/* ---- turns.c: further rounds of those loops, for vectors that paused in a grid-stride loop ---- */

/* Returns the bytes of context that paused vectors need, from `offset` on. */
uint64_t plan_turns(emitter *e, uint64_t offset);
/* Around a region's loops over vectors. `reaches` marks its nodes. */
void begin_rounds(emitter *e, const bool *reaches);
void end_rounds(const emitter *e);
/* Around a vector's code. */
void begin_turn(const emitter *e);
void end_turn(emitter *e);
/* Takes a back edge with all lanes on, once the phis are written. */
void go_round(emitter *e, const loop *l, LLVMBasicBlockRef header);

/* ---- control.c and linearize.c: the code from `start` to the next barriers, or the return ---- */

void emit_all_on(emitter *e, const node *start);
void emit_masked(emitter *e, const node *start, LLVMValueRef mask);
/* Only the branch of `start`, with all lanes on, and masked code from there to where its lanes meet. */
void emit_parted(emitter *e, const node *start, LLVMBasicBlockRef afterwards);
void emit_values(emitter *e, const node *n);

/* ---- values.c ---- */

void define(emitter *e, const value *v, form defined);
void define_one(emitter *e, const value *v, LLVMValueRef only_part);
/* Whether `v` was defined in the node being emitted, so that its operands can be had too. */
bool is_at_hand(const emitter *e, const value *v);
form form_of(emitter *e, const value *v);
unsigned part_count(const emitter *e, const value *v);
/* Of a UNIFORM value, or an AFFINE one's first column. */
LLVMValueRef base_of(emitter *e, const value *v, unsigned row);
LLVMValueRef vector_of(emitter *e, const value *v);
LLVMTypeRef vector_type(const emitter *e, LLVMTypeRef element);
/* `base` moved by `steps`, a number or a vector of them. */
LLVMValueRef advance(const emitter *e, LLVMValueRef base, LLVMValueRef steps);
LLVMTypeRef step_type(const emitter *e, LLVMTypeRef type);
/* A value as it is kept in memory, where vectors of truth values are masks. */
LLVMTypeRef stored_type(const emitter *e, const value *v);
uint64_t part_bytes(const emitter *e, const value *v);
unsigned part_alignment(const emitter *e, const value *v);
form stored_form(emitter *e, const value *v);
void define_stored(emitter *e, const value *v, form stored);
/* Tells LLVM that the slots of these values are dead, so that it carries nothing round a loop for them. */
void forget(emitter *e, const value *first, const value *end);

/* The phis of `to` are read for every edge of a branch before any is written. */
form *read_phis(emitter *e, const node *from, const node *to);
void write_phis(emitter *e, const node *to, const form *incoming);

void remark(const emitter *e, const value *v, const char *text);

/* ---- masks.c: a mask has 32 bits a lane, all set where the lane is on ---- */

LLVMTypeRef mask_type(const emitter *e);
LLVMValueRef mask_from(const emitter *e, LLVMValueRef truths);
LLVMValueRef mask_from_bits(const emitter *e, LLVMValueRef bits);
LLVMValueRef mask_of(emitter *e, const value *condition);
LLVMValueRef truths_of(const emitter *e, LLVMValueRef mask);
/* Bit k of an i64 is lane k. `mask` may be NULL. */
LLVMValueRef bits_of(const emitter *e, LLVMValueRef mask);
LLVMValueRef any_on(const emitter *e, LLVMValueRef mask);
LLVMValueRef all_on(const emitter *e, LLVMValueRef mask);
LLVMValueRef row_of(const emitter *e, LLVMValueRef vector, unsigned row);
/* `vector` in the lanes that are on, else `other`. */
LLVMValueRef where_on(const emitter *e, LLVMValueRef vector, LLVMValueRef other);
/* Gives masks their meaning, once LLVM has optimised. */
void lower_masks(const ir *m, bool only_constants);

/* ---- affine.c: scalar reasoning about regular values ---- */

/* A value that is not VARYING, as bases and its stride. They are right where `holds`. */
typedef struct affine {
    LLVMValueRef bases[MAX_ROWS];
    LLVMValueRef holds;
} affine;

/* For a pointer that every lane that is on goes on to use. */
affine affine_address(emitter *e, const value *pointer);
LLVMValueRef both(const emitter *e, LLVMValueRef left, LLVMValueRef right);

/* Scalars that are true only if a condition holds in all lanes, or in none. Both may be false. */
typedef struct verdict {
    LLVMValueRef all, none;
} verdict;

/* For a condition that all lanes branch on. */
verdict judge_branch(emitter *e, const value *condition);

/* ---- widen.c ---- */

void emit_value(emitter *e, const value *v);
LLVMValueRef widen(emitter *e, const value *v);
/* The instruction of `v`, on other operands. */
LLVMValueRef copy_instruction(const emitter *e, const value *v, const LLVMValueRef *operands);

/* ---- operations.c ---- */

/* The operation of `v` on scalars or on vectors, defined for all operands. */
LLVMValueRef rebuild(const emitter *e, const value *v, LLVMValueRef *operands);
/* Whether a uniform `v` may be a copy of its instruction, whose promises help LLVM, and need not be rebuilt.
 */
bool may_copy(const value *v);
LLVMValueRef divide(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right);

/* ---- calls.c and formulas.c ---- */

LLVMValueRef widen_call(emitter *e, const value *call);
/* NULL where the function that math.h calls `name` has no formula. */
LLVMValueRef apply_formula(emitter *e, const value *call, const char *name);
/* NULL unless the division is gw_rsqrt's, and the machine has a close estimate of it. */
LLVMValueRef estimate_reciprocal_root(const emitter *e, const value *division, LLVMValueRef root);

/* ---- lanes.c: work done one lane at a time ---- */

typedef struct lane_loop lane_loop;
/* Emits the work of `v` in one lane and gives its result, if any. `l` is NULL where there is no loop. */
typedef LLVMValueRef lane_work(emitter *e, lane_loop *l, const value *v, LLVMValueRef lane);

/* Whether to spend code on each lane of `v`. An allowance bounds the build time. */
bool may_unroll_lanes(emitter *e, const value *v);
/* These do the work in each lane that is on, and give the vector of its results, if any. The second is faster
 * and longer. */
LLVMValueRef loop_over_lanes(emitter *e, const value *v, lane_work *work);
LLVMValueRef unroll_for_lanes(emitter *e, const value *v, lane_work *work);

/* Whether `v` is the inner load of a[b[i]] under a mask. The outer one's loop over lanes does both. */
bool is_chained_gather(const emitter *e, const value *v);

/* Fetches a value; and runs its instruction. */
lane_work value_in_lane, copy_for_lane;

/* ---- gathers.c, records.c, prefetch.c and streams.c ---- */

/* Up to this many elements apart, moving whole vectors beats moving lanes one by one. */
enum { MAX_WIDE_STEP = 4 };
enum { CACHE_LINE_BYTES = 64 };

typedef struct record {
    const value *stores[MAX_WIDE_STEP]; /* of each field, in order */
    unsigned count;
} record;

/* The record of so many fields that `store` is part of; an empty one where there is none. */
record find_record(const emitter *e, const value *store, int64_t field_count);
/* With all lanes on. `addresses` are the first field's. */
void store_records(emitter *e, const record *r, const affine *addresses);
/* Stores a whole contiguous row. */
void store_row_or_stream(emitter *e, const value *store, LLVMValueRef data, LLVMValueRef address,
                         unsigned alignment);
/* Before a group's function returns. */
void finish_streams(const emitter *e);
/* `access` is contiguous. */
void prefetch_ahead(emitter *e, const value *access, const value *pointer);

/* Whether a VARYING pointer may turn out to have a stride. */
bool may_follow_lanes(const value *pointer);
/* Tests at run time whether a VARYING pointer has the given stride in the lanes that are on. `holds` is NULL
 * where it never can. */
affine test_stride(emitter *e, const value *pointer, int64_t stride);

/* ---- memory.c, atomics.c, queries.c and subgroups.c ---- */

void emit_load(emitter *e, const value *load);
void emit_store(emitter *e, const value *store);
bool is_shared(const value *pointer);
void emit_atomic(emitter *e, const value *atomic);
LLVMValueRef answer_query(const emitter *e, const value *query, unsigned row);
void emit_query(emitter *e, const value *query);
void emit_collective(emitter *e, const value *call);
/* Turns shuffles into code, once LLVM has shown which have constant patterns. */
void lower_shuffles(const ir *m);

/* ---- machines.c ---- */

/* Returns how many machines of `isa_mask` the module's kind of processor has. */
unsigned list_machines(const ir *m, const unit *u, uint32_t isa_mask, const machine **machines);
LLVMValueRef add_machine_function(const ir *m, const machine *target, const char *name, LLVMTypeRef result,
                                  LLVMTypeRef *parameters, unsigned count);

#endif
