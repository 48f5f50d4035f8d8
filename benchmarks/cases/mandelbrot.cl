kernel void mandelbrot(global int *restrict out, int n, int m)
{
    int px = get_global_id(0), py = get_global_id(1), it = 0;
    float step = 3.0f / n, cx = px * step - 2.0f, cy = py * step - 1.5f, x = 0.0f, y = 0.0f;
    while (it < m && x * x + y * y <= 4.0f) {
        float t = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = t;
        it++;
    }
    out[py * n + px] = it;
}
