kernel void transpose(global const float *restrict in, global float *restrict out, int n, int m)
{
    local float t[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int x0 = get_group_id(0) * 16, y0 = get_group_id(1) * 16;
    t[y][x] = in[(y0 + y) * n + x0 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(x0 + y) * n + y0 + x] = t[x][y];
}
