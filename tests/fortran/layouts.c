/* What the C headers say, in the order in which calls.f90 lists the copies that Fortran has. */
#include <gridwork/gridwork.h>
#include <gridwork/types.h>

#define INFO(member) offsetof(gw_device_info, member)
#define LAUNCH(member) offsetof(gw_launch, member)
#define TUNE(member) offsetof(gw_tune_options, member)

// clang-format off
static const size_t figures[] = {
    GW_OK, GW_ERROR_INVALID, GW_ERROR_LIMIT, GW_ERROR_NO_DEVICE, GW_ERROR_MEMORY, GW_ERROR_IMAGE,
    GW_ERROR_KERNEL, GW_ERROR_DRIVER, GW_ERROR_DEVICE_LOST, GW_FILL_DEVICE, GW_BEST_OCCUPANCY,
    sizeof(gw_dim), sizeof(gw_half), sizeof(gw_bfloat16), sizeof(gw_queue_options),
    sizeof(gw_device_info), INFO(backend), INFO(product), INFO(memory_bytes), INFO(max_group_items),
    INFO(max_shared_bytes), INFO(subgroup_size), INFO(processors),
    sizeof(gw_launch), LAUNCH(global_size), LAUNCH(min_global_size), LAUNCH(group_size), LAUNCH(shared_bytes),
    LAUNCH(params), LAUNCH(shared_bytes_per_item), LAUNCH(flags), LAUNCH(work_size),
    sizeof(gw_tune_options), TUNE(context), TUNE(note), TUNE(verify), TUNE(tolerance), TUNE(cache)};
// clang-format on

bool same_figures(const size_t *in_fortran, size_t count);
bool same_figures(const size_t *in_fortran, size_t count)
{
    bool is_same = count == sizeof figures / sizeof *figures;
    for (size_t i = 0; i < count && is_same; i++) is_same = in_fortran[i] == figures[i];
    return is_same;
}
