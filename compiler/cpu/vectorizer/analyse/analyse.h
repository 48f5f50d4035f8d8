/* A prepared kernel as numbered values, nodes and loops, and the passes that find out about them. */
#ifndef GW_VECTORIZER_ANALYSE_H
#define GW_VECTORIZER_ANALYSE_H

#include "prepare/prepare.h"

enum {
    MAX_ROWS = 4,
    MAX_LAYOUTS = 4,
    MAX_STRIP_COLUMNS = 4096,
    MAX_TURNS = 64,
    MAX_BUILDS = 2 * MAX_MACHINES
};

typedef struct node node;
typedef struct build build;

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
    unsigned axis; /* of a primitive that takes one */

    shape shape;
    bool group_uniform; /* the same in every item of the group that computes it */
    /* Where not 0, the value is never kept: each use builds it afresh, in this many steps. */
    unsigned lazy_steps;
    bool recomputed; /* after a barrier, from its operands */
    bool escapes;    /* is read outside its node */
    bool is_index;   /* is added or multiplied into an address */
    const struct run *run;
    const struct walk *walk;
} value;

enum {
    MAX_RUN_BYTES = 16,
    WINDOW_BYTES = 64, /* how far ahead a walk reads */
    MAX_CLASHES = 6,
    MAX_WIDE_STEP = 4 /* up to this many elements apart, moving whole vectors beats moving lanes one by one */
};

/* Loads, or stores, of an item's neighbouring bytes. */
typedef struct run {
    const value *members[MAX_RUN_BYTES]; /* by address */
    unsigned offsets[MAX_RUN_BYTES];
    unsigned count, bytes;
    const value *leader; /* the one that makes them all */
    int64_t start;       /* from the leader's address */
    bool is_woven;       /* the lanes' runs lie back to back */
} run;

/* Accesses must keep their order where `pointer` is from `low` to `high` bytes above `other` in some lane. */
typedef struct clash {
    const value *pointer, *other;
    int64_t low, high;
} clash;

/* Where `count` is not 0, the runs from `first` to `last` hold only without any of these clashes. */
typedef struct trial {
    const value *first, *last;
    clash clashes[MAX_CLASHES];
    unsigned count;
} trial;

/* A load that takes the next element in each trip, for at least as long as `counter` is below `bound`. */
typedef struct walk {
    const value *counter, *bound;
    bool is_signed;
    clash clashes[MAX_CLASHES];
    unsigned count;
} walk;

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
    unsigned next_count;
    node *next[2]; /* the first is taken where `condition` holds */
    value *condition;
    loop *loop; /* the innermost */
    const node *dominator;
    trial trial;
    bool ends_at_barrier, follows_grid_barrier;
    bool by_items; /* the region that starts here is a loop over items, in every build */

    bool divergent;       /* its branch may part lanes */
    bool joins;           /* lanes may arrive by different ways or at different times */
    const node *meet;     /* where lanes parted here are all together again, with no barrier on the way */
    unsigned parted_size; /* how many values lie before `meet` */
    bool *live;           /* after a barrier: by index, the values that the code from here on needs */
    bool *live_at_turn;   /* likewise, phis included, at the header of a loop that takes turns */
};

typedef struct flow {
    const ir *m;
    const unit *unit;
    node *nodes;   /* in topological order, back edges aside, with each loop contiguous */
    value *values; /* in the nodes' order */
    loop *loops;
    unsigned node_count, value_count, loop_count;
    bool has_barriers, has_turns;
    bool may_wait;      /* an item may spin until another has done something */
    bool watches_flag;  /* it may do so with loads alone */
    bool takes_locks;   /* several items of a vector may each spin for a lock, which they give up later */
    bool loses_items;   /* some items may return while others go on to a barrier */
    bool joins_groups;  /* its groups can run side by side along x, as if they were one */
    unsigned most_live; /* words that an item has in hand at once, of those that differ among lanes */
    build *builds;
    unsigned build_count;
} flow;

/* A vector is `rows` runs of `columns` items along x, one above the other in y. */
typedef struct layout {
    unsigned columns, rows;
    bool linear;          /* instead, a vector is any run of consecutive items, and their ids are computed */
    bool always_full;     /* no vector overhangs the group */
    bool has_all_on;      /* there is an unmasked copy of the code, for when all lanes are on */
    unsigned max_vectors; /* in a group */
    unsigned strip_columns; /* where not 0, groups are joined along x, up to this width */
} layout;

/* A unit's code for one machine, in one lowering. */
struct build {
    flow *flow;
    const machine *target;
    bool by_items; /* its vectors have one lane */
    bool remarks;
    /* In the order to try them. All but the last are always full, and take only groups that they cover
     * exactly. */
    layout layouts[MAX_LAYOUTS];
    unsigned layout_count;
    const layout *layout; /* the one in hand, for which the flow's shapes and lifetimes hold */

    /* What is emitted. */
    LLVMValueRef group_functions[MAX_LAYOUTS];
    uint64_t context_bytes, private_bytes; /* the most that any of them needs */
    LLVMValueRef entry;
    LLVMValueRef descriptor; /* a gw_vector_code */
};

/* ---- Passes ---- */

typedef void flow_pass(flow *f);
typedef void build_pass(build *code);

unit_pass read_flow;
/* Sets each value's group_uniform, each loop's parts_group, and the flow's loses_items. */
flow_pass find_group_uniforms;
/* Sets the flow's may_wait, watches_flag and takes_locks. */
flow_pass find_waits;
/* Sets each value's is_index. */
flow_pass find_indices;
/* Sets the flow's builds, and each node's by_items. */
flow_pass choose_lowerings;
build_pass choose_layouts;
/* Sets each value's shape and lazy_steps, and what divergence says of each node and loop. */
build_pass find_shapes;
/* Sets each value's recomputed and escapes, and what is live after each barrier and at each turn. */
build_pass find_lifetimes;
/* Sets the flow's most_live, from the shapes. */
flow_pass find_pressure;
/* Set each value's run and each node's trial; and then each value's walk. */
build_pass find_runs, find_walks;

/* ---- Questions ---- */

/* Whether LLVM must leave out the passes whose time grows with the square of the code. */
static inline bool is_huge(const flow *f)
{
    return f->value_count > 5000 || f->node_count > 160;
}

/* Builds of the same name are compiled together. */
static inline const char *part_name(const build *code)
{
    return format_text("%s%s%s", code->target->name, code->by_items ? ".items" : "",
                       is_huge(code->flow) ? ".huge" : "");
}

static inline unsigned lanes_of(const layout *l)
{
    return l->columns * l->rows;
}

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

static inline const value *pointer_of(const value *load_or_store)
{
    return load_or_store->operands[load_or_store->opcode == LLVMStore];
}

static inline LLVMTypeRef accessed_type(const value *load_or_store)
{
    return load_or_store->opcode == LLVMStore ? load_or_store->operands[0]->type : load_or_store->type;
}

/* For --remarks, which say each thing once: at the line of `v`, or of the kernel where that is NULL. */
void remark_at(const flow *f, const value *v, const char *text);
/* By node: whether it is reached from `start` without passing a barrier. */
const bool *region_from(const flow *f, const node *start);
bool is_in_every_trip(const node *n, const loop *l);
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
bool is_shared(const value *pointer);
/* Whether it is shared or private, and so small and owned by one thread. */
bool is_local(const value *pointer);
/* What a loop adds to `phi` in each trip, or NULL where it is no counter. */
const value *counter_step_of(const value *phi);
/* Whether `v` divides integers, and so can trap. */
bool is_division(const value *v);
/* Whether `v` is x / d or x >> d; and whether it is x % d or x & (2^k - 1). */
bool is_quotient(const value *v);
bool is_remainder(const value *v);
/* Whether `v` combines truth values. */
bool is_logic(const value *v);
/* Whether a value is an operation on integers or pointers that costs about a cycle and cannot trap. */
bool is_cheap(const value *v);
/* Whether a VARYING value may turn out to have a stride; to be the same along a row; and to depend on each
 * lane's own data. */
bool may_follow_lanes(const value *v);
bool may_be_level(const value *v);
bool may_jump(const value *v);
/* Whether `v` is gw_rsqrt of a float that differs within the group, which may be refined from an estimate. */
bool is_rsqrt(const value *v);

/* ---- addresses.c ---- */

enum { MAX_TERMS = 8 };

typedef struct term {
    const value *v;
    LLVMOpcode widening; /* how it comes to 64 bits, or 0 */
    int64_t scale;
} term;

typedef struct address_sum {
    term terms[MAX_TERMS];
    unsigned count;
    int64_t offset;
} address_sum;

address_sum sum_of(const value *pointer);
bool have_same_terms(const address_sum *a, const address_sum *b);
/* Whether a VARYING pointer may turn out to have a stride of so many bytes. */
bool may_be_contiguous(const value *pointer, int64_t bytes);
/* Whether the two may touch the same kind of memory. */
bool may_clash(const value *access, const value *store);
/* Whether a few cheap steps give `v` from the values before `place`. */
bool can_compute_at(const value *v, const value *place);

#endif
