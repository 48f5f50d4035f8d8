/* What the two doubles share: devices, memory, streams that defer their work, events and modules. Each call
 * returns a double_error. */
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

int model_create_event(void **created);
int model_destroy_event(void *handle);
int model_record_event(void *queue, void *handle);
int model_wait_event(void *handle);
int model_stream_wait_event(void *queue, void *handle);
int model_elapsed(void *start, void *end, float *milliseconds);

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
} launch_shape;

int model_launch(void *handle, void *function, const launch_shape *shape, void *const *parameters);

/* ---- Each vendor supplies these ---- */

int vendor_current_device(void);
void vendor_set_current_device(int device);
/* Names the image's target, and refuses an image that `device` cannot run. */
int vendor_check_image(byte_span image, const char *device, char target[64]);
int vendor_read_function(byte_span image, const char *name, model_function *function);
int vendor_check_launch(const launch_shape *shape);

#endif
