/* The plug-in interface. The core reaches a backend only through its gw_backend table.
 *
 * The core checks every argument and limit, plans and splits launches, and keeps each queue's first failure,
 * so a backend sees only legal, non-empty work. It makes one submitting call at a time on a queue; all other
 * calls may come from any thread at any time. A call that fails returns gw_fail(...). */
#ifndef GRIDWORK_BACKEND_H
#define GRIDWORK_BACKEND_H

#include <gridwork/descriptor.h>
#include <gridwork/gridwork.h>
#include <gridwork/scalar_abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library reads every version up to its own. */
#define GW_BACKEND_VERSION 4

/* Each backend defines these for itself. */
typedef struct gw_backend_device gw_backend_device;
typedef struct gw_backend_queue gw_backend_queue;
typedef struct gw_backend_event gw_backend_event;
typedef struct gw_backend_module gw_backend_module;
typedef struct gw_backend_kernel gw_backend_kernel;
typedef struct gw_backend_graph gw_backend_graph;

/* Sets the calling thread's gw_last_error() and returns `status`. An argument may be gw_last_error(). */
GW_API gw_status gw_fail(gw_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* As gw_fail(GW_ERROR_KERNEL, ...), in the words that all backends use for a failed assert. `params` is the
 * variant's, or "". */
GW_API gw_status gw_fail_assert(const char *kernel_name, const char *params, const gw_cpu_fault *fault);

/* One "name=value" of a device name. */
typedef struct gw_device_option {
    const char *name;
    const char *value;
} gw_device_option;

typedef enum gw_memory_kind { GW_MEMORY_DEVICE, GW_MEMORY_HOST, GW_MEMORY_MANAGED } gw_memory_kind;

/* Rows of a pitched copy. A pitch is at least `bytes`, and at most INT32_MAX. */
typedef struct gw_rows {
    void *to;
    const void *from;
    size_t to_pitch, from_pitch;
    size_t bytes, count;
    bool is_local; /* one side is an allocation of the queue's device, and neither is another device's */
} gw_rows;

/* A variant, ready to launch on one device. */
typedef struct gw_loaded_kernel {
    gw_backend_kernel *handle;
    const char *engine;
    gw_resources resources;
} gw_loaded_kernel;

/* Other code that does a launch's work, as a vendor's library can; see gw_launch_substitute. Its functions
 * get the kernel's arguments, and must not call Gridwork, gw_fail aside. It lives until the process ends. */
typedef struct gw_substitute {
    /* On a CPU, or NULL. Called once for each of `parts`, by the threads that would run the kernel. */
    void (*run_part)(const void *arguments, uint32_t part, uint32_t parts);
    /* On a GPU, all or none. They are called with the device current, one at a time for each queue. `state`
     * lasts from the queue's first such launch to its end. After GW_NOT_READY the kernel runs instead. */
    gw_status (*open)(void *stream, void **state);
    gw_status (*enqueue)(void *state, const void *arguments);
    void (*close)(void *state);
} gw_substitute;

typedef struct gw_backend {
    uint32_t version;
    /* A GPU is preferred to a host device. A host device can stand in for a GPU ("like="), so it runs either
     * sub-group size and any shared memory size that a GPU does. */
    bool is_gpu;
    /* A queue that is not async has done its work when the call returns, so the host's clock can time it. */
    bool runs_at_once;
    /* A host device that acts as a GPU. It is found only by name, other backends cannot reach its device
     * memory, and the core gives it the "portable" limits unless "like=" names others. */
    bool simulates_gpu;

    /* Starts the vendor's runtime. GW_ERROR_NO_DEVICE, with the reason, means that there is no such hardware
     * or runtime here; any other failure means that there is, and that it is broken. */
    gw_status (*count_devices)(uint32_t *count);
    /* Refuses options that it does not know. Fills all of `info` but `name`, `backend` and `like`; the core
     * keeps the option "like" for itself. Devices are never closed. */
    gw_status (*open_device)(uint32_t index, const gw_device_option *options, size_t option_count,
                             gw_backend_device **device, gw_device_info *info);

    gw_status (*allocate)(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer);
    /* The core has waited for the queues. */
    gw_status (*release)(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes);

    /* The core loads each module and variant once per device, and keeps them. A backend that needs no module
     * leaves load_module NULL. */
    gw_status (*load_module)(gw_backend_device *device, const gw_module *module, gw_backend_module **loaded);
    gw_status (*load_kernel)(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded);

    gw_status (*create_queue)(gw_backend_device *device, const gw_queue_options *options,
                              gw_backend_queue **queue);
    /* The core has waited for the queue. */
    gw_status (*destroy_queue)(gw_backend_queue *queue);
    /* Blocks until the queue is idle. A failure of work that ran after its call had returned is reported
     * here, once. */
    gw_status (*wait)(gw_backend_queue *queue);
    /* As wait, but GW_NOT_READY instead of blocking. */
    gw_status (*poll)(gw_backend_queue *queue);

    gw_status (*copy)(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
    gw_status (*fill)(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
    /* `geometry` and `arguments` are valid only during the call. A copy of the arguments, which take
     * gw_kernel.argument_bytes, must be aligned as each gw_argument says; 256 bytes always do. */
    gw_status (*dispatch)(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments);

    gw_status (*create_event)(gw_backend_device *device, gw_backend_event **event);
    gw_status (*destroy_event)(gw_backend_event *event);
    gw_status (*record_event)(gw_backend_queue *queue, gw_backend_event *event);
    /* These three get recorded events of this backend only. */
    gw_status (*wait_event)(gw_backend_event *event);
    gw_status (*queue_wait_event)(gw_backend_queue *queue, gw_backend_event *event);
    gw_status (*elapsed)(gw_backend_event *start, gw_backend_event *end, double *seconds);

    /* The rest may be NULL. Without copy_rows, the core copies a row at a time. */
    gw_status (*copy_rows)(gw_backend_queue *queue, const gw_rows *rows);
    gw_status (*make_current)(gw_backend_device *device);
    /* As create_queue, on a stream that destroy_queue leaves alone. */
    gw_status (*wrap_queue)(gw_backend_device *device, void *stream, gw_backend_queue **queue);
    void *(*native_queue)(gw_backend_queue *queue);
    /* Without it, a variable is at its `on_host`. */
    gw_status (*find_variable)(gw_backend_device *device, gw_backend_module *module,
                               const gw_variable *variable, void **address);
    /* Marks where in a queue gw_free_after was called. `release` still follows, after a wait. */
    gw_status (*retire)(gw_backend_queue *queue, void *pointer);
    /* Hears that a call on a queue was refused, as gw_last_error() says. */
    void (*note_refusal)(void);

    /* Version 1 ends here. Without one of the next three, the core refuses what needs it. */
    /* As wait_event, but GW_NOT_READY instead of blocking. */
    gw_status (*poll_event)(gw_backend_event *event);
    gw_status (*call)(gw_backend_queue *queue, void (*function)(void *context), void *context);
    /* As dispatch, for the whole of a launch whose variant has a gw_grid_code, with all groups resident. On a
     * GPU or a stand-in, the core has made sure that they fit. Through dispatch, that code fails at a grid
     * barrier. */
    gw_status (*dispatch_grid)(gw_backend_queue *queue, gw_backend_kernel *kernel,
                               const gw_geometry *geometry, const void *arguments);

    /* All four or none; without them, the core replays a graph call by call. Between the first two, the
     * core's own new queues record their work. Each after the first starts by waiting for an event of an
     * earlier call, and the first ends up waiting for all. A backend that `runs_at_once` gets just one queue,
     * and no events. end_graph follows even a call that failed. The queues and events are destroyed after it.
     * Any of these calls may give GW_NOT_READY for a graph that the runtime cannot hold, which is then
     * replayed call by call. */
    gw_status (*begin_graph)(gw_backend_queue *const *queues, size_t count);
    gw_status (*end_graph)(gw_backend_queue *const *queues, size_t count, gw_backend_graph **graph);
    /* Several queues may be replaying one graph. */
    gw_status (*launch_graph)(gw_backend_queue *queue, gw_backend_graph *graph);
    /* The core has waited for the queues. */
    gw_status (*destroy_graph)(gw_backend_graph *graph);

    /* Version 2 ends here. As dispatch, for a whole launch. Without it, or after GW_NOT_READY, the core
     * dispatches the kernel. A GPU's graph that would hold one is replayed call by call. */
    gw_status (*substitute)(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, const gw_substitute *substitute);

    /* Version 3 ends here. Without the first, kernels stay loaded until the process ends. With it and
     * load_module, the second is needed, and follows it. The core has waited for the queues. */
    void (*unload_kernel)(gw_backend_device *device, gw_backend_kernel *kernel);
    void (*unload_module)(gw_backend_device *device, gw_backend_module *module);
} gw_backend;

/* A module is a file gw_backend_NAME.so, in the folder gridwork/ beside the library or in one of the absolute
 * folders that GW_BACKEND_PATH lists.
 *
 * Defines a backend's one exported symbol: GW_DEFINE_BACKEND(cpu) = {.version = GW_BACKEND_VERSION, ...}; */
#define GW_DEFINE_BACKEND(name)                       \
    extern GW_API const gw_backend gw_backend_##name; \
    const gw_backend gw_backend_##name

#ifdef __cplusplus
}
#endif
#endif
