/* The new stress at n integration points after a strain increment: von Mises radial return with
 * power-law hardening, in at most m Newton iterations. */
#include "plasticity.h"
#include "both_languages.h"

GW_KERNEL void plasticity(GLOBAL const material_point *points, GLOBAL const double *strain,
                          GLOBAL const metal *metals, GLOBAL float *stress, int n, int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n) return;

    GLOBAL const material_point *p = &points[i];
    GLOBAL const double *de = strain + 6 * i;
    metal mat = metals[p->material];
    double volume = de[0] + de[1] + de[2];
    double mean = (p->stress[0] + p->stress[1] + p->stress[2]) / 3.0;
    double s[6], norm2 = 0.0;
    for (int k = 0; k < 3; k++) {
        s[k] = p->stress[k] - mean + 2.0 * mat.shear * (de[k] - volume / 3.0);
        s[k + 3] = p->stress[k + 3] + mat.shear * de[k + 3];
        norm2 += s[k] * s[k] + 2.0 * s[k + 3] * s[k + 3];
    }
    double trial = sqrt(1.5 * norm2);

    double flow = 0.0;
    for (int iteration = 0; iteration < m; iteration++) {
        double base = 1.0 + mat.hardening * (p->plastic_strain + flow);
        double limit = mat.yield * pow(base, mat.exponent);
        double residual = trial - 3.0 * mat.shear * flow - limit;
        if (residual < 1e-9 * mat.yield) break;
        flow += residual / (3.0 * mat.shear + limit * mat.exponent * mat.hardening / base);
    }
    double scale = flow > 0.0 ? 1.0 - 3.0 * mat.shear * flow / trial : 1.0;
    mean += mat.bulk * volume;
    for (int k = 0; k < 6; k++) stress[6 * i + k] = (float)(scale * s[k] + (k < 3 ? mean : 0.0));
}
