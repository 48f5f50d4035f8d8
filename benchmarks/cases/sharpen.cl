kernel void sharpen(global const uchar *restrict in, global uchar *restrict out, int n, int m)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int row = min(max(y + dy, 0), n - 1), column = min(max(x + dx, 0), n - 1);
            sum += (dx == 0 && dy == 0 ? 16 : -1) * in[row * n + column];
        }
    out[y * n + x] = (uchar)min(max(sum / 8, 0), 255);
}
