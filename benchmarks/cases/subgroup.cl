// SG is the sub-group size.
#if defined(cl_khr_subgroup_shuffle)
static float sub_group_sum(float v)
{
    for (int o = SG / 2; o > 0; o >>= 1) v += sub_group_shuffle_xor(v, o);
    return v;
}

__attribute__((intel_reqd_sub_group_size(SG))) kernel void subgroup(global const float *restrict in,
                                                                    global float *restrict out, int n, int m)
{
    local float part[256 / SG];
    int i = get_global_id(0), lane = get_sub_group_local_id(), sg = get_sub_group_id();
    float v = sub_group_sum(i < n ? in[i] : 0.0f);
    if (lane == 0) part[sg] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
#ifndef ALL_SUB_GROUPS // for peers that cannot shuffle in only one sub-group
    if (sg == 0)
#endif
    {
        v = sub_group_sum(lane < 256 / SG ? part[lane] : 0.0f); // needs SG >= 16
        if (get_local_id(0) == 0) out[get_group_id(0)] = v;
    }
}
#endif
