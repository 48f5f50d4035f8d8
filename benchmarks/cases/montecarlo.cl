static float draw(uint *state)
{
    *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
    return ((float)(int)(*state >> 9) + 0.5f) / 8388608.0f;
}

kernel void montecarlo(global const uint *restrict seeds, global float *restrict out, int n, int m)
{
    int i = get_global_id(0);
    if (i >= n) return;
    uint state = seeds[i] + 1;
    float price = 100.0f, sum = 0.0f;
    for (int step = 0; step < m; step++) {
        float radius = sqrt(-2.0f * log(draw(&state)));
        price *= exp(0.0005f + 0.02f * radius * cos(6.2831853f * draw(&state)));
        sum += price;
    }
    out[i] = sum / (float)m;
}
