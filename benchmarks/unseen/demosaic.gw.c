/* Bilinear demosaicing of an n x m 12-bit RGGB sensor image to RGBA bytes, through a gamma table. */
#include "both_languages.h"

GW_FUNC int raw_at(GLOBAL const uint16_t *raw, int x, int y, int width, int height)
{
    if (x < 0) x = 1;
    if (x >= width) x = width - 2;
    if (y < 0) y = 1;
    if (y >= height) y = height - 2;
    return raw[y * width + x];
}

GW_KERNEL void demosaic(GLOBAL const uint16_t *raw, GLOBAL const uint8_t *curve, GLOBAL gw_uchar4 *out, int n,
                        int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= m) return;
    int centre = raw[y * n + x];
    int horiz = raw_at(raw, x - 1, y, n, m) + raw_at(raw, x + 1, y, n, m);
    int vert = raw_at(raw, x, y - 1, n, m) + raw_at(raw, x, y + 1, n, m);
    int diag = raw_at(raw, x - 1, y - 1, n, m) + raw_at(raw, x + 1, y - 1, n, m) +
               raw_at(raw, x - 1, y + 1, n, m) + raw_at(raw, x + 1, y + 1, n, m);
    int r, g, b;
    if (y % 2 == 0 && x % 2 == 0) {
        r = centre;
        g = (horiz + vert) / 4;
        b = diag / 4;
    } else if (y % 2 == 0) {
        r = horiz / 2;
        g = centre;
        b = vert / 2;
    } else if (x % 2 == 0) {
        r = vert / 2;
        g = centre;
        b = horiz / 2;
    } else {
        r = diag / 4;
        g = (horiz + vert) / 4;
        b = centre;
    }
    gw_uchar4 pixel;
    pixel.x = curve[r];
    pixel.y = curve[g];
    pixel.z = curve[b];
    pixel.w = 255;
    out[y * n + x] = pixel;
}
