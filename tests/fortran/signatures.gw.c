/* Every kind of argument, and the names that Fortran cannot take as they are. */
#include "shapes.h"

#include <gridwork/kernel.h>

GW_KERNEL void numbers(bool yes, char c, uint16_t s, unsigned u, size_t z, colour e, gw_half h, gw_bfloat16 b,
                       double *sum)
{
    *sum = (double)((size_t)(yes + c + s) + u + z + e) + gw_to_float(h) + gw_to_float(b);
}

GW_KERNEL void structs(body Body, struct tight packed, complex z, body *out, size_t *bytes)
{
    out[1] = Body;
    out[1].place.w += z.im + (float)(packed.second + *Body.extra + Body.either.whole);
    out[1].corners[1][0] += Body.N - Body.n;
    *bytes = sizeof(body) + (size_t)out % __alignof__(body);
}

GW_KERNEL void pointers(const void *any, float *const *rows, const float (*pairs)[2], const bool *absent)
{
    rows[1][0] = (float)*(const int *)any + pairs[1][0] + (float)!absent;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): Fortran has no leading underscore either */
GW_KERNEL void _names(int n, int N, int _n, int queue, int c_ptr, int size, int *error,
                      int a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fortran_1,
                      int a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fortran_2)
{
    *error = n + 2 * N + 4 * _n + 8 * queue + 16 * c_ptr + 32 * size +
             64 * a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fortran_1 +
             128 * a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fortran_2;
}
/* NOLINTEND(bugprone-reserved-identifier) */

GW_KERNEL void a_kernel_whose_name_goes_on_well_beyond_the_sixty_three_letters(void)
{
    assert(gw_global_size(0) == 1);
}

/* The last variant is wrong, for the tuner to drop. */
GW_KERNEL GW_PARAM(STEP, 1, 2) GW_GROUP_SIZE(4) void sizes(int *out)
{
    if (gw_global_id(0) + gw_global_id(1) > 0) return;
    int *const staged = (int *)gw_dynamic_shared();
    staged[1] = STEP;
    out[0] += staged[1];
    out[1] = (int)gw_global_size(0);
    out[2] = (int)gw_global_size(1);
}

GW_KERNEL void Sizes(int *out)
{
    out[gw_global_id(0)] = (int)gw_group_size(0);
}

GW_TYPES(real, float, double);

typedef struct scale {
    real by;
} scale;

GW_KERNEL void axpy(scale a, const real *x, real *y)
{
    y[gw_global_id(0)] += a.by * x[gw_global_id(0)];
}
