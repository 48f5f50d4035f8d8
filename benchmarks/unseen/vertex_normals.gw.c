/* Adds the area-weighted normal of each of n triangles to its three vertices. */
#include "both_languages.h"

GW_KERNEL void vertex_normals(GLOBAL const float *positions, GLOBAL const int *indices, GLOBAL float *normals,
                              int n, int m)
{
    int t = (int)gw_global_id(0);
    if (t >= n) return;

    int a = indices[3 * t], b = indices[3 * t + 1], c = indices[3 * t + 2];
    float u[3], v[3];
    for (int k = 0; k < 3; k++) {
        u[k] = positions[3 * b + k] - positions[3 * a + k];
        v[k] = positions[3 * c + k] - positions[3 * a + k];
    }
    float nx = u[1] * v[2] - u[2] * v[1];
    float ny = u[2] * v[0] - u[0] * v[2];
    float nz = u[0] * v[1] - u[1] * v[0];
    for (int corner = 0; corner < 3; corner++) {
        int vertex = indices[3 * t + corner];
        gw_atomic_add(&normals[3 * vertex], nx);
        gw_atomic_add(&normals[3 * vertex + 1], ny);
        gw_atomic_add(&normals[3 * vertex + 2], nz);
    }
}
