/* Matrix products. Link Gridwork::algorithms.
 *
 *     gw_gemm(queue, (gw_gemm_shape){.m = 64, .n = 32, .k = 128}, alpha, a, b, beta, c);
 *
 * sets C to alpha * A * B + beta * C, in the queue's order, and returns a gw_status. A and B have one type:
 *
 *     A and B        C                       sums, alpha and beta
 *     float          float                   float
 *     double         double                  double
 *     gw_half        gw_half or float        float
 *     gw_bfloat16    gw_bfloat16 or float    float
 *
 * Where beta is 0, C is not read. Where alpha or k is 0, A and B are not, and may be null pointers of their
 * type. Where m or n is 0, nothing is touched. C shares no element with A or B, though they may interleave in
 * one array.
 *
 * The work goes to cuBLAS, rocBLAS or a CBLAS where one loads, and else to a kernel of Gridwork's. So the
 * last bits differ among devices and machines. */
#ifndef GRIDWORK_GEMM_H
#define GRIDWORK_GEMM_H

#include <gridwork/gridwork.h>
#include <gridwork/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Distances are in elements. */
typedef struct gw_gemm_shape {
    size_t m, n, k;                /* A is m x k, B is k x n, and C is m x n */
    bool transpose_a, transpose_b; /* memory holds A as k x m, or B as n x k */
    bool column_major;             /* for all three; otherwise a row's elements are neighbours */
    bool broadcast_a, broadcast_b; /* every product of the batch takes the same A, or the same B */
    bool own_kernel;               /* use Gridwork's kernel, whatever library there is */
    /* From one row in memory to the next, or one column if column_major. Unset, there is no gap. */
    size_t lda, ldb, ldc;
    size_t batch_count; /* of products. Unset, there is one */
    /* From one product's matrix to the next's. Unset, it starts where a further row or column would. */
    size_t stride_a, stride_b, stride_c;
} gw_gemm_shape;

/* The library that takes this device's products, such as "cuBLAS", or "" where Gridwork's kernel takes them
 * all. It loads the library, as the first product otherwise does, and gives NULL on a failure. */
GW_API const char *gw_gemm_library(gw_device *device);

typedef enum gw_gemm_type { GW_GEMM_FLOAT, GW_GEMM_DOUBLE, GW_GEMM_HALF, GW_GEMM_BFLOAT16 } gw_gemm_type;

/* What gw_gemm calls. It also serves where the types are known only at run time. */
GW_API gw_status gw_gemm_sized(gw_queue *queue, const gw_gemm_shape *shape, size_t shape_size,
                               gw_gemm_type input_type, gw_gemm_type output_type, double alpha, const void *a,
                               const void *b, double beta, void *c);

#ifdef __cplusplus
}
#define GW_IMPL_GEMM_NAME(name) gw_gemm
#else
#define GW_IMPL_GEMM_NAME(name) gw_impl_gemm_##name
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): they are types
/* Plainer names would shadow a program's globals. */
#define GW_IMPL_GEMM(name, input, INPUT, output, OUTPUT)                                                 \
    static inline gw_status GW_IMPL_GEMM_NAME(name)(                                                     \
        gw_queue * gw_arg_queue, gw_gemm_shape gw_arg_shape, double gw_arg_alpha, const input *gw_arg_a, \
        const input *gw_arg_b, double gw_arg_beta, output *gw_arg_c)                                     \
    {                                                                                                    \
        return gw_gemm_sized(gw_arg_queue, &gw_arg_shape, sizeof gw_arg_shape, GW_GEMM_##INPUT,          \
                             GW_GEMM_##OUTPUT, gw_arg_alpha, gw_arg_a, gw_arg_b, gw_arg_beta, gw_arg_c); \
    }
// NOLINTEND(bugprone-macro-parentheses)
GW_IMPL_GEMM(float, float, FLOAT, float, FLOAT)
GW_IMPL_GEMM(double, double, DOUBLE, double, DOUBLE)
GW_IMPL_GEMM(half, gw_half, HALF, gw_half, HALF)
GW_IMPL_GEMM(half_to_float, gw_half, HALF, float, FLOAT)
GW_IMPL_GEMM(bfloat16, gw_bfloat16, BFLOAT16, gw_bfloat16, BFLOAT16)
GW_IMPL_GEMM(bfloat16_to_float, gw_bfloat16, BFLOAT16, float, FLOAT)

#ifndef __cplusplus
// clang-format off
/* The commas in a shape split it into any number of arguments. They are padded in front to 26, so that A and
 * C have known places. */
#define gw_gemm(...) GW_IMPL_GEMM_PICK(GW_IMPL_GEMM_PAD(__VA_ARGS__) __VA_ARGS__)(__VA_ARGS__)
#define GW_IMPL_C ,
#define GW_IMPL_GEMM_PAD(...) GW_IMPL_GEMM_JOIN(__VA_ARGS__, \
    GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, \
    GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, \
    GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C, GW_IMPL_C)
#define GW_IMPL_GEMM_JOIN(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, ...) \
    a b c d e f g h i j k l m n o p q r s t u v w x y z
#define GW_IMPL_GEMM_PICK(...) GW_IMPL_GEMM_FOR(__VA_ARGS__)
#define GW_IMPL_GEMM_FOR(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, A, B, beta, C) \
    _Generic(((void)sizeof(struct { char unused; _Static_assert(GW_IMPL_GEMM_FITS(A, B, C), \
        "gw_gemm: a and b must have one type, which suits that of c"); }), (C)), \
        double *: gw_impl_gemm_double, gw_half *: gw_impl_gemm_half, \
        gw_bfloat16 *: gw_impl_gemm_bfloat16, \
        float *: _Generic(A, default: gw_impl_gemm_float, \
            gw_half *: gw_impl_gemm_half_to_float, const gw_half *: gw_impl_gemm_half_to_float, \
            gw_bfloat16 *: gw_impl_gemm_bfloat16_to_float, \
            const gw_bfloat16 *: gw_impl_gemm_bfloat16_to_float))
/* Older C compilers only warn of a pointer to another type. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type */
#define GW_IMPL_GEMM_IS(p, T) _Generic(p, T *: 1, const T *: 1, void *: 1, const void *: 1, default: 0)
#define GW_IMPL_GEMM_ARE(A, B, T) (GW_IMPL_GEMM_IS(A, T) && GW_IMPL_GEMM_IS(B, T))
#define GW_IMPL_GEMM_FITS(A, B, C) _Generic(C, double *: GW_IMPL_GEMM_ARE(A, B, double), \
    gw_half *: GW_IMPL_GEMM_ARE(A, B, gw_half), gw_bfloat16 *: GW_IMPL_GEMM_ARE(A, B, gw_bfloat16), \
    default: _Generic(A, default: GW_IMPL_GEMM_ARE(A, B, float), \
        gw_half *: GW_IMPL_GEMM_IS(B, gw_half), const gw_half *: GW_IMPL_GEMM_IS(B, gw_half), \
        gw_bfloat16 *: GW_IMPL_GEMM_IS(B, gw_bfloat16), const gw_bfloat16 *: GW_IMPL_GEMM_IS(B, gw_bfloat16)))
// clang-format on
#endif

#endif
