/* Makes a command of a launch, by the plan that the queue remembers or by a new one. */
#include "command.h"

#include <gridwork/internal/check_services.h>
#include <string.h>

static gw_impl_rehearsal_switch *_Atomic set_rehearsal;

/* An address alone does not name a kernel, as another library may have been loaded where one was closed. The
 * plan points to what gw_module_unload frees. */
static bool repeats(const remembered_plan *last, const gw_kernel *kernel, const gw_launch *launch,
                    size_t launch_size)
{
    return launch && kernel && kernel == last->kernel && launch_size == last->launch_size &&
           last->unloads == gw_core_unloads && memcmp(launch, &last->launch, launch_size) == 0 &&
           (!last->launch.params || strcmp(last->launch.params, last->params) == 0) &&
           last->variant < kernel->variant_count &&
           gw_core_cached(gw_variant_at(kernel, last->variant)->cache, last->plan.loaded->link.device) ==
               &last->plan.loaded->link;
}

static gw_status plan_anew(remembered_plan *last, const request *asked, const gw_launch *launch,
                           size_t launch_size)
{
    attempt chosen;
    const gw_status status = gw_core_plan(asked, &chosen);
    if (status != GW_OK) return status;
    gw_core_split(asked, &chosen, &last->plan);
    last->variant = gw_core_variant_index(asked->kernel, chosen.variant);
    last->launch_size = launch_size;
    last->unloads = gw_core_unloads;
    gw_core_write_struct(&last->launch, sizeof last->launch, launch, launch_size);
    const char *const params = last->launch.params;
    const bool fits = launch_size <= sizeof last->launch &&
                      (!params || memccpy(last->params, params, '\0', sizeof last->params));
    last->kernel = fits ? asked->kernel : NULL;
    return GW_OK;
}

void gw_impl_rehearse_variants(gw_impl_rehearsal_switch *of_check)
{
    set_rehearsal = of_check;
}

static gw_status rehearse_others(gw_queue *queue, const launch_plan *chosen, const gw_launch *launch,
                                 size_t launch_size, const void *arguments)
{
    if (strcmp(queue->device->backend->name, "check") != 0 || !set_rehearsal(queue->handle, true))
        return GW_OK;
    request asked;
    gw_status status =
        gw_core_read_request("a launch", chosen->kernel, queue->device, launch, launch_size, &asked);
    for (uint64_t rest = status == GW_OK ? asked.variants : 0; rest && status == GW_OK;) {
        const gw_variant *const other = gw_core_take_variant(chosen->kernel, &rest);
        attempt tried;
        if (other == chosen->variant || gw_core_try_variant(&asked, other, &tried) != ACCEPTED) continue;
        launch_plan plan;
        gw_core_split(&asked, &tried, &plan);
        status = gw_core_issue(queue->device, queue->handle,
                               &(command){COMMAND_LAUNCH, .launch = {&plan, arguments, NULL}});
    }
    set_rehearsal(queue->handle, false);
    return status;
}

static gw_status submit(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch, size_t launch_size,
                        const void *arguments, size_t argument_bytes, const gw_substitute *substitute)
{
    remembered_plan *const last = &queue->plans[(uintptr_t)kernel / sizeof *kernel % REMEMBERED_PLANS];
    const bool is_planned = repeats(last, kernel, launch, launch_size);
    request asked;
    gw_status status =
        is_planned ? GW_OK
                   : gw_core_read_request("a launch", kernel, queue->device, launch, launch_size, &asked);
    if (status == GW_OK) status = gw_core_check_arguments(kernel, arguments, argument_bytes);
    if (status == GW_OK && !is_planned) status = plan_anew(last, &asked, launch, launch_size);
    if (status == GW_OK && set_rehearsal && !queue->recording)
        status = rehearse_others(queue, &last->plan, launch, launch_size, arguments);
    if (status != GW_OK) return status;
    return gw_core_submit(queue, &(command){COMMAND_LAUNCH, .launch = {&last->plan, arguments, substitute}});
}

static gw_status launch_or_substitute(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                      size_t launch_size, const void *arguments, size_t argument_bytes,
                                      const gw_substitute *substitute)
{
    if (!queue)
        return gw_core_null(kernel && gw_core_reads_version(kernel) ? kernel->name : "a launch", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    return gw_core_queue_end(
        queue, submit(queue, kernel, launch, launch_size, arguments, argument_bytes, substitute));
}

gw_status gw_launch_kernel_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                 size_t launch_size, const void *arguments, size_t argument_bytes)
{
    return launch_or_substitute(queue, kernel, launch, launch_size, arguments, argument_bytes, NULL);
}

gw_status gw_launch_with_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                               size_t launch_size, void *const *arguments, size_t argument_count)
{
    if (!queue) return gw_core_null("gw_launch_with", "the queue");
    argument_block block;
    const gw_status status =
        gw_core_pack_arguments("gw_launch_with", kernel, arguments, argument_count, &block);
    if (status != GW_OK) return gw_queue_refuse(queue, status);
    return launch_or_substitute(queue, kernel, launch, launch_size, &block, kernel->argument_bytes, NULL);
}

gw_status gw_launch_substitute_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                     size_t launch_size, const void *arguments, size_t argument_bytes,
                                     const gw_substitute *substitute)
{
    return launch_or_substitute(queue, kernel, launch, launch_size, arguments, argument_bytes, substitute);
}
