/* What the two doubles share: devices, memory, streams that defer their work, events, graphs and modules.
 * Each call returns a double_error. */
#ifndef GW_TEST_DOUBLE_MODEL_H
#define GW_TEST_DOUBLE_MODEL_H

#include "code_object.h"
#include "control.h"

#include <gridwork/backend.h>

#define EXPORTED __attribute__((visibility("default")))

extern EXPORTED double_control gw_double_control;

/* The body of a vendor's function: counts the call, and unless it is the one to fail, returns `code`. */
#define MODEL_CALL(type, code)              \
    const int gate = model_begin(__func__); \
    return (type)model_end(gate != 0 ? gate : (int)(code))
/* The same, where the thread's device must be set and must not have faulted. */
#define MODEL_DEVICE_CALL(type, code) \
    MODEL_CALL(type, model_check_device() ? model_check_device() : (int)(code))

int model_begin(const char *call);
int model_end(int code);
int model_start(void);
int model_device_count(void);
int model_check_index(int device);
int model_check_device(void);

/* The last two are for running kernels: a module's data, and a variable in shared memory. */
typedef enum memory_kind {
    MEMORY_DEVICE,
    MEMORY_PINNED,
    MEMORY_MANAGED,
    MEMORY_MODULE,
    MEMORY_SHARED
} memory_kind;

int model_allocate(memory_kind kind, size_t bytes, void **pointer);
int model_free(void *pointer, bool pinned);

int model_create_stream(void **created, bool non_blocking);
int model_destroy_stream(void *handle);
/* -1 for a handle that is no stream. */
int model_stream_device(void *handle);
int model_wait_stream(void *handle);
int model_poll_stream(void *handle);
int model_copy(void *handle, void *to, const void *from, size_t bytes);
/* As ROCm 5 does it, a copy between two ranges of pageable memory ignores the stream, and another device's
 * memory is out of reach. */
int model_copy_rows(void *handle, const gw_rows *rows, bool as_rocm_5);
bool model_can_reach(int device, int peer);
/* `refusal` is the vendor's code for a peer that is out of reach. */
int model_enable_peer(int peer, int refusal);
int model_fill(void *handle, void *to, unsigned char byte, size_t bytes);
int model_call(void *handle, void (*call)(void *context), void *context);

int model_create_event(void **created);
int model_destroy_event(void *handle);
int model_record_event(void *queue, void *handle);
int model_wait_event(void *handle);
int model_poll_event(void *handle);
int model_stream_wait_event(void *queue, void *handle);
int model_elapsed(void *start, void *end, float *milliseconds);

/* The vendors number the modes alike. Only relaxed captures are modelled, and others are refused. */
enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };

int model_exchange_capture_mode(unsigned *mode);
int model_begin_capture(void *handle, unsigned mode);
bool model_is_capturing(void *handle);
int model_end_capture(void *handle, void **captured);
int model_destroy_captured(void *captured);
int model_instantiate(void *captured, void **created);
int model_destroy_graph(void *handle);
/* With `is_ordered`, a replay follows the graph's earlier ones on other streams. */
int model_launch_graph(void *queue, void *handle, bool is_ordered);

typedef struct model_module {
    byte_span image;
    char target[64];
    int device;
    void *program; /* what a running double has made of the image */
} model_module;

typedef struct model_function {
    double_entry entry;
    uint32_t max_dynamic_shared_bytes;
} model_function;

int model_load_module(const void *image, void **loaded);
int model_unload_module(void *loaded);
int model_find_function(void *loaded, const char *name, void **found);
int model_find_variable(void *loaded, const char *name, void **address, size_t *bytes);
int model_check_function(const void *described);

typedef struct launch_shape {
    unsigned blocks[3], threads[3], shared_bytes;
    bool is_cooperative;
    bool ignores_capture; /* it is submitted to run, even on a stream that captures */
} launch_shape;

int model_launch(void *handle, void *function, const launch_shape *shape, void *const *parameters);

/* ---- Each vendor supplies these ---- */

int vendor_current_device(void);
void vendor_set_current_device(int device);
/* Names the image's target, and refuses an image that `device` cannot run. */
int vendor_check_image(byte_span image, const char *device, char target[64]);
int vendor_read_function(byte_span image, const char *name, model_function *function);
int vendor_check_launch(const launch_shape *shape);
/* How many such blocks one processor holds, by the count that limits a cooperative launch. */
unsigned vendor_resident_blocks(const double_entry *entry, unsigned threads, unsigned shared_bytes);

#endif
