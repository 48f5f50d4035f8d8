/* How the check device runs the code that a gwcc without LLVM has built with the C compiler's sanitizers. It
 * is scalar code (scalar_abi.h) that is not optimised, keeps frame pointers, and calls a hook before each
 * access. Its shared memory is plain static data, so only one group in the process may run at a time. */
#ifndef GRIDWORK_CHECK_ABI_H
#define GRIDWORK_CHECK_ABI_H

#include <gridwork/scalar_abi.h>

/* What a frame pointer points to. */
typedef struct gw_check_frame {
    const struct gw_check_frame *caller;
    uintptr_t return_address;
} gw_check_frame;

typedef enum gw_check_atomic {
    GW_CHECK_LOAD,
    GW_CHECK_LOAD_ACQUIRE,
    GW_CHECK_STORE,
    GW_CHECK_STORE_RELEASE,
    GW_CHECK_EXCHANGE,
    GW_CHECK_UPDATE,
    GW_CHECK_CAS /* an update if the memory holds `expected`, and otherwise a load */
} gw_check_atomic;

/* The start of the records that -fsanitize=alignment and -fsanitize=bounds pass to their handlers. */
typedef struct gw_check_type {
    uint16_t kind;
    uint16_t integer; /* twice the log2 of its bits, plus one if it is signed */
    char name[1];     /* in quotes */
} gw_check_type;

typedef struct gw_check_operation {
    const char *file;
    uint32_t line, column;
    const gw_check_type *type;
    union {
        const gw_check_type *index_type;
        unsigned char alignment_log2;
    };
} gw_check_operation;

/* `frame` is that of a function which the accessing code has called. A hook need not return. */
typedef struct gw_check_hooks {
    /* Here `frame` lies above all of the item's others. */
    void (*begin)(const gw_check_frame *frame, const gw_scalar_item *item);
    /* Of 1, 2, 4 or 8 bytes that should be aligned to their size. */
    void (*read)(const gw_check_frame *frame, const void *address, size_t bytes);
    void (*write)(const gw_check_frame *frame, const void *address, size_t bytes);
    /* Of anything else, such as a struct. */
    void (*read_block)(const gw_check_frame *frame, const void *address, size_t bytes);
    void (*write_block)(const gw_check_frame *frame, const void *address, size_t bytes);
    void (*atomic)(const gw_check_frame *frame, const void *address, size_t bytes, gw_check_atomic kind,
                   uint64_t expected);
    void (*fence)(bool is_device_wide);
    /* These two do the work of memmove and memset. */
    void *(*copy)(const gw_check_frame *frame, void *to, const void *from, size_t bytes);
    void *(*fill)(const gw_check_frame *frame, void *to, int byte, size_t bytes);
    void (*misaligned)(const gw_check_frame *frame, const void *address, size_t alignment);
    void (*bad_index)(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index);
    void (*absent_source)(const gw_check_frame *frame, unsigned mask);
} gw_check_hooks;

/* A GW_SHARED variable; or, with no margin, one of Gridwork's own. */
typedef struct gw_check_variable {
    char *start; /* NULL ends a list */
    uint64_t bytes;
    uint64_t margin; /* unused bytes on each side */
    char name[104];
} gw_check_variable;

struct gw_check_code {
    gw_scalar_code code;
    /* Both are the module's. The backend fills in the hooks. From descriptor version 2 on they may be NULL,
     * and this is then the start of a gw_instrumented_code; see instrumented_abi.h. */
    gw_check_hooks *hooks;
    const gw_check_variable *variables;
};

#endif
