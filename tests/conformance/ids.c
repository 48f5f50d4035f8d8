#include "ids.h"

#define KERNEL(name) .kernel = &name##_kernel, .launch = name##_launch

const id_kernel id_kernels[ID_KERNELS] = {
    [IDS_PLAIN] = {KERNEL(ids_plain), .field_count = ID_SUBGROUP_SIZE},
    [IDS_WITH_SETS] = {KERNEL(ids_with_sets), .field_count = ID_FIELDS},
    [IDS_AFTER_LATE_BARRIER] = {KERNEL(ids_after_late_barrier), .field_count = ID_SUBGROUP_SIZE},
    [IDS_IN_7X3X2] = {KERNEL(ids_in_7x3x2), .field_count = ID_FIELDS, .group_size = {7, 3, 2}},
    [IDS_IN_BOUNDS] = {KERNEL(ids_in_bounds), .field_count = ID_SUBGROUP_SIZE, .max_group_size = {20, 5, 3},
                       .max_group_items = 96},
};

static uint32_t tighter(uint32_t of_device, uint32_t declared)
{
    return declared && declared < of_device ? declared : of_device;
}

uint32_t group_size_limit(const id_kernel *kernel, int axis)
{
    return tighter(device_info.max_group_size[axis], kernel->max_group_size[axis]);
}

uint32_t group_items_limit(const id_kernel *kernel)
{
    return tighter(device_info.max_group_items, kernel->max_group_items);
}

static void describe(const id_kernel *kernel, gw_launch launch)
{
    const gw_dim dims[] = {launch.num_groups, launch.global_size, launch.min_global_size, launch.group_size};
    char texts[COUNT(dims)][64];
    for (size_t i = 0; i < COUNT(dims); i++)
        (void)snprintf(texts[i], sizeof texts[i], dims[i].mark ? "%" PRId64 "x%" PRId64 "x%" PRId64 : "unset",
                       dims[i].x, dims[i].y, dims[i].z);
    set_case("%s on %s, num_groups %s, global_size %s, min_global_size %s, group_size %s",
             gw_kernel_name(kernel->kernel), device_info.name, texts[0], texts[1], texts[2], texts[3]);
}

#define CHECK_PLAN(condition)                                                                           \
    CHECK_MSG(condition, "%s: the plan, with groups of %" PRIu32 "x%" PRIu32 "x%" PRIu32 ", breaks %s", \
              this_case(), plan->group_size[0], plan->group_size[1], plan->group_size[2], #condition)

static void check_plan(const id_kernel *kernel, gw_launch launch, const gw_plan *plan)
{
    if (launch.work_size.mark) launch.min_global_size = launch.work_size; /* these kernels declare no work */
    for (int axis = 0; axis < 3; axis++) {
        const int64_t group = plan->group_size[axis], groups = plan->num_groups[axis];
        const int64_t items = (int64_t)plan->global_size[axis];
        const int64_t at_least = *axis_of(&launch.min_global_size, axis);
        CHECK_PLAN(group >= 1 && group <= group_size_limit(kernel, axis));
        CHECK_PLAN(groups == (items + group - 1) / group);
        if (kernel->group_size[axis]) CHECK_PLAN(group == kernel->group_size[axis]);
        if (launch.group_size.mark) CHECK_PLAN(group == *axis_of(&launch.group_size, axis));
        if (launch.num_groups.mark) CHECK_PLAN(groups == *axis_of(&launch.num_groups, axis));
        if (launch.min_global_size.mark) CHECK_PLAN(items >= at_least);
        if (launch.min_global_size.mark && !launch.num_groups.mark) CHECK_PLAN(items < at_least + group);
        CHECK_PLAN(items == (launch.global_size.mark ? *axis_of(&launch.global_size, axis) : groups * group));
    }
    CHECK_PLAN(plan->group_size[0] * plan->group_size[1] * plan->group_size[2] <= group_items_limit(kernel));
    CHECK_PLAN(plan->subgroup_size == device_info.subgroup_size);
    CHECK_PLAN(plan->dynamic_shared_bytes == launch.shared_bytes);
    CHECK_PLAN(plan->dispatches >= 1);
}

static void model_ids(const gw_plan *plan, size_t item, uint32_t want[ID_FIELDS])
{
    uint32_t rank = 0, items = 1;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t extent = (uint32_t)plan->global_size[axis], full = plan->group_size[axis];
        const uint32_t id = (uint32_t)(item % extent);
        const uint32_t real = (uint32_t)smaller(full, extent - id / full * full);
        item /= extent;
        want[ID_GLOBAL_ID + axis] = id;
        want[ID_GLOBAL_SIZE + axis] = extent;
        want[ID_LOCAL_ID + axis] = id % full;
        want[ID_GROUP_ID + axis] = id / full;
        want[ID_NUM_GROUPS + axis] = plan->num_groups[axis];
        want[ID_GROUP_SIZE + axis] = real;
        want[ID_FULL_GROUP_SIZE + axis] = full;
        rank += id % full * items;
        items *= real;
    }
    want[ID_SUBGROUP_SIZE] = plan->subgroup_size;
    want[ID_SUBGROUP_ID] = rank / plan->subgroup_size;
    want[ID_NUM_SUBGROUPS] = (uint32_t)divide_up(items, plan->subgroup_size);
    want[ID_GROUP_RANK] = rank;
    want[ID_GROUP_ITEMS] = items;
}

gw_plan check_ids(const id_kernel *kernel, gw_launch launch)
{
    describe(kernel, launch);
    gw_plan plan;
    CHECK_MSG(gw_plan_launch(kernel->kernel, device, launch, &plan) == GW_OK, "%s: %s", this_case(),
              gw_last_error());
    check_plan(kernel, launch, &plan);

    const size_t items = plan.global_size[0] * plan.global_size[1] * plan.global_size[2];
    const id_log ids = {.visits = device_zeros((items + 1) * sizeof(uint32_t)),
                        .fields = device_unwritten(kernel->field_count * items * sizeof(uint32_t)),
                        .items = items,
                        .field_count = kernel->field_count};
    CHECK_OK(kernel->launch(queue, launch, ids));
    const uint32_t *const visits = download(ids.visits), *const fields = download(ids.fields);
    CHECK_MSG(visits[items] == 0, "%s: %" PRIu32 " items lay outside the launch", this_case(), visits[items]);
    for (size_t item = 0; item < items; item++) {
        CHECK_MSG(visits[item] == 1, "%s: item %zu ran %" PRIu32 " times", this_case(), item, visits[item]);
        uint32_t want[ID_FIELDS];
        model_ids(&plan, item, want);
        for (unsigned field = 0; field < kernel->field_count; field++)
            CHECK_MSG(fields[field * items + item] == want[field],
                      "%s: id field %u of item %zu is %" PRIu32 ", not %" PRIu32, this_case(), field, item,
                      fields[field * items + item], want[field]);
    }
    release_all();
    return plan;
}

void check_refusal(const id_kernel *kernel, gw_launch launch, gw_status status, const char *field)
{
    describe(kernel, launch);
    const id_log ids = {.visits = device_zeros(sizeof(uint32_t))};
    gw_plan plan;
    const gw_status planned = gw_plan_launch(kernel->kernel, device, launch, &plan);
    CHECK_MSG(planned != GW_OK, "%s: accepted", this_case());
    char words[1024];
    (void)snprintf(words, sizeof words, "%s", gw_last_error());
    CHECK_MSG(planned == status, "%s: status %d, not %d: %s", this_case(), planned, status, words);
    CHECK_MSG(strstr(words, field) && strstr(words, gw_kernel_name(kernel->kernel)),
              "%s: \"%s\" lacks %s or the kernel", this_case(), words, field);
    CHECK_REFUSED(kernel->launch(queue, launch, ids), planned, words);
    CHECK_ARRAY(ids.visits, &(const uint32_t){0});
    release_all();
}
