/* Streams: a queue each, and the legacy default stream's order with the blocking ones. */
#include "captures.h"
#include "ranges.h"

#include <stdlib.h>
#include <unistd.h>

enum { LIVE_STREAM = 0x67777374, GREATEST_PRIORITY = -5 };

struct CUstream_st {
    uint32_t mark; /* LIVE_STREAM. A destroyed one is kept for reuse, so that a stale handle is told. */
    context *owner;
    gw_queue *queue;
    uint64_t id;
    unsigned flags;
    int priority;
    LIST_ENTRY(CUstream_st) link;
    capture_point point;

    _Atomic uint64_t submissions;
    /* How many of the other side's submissions it follows: the legacy stream's, or all blocking ones'. */
    _Atomic uint64_t followed;
    gw_event *end; /* as it was after `marked` submissions */
    uint64_t marked;

    staged_block *_Atomic staged;
    _Atomic size_t staged_bytes;
};

/* Each guarded by its context's lock. */
static LIST_HEAD(, CUstream_st) destroyed[MAX_DEVICES];
static gw_queue *side_queues[MAX_DEVICES];

static _Atomic uint64_t last_id;
static pid_t first_process;

gw_queue *gw_rt_queue_of(const stream *self)
{
    return self->queue;
}

context *gw_rt_context_of(const stream *self)
{
    return self->owner;
}

uint64_t gw_rt_stream_id(const stream *self)
{
    return self->id;
}

capture_point *gw_rt_point_of(stream *self)
{
    return &self->point;
}

static bool is_blocking(const stream *self)
{
    return self != self->owner->legacy && !(self->flags & cudaStreamNonBlocking);
}

/* ---- Waiting ---- */

cudaError_t gw_rt_collect_failure(context *owner)
{
    const stream *const failed = owner->failed ? atomic_exchange(&owner->failed, NULL) : NULL;
    if (failed) gw_rt_error_of(owner, gw_queue_wait(failed->queue));
    return owner->sticky_error;
}

cudaError_t gw_rt_wait(stream *self)
{
    staged_block *done = atomic_exchange(&self->staged, NULL);
    self->staged_bytes = 0;
    const cudaError_t error = gw_rt_error_of(self->owner, gw_queue_wait(self->queue));
    for (staged_block *next; done; done = next) {
        next = done->next;
        free(done);
    }
    gw_rt_reconcile_mirrors();
    const cudaError_t failure = gw_rt_collect_failure(self->owner);
    return error != cudaSuccess ? error : failure;
}

cudaError_t gw_rt_synchronize(stream *self)
{
    TRY(gw_rt_wait(self));
    context *const owner = self->owner;
    if (self != owner->legacy || !self->followed) return cudaSuccess;
    /* Those that it followed have ended too, and each keeps its own failure. */
    pthread_mutex_lock(&owner->lock);
    for (stream *each = LIST_FIRST(&owner->streams); each; each = LIST_NEXT(each, link))
        if (is_blocking(each) && each->marked == each->submissions) gw_rt_wait(each);
    pthread_mutex_unlock(&owner->lock);
    return owner->sticky_error;
}

cudaError_t gw_rt_wait_for_device(context *owner)
{
    cudaError_t first = cudaSuccess;
    owner->has_host_calls = false;
    pthread_mutex_lock(&owner->lock);
    for (stream *each = LIST_FIRST(&owner->streams); each; each = LIST_NEXT(each, link)) {
        const cudaError_t error = gw_rt_wait(each);
        if (first == cudaSuccess) first = error;
    }
    pthread_mutex_unlock(&owner->lock);
    return owner->sticky_error != cudaSuccess ? owner->sticky_error : first;
}

void gw_rt_finish_all_work(void)
{
    if (getpid() != first_process) return;
    /* A CPU has none left, and another thread may be there to stay. */
    for (int ordinal = 0; gw_rt_opened(ordinal); ordinal++) {
        context *const owner = gw_rt_opened(ordinal);
        if (!owner->is_cpu) gw_rt_wait_for_device(owner);
    }
}

static void finish_at_exit(void)
{
    gw_rt_stop_reconciling();
    gw_rt_finish_all_work();
    if (getpid() == first_process) gw_rt_collect_failure(gw_rt_opened(0));
}

/* After the device has opened, so that it runs before a GPU's driver shuts down. */
static void arrange_exit(void)
{
    first_process = getpid();
    atexit(finish_at_exit);
}

/* The queue keeps a failure, and the wait that hands it over explains it. */
static cudaError_t query(stream *self)
{
    const gw_status status = gw_queue_status(self->queue);
    if (status == GW_NOT_READY) return cudaErrorNotReady;
    if (status != GW_OK) return gw_rt_wait(self);
    gw_rt_reconcile_mirrors();
    return cudaSuccess;
}

/* ---- Lifetime ---- */

static cudaError_t create_locked(context *owner, unsigned flags, int priority, stream **created)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, arrange_exit);
    stream *self = LIST_FIRST(&destroyed[owner->ordinal]);
    if (self) LIST_REMOVE(self, link);
    if (!self) self = malloc(sizeof *self);
    if (!self) return cudaErrorMemoryAllocation;
    *self = (stream){.owner = owner,
                     .queue = gw_queue_create(owner->device, NULL),
                     .id = ++last_id,
                     .flags = flags,
                     .priority = priority,
                     .point = {.owner = owner, .is_blocking = !(flags & cudaStreamNonBlocking)}};
    if (!self->queue) {
        LIST_INSERT_HEAD(&destroyed[owner->ordinal], self, link);
        gw_rt_error_of(owner, GW_ERROR_MEMORY);
        return cudaErrorMemoryAllocation;
    }
    self->mark = LIVE_STREAM;
    LIST_INSERT_HEAD(&owner->streams, self, link);
    *created = self;
    return cudaSuccess;
}

static cudaError_t find_legacy(context *owner, stream **found)
{
    *found = owner->legacy;
    if (*found) return cudaSuccess;
    pthread_mutex_lock(&owner->lock);
    *found = owner->legacy;
    const cudaError_t error = *found ? cudaSuccess : create_locked(owner, cudaStreamDefault, 0, found);
    owner->legacy = *found;
    pthread_mutex_unlock(&owner->lock);
    return error;
}

static cudaError_t create(stream **created, unsigned flags, int priority)
{
    context *owner;
    TRY(gw_rt_current(&owner));
    if (!created || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    stream *legacy;
    TRY(find_legacy(owner, &legacy));
    priority = priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority > 0 ? 0 : priority;
    pthread_mutex_lock(&owner->lock);
    const cudaError_t error = create_locked(owner, flags, priority, created);
    pthread_mutex_unlock(&owner->lock);
    return error;
}

static cudaError_t destroy_locked(stream *self)
{
    gw_rt_leave_capture(&self->point);
    const cudaError_t error = gw_rt_wait(self);
    gw_queue_destroy(self->queue);
    gw_event_destroy(self->end);
    self->mark = 0;
    LIST_REMOVE(self, link);
    LIST_INSERT_HEAD(&destroyed[self->owner->ordinal], self, link);
    return error;
}

static cudaError_t destroy(stream *self)
{
    if ((uintptr_t)self <= (uintptr_t)cudaStreamPerThread || self->mark != LIVE_STREAM)
        return cudaErrorInvalidResourceHandle;
    context *const owner = self->owner;
    pthread_mutex_lock(&owner->lock);
    const cudaError_t error = destroy_locked(self);
    pthread_mutex_unlock(&owner->lock);
    return error;
}

void gw_rt_destroy_streams(context *owner)
{
    pthread_mutex_lock(&owner->lock);
    owner->legacy = NULL;
    while (LIST_FIRST(&owner->streams)) destroy_locked(LIST_FIRST(&owner->streams));
    owner->blocking_submissions = 0;
    pthread_mutex_unlock(&owner->lock);
}

/* ---- Each thread's own ---- */

/* The id tells one that a reset has destroyed from its successor at that address. */
typedef struct own_stream {
    stream *stream;
    uint64_t id;
} own_stream;

static pthread_key_t own_streams_key;

static bool is_alive(const own_stream *own)
{
    return own->stream && own->stream->mark == LIVE_STREAM && own->stream->id == own->id;
}

static void destroy_own_streams(void *list)
{
    const own_stream *const owns = list;
    for (size_t i = 0; i < MAX_DEVICES; i++)
        if (is_alive(&owns[i])) destroy(owns[i].stream);
    free(list);
}

static void create_key(void)
{
    pthread_key_create(&own_streams_key, destroy_own_streams);
}

static cudaError_t find_own(const context *owner, stream **found)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    own_stream *owns = pthread_getspecific(own_streams_key);
    if (!owns) {
        owns = calloc(MAX_DEVICES, sizeof *owns);
        if (!owns || pthread_setspecific(own_streams_key, owns) != 0) {
            free(owns);
            return cudaErrorMemoryAllocation;
        }
    }
    own_stream *const own = &owns[owner->ordinal];
    if (!is_alive(own)) {
        TRY(create(&own->stream, cudaStreamDefault, 0));
        own->id = own->stream->id;
    }
    *found = own->stream;
    return cudaSuccess;
}

cudaError_t gw_rt_find_stream(cudaStream_t handle, stream **found)
{
    if ((uintptr_t)handle > (uintptr_t)cudaStreamPerThread) {
        *found = handle;
        return handle->mark == LIVE_STREAM ? handle->owner->sticky_error : cudaErrorInvalidResourceHandle;
    }
    context *owner;
    TRY(gw_rt_current(&owner));
    return handle == cudaStreamPerThread ? find_own(owner, found) : find_legacy(owner, found);
}

/* ---- Giving work ---- */

/* Where the earlier stream has failed, there is nothing to follow. */
static cudaError_t follow_locked(stream *later, stream *earlier)
{
    if (!earlier->end) earlier->end = gw_event_create(earlier->owner->device);
    if (!earlier->end) return gw_rt_error_of(earlier->owner, GW_ERROR_MEMORY);
    const uint64_t so_far = earlier->submissions;
    if (earlier->marked != so_far && gw_event_record(earlier->queue, earlier->end) != GW_OK)
        return gw_rt_wait(earlier);
    earlier->marked = so_far;
    return gw_queue_wait_event(later->queue, earlier->end) == GW_OK ? cudaSuccess : gw_rt_wait(later);
}

static cudaError_t catch_up_locked(stream *self)
{
    if (is_blocking(self)) return follow_locked(self, self->owner->legacy);
    for (stream *each = LIST_FIRST(&self->owner->streams); each; each = LIST_NEXT(each, link))
        if (is_blocking(each) && each->marked != each->submissions) TRY(follow_locked(self, each));
    return cudaSuccess;
}

static cudaError_t check_uncaptured(const stream *self)
{
    return self == self->owner->legacy
               ? gw_rt_check_legacy_use(self->owner, true)
               : gw_rt_forbid_in_capture(&self->point, cudaErrorStreamCaptureUnsupported);
}

static cudaError_t catch_up(stream *self)
{
    context *const owner = self->owner;
    TRY(check_uncaptured(self));
    if (owner->is_cpu || self->flags & cudaStreamNonBlocking) return cudaSuccess;
    const uint64_t ahead = is_blocking(self) ? owner->legacy->submissions : owner->blocking_submissions;
    if (self->followed == ahead) return cudaSuccess;
    pthread_mutex_lock(&owner->lock);
    const cudaError_t error = catch_up_locked(self);
    if (error == cudaSuccess) self->followed = ahead;
    pthread_mutex_unlock(&owner->lock);
    return error;
}

cudaError_t gw_rt_begin(cudaStream_t handle, stream **found)
{
    TRY(gw_rt_find_stream(handle, found));
    return catch_up(*found);
}

cudaError_t gw_rt_begin_capturable(cudaStream_t handle, stream **found, capture_point **captured)
{
    TRY(gw_rt_find_stream(handle, found));
    *captured = (*found)->point.capture ? &(*found)->point : NULL;
    return *captured ? cudaSuccess : catch_up(*found);
}

cudaError_t gw_rt_submitted(stream *self, gw_status status)
{
    if (!self->owner->is_cpu) {
        self->submissions++;
        if (is_blocking(self)) self->owner->blocking_submissions++;
    }
    /* As on a GPU, a kernel's failure shows at a wait. */
    if (status == GW_ERROR_KERNEL) self->owner->failed = self;
    return status == GW_OK || status == GW_ERROR_KERNEL ? cudaSuccess : gw_rt_wait(self);
}

cudaError_t gw_rt_free_when_done(stream *self, staged_block *block, size_t bytes)
{
    enum { MOST_BYTES = 256 << 20 };
    block->next = self->staged;
    while (!atomic_compare_exchange_weak(&self->staged, &block->next, block)) continue;
    return (self->staged_bytes += sizeof *block + bytes) > MOST_BYTES ? gw_rt_wait(self) : cudaSuccess;
}

cudaError_t gw_rt_copy_now(context *owner, void *to, const void *from, size_t bytes)
{
    pthread_mutex_lock(&owner->lock);
    gw_queue **const queue = &side_queues[owner->ordinal];
    if (!*queue) *queue = gw_queue_create(owner->device, NULL);
    gw_copy(*queue, to, from, bytes);
    const cudaError_t error = gw_rt_error_of(owner, gw_queue_wait(*queue));
    pthread_mutex_unlock(&owner->lock);
    return error;
}

/* ---- The API ---- */

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    return gw_rt_result(create(handle, flags, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    return cudaStreamCreateWithPriority(handle, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    return cudaStreamCreateWithPriority(handle, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    return gw_rt_result(destroy(handle));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least) *least = 0;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

#define DEFINE_GETTER(name, pointer_type, value)               \
    cudaError_t name(cudaStream_t handle, pointer_type result) \
    {                                                          \
        stream *self;                                          \
        REQUIRE(result);                                       \
        TRY(gw_rt_result(gw_rt_find_stream(handle, &self)));   \
        *result = (value);                                     \
        return cudaSuccess;                                    \
    }
DEFINE_GETTER(cudaStreamGetFlags, unsigned *, self->flags)
DEFINE_GETTER(cudaStreamGetPriority, int *, self->priority)
DEFINE_GETTER(cudaStreamGetDevice, int *, self->owner->ordinal)
DEFINE_GETTER(cudaStreamGetId, unsigned long long *, self->id)

/* All are hints. */
cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id, const cudaStreamAttrValue *value)
{
    stream *self;
    REQUIRE(value && (id == cudaStreamAttributeAccessPolicyWindow || id == cudaStreamAttributePriority ||
                      id == cudaStreamAttributeSynchronizationPolicy));
    return gw_rt_result(gw_rt_find_stream(handle, &self));
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    stream *self;
    TRY(gw_rt_result(gw_rt_begin(handle, &self)));
    return gw_rt_result(gw_rt_synchronize(self));
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    stream *self;
    TRY(gw_rt_result(gw_rt_find_stream(handle, &self)));
    TRY(gw_rt_result(check_uncaptured(self)));
    cudaError_t error = query(self);
    context *const owner = self->owner;
    if (self != owner->legacy) return gw_rt_result(error);
    pthread_mutex_lock(&owner->lock);
    for (stream *each = LIST_FIRST(&owner->streams); each && error == cudaSuccess;
         each = LIST_NEXT(each, link))
        if (is_blocking(each)) error = query(each);
    pthread_mutex_unlock(&owner->lock);
    return gw_rt_result(error);
}

static cudaError_t call_host(cudaStream_t handle, cudaHostFn_t call, void *data)
{
    stream *self;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &self, &captured));
    if (captured)
        return gw_rt_capture(captured, &(action){.params = {cudaGraphNodeTypeHost, .host = {call, data}}});
    context *const owner = self->owner;
    /* Check would put the call off until a wait, while the program may be waiting for the call. Registered
     * memory is right only after a wait. */
    if (owner->is_cpu || owner->is_check || gw_rt_uses_mirrors()) {
        TRY(gw_rt_synchronize(self));
        call(data);
        return cudaSuccess;
    }
    const gw_status status = gw_queue_call(self->queue, call, data);
    owner->has_host_calls = true;
    return gw_rt_submitted(self, status);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t call, void *data)
{
    REQUIRE(call);
    return gw_rt_result(call_host(handle, call, data));
}

cudaError_t gw_runtime_submit(cudaStream_t handle, gw_runtime_work *work, const void *data, size_t bytes)
{
    stream *self;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &self, &captured));
    if (captured)
        return gw_rt_capture(captured, &(action){.params.type = cudaGraphNodeTypeEmpty,
                                                 .owner = self->owner,
                                                 .library = {work, data, bytes}});
    gw_rt_reconcile_mirrors();
    return gw_rt_submitted(self, work(self->queue, data));
}

/* It must hear of a failure, after which a queue would skip it. */
cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t call, void *data, unsigned flags)
{
    stream *self;
    REQUIRE(call && flags == 0);
    TRY(gw_rt_result(gw_rt_begin(handle, &self)));
    call(handle, gw_rt_wait(self), data);
    return cudaSuccess;
}
