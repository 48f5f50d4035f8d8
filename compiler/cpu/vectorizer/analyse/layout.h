/* How a group's items are dealt to the lanes of vectors. */
#ifndef GW_VECTORIZER_LAYOUT_H
#define GW_VECTORIZER_LAYOUT_H

#include "analyse/analyse.h"

enum { MAX_ROWS = 4, MAX_LAYOUTS = 3, MAX_STRIP_COLUMNS = 4096, MAX_TURNS = 64 };

/* What the code for one gw_isa may assume. */
typedef struct machine {
    gw_isa isa;
    const char *name;
    const char *cpu;
    unsigned register_lanes;   /* of 32 bits */
    unsigned min_masked_bytes; /* the narrowest element with masked loads and stores; 0 for none */
    bool tuned;                /* false where small code matters more than speed */
} machine;

/* A vector is `rows` runs of `columns` items along x, one above the other in y. */
typedef struct layout {
    unsigned columns, rows;
    bool linear;          /* instead, a vector is any run of consecutive items, and their ids are computed */
    bool always_full;     /* no vector overhangs the group */
    bool has_all_on;      /* there is an unmasked copy of the code, for when all lanes are on */
    unsigned max_vectors; /* in a group */
    unsigned strip_columns; /* where not 0, groups are joined along x, up to this width */
} layout;

static inline unsigned lanes_of(const layout *l)
{
    return l->columns * l->rows;
}

/* Returns how many layouts the kernel gets, in the order to try them. All but the last are always
 * full, and take only the groups that they cover exactly. */
unsigned choose_layouts(const flow *f, const machine *target, layout *layouts);

#endif
