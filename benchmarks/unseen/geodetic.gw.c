/* Converts n earth-centred positions to WGS 84 latitude, longitude and height, in at most m iterations. */
#include "both_languages.h"

GW_KERNEL void geodetic(GLOBAL const double *ecef, GLOBAL float *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const double a = 6378137.0, e2 = 6.69437999014e-3, to_degrees = 57.29577951308232;
    const double x = ecef[3 * i], y = ecef[3 * i + 1], z = ecef[3 * i + 2];
    const double p = sqrt(x * x + y * y);
    double lat = atan2(z, p * (1.0 - e2));
    double height = 0;
    for (int k = 0; k < m; k++) {
        double s = sin(lat);
        double radius = a / sqrt(1.0 - e2 * s * s);
        height = p / cos(lat) - radius;
        double next = atan2(z, p * (1.0 - e2 * radius / (radius + height)));
        double change = fabs(next - lat);
        lat = next;
        if (change < 1e-12) break;
    }
    out[3 * i] = (float)(lat * to_degrees);
    out[3 * i + 1] = (float)(atan2(y, x) * to_degrees);
    out[3 * i + 2] = (float)height;
}
