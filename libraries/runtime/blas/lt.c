/* cuBLASLt's descriptors and its product. */
#include "calls.h"

#include <stdlib.h>
#include <string.h>

/* ---- Descriptors ---- */

enum { UNSET_TYPE = -1 };

typedef struct cublasLtMatmulDescOpaque_t {
    int32_t compute_type, scale_type, pointer_mode, transa, transb, bias_type;
    uint32_t epilogue;
    void *bias, *aux;
    int64_t bias_stride, aux_ld, aux_stride;
} description;

typedef struct cublasLtMatrixLayoutOpaque_t {
    int32_t type, order, count;
    uint64_t rows, columns;
    int64_t ld, stride;
} layout;

/* Nothing heeds these. */
typedef struct cublasLtMatmulPreferenceOpaque_t {
    uint64_t workspace_bytes;
    uint32_t alignments[4];
} preferences;

typedef struct field {
    size_t offset, bytes;
} field;

#define FIELD(type, name) {offsetof(type, name), sizeof(((type *)0)->name)}

static const field description_fields[] = {
    [CUBLASLT_MATMUL_DESC_COMPUTE_TYPE] = FIELD(description, compute_type),
    [CUBLASLT_MATMUL_DESC_SCALE_TYPE] = FIELD(description, scale_type),
    [CUBLASLT_MATMUL_DESC_POINTER_MODE] = FIELD(description, pointer_mode),
    [CUBLASLT_MATMUL_DESC_TRANSA] = FIELD(description, transa),
    [CUBLASLT_MATMUL_DESC_TRANSB] = FIELD(description, transb),
    [CUBLASLT_MATMUL_DESC_EPILOGUE] = FIELD(description, epilogue),
    [CUBLASLT_MATMUL_DESC_BIAS_POINTER] = FIELD(description, bias),
    [CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE] = FIELD(description, bias_stride),
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER] = FIELD(description, aux),
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD] = FIELD(description, aux_ld),
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE] = FIELD(description, aux_stride),
    [CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE] = FIELD(description, bias_type)};
static const field layout_fields[] = {[CUBLASLT_MATRIX_LAYOUT_TYPE] = FIELD(layout, type),
                                      [CUBLASLT_MATRIX_LAYOUT_ORDER] = FIELD(layout, order),
                                      [CUBLASLT_MATRIX_LAYOUT_ROWS] = FIELD(layout, rows),
                                      [CUBLASLT_MATRIX_LAYOUT_COLS] = FIELD(layout, columns),
                                      [CUBLASLT_MATRIX_LAYOUT_LD] = FIELD(layout, ld),
                                      [CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = FIELD(layout, count),
                                      [CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET] = FIELD(layout, stride)};
static const field preferences_fields[] = {
    [CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES] = FIELD(preferences, workspace_bytes),
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES] = FIELD(preferences, alignments[0]),
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES] = FIELD(preferences, alignments[1]),
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES] = FIELD(preferences, alignments[2]),
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES] = FIELD(preferences, alignments[3])};

static cublasStatus_t set(const char *name, void *self, field known, const void *value, size_t bytes)
{
    REQUIRE(name, self != NULL && value != NULL);
    if (known.bytes == 0 || bytes != known.bytes)
        return gw_blas_refuse(name, "a known attribute, and its size");
    memcpy((char *)self + known.offset, value, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

/* With no room, it gives only the size. */
static cublasStatus_t get(const char *name, const void *self, field known, void *value, size_t room,
                          size_t *bytes)
{
    REQUIRE(name, self != NULL && (room > 0 ? value != NULL : bytes != NULL));
    if (known.bytes == 0 || (room > 0 && room != known.bytes))
        return gw_blas_refuse(name, "a known attribute, and its size");
    if (room > 0) memcpy(value, (const char *)self + known.offset, room);
    if (bytes) *bytes = known.bytes;
    return CUBLAS_STATUS_SUCCESS;
}

#define FIELD_OF(fields, attribute) \
    ((attribute) < sizeof(fields) / sizeof(field) ? (fields)[attribute] : (field){0})
#define DEFINE_OBJECT(Object, Attribute, fields)                                                  \
    cublasStatus_t cublasLt##Object##Destroy(cublasLt##Object##_t self)                           \
    {                                                                                             \
        free(self);                                                                               \
        return CUBLAS_STATUS_SUCCESS;                                                             \
    }                                                                                             \
    cublasStatus_t cublasLt##Object##SetAttribute(cublasLt##Object##_t self, Attribute attribute, \
                                                  const void *value, size_t bytes)                \
    {                                                                                             \
        return set(__func__, self, FIELD_OF(fields, attribute), value, bytes);                    \
    }                                                                                             \
    cublasStatus_t cublasLt##Object##GetAttribute(cublasLt##Object##_t self, Attribute attribute, \
                                                  void *value, size_t room, size_t *bytes)        \
    {                                                                                             \
        return get(__func__, self, FIELD_OF(fields, attribute), value, room, bytes);              \
    }
DEFINE_OBJECT(MatmulDesc, cublasLtMatmulDescAttributes_t, description_fields)
DEFINE_OBJECT(MatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_fields)
DEFINE_OBJECT(MatmulPreference, cublasLtMatmulPreferenceAttributes_t, preferences_fields)

#define RETURN_CREATED(...)                \
    REQUIRE(__func__, created != NULL);    \
    *created = malloc(sizeof **created);   \
    if (*created) **created = __VA_ARGS__; \
    return *created ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *created, cublasComputeType_t compute_type,
                                        cudaDataType scale_type)
{
    RETURN_CREATED((description){(int32_t)compute_type, (int32_t)scale_type, .bias_type = UNSET_TYPE,
                                 .epilogue = CUBLASLT_EPILOGUE_DEFAULT});
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *created, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t ld)
{
    RETURN_CREATED((layout){(int32_t)type, CUBLASLT_ORDER_COL, 1, rows, columns, ld, 0});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *created)
{
    RETURN_CREATED((preferences){0, {256, 256, 256, 256}});
}

/* ---- The product ---- */

/* A bit of a cublasLtEpilogue_t. */
enum { WITH_AUX = CUBLASLT_EPILOGUE_GELU_AUX & ~CUBLASLT_EPILOGUE_GELU };

typedef struct matmul {
    blas_call call;
    blas_product product;
    blas_product
        gradient; /* of the bias: the sums along a matrix's rows. It has no rows where none is asked for */
} matmul;

/* The matrix must be `rows` x `columns` after the operation. A lone one serves the whole batch. */
static cublasStatus_t read_layout(const char *name, const layout *given, int32_t operation, size_t rows,
                                  size_t columns, size_t count, blas_view *read)
{
    const bool is_transposed = operation != CUBLAS_OP_N, is_by_rows = given->order == CUBLASLT_ORDER_ROW;
    REQUIRE(name, operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C);
    if (given->rows != (is_transposed ? columns : rows) ||
        given->columns != (is_transposed ? rows : columns) ||
        (given->count != 1 && (size_t)given->count != count))
        return gw_blas_refuse(name, "layouts whose sizes and batches agree");
    if (given->rows > INT64_MAX || given->columns > INT64_MAX ||
        given->ld < (int64_t)(is_by_rows ? given->columns : given->rows))
        return gw_blas_refuse(name, "leading dimensions that cover the matrices");
    *read = (blas_view){NULL, 1, given->ld, given->count > 1 ? given->stride : 0, .kind = BLAS_STRIDED};
    if (is_transposed != is_by_rows) *read = gw_blas_transposed(*read);
    return gw_blas_find_type((cudaDataType)given->type, &read->type) &&
                   (is_by_rows || given->order == CUBLASLT_ORDER_COL)
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_NOT_SUPPORTED;
}

static blas_product row_sums(const blas_view *of, size_t rows, size_t columns, size_t count, blas_view out)
{
    return (blas_product){.sum = {rows, 1, count, .alpha.value = 1, .out = out},
                          .depth = columns,
                          .a = *of,
                          .b = {.type = of->type, .kind = BLAS_ONES}};
}

static cublasStatus_t read_epilogue(matmul *self, const description *given)
{
    const blas_product *const p = &self->product;
    blas_sum *const s = &self->product.sum;
    const bool is_double = s->out.type == GW_GEMM_DOUBLE;
    blas_view bias = {given->bias, 1, 0, given->bias_stride, s->out.type, BLAS_STRIDED};
    if (given->bias_type != UNSET_TYPE && (!gw_blas_find_type((cudaDataType)given->bias_type, &bias.type) ||
                                           (bias.type == GW_GEMM_DOUBLE) != is_double))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const blas_view b_transposed = gw_blas_transposed(p->b);
    switch (given->epilogue) {
    case CUBLASLT_EPILOGUE_DEFAULT:
    case CUBLASLT_EPILOGUE_BIAS: break;
    case CUBLASLT_EPILOGUE_RELU:
    case CUBLASLT_EPILOGUE_RELU_BIAS: s->finish = BLAS_RELU; break;
    case CUBLASLT_EPILOGUE_GELU:
    case CUBLASLT_EPILOGUE_GELU_BIAS:
    case CUBLASLT_EPILOGUE_GELU_AUX:
    case CUBLASLT_EPILOGUE_GELU_AUX_BIAS: s->finish = BLAS_GELU; break;
    case CUBLASLT_EPILOGUE_DGELU_BGRAD:
        self->gradient = row_sums(&s->out, s->rows, s->columns, s->count, bias);
        __attribute__((fallthrough));
    case CUBLASLT_EPILOGUE_DGELU: s->finish = BLAS_GELU_GRADIENT; break;
    case CUBLASLT_EPILOGUE_BGRADA: self->gradient = row_sums(&p->a, s->rows, p->depth, s->count, bias); break;
    case CUBLASLT_EPILOGUE_BGRADB:
        self->gradient = row_sums(&b_transposed, s->columns, p->depth, s->count, bias);
        break;
    default: return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    if (given->epilogue & CUBLASLT_EPILOGUE_BIAS) s->bias = bias;
    if (given->epilogue & WITH_AUX) {
        if (given->aux_ld < (int64_t)s->rows)
            return gw_blas_refuse(self->call.name, "an EPILOGUE_AUX_LD that covers the rows");
        s->extra = (blas_view){given->aux, 1, given->aux_ld, given->aux_stride, s->out.type, BLAS_STRIDED};
    }
    return is_double && s->finish != BLAS_PLAIN && s->finish != BLAS_RELU ? CUBLAS_STATUS_NOT_SUPPORTED
                                                                          : CUBLAS_STATUS_SUCCESS;
}

/* The arrays are for A, B, C and D. */
static cublasStatus_t describe(matmul *self, cublasLtHandle_t handle, const description *given,
                               const layout *const layouts[4], const void *const starts[4])
{
    const char *const name = self->call.name;
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!given || !layouts[0] || !layouts[1] || !layouts[2] || !layouts[3])
        return gw_blas_refuse(name, "all five descriptors");
    if (layouts[3]->count < 0) return gw_blas_refuse(name, "a batch count that is not negative");
    blas_product *const p = &self->product;
    blas_sum *const s = &p->sum;
    s->rows = layouts[3]->rows, s->columns = layouts[3]->columns, s->count = (size_t)layouts[3]->count;
    p->depth = given->transa == CUBLAS_OP_N ? layouts[0]->columns : layouts[0]->rows;
    TRY(read_layout(name, layouts[0], given->transa, s->rows, p->depth, s->count, &p->a));
    TRY(read_layout(name, layouts[1], given->transb, p->depth, s->columns, s->count, &p->b));
    TRY(read_layout(name, layouts[2], CUBLAS_OP_N, s->rows, s->columns, s->count, &s->y));
    TRY(read_layout(name, layouts[3], CUBLAS_OP_N, s->rows, s->columns, s->count, &s->out));
    p->a.start = starts[0], p->b.start = starts[1], s->y.start = starts[2], s->out.start = starts[3];

    gw_gemm_type scale_type;
    self->call.has_device_scalars = given->pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    if (!gw_blas_find_scalar_type(given->compute_type, &self->call.type) ||
        !gw_blas_find_type((cudaDataType)given->scale_type, &scale_type) || scale_type != self->call.type ||
        !gw_blas_has_known_types(p, scale_type) ||
        (!self->call.has_device_scalars && given->pointer_mode != CUBLASLT_POINTER_MODE_HOST))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return read_epilogue(self, given);
}

/* There is one algorithm, which needs no workspace. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout,
    cublasLtMatrixLayout_t b_layout, cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t *results, int *count)
{
    REQUIRE(__func__, preference != NULL && wanted > 0 && results != NULL && count != NULL);
    *count = 0;
    TRY(describe(&(matmul){.call.name = __func__}, handle, operation,
                 (const layout *[]){a_layout, b_layout, c_layout, d_layout}, (const void *[4]){0}));
    *results = (cublasLtMatmulHeuristicResult_t){.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
    *count = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspace_bytes,
                              cudaStream_t stream)
{
    (void)algo, (void)workspace, (void)workspace_bytes;
    matmul self = {.call = {.name = __func__, .stream = stream}};
    TRY(describe(&self, handle, operation, (const layout *[]){a_layout, b_layout, c_layout, d_layout},
                 (const void *[]){a, b, c, d}));
    TRY(gw_blas_read_scalar(&self.call, alpha, &self.product.sum.alpha));
    TRY(gw_blas_read_scalar(&self.call, beta, &self.product.sum.beta));
    TRY(gw_blas_multiply(&self.call, self.product));
    return gw_blas_multiply(&self.call, self.gradient);
}
