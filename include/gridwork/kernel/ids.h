/* Ids and fences: the parts of kernel.h that only pass a primitive on. */
#ifndef GRIDWORK_KERNEL_IDS_H
#define GRIDWORK_KERNEL_IDS_H

/* Primitives need a constant axis; a kernel's own may vary. */
#define GW_IMPL_BY_AXIS(type, query)                                                                 \
    GW_FUNC type gw_##query(int axis)                                                                \
    {                                                                                                \
        return axis == 0 ? gw_impl_##query(0) : axis == 1 ? gw_impl_##query(1) : gw_impl_##query(2); \
    }

GW_IMPL_BY_AXIS(size_t, global_id)
GW_IMPL_BY_AXIS(size_t, global_size)
GW_IMPL_BY_AXIS(unsigned, local_id)
GW_IMPL_BY_AXIS(unsigned, group_id)
GW_IMPL_BY_AXIS(unsigned, num_groups)
GW_IMPL_BY_AXIS(unsigned, group_size)
GW_IMPL_BY_AXIS(unsigned, full_group_size)

GW_FUNC unsigned gw_impl_items_in_group(void)
{
    return gw_impl_group_size(0) * gw_impl_group_size(1) * gw_impl_group_size(2);
}

GW_FUNC unsigned gw_subgroup_size(void)
{
    return gw_impl_subgroup_size();
}

GW_FUNC unsigned gw_subgroup_id(void)
{
    return gw_impl_subgroup_id();
}

GW_FUNC unsigned gw_num_subgroups(void)
{
    return (gw_impl_items_in_group() + gw_impl_subgroup_size() - 1) / gw_impl_subgroup_size();
}

GW_FUNC void *gw_dynamic_shared(void)
{
    return gw_impl_dynamic_shared();
}

GW_FUNC void gw_fence(gw_scope scope)
{
    if (scope == GW_SCOPE_GROUP) gw_impl_fence_group();
    if (scope == GW_SCOPE_DEVICE) gw_impl_fence_device();
    if (scope == GW_SCOPE_SYSTEM) gw_impl_fence_system();
}

#endif
