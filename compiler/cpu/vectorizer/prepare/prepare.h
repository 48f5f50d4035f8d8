/* The passes that bring each kernel to the form that the rest of the vectorizer reads: one function, with
 * scalar values, byte offsets, no stack, one return, and reducible loops in LCSSA form. Nothing changes it
 * afterwards. */
#ifndef GW_VECTORIZER_PREPARE_H
#define GW_VECTORIZER_PREPARE_H

#include "ir/ir.h"
#include "vectorizer.h"

enum { MAX_UNITS_PER_KERNEL = 2 };
/* Unmasked accesses may reach this far past either end of shared memory. */
enum { SHARED_PADDING = 256 };

/* A kernel at one sub-group size. */
typedef struct unit {
    const vectorizer_job *job;
    vectorizer_kernel *kernel;
    LLVMValueRef function;
    unsigned subgroup_size;  /* 0 where it does not matter */
    const char *needs_items; /* where not NULL, the construct that lanes cannot run */
    uint64_t shared_bytes;
    uint64_t private_bytes; /* of one item */
    uint64_t alignment;     /* the most that any of those arrays asks for */
    struct flow *flow;      /* once it has been read */
} unit;

typedef struct compilation {
    const vectorizer_job *job;
    ir ir;
    unit *units; /* in the kernels' order */
    size_t unit_count;
    const char *stem;
    const struct build *part; /* in the process that builds one: the first of its builds */
} compilation;

/* One that fails prints the cause. */
typedef bool module_pass(compilation *c);
typedef void unit_pass(const ir *m, unit *u);

/* units.c */
module_pass mark_for_inlining, make_units;
instruction_pass drop_hint;
/* split.c and builtins.c */
instruction_pass unpack_field, split_block_copy, split_compound_value, take_member, narrow_sum,
    flatten_address;
instruction_pass split_pair_call, hide_power, restore_conversion;
/* What amend_conversions() does to its file. */
void amend_module_conversions(const ir *m, bool is_cuda);
/* copies.c */
instruction_pass read_in_place;
/* primitives.c, arrays.c and refuse.c */
unit_pass answer_known_queries, place_shared_arrays, place_private_arrays, refuse_unsupported;
module_pass drop_refused;
/* Whether a vector can hold values of this type. */
bool is_lane_type(LLVMTypeRef type);

/* The calls that the vectorizer replaces: those of kernel/cpu_vector.h, and a few that preparation adds. */
typedef enum primitive {
    NOT_PRIMITIVE,

    /* These take an axis. */
    LOCAL_ID,
    GROUP_ID,
    NUM_GROUPS,
    GROUP_SIZE,
    FULL_GROUP_SIZE,
    GLOBAL_ID,
    GLOBAL_SIZE,

    DYNAMIC_SHARED,
    FAULT_RECORD,
    STATIC_SHARED, /* the start of the group's static shared memory */
    PRIVATE_BASE,  /* the start of the private arrays of a vector's items */
    VECTOR_LANES,  /* how many lanes a vector has */
    VECTOR_LANE,   /* an item's lane in its vector */

    /* A kernel that uses any from here to SHUFFLE runs one sub-group in each vector. */
    SUBGROUP_SIZE,
    SUBGROUP_ID,
    SUBGROUP_LANE,
    SYNC_LANES,
    BALLOT,
    SHUFFLE,

    BARRIER,
    GRID_BARRIER,
    EXIT_ITEM
} primitive;

primitive primitive_of(LLVMValueRef instruction);
/* `axis` is NULL for a primitive that takes none. */
LLVMValueRef call_primitive(const ir *m, primitive which, LLVMTypeRef result, LLVMValueRef axis);

static inline bool takes_axis(primitive which)
{
    return which >= LOCAL_ID && which <= GLOBAL_SIZE;
}

static inline bool needs_subgroups(primitive which)
{
    return which >= SUBGROUP_SIZE && which <= SHUFFLE;
}

/* Whether it gives the same answer wherever an item asks. */
static inline bool is_query(primitive which)
{
    return which >= LOCAL_ID && which <= SUBGROUP_LANE;
}

#endif
