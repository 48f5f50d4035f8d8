/* Launches. CUDA's refusals are made here, before the queue sees the launch and stops working. */
#include "captures.h"
#include "ranges.h"

#include <gridwork/internal/refusal.h>
#include <string.h>

/* ---- <<<...>>> ---- */

/* A launch's arguments may themselves launch. */
enum { MAX_NESTING = 8 };
static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configurations[MAX_NESTING];
static _Thread_local unsigned depth;

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls them by these names
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t handle)
{
    if (depth == MAX_NESTING) return gw_rt_result(cudaErrorInvalidConfiguration);
    configurations[depth++] = (struct configuration){grid, block, shared_bytes, handle};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *handle)
{
    /* The caller launches whatever this returns, and an empty grid is refused. */
    const bool is_missing = depth == 0;
    const struct configuration top = is_missing ? (struct configuration){0} : configurations[--depth];
    *grid = top.grid, *block = top.block, *shared_bytes = top.shared_bytes;
    *(cudaStream_t *)handle = top.stream;
    return is_missing ? gw_rt_result(cudaErrorMissingConfiguration) : cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)

/* ---- Launching ---- */

static cudaError_t judge(const action *launch, const symbol_state *state)
{
    const context *const owner = launch->owner;
    const dim3 grid = launch->params.kernel.gridDim, block = launch->params.kernel.blockDim;
    const unsigned shared_bytes = launch->params.kernel.sharedMemBytes;
    const uint32_t *const most = owner->info.max_group_size;
    const uint32_t most_rows = gw_rt_is_hip() ? INT32_MAX : UINT16_MAX;
    /* Zero wraps around. */
    if (grid.x - 1 >= INT32_MAX || grid.y - 1 >= most_rows || grid.z - 1 >= most_rows ||
        block.x - 1 >= most[0] || block.y - 1 >= most[1] || block.z - 1 >= most[2])
        return cudaErrorInvalidConfiguration;
    const uint32_t items = block.x * block.y * block.z;
    if (items > owner->info.max_group_items) return cudaErrorInvalidConfiguration;
    if (items > state->max_items) {
        const uint32_t declared = state->kernel->variants->limits.max_group_items;
        return declared && items > declared ? cudaErrorInvalidValue : cudaErrorLaunchOutOfResources;
    }
    if (shared_bytes > state->allowed_shared_bytes) return cudaErrorInvalidValue;
    if (!launch->is_cooperative) return cudaSuccess;
    const uint64_t most_blocks = gw_rt_resident_blocks(owner, state, (int)items, shared_bytes);
    return (uint64_t)grid.x * grid.y > most_blocks / grid.z ? cudaErrorCooperativeLaunchTooLarge
                                                            : cudaSuccess;
}

cudaError_t gw_rt_check_launch(action *launch)
{
    const struct cudaKernelNodeParams *const asked = &launch->params.kernel;
    symbol_state *state;
    TRY(gw_rt_find_kernel(launch->owner, asked->func, &state, &launch->unit));
    launch->kernel = state->kernel;
    const cudaError_t refusal = judge(launch, state);
    if (refusal != cudaSuccess) {
        const dim3 grid = asked->gridDim, block = asked->blockDim;
        gw_fail(GW_ERROR_LIMIT,
                "%s cannot be launched with (%u, %u, %u) blocks of (%u, %u, %u) threads "
                "and %u bytes of dynamic shared memory: %s",
                launch->kernel->name, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                asked->sharedMemBytes, cudaGetErrorString(refusal));
        gw_impl_note_refusal(launch->owner->device);
        return refusal;
    }
    return asked->kernelParams || launch->kernel->argument_count == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t point_at_mirrors(const gw_kernel *kernel, char *packed)
{
    for (const gw_argument *each = kernel->arguments; each < kernel->arguments + kernel->argument_count;
         each++) {
        void *pointer = NULL;
        if (each->flags & GW_ARGUMENT_POINTER)
            memcpy((void *)&pointer, packed + each->offset, sizeof pointer);
        if (!pointer) continue;
        pointer = gw_rt_address_for_kernels(pointer);
        if (!pointer) return cudaErrorMemoryAllocation;
        memcpy(packed + each->offset, (const void *)&pointer, sizeof pointer);
    }
    gw_rt_reconcile_mirrors();
    return cudaSuccess;
}

/* `status` is the queue's answer. */
static cudaError_t enqueue(gw_queue *queue, const action *launch, gw_status *status)
{
    const gw_kernel *const kernel = launch->kernel;
    const struct cudaKernelNodeParams *const asked = &launch->params.kernel;
    const gw_launch shape = {.num_groups = GW_DIM(asked->gridDim.x, asked->gridDim.y, asked->gridDim.z),
                             .group_size = GW_DIM(asked->blockDim.x, asked->blockDim.y, asked->blockDim.z),
                             .shared_bytes = asked->sharedMemBytes,
                             .flags =
                                 GW_IMPL_WHOLE_PROGRAM | (launch->is_cooperative ? 0 : GW_IMPL_GROUPS_APART)};
    _Alignas(256) char packed[GW_MAX_ARGUMENT_BYTES];
    memset(packed, 0, kernel->argument_bytes);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        memcpy(packed + kernel->arguments[i].offset, asked->kernelParams[i], kernel->arguments[i].bytes);
    if (gw_rt_uses_mirrors()) TRY(point_at_mirrors(kernel, packed));
    *status = gw_launch_kernel_sized(queue, kernel, &shape, sizeof shape, packed, kernel->argument_bytes);
    return cudaSuccess;
}

bool gw_rt_record_launch(gw_queue *queue, const action *launch)
{
    gw_status status;
    return enqueue(queue, launch, &status) == cudaSuccess && status == GW_OK;
}

static cudaError_t launch_kernel(const void *on_host, dim3 grid, dim3 block, void **arguments,
                                 size_t shared_bytes, cudaStream_t handle, bool is_cooperative)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    const unsigned bytes = shared_bytes < UINT_MAX ? (unsigned)shared_bytes : UINT_MAX;
    action launch = {
        .params = {cudaGraphNodeTypeKernel, .kernel = {(void *)on_host, grid, block, bytes, arguments, NULL}},
        .owner = gw_rt_context_of(on),
        .is_cooperative = is_cooperative};
    TRY(gw_rt_check_launch(&launch));
    if (captured) return gw_rt_capture(captured, &launch);
    TRY(gw_rt_prepare(on, launch.unit));
    gw_status status;
    TRY(enqueue(gw_rt_queue_of(on), &launch, &status));
    return gw_rt_submitted(on, status);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t handle)
{
    return gw_rt_result(launch_kernel(kernel, grid, block, arguments, shared_bytes, handle, false));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t handle)
{
    return gw_rt_result(launch_kernel(kernel, grid, block, arguments, shared_bytes, handle, true));
}

bool gw_rt_is_launch_attribute(cudaLaunchAttributeID id)
{
    switch (id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeCooperative:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributePreferredSharedMemoryCarveout: return true;
    }
    return false;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *kernel, void **arguments)
{
    REQUIRE(launch && (launch->attrs || launch->numAttrs == 0));
    bool is_cooperative = false;
    for (unsigned i = 0; i < launch->numAttrs; i++) {
        const cudaLaunchAttribute *const each = &launch->attrs[i];
        if (!gw_rt_is_launch_attribute(each->id)) return gw_rt_result(cudaErrorNotSupported);
        if (each->id == cudaLaunchAttributeCooperative) is_cooperative = each->val.cooperative;
    }
    return gw_rt_result(launch_kernel(kernel, launch->gridDim, launch->blockDim, arguments,
                                      launch->dynamicSmemBytes, launch->stream, is_cooperative));
}
