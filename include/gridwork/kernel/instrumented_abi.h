/* How the check device runs the code that gwcc's own pass has instrumented, as it does wherever it has LLVM.
 * This is scalar code (scalar_abi.h) that keeps frame pointers, and in its frames all that its loops carry.
 * Its shared memory is plain static data, so only one group in the process may run at a time. */
#ifndef GRIDWORK_INSTRUMENTED_ABI_H
#define GRIDWORK_INSTRUMENTED_ABI_H

#include <gridwork/kernel/check_abi.h>

/* ---- Values that are not defined ----
 *
 * Such a value may be moved, computed with and thrown away. Only a use of it is a fault. */

/* Where two meet, the later wins. */
typedef enum gw_check_cause {
    GW_CHECK_CLAMPED_SHIFT, /* a whole CUDA program's, which gives what NVIDIA's GPUs do */
    GW_CHECK_NEVER_SET,     /* a private variable */
    GW_CHECK_NEVER_WRITTEN, /* part of a struct that was copied from memory */
    GW_CHECK_ABSENT_LANE,
    GW_CHECK_ABSENT_PARTNER, /* of gw_shuffle_xor */
    GW_CHECK_WIDE_SHIFT,
    GW_CHECK_BAD_CONVERSION,
    GW_CHECK_BAD_DIVISION
} gw_check_cause;

/* Travels beside a value. The high half has a bit for each byte that is not defined, and the low half means
 * nothing without one. That has, from the top, whether the value has been computed with, the cause, and the
 * source: a variable's name, or for the other causes what the backend chose. */
typedef uint64_t gw_check_state;
enum { GW_CHECK_BYTES_SHIFT = 32, GW_CHECK_COMPUTED_SHIFT = 31, GW_CHECK_CAUSE_SHIFT = 28 };
enum { GW_CHECK_STATE_BYTES = 32 };

/* Private data in memory has a shadow, with a byte for each of its own that is zero once that is defined. It
 * lies `distance` bytes further on, and a distance of zero means that there is none. */
enum { GW_CHECK_MAX_DISTANCE = 64 * 1024 };

typedef enum gw_check_use {
    GW_CHECK_STORED,
    GW_CHECK_COPIED, /* as part of a struct */
    GW_CHECK_FILLED, /* every byte gets the state of the first */
    GW_CHECK_BRANCHED_ON,
    GW_CHECK_AS_ADDRESS,
    GW_CHECK_PRINTED,
    GW_CHECK_VOTED_ON
} gw_check_use;

/* ---- Accesses ---- */

/* The manner of an access is the sum of these, and of the log2 of the alignment that it needs. */
enum {
    GW_CHECK_ALIGNMENT_BITS = 0x1f,
    GW_CHECK_WRITES = 0x20,
    GW_CHECK_IS_BLOCK = 0x40, /* a struct or a stretch of bytes, and not one number */
    GW_CHECK_IS_SEED = 0x80,  /* a read whose value a compare-and-swap goes on to test */
    GW_CHECK_IS_ATOMIC = 0x100,
    GW_CHECK_IN_CONSTANT = 0x200, /* for `stray` */
    GW_CHECK_ATOMIC_SHIFT = 10    /* of a gw_check_atomic */
};

#define GW_CHECK_UPDATES (GW_CHECK_WRITES | GW_CHECK_IS_ATOMIC | GW_CHECK_UPDATE << GW_CHECK_ATOMIC_SHIFT)

/* The manners of the commonest accesses, each of which is as large as its alignment and has a hook. */
#define GW_CHECK_FOR_NUMBERS(manner) (manner), (manner) + 1, (manner) + 2, (manner) + 3
#define GW_CHECK_FOR_VECTORS(manner) (manner) + GW_CHECK_IS_BLOCK + 3, (manner) + GW_CHECK_IS_BLOCK + 4
#define GW_CHECK_SIZED_MANNERS                                                                              \
    GW_CHECK_FOR_NUMBERS(0), GW_CHECK_FOR_NUMBERS(GW_CHECK_WRITES), GW_CHECK_FOR_NUMBERS(GW_CHECK_UPDATES), \
        GW_CHECK_FOR_VECTORS(0), GW_CHECK_FOR_VECTORS(GW_CHECK_WRITES)
enum { GW_CHECK_SIZED_HOOKS = 16 };

enum { GW_CHECK_TRACED_ARGUMENTS = 16 };

typedef enum gw_check_misuse {
    GW_CHECK_MASK_OMITS_CALLER,
    GW_CHECK_BAD_WIDTH,
    GW_CHECK_MISALIGNED /* within a private or constant object */
} gw_check_misuse;

/* Each module has one, which the backend fills in. A hook need not return. One that gives an address gives
 * the one to use, which for a stray access is somewhere harmless. `base` is the pointer that the address was
 * worked out from, and a `name` is an offset into gw_instrumented_code.names. */
typedef struct gw_check_link {
    void *(*sized[GW_CHECK_SIZED_HOOKS])(void *address, const void *base);
    void *(*access)(void *address, const void *base, size_t bytes, size_t manner, uint64_t expected);
    /* For an access that lies outside the private or constant object which it was meant for. */
    void *(*stray)(ptrdiff_t offset, size_t bytes, size_t manner, size_t size, size_t distance, size_t name);
    /* For a private object that pointers of unknown origin may lead to. */
    void (*declare)(void *start, size_t size, size_t distance, size_t name);

    /* A shadow is NULL for memory that is not private, and for a source that is all defined. */
    gw_check_state (*recall)(const unsigned char *shadow, size_t bytes);
    void (*remember)(void *address, unsigned char *shadow, size_t bytes, gw_check_state state, size_t use);
    void (*copy)(void *to, unsigned char *to_shadow, const unsigned char *from_shadow, size_t bytes);
    void (*use)(gw_check_state state, size_t use);
    /* Gives the state of a result that is not defined. The detail is a partner's mask; a shift's width, with
     * its count from bit 8 on; or for a division, whether it overflowed. */
    gw_check_state (*doubt)(gw_check_cause cause, uint64_t detail);

    /* As gw_scalar_group's, with a number for the call from bit 8 of `meeting` on. */
    uint64_t (*meet)(const gw_scalar_item *item, uint32_t meeting, uint64_t members, uint32_t value,
                     uint32_t lane, gw_check_state of_value);
    void (*barrier)(const gw_scalar_item *item, uint32_t meeting);
    void (*arrive)(uint32_t meeting); /* in phases, where that is not `latest_meeting` */
    void (*fence)(bool is_device_wide);
    void (*bad_index)(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index);
    void (*misuse)(gw_check_misuse what, uint64_t value);
    int (*print)(const char *format, ...);
    /* a * b + c, rounded once. Where these are NULL it is rounded twice. */
    float (*fuse_float)(float a, float b, float c);
    double (*fuse_double)(double a, double b, double c);

    void *dynamic_shared;
    void *frame; /* for the item that is about to start */
    uint32_t latest_meeting;
    uint32_t has_paused;
    unsigned char *shadow;                            /* an access's hook sets it, unless it is to be NULL */
    gw_check_state received;                          /* of what the latest meeting or call gave */
    gw_check_state passed[GW_CHECK_TRACED_ARGUMENTS]; /* of the latest call's arguments */
} gw_check_link;

/* ---- Modules ---- */

typedef enum gw_check_storage {
    GW_CHECK_SHARED,
    GW_CHECK_VARIABLE,
    GW_CHECK_HOSTS_VARIABLE, /* which kernels may only read */
    GW_CHECK_CONSTANT
} gw_check_storage;

typedef struct gw_check_object {
    void *start; /* NULL ends a list */
    uint64_t bytes;
    uint64_t margin; /* unused bytes on each side */
    uint64_t name;
    uint64_t storage; /* a gw_check_storage */
} gw_check_object;

/* A kernel's traits. It may write variables, and where those words of its arguments point that have a bit. */
enum {
    GW_CHECK_WRITES_ANYWHERE = 1,
    GW_CHECK_CALLS_POINTERS = 2, /* which no other engine's code can follow */
    GW_CHECK_ORDERS_FINELY = 4,  /* by syncs of sets, fences or releases, and not by barriers alone */
    GW_CHECK_RUNS_IN_PHASES = 8,
    GW_CHECK_IS_PORTED = 16, /* it is in CUDA's or HIP's spelling */
    GW_CHECK_FIRST_WORD_SHIFT = 8,
    GW_CHECK_TRACED_WORDS = 56
};

/* Code that runs in phases meets at plain barriers alone. There it sets `has_paused` and returns, and keeps
 * its state in a frame, which starts with the address of the function that takes it on. It also returns after
 * calling gw_scalar_group.exit_item. */
typedef void gw_check_resumption(void *frame);
enum { GW_CHECK_FRAME_ALIGNMENT = 64 };

typedef struct gw_instrumented_code {
    gw_check_code start; /* with no hooks and no variables */
    /* These three are the module's. */
    gw_check_link *link;
    const gw_check_object *objects;
    const char *names;
    uint64_t traits;
    uint64_t frame_bytes;
} gw_instrumented_code;

#endif
