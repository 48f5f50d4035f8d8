/* A prepared kernel as numbered values, nodes and loops, with room for what the analyses find. */
#ifndef GW_VECTORIZER_FLOW_H
#define GW_VECTORIZER_FLOW_H

#include "prepare/prepare.h"
#include "prepare/primitives.h"

typedef struct node node;

/* How a value differs among the lanes of a vector, which lie in one or more rows. */
typedef enum shape_kind {
    UNKNOWN, /* only while shapes are being found */
    UNIFORM, /* the same in every lane that is on */
    AFFINE,  /* a base for each row, plus column times stride, wrapping as its type does */
    LIKELY,  /* affine unless a row straddles some boundary, which a scalar test can tell */
    VARYING
} shape_kind;

typedef struct shape {
    shape_kind kind;
    int64_t stride;
} shape;

typedef struct value {
    LLVMValueRef ir;
    LLVMTypeRef type;
    const node *node;        /* NULL for a constant or the arguments' pointer */
    struct value **operands; /* a call's leave out the callee */
    unsigned operand_count;
    unsigned index;
    LLVMOpcode opcode;
    primitive primitive;

    shape shape;
    bool group_uniform; /* the same in every item of the group that computes it */
    /* Where not 0, the value is never kept: each use builds it afresh, in this many steps. */
    unsigned lazy_steps;
    bool recomputed; /* after a barrier, from its operands */
    bool escapes;    /* is read outside its node */
    bool remarked;
} value;

/* Its nodes are those from `header` to `latch`. */
typedef struct loop {
    struct loop *parent;
    const node *header;
    const node *latch;
    unsigned depth;   /* 1 for an outermost loop */
    bool divergent;   /* lanes may leave in different trips */
    bool parts_group; /* so may the items of a group */
    bool takes_turns; /* vectors make one trip at a time, in turn */
} loop;

/* A basic block, or the part of one before, between or after barriers. */
struct node {
    LLVMBasicBlockRef block;
    value *values; /* phis first */
    unsigned value_count;
    unsigned phi_count;
    unsigned index;
    node *next[2]; /* the first is taken where `condition` holds */
    unsigned next_count;
    value *condition;
    bool ends_at_barrier;
    loop *loop; /* the innermost */
    const node *dominator;

    bool divergent;       /* its branch may part lanes */
    bool joins;           /* lanes may arrive by different ways or at different times */
    const node *meet;     /* where lanes parted here are all together again, with no barrier on the way */
    unsigned parted_size; /* how many values lie before `meet` */
    bool *live;           /* after a barrier: by index, the values that the code from here on needs */
    bool *live_at_turn;   /* likewise, phis included, at the header of a loop that takes turns */
};

typedef struct flow {
    const unit *unit;
    node *nodes;   /* in topological order, back edges aside, with each loop contiguous */
    value *values; /* in the nodes' order */
    loop *loops;
    unsigned node_count, value_count, loop_count;
    bool has_barriers, has_turns;
    bool may_wait;    /* an item may spin until another has done something */
    bool takes_locks; /* several items of a vector may each spin for a lock, which they give up later */
    bool loses_items; /* some items may return while others go on to a barrier */
} flow;

flow *read_flow(ir *m, const unit *u);

static inline bool loop_contains(const loop *l, const node *n)
{
    return l->header->index <= n->index && n->index <= l->latch->index;
}

static inline bool is_header(const node *n)
{
    return n->loop && n->loop->header == n;
}

static inline bool is_back_edge(const node *from, const node *to)
{
    return to->index <= from->index;
}

static inline bool is_uniform(const value *v)
{
    return v->shape.kind == UNIFORM;
}

/* Whether the kernel asks for an item's place along `axis`. */
bool reads_axis(const flow *f, unsigned axis);
/* The value that `phi` takes on the edge from `from`. */
const value *incoming_value(const value *phi, const node *from);
/* Whether `v` is an integer constant that fits in `number`. */
bool constant_of(const value *v, int64_t *number);
/* What a pointer is an offset from. */
const value *root_of(const value *pointer);
bool touches_memory(const value *v);
/* Whether `v` loads one of the kernel's arguments, which never change. */
bool loads_argument(const value *v);

#endif
