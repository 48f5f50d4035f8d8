/* The backend's objects, and the way that every operation reaches the driver. */
#ifndef GW_GPU_OBJECTS_H
#define GW_GPU_OBJECTS_H

#include "gpu.h"

#include <gridwork/kernel/gpu_abi.h>
#include <pthread.h>

struct gw_backend_device {
    gpu_runtime *runtime;
    const gpu_driver *driver;
    int index;
    uint32_t max_shared_bytes;
    uint64_t max_resident_groups; /* of any kernel */
    char name[32];
    gpu_description description;
    /* Retained on first use: a context takes time and memory, and listing devices needs none. */
    _Atomic(void *) context;
    atomic_bool lost;
    _Atomic(uint64_t) peers_tried; /* a bit for each index */
};

struct gw_backend_kernel {
    const gw_kernel *descriptor;
    void *whole; /* may be NULL */
    void *general;
    bool can_assert;
    char label[]; /* for messages: "sum (BLOCK=64)" */
};

struct gw_backend_queue {
    gw_backend_device *device;
    void *stream;
    bool owns_stream;
    atomic_bool has_work; /* since the last wait */
    /* A gw_impl_gpu_fault on the device, from the first launch that may assert. */
    _Atomic(void *) fault;
    pthread_mutex_t fault_lock;   /* so that two waiters report one failure once */
    gw_impl_gpu_fault fault_copy; /* here, since a copy into it may outlive a wait that fails */
    /* A gw_impl_gpu_grid and its words, from the first cooperative launch. It has room for any grid, so its
     * address holds in the graphs that an application captures. */
    void *grid;
    gw_backend_queue *origin; /* while recording a graph: the first queue, whose fault record all use */
    int saved_capture_mode;   /* of the origin's thread */
    struct opened_substitute *substitutes;
};

/* A stretch of calls during which a device is current on this thread. */
typedef struct gpu_scope {
    gw_backend_device *device;
    gw_status status; /* where it is a failure, the scope was not entered */
    int saved;
} gpu_scope;

gpu_scope gw_gpu_enter(gw_backend_device *device);
/* Restores the caller's context. Reports `result` if it is a failure, else a failure to restore. */
gw_status gw_gpu_leave(const gpu_scope *scope, gpu_result result);
/* As gw_gpu_leave, but GW_NOT_READY where `result` is `expected`. */
gw_status gw_gpu_leave_unready(const gpu_scope *scope, gpu_result result, gpu_error expected);
/* As gw_gpu_leave, after calls that made `*object`. On failure it is destroyed and set to NULL. */
gw_status gw_gpu_leave_or_destroy(const gpu_scope *scope, gpu_result result, void **object,
                                  gpu_destructor *destroy);
/* Destroys a driver's object. Where the device is past use, so are its objects, and this succeeds. */
gw_status gw_gpu_destroy(gw_backend_device *device, void *object, gpu_destructor *destroy);
/* As gw_gpu_destroy, for one of several parts. It takes NULL, and sets `*status` only on failure. */
void gw_gpu_discard(gw_backend_device *device, void *object, gpu_destructor *destroy, gw_status *status);

/* As gw_gpu_enter and gw_gpu_leave, for submitting work. What a graph cannot hold is GW_NOT_READY. */
gpu_scope gw_gpu_enter_queue(gw_backend_queue *queue);
gw_status gw_gpu_leave_queue(const gpu_scope *scope, const gw_backend_queue *queue, gpu_result result);
/* Makes sure that the queue has its fault record. */
gw_status gw_gpu_prepare_fault(gw_backend_queue *queue);

/* Fails once the process is exiting, when the driver must not be called. */
gw_status gw_gpu_check_running(const gpu_runtime *runtime);
/* Sets the message for a failed call. `subject` is a backend's or device's name. */
gw_status gw_gpu_fail(const gpu_driver *driver, const char *subject, gpu_result result);
bool gw_gpu_result_is(const gw_backend_device *device, gpu_result result, gpu_error error);
gw_status gw_gpu_fail_no_memory(void);

/* Comes before a copy. */
gw_status gw_gpu_connect_owners(const gpu_runtime *runtime, const void *to, const void *from);

#endif
