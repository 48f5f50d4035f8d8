/* What the library tells `gridwork compare --verify`. Applications need not read this.
 *
 * Each queue connects to the Unix socket that GW_SNAPSHOT_SOCKET names. After each launch it sends a
 * gw_snapshot and that many views, and then waits for one byte. A view is a gw_snapshot_view, its element's
 * gw_snapshot_values, and the elements in blocks. In a written view, each block is followed by one bit for
 * each of its bytes, lowest first, which is set where the launch changed it. */
#ifndef GRIDWORK_SNAPSHOT_ABI_H
#define GRIDWORK_SNAPSHOT_ABI_H

#include <gridwork/descriptor.h>
#include <string.h>

/* Must match exactly. */
#define GW_SNAPSHOT_VERSION 1

typedef struct gw_snapshot {
    uint32_t version;
    uint32_t rank;
    uint64_t view_count;
    uint64_t view_bytes;  /* of all that follows */
    uint64_t fingerprint; /* of the input to a queue's first launch, to tell which queues of two runs belong
                             together */
    uint64_t global_size[3];
    uint32_t group_size[3];
    uint32_t subgroup_size;
    char kernel[128]; /* its name, a zero, and as much of its --prefix as fits */
    char variant[128];
    char file[128];    /* its end, where it is longer. A routine has no file and no sizes */
    char failure[512]; /* where the launch or the snapshot failed; there are then no views */
} gw_snapshot;

/* `kernel` must end in a zero. */
static inline const char *gw_snapshot_prefix(const gw_snapshot *head)
{
    const size_t start = strlen(head->kernel) + 1;
    return start < sizeof head->kernel ? head->kernel + start : "";
}

typedef enum gw_view_kind {
    GW_VIEW_VALUE,   /* an argument that is no pointer */
    GW_VIEW_READ,    /* the first block of what a pointer to const leads to */
    GW_VIEW_WRITTEN, /* a pointer's share of its allocation */
    GW_VIEW_FOREIGN  /* writable memory that Gridwork did not allocate; it has no elements */
} gw_view_kind;

typedef struct gw_snapshot_view {
    char name[96];
    int64_t first_index; /* counted from the pointer */
    uint64_t count;
    uint32_t kind;        /* a gw_view_kind */
    uint32_t value_count; /* at least 1 */
} gw_snapshot_view;

/* As gw_value. */
typedef struct gw_snapshot_value {
    char name[48];
    uint64_t offset, bytes, count;
    uint32_t parts, kind;
} gw_snapshot_value;

/* How many elements a full block has. */
static inline uint64_t gw_snapshot_block_count(uint64_t element_bytes)
{
    const uint64_t block_bytes = UINT64_C(256) * 1024;
    return element_bytes > 0 && element_bytes < block_bytes ? block_bytes / element_bytes : 1;
}

/* The size of a view's blocks and bits. */
static inline uint64_t gw_snapshot_data_bytes(const gw_snapshot_view *view, uint64_t element_bytes)
{
    const uint64_t block = gw_snapshot_block_count(element_bytes);
    const uint64_t bits = view->count / block * ((block * element_bytes + 7) / 8) +
                          (view->count % block * element_bytes + 7) / 8;
    return view->count * element_bytes + (view->kind == GW_VIEW_WRITTEN ? bits : 0);
}

#endif
