/* For libraries over Gridwork, such as those of gridwork/algorithms.h and gridwork/compile.h. Applications
 * need not read this.
 *
 * A routine is one call of such a library. It may launch other kernels on each device, so traces and
 * `gridwork compare` show the routine, and not its parts. */
#ifndef GRIDWORK_LIBRARY_H
#define GRIDWORK_LIBRARY_H

#include <gridwork/backend.h> /* for gw_fail and gw_value_kind */

#ifdef __cplusplus
extern "C" {
#endif

#define GW_MAX_OPERANDS 6

/* For gw_operand.flags. */
enum {
    GW_OPERAND_WRITTEN = 1,  /* it shares no byte with another operand, unless a flag below allows that */
    GW_OPERAND_IN_PLACE = 2, /* it may be the very same array as an operand that is only read */
    GW_OPERAND_HAS_GAPS = 4  /* others may lie between its elements, so the library checks for overlaps */
};

/* An array that a routine reads or writes. Where it is empty, `start` may be NULL. */
typedef struct gw_operand {
    const char *name; /* as the library's header calls it; it must outlive the routine's graphs */
    const void *start;
    uint64_t count;
    uint32_t element_bytes; /* a power of two, and `start` is aligned to it */
    uint16_t kind;          /* a gw_value_kind */
    uint16_t flags;
} gw_operand;

typedef struct gw_routine {
    const char *name; /* it must outlive the routine's graphs */
    /* Makes the launches, copies and fills, on the calling thread, with no other thread's between them. It
     * does not wait for the queue, nor run a routine that wants scratch memory. `scratch` is device memory
     * for that work alone, 256-byte aligned and not cleared. */
    gw_status (*submit)(gw_queue *queue, void *scratch, const void *context);
    const void *context;
    size_t scratch_bytes;
    gw_operand operands[GW_MAX_OPERANDS]; /* up to the first that has no name */
} gw_routine;

GW_API gw_status gw_queue_run_sized(gw_queue *queue, const gw_routine *routine, size_t routine_size);
/* First refuses operands that run past their allocations, overlap, are misaligned, or are in the memory of
 * another backend's GPU. It can be recorded in a graph, which then has scratch memory of its own. */
static inline gw_status gw_queue_run(gw_queue *queue, const gw_routine *routine)
{
    return gw_queue_run_sized(queue, routine, sizeof *routine);
}

GW_API gw_status gw_launch_substitute_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                            size_t launch_size, const void *arguments, size_t argument_bytes,
                                            const gw_substitute *substitute);
/* As a kernel's launch, whose work `substitute` does where the backend can run it. That may be NULL. */
static inline gw_status gw_launch_substitute(gw_queue *queue, const gw_kernel *kernel, gw_launch launch,
                                             const void *arguments, size_t argument_bytes,
                                             const gw_substitute *substitute)
{
    return gw_launch_substitute_sized(queue, kernel, &launch, sizeof launch, arguments, argument_bytes,
                                      substitute);
}

/* Fails with "CALL: WHAT is NULL", and keeps the earlier message as the cause. */
GW_API gw_status gw_fail_null(const char *call, const char *what);
/* Reads a caller's struct that grows by appending. Missing fields are zero, and unknown ones that are set are
 * refused. */
GW_API gw_status gw_read_struct(const char *type, void *ours, size_t our_size, const void *theirs,
                                size_t their_size);

/* Takes what gw_fail returned, and has the queue keep that as it does a refusal of its own. Returns the
 * queue's earlier failure, or else `status`. */
GW_API gw_status gw_queue_refuse(gw_queue *queue, gw_status status);

/* Before closing the library that holds a kernel file: waits for the devices that loaded its kernels, and has
 * them let go. No thread or graph may still use them. False where a device cannot, as `check`, whose reports
 * point into them; nothing has then changed, and the library has to stay. */
GW_API bool gw_module_unload(const gw_module *module);

#ifdef __cplusplus
}
#endif
#endif
