/* What vector code is built from: the emitter, and values, masks and arithmetic on lanes. Each section below
 * calls only those before it.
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
 * - Memory is touched only for lanes that are on, but for the padded memory that one thread owns, and for
 *   bytes that lie between an item's own or in the same aligned block, which are left as they were. */
#ifndef GW_VECTORIZER_LANES_H
#define GW_VECTORIZER_LANES_H

#include "analyse/analyse.h"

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
    /* The node to go on from, after a grid barrier. The function returns the next such, or 0 once it has
       ended. */
    PARAMETER_FIRST_NODE,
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
    struct window *window;
} holding;

/* Writes the function that runs one group, for one layout and machine. */
typedef struct emitter {
    const ir *m;
    LLVMBuilderRef b;
    const flow *f;
    const layout *layout;
    const machine *target;
    unsigned lanes; /* with one, a vector is a scalar */
    bool remarks;
    LLVMValueRef function;
    holding *held;    /* by value */
    unsigned visit;   /* counts emitted nodes */
    const node *node; /* the latest of them */
    bool is_rare;     /* the code in hand should be short rather than fast */
    LLVMValueRef buffers[8], address_table, spare_bytes;
    struct regions *regions;
    const bool *reaches; /* by node: whether it is in the region in hand */
    struct rota *rota;   /* NULL where no loop takes turns */
    bool streams;
    unsigned unrolled_lanes[2]; /* outside loops, and inside */

    /* The vector in hand. */
    LLVMValueRef first_id[3]; /* its first item's local id; in a linear layout, that item's rank, and zeros */
    LLVMValueRef vector_index;
    LLVMValueRef mask; /* NULL where all lanes are on */
    LLVMBasicBlockRef vector_done;
} emitter;

/* ---- operations.c: arithmetic ---- */

/* One that builds on scalars, in the same function. */
emitter scalar_emitter(const emitter *e);
LLVMTypeRef vector_type(const emitter *e, LLVMTypeRef element);
/* An integer in the type of `like`, which is a scalar or a vector. */
LLVMValueRef whole(const emitter *e, LLVMValueRef like, int64_t number);
/* The low bits of each word, as an `element`. */
LLVMValueRef narrow_to(const emitter *e, LLVMValueRef words, LLVMTypeRef element);
/* A vector cut into registers of `width` lanes, and joined again. Fewer lanes are repeated to fill one. */
LLVMValueRef register_of(const emitter *e, LLVMValueRef vector, unsigned index, unsigned width);
LLVMValueRef from_registers(const emitter *e, const LLVMValueRef *registers);
/* `base` moved by `steps`, a number or a vector of them. */
LLVMValueRef advance(const emitter *e, LLVMValueRef base, LLVMValueRef steps);
LLVMTypeRef step_type(const emitter *e, LLVMTypeRef type);
LLVMValueRef both(const emitter *e, LLVMValueRef left, LLVMValueRef right);
/* The operation of `v` on scalars or on vectors, defined for all operands. */
LLVMValueRef rebuild(const emitter *e, const value *v, LLVMValueRef *operands);
/* Whether a uniform `v` may be a copy of its instruction, whose promises help LLVM. */
bool may_copy(const value *v);
/* The instruction of `v`, on other operands. */
LLVMValueRef copy_instruction(const emitter *e, const value *v, const LLVMValueRef *operands);
LLVMValueRef divide(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right);

/* ---- masks.c: a mask has 32 bits a lane, all set where the lane is on ---- */

LLVMTypeRef mask_type(const emitter *e);
LLVMValueRef mask_from(const emitter *e, LLVMValueRef truths);
LLVMValueRef mask_from_bits(const emitter *e, LLVMValueRef bits);
LLVMValueRef truths_of(const emitter *e, LLVMValueRef mask);
/* Bit k of an i64 is lane k. `mask` may be NULL. */
LLVMValueRef bits_of(const emitter *e, LLVMValueRef mask);
LLVMValueRef any_on(const emitter *e, LLVMValueRef mask);
LLVMValueRef all_on(const emitter *e, LLVMValueRef mask);
LLVMValueRef row_of(const emitter *e, LLVMValueRef vector, unsigned row);
/* `vector` in the lanes that are on, else `other`. */
LLVMValueRef where_on(const emitter *e, LLVMValueRef vector, LLVMValueRef other);
/* These give masks their meaning, once LLVM has optimised. */
instruction_pass lower_mask, lower_constant_mask;

/* ---- forms.c: where values are kept ---- */

void define(emitter *e, const value *v, form defined);
void define_one(emitter *e, const value *v, LLVMValueRef only_part);
/* Whether `v` was defined in the node being emitted; and whether its operands can be had. */
bool is_at_hand(const emitter *e, const value *v);
bool shows_operands(const emitter *e, const value *v);
unsigned part_count(const emitter *e, const value *v);
/* Of a UNIFORM value, or an AFFINE one's first column. */
LLVMValueRef base_of(emitter *e, const value *v, unsigned row);
LLVMValueRef vector_from(const emitter *e, const value *v, form parts);
LLVMValueRef vector_of(emitter *e, const value *v);
LLVMValueRef mask_of(emitter *e, const value *condition);
/* The operation of `v`, on vectors of its operands. */
LLVMValueRef widen(emitter *e, const value *v);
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

/* ---- compute.c: values that can be computed again ---- */

/* Defines a query, a value that is not VARYING, or arithmetic. That covers all that is `recomputed`. */
void compute(emitter *e, const value *v);
/* The vector of a value that can_compute_at() `place`, whether or not it has been emitted. */
LLVMValueRef vector_ahead(emitter *e, const value *v, const value *place);
LLVMValueRef answer_query(const emitter *e, const value *query, unsigned row);
LLVMValueRef group_extent(const emitter *e, unsigned axis);
LLVMValueRef load_geometry(const ir *m, LLVMValueRef geometry, LLVMTypeRef type, size_t field, unsigned axis);

/* ---- affine.c: scalar reasoning about regular values ---- */

/* A value that is not VARYING, as bases and its stride. They are right where `holds`. */
typedef struct affine {
    LLVMValueRef bases[MAX_ROWS];
    LLVMValueRef holds;
} affine;

/* For a pointer that every lane that is on goes on to use. */
affine affine_address(emitter *e, const value *pointer);

/* Scalars that are true only if a condition holds in all lanes, or in none. Both may be false. */
typedef struct verdict {
    LLVMValueRef all, none;
} verdict;

/* For a condition that all lanes branch on. */
verdict judge_branch(emitter *e, const value *condition);

/* ---- one_by_one.c: work done one lane at a time ---- */

typedef struct counted_loop {
    LLVMValueRef slot, count, index;
    LLVMBasicBlockRef body;
} counted_loop;

/* Runs `count` times, which is at least once. */
counted_loop begin_counting(const emitter *e, LLVMValueRef count);
void end_counting(const emitter *e, const counted_loop *l);

typedef struct lane_loop lane_loop;
/* Emits one lane's work on `subject` and gives its result, if any. `l` is NULL where there is no loop. */
typedef LLVMValueRef lane_work(emitter *e, lane_loop *l, const void *subject, LLVMValueRef lane);

/* Whether to spend code on each lane. An allowance bounds the build time. */
bool may_unroll_lanes(emitter *e);
/* These do the work in each lane that is on, and give the vector of its results, if any. The second is faster
 * and longer. */
LLVMValueRef loop_over_lanes(emitter *e, const void *subject, lane_work *work);
LLVMValueRef unroll_for_lanes(emitter *e, const void *subject, lane_work *work);

/* `vector` is from before the loop. */
LLVMValueRef lane_of(emitter *e, lane_loop *l, LLVMValueRef vector, LLVMValueRef lane);
LLVMValueRef value_in_lane(emitter *e, lane_loop *l, const value *v, LLVMValueRef lane);
/* Runs the instruction of a value. */
lane_work copy_for_lane;

void remark(const emitter *e, const value *v, const char *text);

/* ---- scattered.c ---- */

/* A plain load or store in each lane that is on, `offset` bytes past `pointer`. */
typedef struct access {
    const value *v, *pointer;
    int64_t offset;
    LLVMTypeRef element;
    LLVMValueRef data; /* NULL for a load */
    unsigned alignment;
} access;

/* For a pointer that is_local() or into a table: each lane's bytes from its root, in 32 bits. */
LLVMValueRef local_offset(emitter *e, const value *pointer);
/* Each lane's address, kept in memory until the next is made. A lane that is off has one that it may use,
 * with zeros there. */
LLVMValueRef tabulate(emitter *e, const value *pointer, int64_t offset);
LLVMValueRef address_in(const emitter *e, LLVMValueRef table, LLVMValueRef lane);
LLVMValueRef access_anywhere(emitter *e, const access *a);
/* Whether no lane that is on has any of the clashes, as seen from `place`. */
LLVMValueRef keep_apart(emitter *e, const clash *clashes, unsigned count, const value *place);

#endif
