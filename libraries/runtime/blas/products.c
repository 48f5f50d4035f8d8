/* Runs any product through gw_gemm. What that cannot take, such as a list of pointers, a negative increment
 * or a scalar on the device, passes through scratch memory. */
#include "calls.h"

/* A batch passes in rounds of about this much. */
enum { ROUND_BYTES = 64 << 20, ALIGNMENT = 256 };

/* A view, in gw_gemm's terms. */
typedef struct layout {
    bool is_usable, is_by_columns;
    size_t ld;
} layout;

typedef struct plan {
    blas_product p;
    size_t round;     /* how many products go at once */
    size_t staged[3]; /* the scratch memory for that many of A, B and the product; 0 where none is needed */
} plan;

static layout layout_of(const blas_view *view, size_t rows, size_t columns)
{
    const int64_t down = rows > 1 ? view->row_step : 1,
                  across = columns > 1 ? view->column_step : (int64_t)rows;
    if (view->kind != BLAS_STRIDED || view->matrix_step < 0) return (layout){0};
    if (down == 1 && across >= (int64_t)rows) return (layout){true, true, (size_t)across};
    return (layout){(columns == 1 || across == 1) && down >= (int64_t)columns, false, (size_t)down};
}

static bool is_same(const blas_view *one, const blas_view *other)
{
    return one->start == other->start && one->row_step == other->row_step &&
           one->column_step == other->column_step && one->matrix_step == other->matrix_step &&
           one->type == other->type;
}

static gw_gemm_type sum_type(const blas_product *p)
{
    return p->a.type == GW_GEMM_DOUBLE ? GW_GEMM_DOUBLE : GW_GEMM_FLOAT;
}

static bool has_epilogue(const blas_sum *s)
{
    return s->finish != BLAS_PLAIN || s->bias.kind != BLAS_ABSENT;
}

/* An epilogue needs the sums before they are rounded. */
static bool can_write_in_place(const blas_product *p)
{
    const blas_sum *const s = &p->sum;
    return !s->alpha.on_device && !s->beta.on_device && layout_of(&s->out, s->rows, s->columns).is_usable &&
           (s->beta.value == 0 || is_same(&s->y, &s->out)) &&
           (s->out.type == sum_type(p) || (s->out.type == p->a.type && !has_epilogue(s)));
}

static gw_status call_gemm(gw_queue *queue, const blas_product *p, const blas_view *c, double alpha,
                           double beta)
{
    const size_t m = p->sum.rows, n = p->sum.columns, k = p->depth;
    const layout of_a = layout_of(&p->a, m, k), of_b = layout_of(&p->b, k, n), of_c = layout_of(c, m, n);
    const gw_gemm_shape shape = {.m = m,
                                 .n = n,
                                 .k = k,
                                 .transpose_a = of_a.is_by_columns != of_c.is_by_columns,
                                 .transpose_b = of_b.is_by_columns != of_c.is_by_columns,
                                 .column_major = of_c.is_by_columns,
                                 .broadcast_a = p->a.matrix_step == 0,
                                 .broadcast_b = p->b.matrix_step == 0,
                                 .lda = k ? of_a.ld : 0,
                                 .ldb = k ? of_b.ld : 0,
                                 .ldc = of_c.ld,
                                 .batch_count = p->sum.count,
                                 .stride_a = (size_t)p->a.matrix_step,
                                 .stride_b = (size_t)p->b.matrix_step,
                                 .stride_c = (size_t)c->matrix_step};
    return gw_gemm_sized(queue, &shape, sizeof shape, p->a.type, c->type, alpha, p->a.start, p->b.start, beta,
                         (void *)c->start);
}

static blas_view packed(void *start, gw_gemm_type type, size_t rows, size_t columns)
{
    return (blas_view){start, 1, (int64_t)rows, (int64_t)(rows * columns), type, BLAS_STRIDED};
}

/* Leaves the view at the copy. */
static gw_status stage(gw_queue *queue, blas_view *view, size_t rows, size_t columns, size_t count,
                       void *scratch)
{
    const blas_sum copy = {rows,       columns,
                           count,      .alpha.value = 1,
                           .x = *view, .out = packed(scratch, view->type, rows, columns)};
    *view = copy.out;
    return gw_blas_launch_sum(queue, &copy);
}

static gw_status run_round(gw_queue *queue, blas_product p, const size_t staged[3], char *scratch)
{
    blas_sum *const s = &p.sum;
    gw_status status = staged[0] ? stage(queue, &p.a, s->rows, p.depth, s->count, scratch) : GW_OK;
    if (status == GW_OK && staged[1])
        status = stage(queue, &p.b, p.depth, s->columns, s->count, scratch + staged[0]);
    if (status != GW_OK) return status;
    if (staged[2]) {
        s->x = packed(scratch + staged[0] + staged[1], sum_type(&p), s->rows, s->columns);
        status = call_gemm(queue, &p, &s->x, 1, 0);
    } else {
        status = call_gemm(queue, &p, &s->out, s->alpha.value, s->beta.value);
        if (!has_epilogue(s)) return status;
        s->x = s->out, s->alpha.value = 1, s->beta.value = 0;
    }
    return status != GW_OK ? status : gw_blas_launch_sum(queue, s);
}

static void skip_matrices(blas_view *view, size_t count)
{
    const int64_t step = view->kind == BLAS_LISTED
                             ? (int64_t)sizeof(void *)
                             : view->matrix_step * (int64_t)gw_blas_bytes_of(view->type);
    if (view->start) view->start = (const char *)view->start + (int64_t)count * step;
}

static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    const plan *const self = context;
    gw_status status = GW_OK;
    for (size_t done = 0, total = self->p.sum.count; done < total && status == GW_OK; done += self->round) {
        blas_product p = self->p;
        blas_view *const views[] = {&p.a, &p.b, &p.sum.y, &p.sum.bias, &p.sum.extra, &p.sum.out};
        for (size_t i = 0; i < sizeof views / sizeof *views; i++) skip_matrices(views[i], done);
        p.sum.count = total - done < self->round ? total - done : self->round;
        status = run_round(queue, p, self->staged, scratch);
    }
    return status;
}

/* It stops at more than any device has. */
static size_t bytes_of_matrix(size_t rows, size_t columns, gw_gemm_type type)
{
    const size_t most = (size_t)1 << 56;
    return (columns > most / rows ? most : rows * columns) * gw_blas_bytes_of(type);
}

static gw_status run(gw_queue *queue, const void *data)
{
    const blas_product *const p = data;
    const blas_sum *const s = &p->sum;
    const size_t m = s->rows, n = s->columns, k = p->depth;
    plan self = {*p, s->count, {0}};
    if (k > 0 && !layout_of(&p->a, m, k).is_usable) self.staged[0] = bytes_of_matrix(m, k, p->a.type);
    if (k > 0 && !layout_of(&p->b, k, n).is_usable) self.staged[1] = bytes_of_matrix(k, n, p->b.type);
    if (!can_write_in_place(p)) self.staged[2] = bytes_of_matrix(m, n, sum_type(p));
    const size_t each = self.staged[0] + self.staged[1] + self.staged[2];
    if (each > ROUND_BYTES / s->count) self.round = 1 + ROUND_BYTES / each;
    for (size_t i = 0; i < 3; i++)
        self.staged[i] = (self.staged[i] * self.round + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    const bool reads_c = gw_blas_is_read(&s->y, &s->beta) && !is_same(&s->y, &s->out);
    return gw_queue_run(
        queue, &(gw_routine){p->name,
                             submit,
                             &self,
                             self.staged[0] + self.staged[1] + self.staged[2],
                             {gw_blas_operand("A", &p->a, m, k, s->count, false),
                              gw_blas_operand("B", &p->b, k, n, s->count, false),
                              gw_blas_operand("C", &s->y, reads_c ? m : 0, n, s->count, false),
                              gw_blas_operand("bias", &s->bias, m, n, s->count, false),
                              gw_blas_operand("aux", &s->extra, m, n, s->count, s->finish == BLAS_GELU),
                              gw_blas_operand("output", &s->out, m, n, s->count, true)}});
}

bool gw_blas_has_known_types(const blas_product *product, gw_gemm_type scalar_type)
{
    const gw_gemm_type input = product->a.type, output = product->sum.out.type;
    if (product->b.type != input || product->sum.y.type != output) return false;
    if (scalar_type == GW_GEMM_HALF) return input == GW_GEMM_HALF && output == GW_GEMM_HALF;
    return scalar_type == sum_type(product) && (output == input || output == scalar_type);
}

cublasStatus_t gw_blas_multiply(const blas_call *call, blas_product product)
{
    const blas_sum *const s = &product.sum;
    if (s->rows == 0 || s->columns == 0 || s->count == 0) return CUBLAS_STATUS_SUCCESS;
    if (s->count > 1 && s->out.kind == BLAS_STRIDED && s->out.matrix_step == 0)
        return gw_blas_refuse(call->name, "a stride between its results");
    product.name = call->name;
    if (!s->alpha.on_device && s->alpha.value == 0) product.depth = 0;
    return gw_blas_submit(call, run, &product, sizeof product);
}
