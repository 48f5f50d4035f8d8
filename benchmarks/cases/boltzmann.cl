constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float weight[9] = {4 / 9.0f,  1 / 9.0f,  1 / 9.0f,  1 / 9.0f, 1 / 9.0f,
                            1 / 36.0f, 1 / 36.0f, 1 / 36.0f, 1 / 36.0f};

kernel void boltzmann(global const float *restrict in, global float *restrict out, int n, int m)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * n + (y - step_y[q] + n) % n) * n + (x - step_x[q] + n) % n];
        density += f[q], ux += f[q] * (float)step_x[q], uy += f[q] * (float)step_y[q];
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = ux * (float)step_x[q] + uy * (float)step_y[q];
        float settled =
            weight[q] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[(q * n + y) * n + x] = f[q] + 0.6f * (settled - f[q]);
    }
}
