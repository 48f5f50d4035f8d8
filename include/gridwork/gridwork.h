/* Gridwork's host API: devices, memory, queues, events, launches and graphs.
 *
 * Any thread may call any function. A creator returns its object or NULL; every other call that can fail
 * returns a gw_status. Either way gw_last_error() says why. Passing a NULL object is an error that keeps the
 * earlier message as its cause, so a chain of calls needs one check at its end. A kernel's arguments are not
 * judged, though: check an allocation that only a kernel uses. The library never aborts and never prints.
 *
 * In every struct zero means "default". gw_dim and gw_memory_range are fixed. The others grow by appending,
 * so the exported functions take a size beside each pointer; call the inline wrappers, which pass it. In C++,
 * write `gw_launch launch{};` and then set its fields. */
#ifndef GRIDWORK_GRIDWORK_H
#define GRIDWORK_GRIDWORK_H

#include <gridwork/version.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GW_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_device gw_device;
typedef struct gw_queue gw_queue;
typedef struct gw_event gw_event;
typedef struct gw_graph gw_graph;
/* A compiled kernel. gwcc declares one, NAME_kernel, for each kernel of a file. */
typedef struct gw_kernel gw_kernel;

/* Of the library that the program is running with, as "MAJOR.MINOR.PATCH". version.h has that of the headers.
 */
GW_API const char *gw_version(void);

/* ---- Errors ---- */

/* Later releases may add further errors. */
typedef enum gw_status {
    GW_OK = 0,
    GW_NOT_READY = 1,        /* from gw_queue_status and gw_event_status only */
    GW_ERROR_INVALID = 2,    /* an argument is wrong, or the fields of a launch disagree */
    GW_ERROR_LIMIT = 3,      /* past a limit of the device or the kernel */
    GW_ERROR_NO_DEVICE = 4,  /* the device or its backend is absent */
    GW_ERROR_MEMORY = 5,     /* out of host or device memory */
    GW_ERROR_IMAGE = 6,      /* the kernel has no code for this device, or the code is corrupt */
    GW_ERROR_KERNEL = 7,     /* a kernel failed while it ran, as with a failed assert */
    GW_ERROR_DRIVER = 8,     /* the vendor's runtime refused a call */
    GW_ERROR_DEVICE_LOST = 9 /* the device cannot be used again in this process */
} gw_status;

/* Describes the calling thread's latest failure, or is "". Valid until that thread's next failure. */
GW_API const char *gw_last_error(void);

/* ---- Extents ---- */

/* An extent in three axes. Make one with GW_DIM: bare braces and negative values are refused. */
typedef struct gw_dim {
    int64_t x, y, z;
    uint64_t mark; /* tells a computed zero from "not set" */
} gw_dim;

/* GW_DIM(x), GW_DIM(x, y) or GW_DIM(x, y, z). Missing axes are 1. A zero makes the launch empty. */
#define GW_DIM(...)                                                                                      \
    GW_IMPL_FIFTH(__VA_ARGS__, GW_DIM_takes_at_most_three_axes +, GW_IMPL_DIM, GW_IMPL_DIM, GW_IMPL_DIM, \
                  0)(__VA_ARGS__, 1, 1, 1)
#define GW_IMPL_FIFTH(a, b, c, d, e, ...) e
#define GW_IMPL_DIM_MARK UINT64_C(0x6777646d)
#ifdef __cplusplus
#define GW_IMPL_ZEROED \
    {                  \
    }
#define GW_IMPL_DIM(x, y, z, ...) \
    (gw_dim{static_cast<int64_t>(x), static_cast<int64_t>(y), static_cast<int64_t>(z), GW_IMPL_DIM_MARK})
#else
#define GW_IMPL_ZEROED {0}
#define GW_IMPL_DIM(x, y, z, ...) ((gw_dim){(int64_t)(x), (int64_t)(y), (int64_t)(z), GW_IMPL_DIM_MARK})
#endif

/* GW_DIM(x, y, z), for other languages. */
GW_API gw_dim gw_make_dim(int64_t x, int64_t y, int64_t z);

/* ---- Devices ---- */

/* Finds a device by name: backend[:index][,option=value]..., such as "cuda:1", "hip", "gpu" (either vendor,
 * never the CPU), "cpu,engine=scalar", "cpu,threads=1" or "cpu,like=mi300x". NULL or "" means the GW_DEVICE
 * environment variable, else the best device present; that is the CPU only where there is no GPU, not where
 * one is broken. Devices live until the process ends, and equal names give the same device. */
GW_API gw_device *gw_device_find(const char *name);
/* As gw_device_find, for one of several processes on a machine, counted from 0. They take the devices that
 * the name covers in turn: "cuda" gives rank 5 cuda:1 where there are four. A name with an index gives that
 * device to every rank. */
GW_API gw_device *gw_device_find_for_rank(const char *name, int local_rank);
/* Makes a GPU the calling thread's current one for the vendor's own calls and libraries. No other Gridwork
 * call needs or changes that. For a CPU it does nothing. */
GW_API gw_status gw_device_make_current(gw_device *device);

/* The devices present, GPUs first, but not "check", which is found only by name. Counting starts the GPU
 * drivers. */
GW_API size_t gw_device_count(void);
GW_API gw_device *gw_device_at(size_t index);

/* The backends that the library knows, built or not; NULL past the last. Where one has no device,
 * gw_device_find of its name says why. */
GW_API const char *gw_backend_name_at(size_t index);
/* The GPU targets that "like=" takes, then "portable"; NULL past the last. It takes product names too. */
GW_API const char *gw_profile_name_at(size_t index);

/* Strings live as long as the device. With "like=", the limits and processors are those of the GPU named. */
typedef struct gw_device_info {
    const char *name;    /* as gw_device_find takes it: "cuda:0" */
    const char *backend; /* "cuda" */
    const char *product; /* "NVIDIA H100 PCIe" */
    const char *target;  /* the code it runs: "sm_90", "gfx90a", "x86-64-v3" */
    const char *engine;  /* "vector" or "scalar" on a CPU, "native" on a GPU */
    uint64_t memory_bytes;
    uint64_t max_items_per_dispatch;     /* a larger launch is split */
    uint32_t max_groups_per_dispatch[3]; /* a larger launch is split */
    uint32_t max_group_size[3];
    uint32_t max_group_items;
    uint32_t max_shared_bytes; /* static plus dynamic, for one group */
    uint32_t subgroup_size;
    uint32_t processors; /* multiprocessors, compute units or CPU threads */
    uint32_t max_items_per_processor;
    uint32_t shared_bytes_per_processor;
    const char *like; /* the target that it stands in for, "portable", or "" */
} gw_device_info;

GW_API gw_status gw_device_get_info_sized(const gw_device *device, gw_device_info *info, size_t info_size);
static inline gw_status gw_device_get_info(const gw_device *device, gw_device_info *info)
{
    return gw_device_get_info_sized(device, info, sizeof *info);
}

/* ---- Queues ----
 *
 * A queue runs its work in order. A refused call returns its failure at once. The queue also keeps that first
 * failure and skips later work until gw_queue_wait hands it over, so one check is enough. Only a lost device
 * stays failed. */

typedef struct gw_queue_options {
    /* A CPU queue runs work at once, on the caller's OpenMP team; this gives it a thread of its own.
     * GPU queues are always asynchronous. */
    bool async;
} gw_queue_options;

GW_API gw_queue *gw_queue_create_sized(gw_device *device, const gw_queue_options *options,
                                       size_t options_size);
/* `options` may be NULL. */
static inline gw_queue *gw_queue_create(gw_device *device, const gw_queue_options *options)
{
    return gw_queue_create_sized(device, options, sizeof *options);
}

/* Makes a queue of the caller's cudaStream_t or hipStream_t, which belongs to `device` and outlives the
 * queue. NULL is the default stream, and the only one that a CPU has. */
GW_API gw_queue *gw_queue_wrap(gw_device *device, void *stream);
/* The queue's cudaStream_t or hipStream_t; NULL on a CPU. Work put on it is ordered with the queue's own, and
 * a wait covers both. */
GW_API void *gw_queue_native(const gw_queue *queue);

/* Waits, then frees the queue. Returns what gw_queue_wait would, but GW_OK for NULL. */
GW_API gw_status gw_queue_destroy(gw_queue *queue);
/* Blocks until all work so far has ended, and hands over the queue's first failure, if any. */
GW_API gw_status gw_queue_wait(gw_queue *queue);
/* GW_OK, GW_NOT_READY or the kept failure. Neither waits nor clears. */
GW_API gw_status gw_queue_status(gw_queue *queue);
GW_API gw_device *gw_queue_device(const gw_queue *queue);
/* Runs `function` on the host once the queue's earlier work has ended, and before its later work starts. It
 * may run on any thread, and must not call Gridwork or a GPU's runtime, or wait for work on a device. */
GW_API gw_status gw_queue_call(gw_queue *queue, void (*function)(void *context), void *context);

/* ---- Events ----
 *
 * An event orders and times work. It does not vouch for it: a kernel's failure may show only at the wait for
 * its queue. */

GW_API gw_event *gw_event_create(gw_device *device);
/* Takes NULL. Work that already records or waits for the event is not disturbed. */
GW_API gw_status gw_event_destroy(gw_event *event);
/* Marks the queue's present end. Recording again moves the mark. The queue and event share a device. Where
 * this fails, as on a failed queue, so does each wait for the event until it is recorded again. */
GW_API gw_status gw_event_record(gw_queue *queue, gw_event *event);
/* Blocks until the mark is reached. An event that was never recorded counts as reached. */
GW_API gw_status gw_event_wait(gw_event *event);
/* As gw_event_wait, but GW_NOT_READY instead of blocking. */
GW_API gw_status gw_event_status(gw_event *event);
/* Later work on `queue` starts only once the event's present mark is reached. */
GW_API gw_status gw_queue_wait_event(gw_queue *queue, gw_event *event);
/* Waits for both events, then gives the device's time from `start` to `end`. */
GW_API gw_status gw_event_elapsed(gw_event *start, gw_event *end, double *seconds);

/* ---- Memory ----
 *
 * Allocations are plain pointers, 256-byte aligned. Zero bytes succeed. Pointers from elsewhere (malloc,
 * cudaMalloc) work in copies, and in launches on the device that owns them. */

/* Device memory. The host reaches it through gw_copy. */
GW_API void *gw_alloc(gw_device *device, size_t bytes);
/* Pinned host memory, which the device's kernels can also reach. */
GW_API void *gw_alloc_host(gw_device *device, size_t bytes);
/* Memory that moves between the host and the device as they touch it. */
GW_API void *gw_alloc_managed(gw_device *device, size_t bytes);
/* For bindings, which otherwise copy their languages' arrays: whether to give kernels malloc memory as it is.
 * False for NULL, a GPU and "check", and under `gridwork compare --verify`, which would not see it. */
GW_API bool gw_device_takes_host_memory(const gw_device *device);
/* Waits for the device's queues, then frees. Takes NULL or the start of a live allocation, and refuses the
 * rest. */
GW_API gw_status gw_free(void *pointer);
/* Frees once the queue's work so far has ended, even if it fails; no other queue may still be using the
 * memory. It does not wait, unless the queue already holds back an eighth of the device's memory. The memory
 * returns at the queue's next wait, or when an allocation would fail without it. */
GW_API gw_status gw_free_after(gw_queue *queue, void *pointer);

/* The device memory that the queue keeps for gridwork/algorithms.h and other libraries to work in. It grows
 * to what the largest call needed, and is freed with the queue. */
GW_API size_t gw_queue_scratch_bytes(gw_queue *queue);
/* Frees that memory sooner, as gw_free does. */
GW_API gw_status gw_queue_free_scratch(gw_queue *queue);

/* Copies in any direction, between devices too. Host memory belongs to the queue until a wait. The ranges
 * must not overlap. A copy to or from a GPU of another backend than the queue's goes through the host, and
 * blocks. So may one between a GPU and malloc memory. */
GW_API gw_status gw_copy(gw_queue *queue, void *to, const void *from, size_t bytes);
/* Sets each byte, as memset does. */
GW_API gw_status gw_fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes);

/* A rectangle or box within a larger array on each side. A pitch is the bytes from the start of one row, or
 * layer, to the start of the next. Unset, there is no gap between them. */
typedef struct gw_pitched {
    gw_dim size; /* GW_DIM(bytes in a row, rows) or GW_DIM(bytes in a row, rows, layers) */
    size_t to_row_pitch, from_row_pitch;
    size_t to_layer_pitch, from_layer_pitch;
} gw_pitched;

GW_API gw_status gw_copy_pitched_sized(gw_queue *queue, void *to, const void *from, const gw_pitched *pitched,
                                       size_t pitched_size);
/* As gw_copy, for a box. The two sides may interleave, as two columns of one array do, but share no byte. */
static inline gw_status gw_copy_pitched(gw_queue *queue, void *to, const void *from, gw_pitched pitched)
{
    return gw_copy_pitched_sized(queue, to, from, &pitched, sizeof pitched);
}

/* ---- The __constant__ and __device__ variables of a .cu or .hip file ----
 *
 * `kernel` is any kernel of that file, and `name` is as the file spells it: "weights" or "physics::gravity".
 * Each GPU has its own copy of a variable, and the CPU's devices share one. Const ones cannot be named. */

/* As gw_copy, to or from the first `bytes` of the variable. */
GW_API gw_status gw_write_variable(gw_queue *queue, const gw_kernel *kernel, const char *name,
                                   const void *from, size_t bytes);
GW_API gw_status gw_read_variable(gw_queue *queue, const gw_kernel *kernel, const char *name, void *to,
                                  size_t bytes);
/* The variable as device memory, for copies and fills at an offset. Gives its size unless `bytes` is NULL. */
GW_API void *gw_variable_address(gw_device *device, const gw_kernel *kernel, const char *name, size_t *bytes);

/* ---- Launches ---- */

/* For gw_launch.flags. */
enum {
    /* Sizes the launch, along x, with as many groups as the device holds at once. It suits kernels that loop
     * over their data in steps of gw_global_size, and is the largest grid that a GPU gives a GW_COOPERATIVE
     * kernel. Implies GW_BEST_OCCUPANCY. */
    GW_FILL_DEVICE = 1,
    /* Where the group size is left to be chosen, picks the one that keeps the most items resident. */
    GW_BEST_OCCUPANCY = 2
};

/* Size a launch with num_groups, global_size, min_global_size, work_size or GW_FILL_DEVICE. Any two of the
 * number of groups, their size and the total give the third. Fields that disagree are an error. */
typedef struct gw_launch {
    gw_dim num_groups;      /* how many groups */
    gw_dim global_size;     /* exactly this many items; the last group on an axis may be short */
    gw_dim min_global_size; /* at least this many, in whole groups; the kernel guards the surplus */
    /* Items per group. Unset: derived from the other fields, else the kernel's required shape, else chosen
     * for the device. */
    gw_dim group_size;
    size_t shared_bytes; /* dynamic shared memory, 16-byte aligned */
    const char *params;  /* picks a variant, such as "TILE=16,UNROLL=4" */
    /* More dynamic shared memory: this much for each item of a full group, whichever size is chosen. */
    size_t shared_bytes_per_item;
    uint64_t flags;
    /* The elements to cover. Each variant gets whole groups enough for them, by its GW_WORK_PER_ITEM or
     * GW_WORK_PER_GROUP; the kernel guards the surplus. */
    gw_dim work_size;
} gw_launch;

/* What a launch would do. */
typedef struct gw_plan {
    uint64_t global_size[3]; /* the items that run */
    uint32_t num_groups[3];
    uint32_t group_size[3];
    uint64_t dispatches; /* 0 for an empty launch; more than 1 where the grid is split */
    const char *params;  /* the variant's, or "" */
    const char *engine;  /* what runs this kernel: "vector", "scalar" or "native" */
    uint32_t variant;
    uint32_t subgroup_size;
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_bytes;

    /* The GPU target whose compiler gave the next four figures. Where the kernel holds no code for the target
     * it is "", they are 0, and the occupancy is only an upper bound. */
    const char *compiled_for;
    uint32_t registers;        /* per item */
    uint32_t scalar_registers; /* per sub-group, on AMD */
    uint32_t private_bytes;    /* per item, spills included */
    uint32_t spill_bytes;

    uint32_t resident_groups; /* on one processor at once; 1 on a CPU */
    float occupancy;          /* the share of a processor's sub-group slots that they fill, up to 1 */
    /* "item slots", "group slots" (as on a CPU), "registers", "scalar registers" or "shared memory" */
    const char *limited_by;

    /* The most groups of this size that a launch may have, where the kernel is GW_COOPERATIVE; else 0. */
    uint64_t max_cooperative_groups;
} gw_plan;

GW_API gw_status gw_plan_launch_sized(const gw_kernel *kernel, gw_device *device, const gw_launch *launch,
                                      size_t launch_size, gw_plan *plan, size_t plan_size);
/* Gives the plan that a launch would follow, or its refusal. Launches nothing. */
static inline gw_status gw_plan_launch(const gw_kernel *kernel, gw_device *device, gw_launch launch,
                                       gw_plan *plan)
{
    return gw_plan_launch_sized(kernel, device, &launch, sizeof launch, plan, sizeof *plan);
}

GW_API gw_status gw_nearest_launch_sized(const gw_kernel *kernel, gw_device *device, const gw_launch *launch,
                                         gw_launch *nearest, size_t launch_size);
/* Gives `launch` itself where it fits. Otherwise gives the one that the refusal suggests, with another group
 * size or variant, or less dynamic shared memory. A required shape may round the items up, so the kernel must
 * allow for those changes. Fails as gw_plan_launch does where there is none. */
static inline gw_status gw_nearest_launch(const gw_kernel *kernel, gw_device *device, gw_launch launch,
                                          gw_launch *nearest)
{
    return gw_nearest_launch_sized(kernel, device, &launch, nearest, sizeof launch);
}

/* What a generated NAME_launch() calls. `arguments` is laid out as the kernel's descriptor says, and is read
 * before the call returns. */
GW_API gw_status gw_launch_kernel_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                        size_t launch_size, const void *arguments, size_t argument_bytes);

GW_API gw_status gw_launch_with_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                      size_t launch_size, void *const *arguments, size_t argument_count);
/* Launches a kernel that has no header, such as one compiled at run time. Each of `arguments` is the address
 * of a variable of exactly that parameter's type, which nothing can check. */
static inline gw_status gw_launch_with(gw_queue *queue, const gw_kernel *kernel, gw_launch launch,
                                       void *const *arguments, size_t argument_count)
{
    return gw_launch_with_sized(queue, kernel, &launch, sizeof launch, arguments, argument_count);
}

/* ---- Graphs ----
 *
 * Between gw_graph_begin and gw_graph_end a queue records its launches, copies, fills, host calls and graph
 * launches, and runs none. Arguments and addresses are taken then; memory is read at each replay.
 *
 * Another queue of the device joins the recording by waiting for an event that was recorded in it, and its
 * work is a branch that may run beside the rest. Before the end, the first queue must wait in turn for all of
 * each branch. Such an event orders only the graph's work, and cannot be waited for outside it.
 *
 * These cannot be recorded: a wait for the queue or its status, a wait for an event from outside, tuning,
 * gw_free_after, and a copy that goes through the host. As after any refusal, the queues then skip their work
 * until gw_graph_end hands the failure over. Work put on gw_queue_native runs at once, and is not recorded.
 */

GW_API gw_status gw_graph_begin(gw_queue *queue);
/* On the queue that began. Even where it fails, all the queues then run their work again. */
GW_API gw_graph *gw_graph_end(gw_queue *queue);
/* Replays the graph as one piece of the work of any queue of its device. It is refused once an allocation has
 * been freed that a recorded copy, fill or argument points into. */
GW_API gw_status gw_graph_launch(gw_queue *queue, gw_graph *graph);
/* Takes NULL. Replays are not disturbed: as gw_free does, it may first wait for the device's queues. */
GW_API gw_status gw_graph_destroy(gw_graph *graph);

/* ---- Tuning ----
 *
 * NAME_tune(queue, launch, options, &best, arguments...) times what `launch` leaves open, and gives it back
 * with the fastest group_size and params. It waits for the queue, and tries only launches that the planner
 * accepts, so the kernel must be right at every group size that its limits allow; a trial that fails an
 * assert is left out. Here num_groups may stand alone, as for a kernel with a group for each row: the groups
 * are then held, and their size varies along x. `best.params` lives as long as the kernel. After a failure
 * `best` is `launch`.
 *
 * Each trial starts from the memory as it was, and so it is left. That covers every allocation that a pointer
 * to non-const leads to, from the arguments, from structs or from tables of pointers. Other work must leave
 * those allocations alone meanwhile, and the host needs room for a copy of them. */

typedef struct gw_memory_range {
    void *start;
    size_t bytes;
} gw_memory_range;

typedef struct gw_tune_options {
    /* Past this, no further trial starts, and the best so far wins. Unset: until the times are clear. */
    double max_seconds;
    /* More memory to restore. A pointer to non-const memory from elsewhere is refused unless it is listed. */
    const gw_memory_range *other_memory;
    size_t other_memory_count;
    /* Called at the end for each launch that was timed, with its least time on the device. That is INFINITY
     * for one that `verify` dropped. */
    void (*report)(void *context, const gw_launch *tried, double seconds);
    void *context;
    /* Called at the end, with `context`, for each line on why a launch was dropped or the cache not used. */
    void (*note)(void *context, const char *text);
    /* Drops a launch whose results differ from those of the untuned one, which is the first variant at the
     * group size that Gridwork chooses. Integers must be equal. */
    bool verify;
    /* The share of the larger value by which floats may differ. Unset: 1e-4 for float, 1e-9 for double, 4e-3
     * for gw_half and 3e-2 for gw_bfloat16. */
    double tolerance;
    /* What floats may always differ by, for results that cancel to about zero. Unset: that share of the
     * median size in their array. */
    double abs_tolerance;
    /* A file that keeps the winners, by kernel code, device and launch; a hit runs no trial. Processes may
     * share it. NULL: the file that GW_TUNE_CACHE names, if any. "": none. */
    const char *cache;
} gw_tune_options;

/* What a generated NAME_tune() calls. `options` may be NULL. */
GW_API gw_status gw_tune_kernel_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                      gw_launch *best, size_t launch_size, const gw_tune_options *options,
                                      size_t options_size, const void *arguments, size_t argument_bytes);

GW_API gw_status gw_tune_with_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                    gw_launch *best, size_t launch_size, const gw_tune_options *options,
                                    size_t options_size, void *const *arguments, size_t argument_count);
/* As NAME_tune, with the arguments of gw_launch_with. */
static inline gw_status gw_tune_with(gw_queue *queue, const gw_kernel *kernel, gw_launch launch,
                                     const gw_tune_options *options, gw_launch *best, void *const *arguments,
                                     size_t argument_count)
{
    return gw_tune_with_sized(queue, kernel, &launch, best, sizeof launch, options, sizeof *options,
                              arguments, argument_count);
}

/* ---- Kernels ---- */

GW_API const char *gw_kernel_name(const gw_kernel *kernel);
/* "sum" for the kernels that GW_TYPES made of it, such as sum_float; else "". */
GW_API const char *gw_kernel_family(const gw_kernel *kernel);

/* 0 for a NULL kernel. */
GW_API size_t gw_kernel_argument_count(const gw_kernel *kernel);
GW_API const char *gw_kernel_argument_name(const gw_kernel *kernel, size_t index);
/* As declared: "const float *". */
GW_API const char *gw_kernel_argument_type(const gw_kernel *kernel, size_t index);
/* For bindings, which fill in gw_launch_kernel_sized's block themselves: its size, and an argument's place in
 * it and type, down to a struct's members. gridwork/descriptor.h has gw_argument, whose layout is fixed. */
GW_API size_t gw_kernel_argument_bytes(const gw_kernel *kernel);
GW_API const struct gw_argument *gw_kernel_argument(const gw_kernel *kernel, size_t index);

/* A kernel has a variant for each combination of GW_PARAM values, or just one. 0 for a NULL kernel. */
GW_API size_t gw_kernel_variant_count(const gw_kernel *kernel);
/* The text for gw_launch.params that picks this variant. They come in declaration order. */
GW_API const char *gw_kernel_variant_params(const gw_kernel *kernel, size_t variant);
/* The value of a GW_PARAM in a variant, such as gw_plan.variant. */
GW_API gw_status gw_kernel_param_value(const gw_kernel *kernel, size_t variant, const char *name,
                                       int32_t *value);

/* The least of the device's limits, the declared ones and those of the compiled code. */
typedef struct gw_kernel_limits {
    const char *params;              /* of the variant described */
    uint32_t required_group_size[3]; /* zeros where any shape will do */
    uint32_t max_group_size[3];
    uint32_t max_group_items;
    uint32_t static_shared_bytes;
    uint32_t max_dynamic_shared_bytes;
    uint32_t subgroup_size;
} gw_kernel_limits;

GW_API gw_status gw_kernel_get_limits_sized(const gw_kernel *kernel, gw_device *device, const char *params,
                                            gw_kernel_limits *limits, size_t limits_size);
/* Describes the first variant that agrees with `params` (which may be NULL) and can run on the device. */
static inline gw_status gw_kernel_get_limits(const gw_kernel *kernel, gw_device *device, const char *params,
                                             gw_kernel_limits *limits)
{
    return gw_kernel_get_limits_sized(kernel, device, params, limits, sizeof *limits);
}

#ifdef __cplusplus
}
#endif
#endif
