/* What the runtime's files share. A gw_rt_ function returns its error and does not record it: each public
 * call passes its result through gw_rt_result. */
#ifndef GW_RUNTIME_RUNTIME_H
#define GW_RUNTIME_RUNTIME_H

#include <gridwork/runtime/api.h>
#include <gridwork/runtime/unit.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Returns from the calling function on an error. */
#define TRY(call)                               \
    do {                                        \
        const cudaError_t tried = (call);       \
        if (tried != cudaSuccess) return tried; \
    } while (0)
/* For a public call's arguments. */
#define REQUIRE(condition) TRY((condition) ? cudaSuccess : gw_rt_result(cudaErrorInvalidValue))

enum { MAX_DEVICES = 16, CLOCK_KHZ = 1000 * 1000 };

typedef struct CUstream_st stream;

/* One device, as the program numbers them. */
typedef struct context {
    gw_device *device;
    gw_device_info info;
    int ordinal;
    bool is_cpu;   /* so its work has ended when the call that gave it returns */
    bool is_check; /* so its work runs only when something waits */
    bool is_amd;   /* or answers as such a GPU */
    _Atomic cudaError_t sticky_error;
    stream *_Atomic failed;     /* one whose kernel has failed, before any wait has said so */
    atomic_bool has_host_calls; /* that may not have run yet */

    /* What the program has set. */
    unsigned flags;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    enum cudaFuncCache cache_preference;
    enum cudaSharedMemConfig bank_size;

    pthread_mutex_t lock; /* guards the list, and the order among its streams */
    LIST_HEAD(, CUstream_st) streams;
    stream *_Atomic legacy;
    _Atomic uint64_t blocking_submissions; /* to all the streams that the legacy one must follow */
} context;

/* ---- errors.c ---- */

void gw_rt_keep_error(cudaError_t error);
/* Keeps a failure for cudaGetLastError, and returns it. */
static inline cudaError_t gw_rt_result(cudaError_t error)
{
    if (error != cudaSuccess && error != cudaErrorNotReady) gw_rt_keep_error(error);
    return error;
}
/* The error for a Gridwork call's status. It prints the causes that no code conveys. */
cudaError_t gw_rt_error_of(context *owner, gw_status status);

/* ---- contexts.c ---- */

bool gw_rt_is_hip(void);
/* The calling thread's device. Fails with its sticky error, if any. */
cudaError_t gw_rt_current(context **found);
/* Any device, failed or not. */
cudaError_t gw_rt_context_at(int ordinal, context **found);
cudaError_t gw_rt_select(int ordinal);
cudaError_t gw_rt_selected(context **found);
/* Of the calling thread's device. It opens nothing. */
cudaError_t gw_rt_sticky_error(void);
void gw_rt_note_file(bool is_hip, const gw_module *module);
/* As the program has opened it, or NULL. It opens nothing. */
context *gw_rt_opened(int ordinal);
/* What the user called the GPU that a CPU answers as, or "". */
const char *gw_rt_model_name(void);
void gw_rt_restore_settings(context *self);

/* ---- streams.c ---- */

/* Finds a stream, and puts what CUDA orders first ahead of it. Call it before each piece of work. It
 * fails while the stream is being captured. */
cudaError_t gw_rt_begin(cudaStream_t handle, stream **found);
gw_queue *gw_rt_queue_of(const stream *self);
context *gw_rt_context_of(const stream *self);
/* Takes the status of a call that gave the stream's queue work. After a refusal the queue goes on working. */
cudaError_t gw_rt_submitted(stream *self, gw_status status);
cudaError_t gw_rt_wait(stream *self);
/* For the end of any wait: gives the failure of a kernel on any stream. */
cudaError_t gw_rt_collect_failure(context *owner);
/* As gw_rt_wait, for the streams that it follows too. It takes the context's lock. */
cudaError_t gw_rt_synchronize(stream *self);
cudaError_t gw_rt_wait_for_device(context *owner);
/* Copies at once, in no stream's order: for memory that no work so far uses. */
cudaError_t gw_rt_copy_now(context *owner, void *to, const void *from, size_t bytes);
/* Only finds it. */
cudaError_t gw_rt_find_stream(cudaStream_t handle, stream **found);
uint64_t gw_rt_stream_id(const stream *self);
/* Frees a block from malloc once the stream's work so far has ended. */
typedef struct staged_block {
    struct staged_block *next;
    char data[];
} staged_block;
cudaError_t gw_rt_free_when_done(stream *self, staged_block *block, size_t bytes);
void gw_rt_destroy_streams(context *owner);
/* For the end of the process, or of a library's time in it. */
void gw_rt_finish_all_work(void);

/* ---- units.c ---- */

/* The first unit's entry for a host address, or NULL. `unit` may be NULL. */
const gw_runtime_symbol *gw_rt_find_symbol(const void *on_host, const gw_runtime_unit **unit);
/* Where a device keeps the module's variable whose `symbol` is `key`; NULL where the module has none. */
void *gw_rt_variable_address(context *owner, const gw_runtime_unit *unit, const char *key);

/* A part of the runtime that keeps state in modules or on devices. Either function may be NULL. */
typedef struct extension {
    /* Runs before a unit's first launch on a device, and again after gw_rt_prepare_again or a reset. `on` is
     * the launch's stream. Only one runs at a time. */
    cudaError_t (*prepare)(stream *on, const gw_runtime_unit *unit);
    /* Frees what it holds on an idle device: at cudaDeviceReset, and at exit, so that `check` sees no leak.
     */
    void (*release)(context *owner);
    struct extension *next;
} extension;

/* Call it from a constructor. */
void gw_rt_add_extension(extension *added);
void gw_rt_prepare_again(void);
void gw_rt_release_extensions(context *owner);

/* ---- heap.c ---- */

bool gw_rt_has_heap(const context *owner);

/* ---- memory.c ---- */

/* All that the program has allocated or registered on an idle device. */
void gw_rt_free_all_memory(const context *owner);

/* ---- copies.c ---- */

/* A struct cudaArray starts with this, which is all that copies need of it. Its memory comes from cudaMalloc.
 * Unused axes are 1, and layers follow one another with no gap. */
typedef struct array_storage {
    void *start;
    size_t row_pitch, element_bytes;
    size_t width, height, depth; /* in elements */
} array_storage;

#endif
