/* Checks a product, puts it in the kernel's form, and picks the library for it. */
#include "libraries.h"
#include "multiply.gw.h"
#include "overlap.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t bytes;
    uint16_t kind;
} types[] = {[GW_GEMM_FLOAT] = {"float", sizeof(float), GW_VALUE_FLOAT},
             [GW_GEMM_DOUBLE] = {"double", sizeof(double), GW_VALUE_FLOAT},
             [GW_GEMM_HALF] = {"gw_half", sizeof(gw_half), GW_VALUE_HALF},
             [GW_GEMM_BFLOAT16] = {"gw_bfloat16", sizeof(gw_bfloat16), GW_VALUE_BFLOAT16}};

/* ---- The library ---- */

static gw_status library_of(const gw_device *device, const gemm_library **found)
{
    *found = NULL;
    gw_device_info info;
    const gw_status status = gw_device_get_info(device, &info);
    const char *const setting = getenv("GW_BLAS");
    if (status != GW_OK || (setting && strcmp(setting, "0") == 0)) return status;
    if (strcmp(info.backend, "cuda") == 0) *found = gw_gemm_cublas();
    if (strcmp(info.backend, "hip") == 0) *found = gw_gemm_rocblas();
    /* Whoever names an engine wants it to run. */
    return strcmp(info.backend, "cpu") == 0 && !strstr(info.name, ",engine=") ? gw_gemm_cblas(found) : GW_OK;
}

const char *gw_gemm_library(gw_device *device)
{
    const gemm_library *found;
    return library_of(device, &found) != GW_OK ? NULL : found ? found->name : "";
}

static bool suits(const gemm_library *library, const gemm_product *p)
{
    const bool is_narrow = types[p->input_type].bytes < sizeof(float);
    return library && p->k > 0 && !(is_narrow && library->substitute.run_part) &&
           (p->m | p->n | p->k | p->count | p->a.ld | p->b.ld | p->c.ld) <= INT_MAX;
}

/* ---- Checking ---- */

typedef struct matrix {
    const char *name;
    const void *start;
    gw_gemm_type type;
    size_t lines, length; /* its rows or columns as they lie in memory, and the elements in each */
    size_t ld, stride, count;
    size_t span; /* in elements; 0 where none is touched */
} matrix;

/* Gives the unset fields their values. */
static gw_status complete(matrix *self, bool is_touched, bool is_broadcast, const char *line)
{
    const char *const name = self->name;
    if (self->ld == 0) self->ld = self->length;
    if (self->ld < self->length)
        return gw_fail(GW_ERROR_INVALID, "gw_gemm: ld%s is %zu, but each %s of %s in memory has %zu elements",
                       name, self->ld, line, name, self->length);
    if (is_broadcast && self->stride != 0)
        return gw_fail(GW_ERROR_INVALID, "gw_gemm: broadcast_%s and stride_%s are both set", name, name);
    if (!is_touched) return GW_OK;

    __extension__ typedef unsigned __int128 wide;
    const size_t most = GEMM_MOST_BYTES / types[self->type].bytes;
    const wide one = (wide)(self->lines - 1) * self->ld + self->length;
    if (is_broadcast) self->count = 1;
    if (self->count == 1)
        self->stride = 0;
    else if (self->stride == 0)
        self->stride = one <= most ? self->lines * self->ld : most;
    if (one > most || one + (wide)(self->count - 1) * self->stride > most)
        return gw_fail(GW_ERROR_INVALID, "gw_gemm: %s spans more than the address space holds", name);
    self->span = (size_t)one + (self->count - 1) * self->stride;
    return GW_OK;
}

static gemm_footprint footprint_of(const matrix *self)
{
    const size_t bytes = types[self->type].bytes;
    return (gemm_footprint){self->start,      self->length * bytes, self->lines,
                            self->ld * bytes, self->count,          self->stride * bytes};
}

static gw_status check_apart(const matrix inputs[2], const matrix *c)
{
    const gemm_footprint written = footprint_of(c);
    if (gw_gemm_overlaps_itself(&written))
        return gw_fail(GW_ERROR_INVALID,
                       "gw_gemm: the matrices of c overlap one another, with stride_c %zu and ldc %zu",
                       c->stride, c->ld);
    for (const matrix *each = inputs; each < inputs + 2; each++) {
        const gemm_footprint read = footprint_of(each);
        if (each->span > 0 && gw_gemm_overlap(&written, &read))
            return gw_fail(GW_ERROR_INVALID, "gw_gemm: c and %s overlap; they must share no element",
                           each->name);
    }
    return GW_OK;
}

static gw_status check_types(gw_gemm_type input, gw_gemm_type output)
{
    if ((unsigned)input > GW_GEMM_BFLOAT16 || (unsigned)output > GW_GEMM_BFLOAT16)
        return gw_fail(GW_ERROR_INVALID, "gw_gemm: the types %d and %d are not both known", input, output);
    if (output == input || (output == GW_GEMM_FLOAT && input != GW_GEMM_DOUBLE)) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "gw_gemm: a product of %s cannot give %s", types[input].name,
                   types[output].name);
}

/* ---- Running ---- */

typedef struct call {
    gemm_product product;
    matrix inputs[2], output;
    bool wants_own_kernel;
} call;

static size_t blocks(size_t extent, size_t size)
{
    return (extent + size - 1) / size;
}

static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    (void)scratch;
    const call *const self = context;
    const gemm_product *const p = &self->product;
    if (self->output.span == 0) return GW_OK;
    const gemm_library *library = NULL;
    gw_status status = check_apart(self->inputs, &self->output);
    if (status == GW_OK && !self->wants_own_kernel) status = library_of(gw_queue_device(queue), &library);
    if (status != GW_OK || (p->k == 0 && p->beta == 1)) return status;
    const bool is_double = p->input_type == GW_GEMM_DOUBLE;
    const size_t down = blocks(p->m, is_double ? GEMM_DOUBLE_ROWS : GEMM_FLOAT_ROWS);
    return gw_launch_substitute(queue,
                                is_double ? &gw_gemm_multiply_double_kernel : &gw_gemm_multiply_float_kernel,
                                (gw_launch){.num_groups = GW_DIM(blocks(p->n, GEMM_COLUMNS), down, p->count)},
                                p, sizeof *p, suits(library, p) ? &library->substitute : NULL);
}

/* The transpose of C is the product of those of B and A. */
static void transpose(gemm_product *p)
{
    const gemm_product was = *p;
    p->m = was.n, p->n = was.m;
    p->a = was.b, p->b = was.a;
}

/* The product has all but its sizes and layouts. */
static gw_status describe(call *self, const gw_gemm_shape *shape)
{
    gemm_product *const p = &self->product;
    matrix *const a = &self->inputs[0], *const b = &self->inputs[1], *const c = &self->output;
    const size_t m = shape->m, n = shape->n, k = shape->k,
                 count = shape->batch_count ? shape->batch_count : 1;
    const bool by_columns = shape->column_major;
    const bool a_along_k = shape->transpose_a == by_columns, b_along_k = shape->transpose_b != by_columns;
    *a = (matrix){
        "a",   p->a.start, p->input_type, a_along_k ? m : k, a_along_k ? k : m, shape->lda, shape->stride_a,
        count, 0};
    *b = (matrix){
        "b",   p->b.start, p->input_type, b_along_k ? n : k, b_along_k ? k : n, shape->ldb, shape->stride_b,
        count, 0};
    *c = (matrix){"c",
                  p->c.start,
                  p->output_type,
                  by_columns ? n : m,
                  by_columns ? m : n,
                  shape->ldc,
                  shape->stride_c,
                  count,
                  0};
    if (p->input_type != GW_GEMM_DOUBLE) p->alpha = (float)p->alpha, p->beta = (float)p->beta;

    const bool writes = m > 0 && n > 0, reads = writes && k > 0 && p->alpha != 0;
    const char *const line = by_columns ? "column" : "row";
    gw_status status = complete(a, reads, shape->broadcast_a, line);
    if (status == GW_OK) status = complete(b, reads, shape->broadcast_b, line);
    if (status == GW_OK) status = complete(c, writes, false, line);

    p->m = m, p->n = n, p->k = reads ? k : 0, p->count = count;
    if (!reads) p->alpha = 0;
    p->a = (gemm_input){reads ? a->start : NULL, a->ld, a->stride, a_along_k};
    p->b = (gemm_input){reads ? b->start : NULL, b->ld, b->stride, b_along_k};
    p->c.ld = c->ld, p->c.stride = c->stride;
    if (by_columns) transpose(p);
    /* The kernel skips the rows of a block that C lacks, but not the columns. */
    if (p->n == 1 && p->c.ld == 1) {
        transpose(p);
        p->c.ld = p->n;
    }
    return status;
}

static gw_operand operand_of(const matrix *self, uint16_t flags)
{
    return (gw_operand){self->name, self->start, self->span, types[self->type].bytes, types[self->type].kind,
                        flags};
}

gw_status gw_gemm_sized(gw_queue *queue, const gw_gemm_shape *shape, size_t shape_size,
                        gw_gemm_type input_type, gw_gemm_type output_type, double alpha, const void *a,
                        const void *b, double beta, void *c)
{
    gw_gemm_shape known = {0};
    call self = {.product = {.alpha = alpha,
                             .beta = beta,
                             .a.start = a,
                             .b.start = b,
                             .c.start = c,
                             .input_type = input_type,
                             .output_type = output_type}};
    gw_status status = shape ? gw_read_struct("gw_gemm_shape", &known, sizeof known, shape, shape_size)
                             : gw_fail(GW_ERROR_INVALID, "gw_gemm: the shape is NULL");
    if (status == GW_OK) status = check_types(input_type, output_type);
    if (status == GW_OK) status = describe(&self, &known);
    if (status != GW_OK) return gw_queue_refuse(queue, status);
    self.wants_own_kernel = known.own_kernel;
    return gw_queue_run(
        queue,
        &(gw_routine){"gw_gemm", submit, &self,
                      .operands = {operand_of(&self.inputs[0], 0), operand_of(&self.inputs[1], 0),
                                   operand_of(&self.output, GW_OPERAND_WRITTEN | GW_OPERAND_HAS_GAPS)}});
}
