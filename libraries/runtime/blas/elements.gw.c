#include "elements.h"

#include <gridwork/kernel.h>

GW_FUNC double vector_element(const blas_view *from, uint32_t index)
{
    const int64_t at = index * from->row_step;
    return from->type == GW_GEMM_DOUBLE ? ((const double *)from->start)[at]
                                        : ((const float *)from->start)[at];
}

/* A power of two near the largest magnitude. */
GW_FUNC double scale_of(const blas_part *largest)
{
    if (!largest || !(largest->value >= 0 && largest->value <= DBL_MAX)) return 1;
    const uint64_t exponent = UINT64_C(0x7ff) << 52;
    return gw_max(gw_bits_to_double(gw_double_to_bits(largest->value) & exponent), DBL_MIN);
}

/* Sums are doubles for floats too, which then cannot overflow. The first of equal extremes wins. */
GW_KERNEL GW_GROUP_SIZE(BLAS_GROUP) void reduce(blas_reduction r)
{
    const bool seeks = r.measure == BLAS_LARGEST || r.measure == BLAS_SMALLEST;
    const double scale = scale_of(r.largest), shrink = 1 / scale;
    const uint32_t first = gw_group_id(0) * r.share, end = gw_min(first + r.share, r.count);
    double sum = 0, best = -INFINITY;
    uint32_t index = UINT32_MAX;
    for (uint32_t i = first + gw_local_id(0); i < end; i += BLAS_GROUP) {
        double value = r.earlier ? r.earlier[i].value : vector_element(&r.x, i);
        if (!r.earlier)
            value = r.measure == BLAS_DOT        ? value * vector_element(&r.y, i)
                    : r.measure == BLAS_NORM     ? value * shrink * (value * shrink)
                    : r.measure == BLAS_SMALLEST ? -fabs(value)
                                                 : fabs(value);
        sum += value;
        if (seeks && (value > best || (value == best && index == UINT32_MAX))) {
            best = value;
            index = r.earlier ? r.earlier[i].index : i;
        }
    }
    blas_part found = {0, 0};
    if (seeks) {
        found.value = gw_reduce(gw_this_group(), best, GW_MAX);
        found.index = gw_reduce(gw_this_group(), best == found.value ? index : UINT32_MAX, GW_MIN);
    } else {
        found.value = gw_reduce(gw_this_group(), sum, GW_ADD);
    }
    if (gw_local_id(0) != 0) return;

    r.parts[gw_group_id(0)] = found;
    if (!r.result) return;
    const double result = r.measure == BLAS_NORM ? sqrt(found.value) * scale : found.value;
    if (seeks) /* from 1, which is also the answer where all are NaNs */
        *(int *)r.result = r.count == 0 ? 0 : found.index == UINT32_MAX ? 1 : (int)found.index + 1;
    else if (r.x.type == GW_GEMM_DOUBLE)
        *(double *)r.result = result;
    else
        *(float *)r.result = (float)result;
}

GW_TYPES(real, float, double);
#include <gridwork/internal/gemm_elements.h>

GW_FUNC void *own_array(const blas_view *view)
{
    return view->kind == BLAS_LISTED ? ((void *const *)view->start)[gw_group_id(2)] : (void *)view->start;
}

GW_FUNC int64_t own_place(const blas_view *view)
{
    return (int64_t)gw_global_id(0) * view->row_step + (int64_t)gw_group_id(1) * view->column_step +
           (int64_t)gw_group_id(2) * view->matrix_step;
}

GW_FUNC real get(const blas_view *from)
{
    return from->kind == BLAS_ONES ? 1 : load_element(own_array(from), from->type, own_place(from));
}

GW_FUNC void set(const blas_view *to, real value)
{
    store_element(own_array(to), to->type, own_place(to), value);
}

GW_FUNC real value_of(const blas_scalar *scalar)
{
    return scalar->on_device ? load_element(scalar->on_device, scalar->type, 0) : (real)scalar->value;
}

/* GELU in its usual approximation, x (1 + tanh u) / 2, which is x times the logistic function of 2u. */
GW_FUNC float gelu(float x, bool wants_gradient)
{
    const float linear = 1.5957691216f, cubic = linear * 0.044715f;
    const float gate = 1 / (1 + exp(-x * (linear + cubic * x * x)));
    return wants_gradient ? gate + gate * (1 - gate) * x * (linear + 3 * cubic * x * x) : x * gate;
}

GW_KERNEL GW_GROUP_SIZE(BLAS_GROUP) void add(blas_sum s)
{
    if (gw_global_id(0) >= s.rows) return;
    const real alpha = value_of(&s.alpha), beta = value_of(&s.beta);
    real value = 0;
    if (alpha != 0) value = get(&s.x);
    if (alpha != 0 && alpha != 1) value *= alpha; /* a copy keeps every bit */
    if (beta != 0) value = (alpha != 0 ? value : (real)-0.0) + beta * get(&s.y);
    if (s.bias.kind != BLAS_ABSENT) value += get(&s.bias);

    if (s.extra.kind != BLAS_ABSENT && s.finish != BLAS_GELU_GRADIENT)
        set(&s.extra, s.finish == BLAS_SWAP ? get(&s.out) : value);
    if (s.finish == BLAS_RELU) value = value < 0 ? 0 : value;
    if (sizeof(real) == sizeof(float) && (s.finish == BLAS_GELU || s.finish == BLAS_GELU_GRADIENT)) {
        const bool is_gradient = s.finish == BLAS_GELU_GRADIENT;
        value = (is_gradient ? value : 1) * gelu((float)(is_gradient ? get(&s.extra) : value), is_gradient);
    }
    set(&s.out, value);
}
