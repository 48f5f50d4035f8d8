/* Test doubles of libcuda and libamdhip64. They are models, not hardware: they check calls and images as the
 * vendors document. The running ones also execute kernels on the CPU; see lanes.h. A test opens one before
 * the backend looks for the real library, and steers it through the one symbol that is not the vendor's. */
#ifndef GW_TEST_DOUBLE_CONTROL_H
#define GW_TEST_DOUBLE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DOUBLE_CONTROL_SYMBOL "gw_double_control"

enum { DOUBLE_MAX_DEVICES = 2, DOUBLE_MAX_PARAMETERS = 160, DOUBLE_MAX_PARAMETER_BYTES = 4096 };
enum { DOUBLE_MEMORY_BYTES = 64 << 20, DOUBLE_OPT_IN_BYTES = 163 << 10, DOUBLE_REGISTERS = 57 };

/* The codes on which the vendors agree. */
typedef enum double_error {
    DOUBLE_OK = 0,
    DOUBLE_INVALID_VALUE = 1,
    DOUBLE_OUT_OF_MEMORY = 2,
    DOUBLE_NOT_INITIALIZED = 3,
    DOUBLE_NO_DEVICE = 100,
    DOUBLE_INVALID_DEVICE = 101,
    DOUBLE_INVALID_IMAGE = 200,
    DOUBLE_INVALID_CONTEXT = 201,
    DOUBLE_NO_BINARY = 209,
    DOUBLE_INVALID_HANDLE = 400,
    DOUBLE_ILLEGAL_STATE = 401,
    DOUBLE_NOT_FOUND = 500,
    DOUBLE_NOT_READY = 600,
    DOUBLE_ILLEGAL_ADDRESS = 700,
    DOUBLE_OUT_OF_RESOURCES = 701,
    DOUBLE_PEER_ALREADY_ENABLED = 704,
    DOUBLE_MISALIGNED_ADDRESS = 716,
    DOUBLE_LAUNCH_FAILED = 719,
    DOUBLE_GRID_TOO_LARGE = 720,
    DOUBLE_CAPTURE_UNSUPPORTED = 900,
    DOUBLE_CAPTURE_INVALIDATED = 901,
    DOUBLE_CAPTURE_MERGE = 902,
    DOUBLE_CAPTURE_UNMATCHED = 903,
    DOUBLE_CAPTURE_UNJOINED = 904,
    DOUBLE_CAPTURE_ISOLATION = 905,
    DOUBLE_CAPTURED_EVENT = 907,
    DOUBLE_UNKNOWN = 999
} double_error;

/* An entry, as its image describes it. */
typedef struct double_entry {
    struct model_module *module;
    char name[256];
    char target[64]; /* the image's: "sm_80", "compute_80", "gfx90a" */
    uint32_t static_shared_bytes;
    uint32_t max_threads;
    uint32_t parameter_count;
    uint32_t offsets[DOUBLE_MAX_PARAMETERS];
    uint32_t sizes[DOUBLE_MAX_PARAMETERS];
} double_entry;

typedef struct double_launch {
    const double_entry *entry;
    unsigned blocks[3];
    unsigned threads[3];
    unsigned shared_bytes;
    bool is_cooperative;
    int device;
    unsigned char parameters[DOUBLE_MAX_PARAMETER_BYTES]; /* laid out as the image says */
} double_launch;

typedef struct double_control {
    /* Set these before the runtime starts. A device is "sm_90", or "gfx90a:sramecc+:xnack-"; NULL is none. */
    const char *devices[DOUBLE_MAX_DEVICES];
    int start_error;
    size_t memory_bytes; /* of all devices together */
    unsigned processors;
    bool lacks_cooperative_launch;

    /* The call of this number, counted from 1, does nothing and returns `failure`. */
    size_t failing_call;
    int failure;
    /* Images whose target starts with this do not load, whatever the device. */
    const char *refused_target;
    bool lacks_peer_access;
    /* As during an application's graph capture, whatever allocates, frees, loads, waits or polls is refused,
     * on threads that have not relaxed their mode. */
    bool is_capturing;
    /* Stands in for device code, when a launch's turn comes. Any result but 0 is a sticky fault. */
    int (*run_kernel)(const double_launch *launch);
    /* The address of a module's variable, or NULL. */
    void *(*find_variable)(struct model_module *module, const char *name);

    /* What the double has seen. */
    const char *failed_call;
    size_t calls, allocations, synchronisations, contexts, graph_launches;
    size_t live_allocations, live_streams, live_events, live_graphs;
    size_t shared_limits_lowered;
    size_t peer_requests, copies_through_host;

    /* Where the double keeps the bytes at a device address, or NULL. */
    void *(*resolve)(const void *address, size_t bytes);
    /* The calling thread's device, as an application would get and set it. -1 is none, on CUDA. */
    int (*current_device)(void);
    void (*set_current_device)(int device);
    /* Puts a library's work on a stream of the calling thread's device. */
    int (*enqueue)(void *stream, void (*work)(void *context), void *context);
} double_control;

#endif
