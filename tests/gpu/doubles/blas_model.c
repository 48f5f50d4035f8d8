#include "blas_model.h"

#include "control.h"

#include <gridwork/types.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
extern double_control gw_double_control;
blas_control gw_blas_control;
#pragma GCC visibility pop

struct blas_handle {
    int device, math_mode;
    void *stream;
    _Atomic size_t pending;
};

typedef struct deferred {
    blas_handle *handle;
    blas_product p;
    double alpha, beta;
} deferred;

/* The real ones fall back to device 0, which would hide a missing gw_device_make_current. */
blas_outcome blas_create(blas_handle **created)
{
    if (gw_blas_control.creation_failure != BLAS_OK) return gw_blas_control.creation_failure;
    if (gw_double_control.current_device() < 0) return BLAS_NOT_STARTED;
    *created = calloc(1, sizeof **created);
    if (!*created) return BLAS_NO_MEMORY;
    (*created)->device = gw_double_control.current_device();
    gw_blas_control.live_handles++;
    return BLAS_OK;
}

static bool is_here(const blas_handle *self)
{
    return self && self->device == gw_double_control.current_device();
}

/* A handle's workspace serves its work until that has run. */
blas_outcome blas_destroy(blas_handle *self)
{
    if (!is_here(self) || self->pending > 0) return BLAS_FAILED;
    gw_blas_control.live_handles--;
    free(self);
    return BLAS_OK;
}

blas_outcome blas_set_stream(blas_handle *self, void *stream)
{
    if (!is_here(self) || (self->pending > 0 && stream != self->stream)) return BLAS_FAILED;
    self->stream = stream;
    return BLAS_OK;
}

int *blas_math_mode(blas_handle *self)
{
    return &self->math_mode;
}

static double get(const void *array, blas_type type, int64_t at)
{
    return type == BLAS_HALF       ? gw_to_float(((const gw_half *)array)[at])
           : type == BLAS_BFLOAT16 ? gw_to_float(((const gw_bfloat16 *)array)[at])
           : type == BLAS_FLOAT    ? ((const float *)array)[at]
                                   : ((const double *)array)[at];
}

static void set(void *array, blas_type type, int64_t at, double value)
{
    if (type == BLAS_HALF) ((gw_half *)array)[at] = gw_to_half((float)value);
    if (type == BLAS_BFLOAT16) ((gw_bfloat16 *)array)[at] = gw_to_bfloat16((float)value);
    if (type == BLAS_FLOAT) ((float *)array)[at] = (float)value;
    if (type == BLAS_DOUBLE) ((double *)array)[at] = value;
}

static int64_t place(const blas_matrix *in, int64_t product, int64_t row, int64_t column)
{
    return product * in->stride + (in->is_transposed ? row * in->ld + column : column * in->ld + row);
}

static void multiply(void *context)
{
    deferred *const work = context;
    const blas_product *const p = &work->p;
    for (int each = 0; each < p->count; each++)
        for (int column = 0; column < p->n; column++)
            for (int row = 0; row < p->m; row++) {
                double sum = 0;
                for (int i = 0; i < p->k; i++) {
                    sum += get(p->a.start, p->a.type, place(&p->a, each, row, i)) *
                           get(p->b.start, p->b.type, place(&p->b, each, i, column));
                    if (!p->may_sum_in_16_bits) continue;
                    if (p->c.type == BLAS_HALF) sum = gw_to_float(gw_to_half((float)sum));
                    if (p->c.type == BLAS_BFLOAT16) sum = gw_to_float(gw_to_bfloat16((float)sum));
                }
                const int64_t at = place(&p->c, each, row, column);
                const double kept = work->beta == 0 ? 0 : work->beta * get(p->c.start, p->c.type, at);
                set((void *)p->c.start, p->c.type, at, work->alpha * sum + kept);
            }
    work->handle->pending--;
    free(work);
}

/* Leaves it pointing at the double's own bytes. */
static bool resolve(blas_matrix *self, int rows, int columns, int count)
{
    const int length = self->is_transposed ? columns : rows;
    if (self->is_transposed < 0 || self->ld < length || self->ld < 1 || self->stride < 0) return false;
    const size_t bytes = self->type == BLAS_DOUBLE ? 8 : self->type == BLAS_FLOAT ? 4 : 2;
    self->start = gw_double_control.resolve(
        self->start, (size_t)(place(self, count - 1, rows - 1, columns - 1) + 1) * bytes);
    return self->start != NULL;
}

static bool has_known_types(const blas_product *p)
{
    const blas_type input = p->a.type;
    return input != BLAS_OTHER_TYPE && p->b.type == input &&
           p->sum_type == (input == BLAS_DOUBLE ? BLAS_DOUBLE : BLAS_FLOAT) &&
           (p->c.type == input || p->c.type == p->sum_type);
}

/* Empty products are refused, as Gridwork should have none to give. */
blas_outcome blas_multiply(blas_handle *self, const blas_product *asked)
{
    blas_product p = *asked;
    if (gw_blas_control.product_failure != BLAS_OK) return gw_blas_control.product_failure;
    if (!is_here(self)) return BLAS_FAILED;
    if (!has_known_types(&p) || p.m < 1 || p.n < 1 || p.k < 1 || p.count < 1 ||
        !resolve(&p.a, p.m, p.k, p.count) || !resolve(&p.b, p.k, p.n, p.count) ||
        !resolve(&p.c, p.m, p.n, p.count))
        return BLAS_INVALID;
    deferred *const work = malloc(sizeof *work);
    if (!work) return BLAS_NO_MEMORY;
    *work = (deferred){self, p, get(p.alpha, p.sum_type, 0), get(p.beta, p.sum_type, 0)};
    self->pending++;
    gw_blas_control.products++;
    if (gw_double_control.enqueue(self->stream, multiply, work) == 0) return BLAS_OK;
    self->pending--;
    free(work);
    return BLAS_FAILED;
}
