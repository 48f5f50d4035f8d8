/* The calls that the vectorizer replaces: those of kernel/cpu_vector.h, and a few that preparation adds. */
#ifndef GW_VECTORIZER_PRIMITIVES_H
#define GW_VECTORIZER_PRIMITIVES_H

#include "ir/ir.h"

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
