/* What a vendor supplies: its calls under neutral names. Everything else is in this folder, once. */
#ifndef GW_GPU_DRIVER_H
#define GW_GPU_DRIVER_H

#include <gridwork/backend.h>

/* A vendor's code, 0 for success, and the call that returned it. */
typedef struct gpu_result {
    int code;
    const char *call;
} gpu_result;

#define GPU_SUCCESS ((gpu_result){0, ""})

typedef gpu_result gpu_destructor(void *object);

/* What a code means, whatever its number. */
typedef enum gpu_error {
    GPU_ERROR_OTHER,
    GPU_ERROR_NOT_READY,
    GPU_ERROR_NO_DEVICE,
    GPU_ERROR_MEMORY,
    GPU_ERROR_IMAGE,
    GPU_ERROR_IMAGE_TOO_NEW,
    GPU_ERROR_GRID_TOO_LARGE,
    GPU_ERROR_CANNOT_CAPTURE,
    GPU_ERROR_STICKY /* every later call on the device fails too */
} gpu_error;

typedef struct gpu_description {
    char product[256];
    char target[64];          /* "sm_90", "gfx90a" */
    char features[64];        /* ":sramecc+:xnack-" */
    const char *why_no_grids; /* NULL where launches can be cooperative */
} gpu_description;

typedef struct gpu_launch {
    unsigned blocks[3];
    unsigned threads[3];
    unsigned shared_bytes;
    void **arguments;
} gpu_launch;

typedef struct gpu_driver {
    const char *name;
    const char *target_setting; /* where a user adds a target */

    /* Opens the vendor's library. Once it has succeeded the calls below are usable. */
    gw_status (*load)(void);
    gpu_error (*classify)(int code);
    /* NULL where the library cannot say. */
    const char *(*error_name)(int code);
    /* Optional. Why a GPU that the runtime does not see is there but unusable, or NULL. */
    const char *(*hidden_device_reason)(void);
    /* How well an image suits a device: higher is better, and 0 cannot run. */
    unsigned (*rank_image)(const gpu_description *device, const gw_image *image);

    gpu_result (*start)(int *device_count);
    /* Fills the numbers of `info`. Creates no context. */
    gpu_result (*describe)(int index, gpu_description *description, gw_device_info *info);
    /* Optional, for vendors whose devices have contexts. Gives the primary one. */
    gpu_result (*retain_context)(int index, void **context);
    /* Makes a device current on this thread. `saved` is for leave, which restores what was current. */
    gpu_result (*enter)(int index, void *context, int *saved);
    gpu_result (*leave)(int index, int saved);
    /* As enter, for good. */
    gpu_result (*make_current)(int index, void *context);

    /* The rest run between enter and leave. */
    gpu_result (*allocate)(gw_memory_kind kind, size_t bytes, void **pointer);
    gpu_destructor *release; /* device or managed memory */
    gpu_destructor *release_host;
    /* Lets the current device, `index`, reach another's memory, if it can. */
    void (*reach_peer)(int index, int peer, void *peer_context);

    gpu_result (*load_module)(const void *image, void **module);
    gpu_destructor *unload_module;
    gpu_result (*find_function)(void *module, const char *name, void **function);
    gpu_result (*find_variable)(void *module, const char *name, void **address, size_t *bytes);
    gpu_result (*measure_function)(void *function, gw_resources *resources);
    /* Optional, for vendors whose larger shared memory needs an opt-in. */
    gpu_result (*allow_dynamic_shared)(void *function, uint32_t bytes);

    gpu_result (*create_stream)(void **stream);
    gpu_destructor *destroy_stream;
    /* Whether a stream belongs to the current device and context. */
    gpu_result (*owns_stream)(void *stream, bool *is_own);
    gpu_result (*wait_stream)(void *stream);
    gpu_result (*poll_stream)(void *stream);
    gpu_result (*copy)(void *stream, void *to, const void *from, size_t bytes);
    gpu_result (*copy_rows)(void *stream, const gw_rows *rows);
    gpu_result (*fill)(void *stream, void *pointer, unsigned char byte, size_t bytes);
    gpu_result (*launch)(void *stream, void *function, const gpu_launch *launch);
    /* With all blocks resident. */
    gpu_result (*launch_grid)(void *stream, void *function, const gpu_launch *launch);
    gpu_result (*call)(void *stream, void (*function)(void *context), void *context);

    gpu_result (*create_event)(void **event);
    gpu_destructor *destroy_event;
    gpu_result (*record_event)(void *stream, void *event);
    gpu_result (*wait_event)(void *event);
    gpu_result (*poll_event)(void *event);
    gpu_result (*stream_wait_event)(void *stream, void *event);
    gpu_result (*elapsed)(void *start, void *end, float *milliseconds);

    /* Optional. Whether this runtime can be trusted with a graph of so many streams. */
    bool (*can_capture)(size_t streams);
    /* Exempts this thread from the bans of the application's captures. `saved` is for restore_capture_mode.
     */
    gpu_result (*relax_capture_mode)(int *saved);
    gpu_result (*restore_capture_mode)(int saved);
    /* Such a capture bans nothing on other streams. */
    gpu_result (*begin_capture)(void *stream);
    gpu_result (*end_capture)(void *stream, void **captured);
    gpu_destructor *destroy_captured;
    gpu_result (*instantiate)(void *captured, void **graph);
    gpu_destructor *destroy_graph;
    gpu_result (*launch_graph)(void *stream, void *graph);
} gpu_driver;

/* ---- A vendor's symbols ----
 *
 * A vendor lists its functions once, as X(name). Their types come from its header, and so do their symbols,
 * since the header renames the versioned ones by macro. They are kept in a struct named `api`. */

#define GPU_QUOTE(text) #text
#define GPU_SYMBOL_FIELD(name)                                                  \
    __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator \
                             */
#define GPU_SYMBOL_ROW(name) {GPU_QUOTE(name), &api.name},
#define GPU_CALL(name, ...) ((gpu_result){(int)api.name(__VA_ARGS__), #name})

typedef struct gpu_symbol {
    const char *name;
    void *slot; /* the address of a function pointer */
} gpu_symbol;

/* Opens the first of `libraries` (which ends at NULL) that the process already has, since handles cannot
 * cross runtimes, else the first that loads. */
gw_status gw_gpu_open_library(const char *const *libraries, void **library);
gw_status gw_gpu_find_symbols(void *library, const gpu_symbol *symbols, size_t count);
/* Whether the library has them all. */
bool gw_gpu_find_optional_symbols(void *library, const gpu_symbol *symbols, size_t count);

#endif
