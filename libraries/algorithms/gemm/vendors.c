/* cuBLAS and rocBLAS. Both are column-major, so they compute the transpose of C from those of B and A. */
#include "libraries.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct vendor {
    gemm_library library;
    atomic_bool is_usable;
    int out_of_memory; /* its status for that */
    int (*create)(void **handle), (*destroy)(void *handle), (*set_stream)(void *handle, void *stream);
} vendor;

/* Alpha or beta, in the type of the sums. */
typedef union scalar {
    float narrow;
    double wide;
} scalar;

static scalar scalar_of(const gemm_product *p, double value)
{
    return p->input_type == GW_GEMM_DOUBLE ? (scalar){.wide = value} : (scalar){.narrow = (float)value};
}

/* A library that cannot start, as with a driver that is too old for it, is not tried again. */
static gw_status open_handle(vendor *self, void *stream, void **handle)
{
    int status = self->create(handle);
    if (status == 0) {
        status = self->set_stream(*handle, stream);
        if (status != 0) self->destroy(*handle);
    }
    if (status != 0 && status != self->out_of_memory) self->is_usable = false;
    return status == 0 ? GW_OK : GW_NOT_READY;
}

/* ---- cuBLAS ---- */

enum { CUBLAS_ALLOC_FAILED = 3, CUBLAS_ARCH_MISMATCH = 8, CUBLAS_NOT_SUPPORTED = 15 };

static vendor cublas;
static int (*cublas_set_math_mode)(void *handle, int mode);
static int (*cublas_gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                          const void *alpha, const void *a, int a_type, int lda, long long stride_a,
                          const void *b, int b_type, int ldb, long long stride_b, const void *beta, void *c,
                          int c_type, int ldc, long long stride_c, int count, int compute_type,
                          int algorithm);

static void close_cublas(void *handle)
{
    cublas.destroy(handle);
}

static gw_status open_cublas(void *stream, void **handle)
{
    /* Otherwise it may add up the parts of a long sum in 16 bits. */
    enum { DISALLOW_REDUCED_PRECISION_REDUCTION = 16 };
    const gw_status status = open_handle(&cublas, stream, handle);
    if (status != GW_OK || cublas_set_math_mode(*handle, DISALLOW_REDUCED_PRECISION_REDUCTION) == 0)
        return status;
    close_cublas(*handle);
    return GW_NOT_READY;
}

static gw_status enqueue_cublas(void *handle, const void *arguments)
{
    enum { COMPUTE_32F = 68, COMPUTE_64F = 70, DEFAULT_ALGORITHM = -1 };
    static const int types[] = {
        [GW_GEMM_FLOAT] = 0, [GW_GEMM_DOUBLE] = 1, [GW_GEMM_HALF] = 2, [GW_GEMM_BFLOAT16] = 14};
    const gemm_product *const p = arguments;
    const scalar alpha = scalar_of(p, p->alpha), beta = scalar_of(p, p->beta);
    const int status =
        cublas_gemm(handle, p->b.is_along_k, !p->a.is_along_k, (int)p->n, (int)p->m, (int)p->k, &alpha,
                    p->b.start, types[p->input_type], (int)p->b.ld, (long long)p->b.stride, p->a.start,
                    types[p->input_type], (int)p->a.ld, (long long)p->a.stride, &beta, p->c.start,
                    types[p->output_type], (int)p->c.ld, (long long)p->c.stride, (int)p->count,
                    p->input_type == GW_GEMM_DOUBLE ? COMPUTE_64F : COMPUTE_32F, DEFAULT_ALGORITHM);
    if (status == CUBLAS_NOT_SUPPORTED || status == CUBLAS_ARCH_MISMATCH) return GW_NOT_READY;
    return status == 0 ? GW_OK
                       : gw_fail(status == CUBLAS_ALLOC_FAILED ? GW_ERROR_MEMORY : GW_ERROR_DRIVER,
                                 "gw_gemm: cublasGemmStridedBatchedEx failed with status %d", status);
}

/* The names have versions, so they are never the libcublas.so of Gridwork's own toolkit. One that the process
 * has loaded comes first. */
static void load_cublas(void)
{
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12"};
    void *library = NULL;
    for (size_t i = 0; i < 4 && !library; i++)
        library = dlopen(files[i % 2], RTLD_NOW | (i < 2 ? RTLD_NOLOAD : 0));
    cublas.library =
        (gemm_library){"cuBLAS", {.open = open_cublas, .enqueue = enqueue_cublas, .close = close_cublas}};
    cublas.out_of_memory = CUBLAS_ALLOC_FAILED;
    cublas.is_usable = library && FIND(library, cublas.create, "cublasCreate_v2") &&
                       FIND(library, cublas.destroy, "cublasDestroy_v2") &&
                       FIND(library, cublas.set_stream, "cublasSetStream_v2") &&
                       FIND(library, cublas_set_math_mode, "cublasSetMathMode") &&
                       FIND(library, cublas_gemm, "cublasGemmStridedBatchedEx");
}

const gemm_library *gw_gemm_cublas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_cublas);
    return cublas.is_usable ? &cublas.library : NULL;
}

/* ---- rocBLAS ---- */

enum { ROCBLAS_NOT_IMPLEMENTED = 2, ROCBLAS_MEMORY_ERROR = 5, ROCBLAS_PERF_DEGRADED = 7 };

static vendor rocblas;
static int (*rocblas_gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                           const void *alpha, const void *a, int a_type, int lda, int64_t stride_a,
                           const void *b, int b_type, int ldb, int64_t stride_b, const void *beta,
                           const void *c, int c_type, int ldc, int64_t stride_c, void *d, int d_type, int ldd,
                           int64_t stride_d, int count, int compute_type, int algorithm, int32_t solution,
                           uint32_t flags);

static void close_rocblas(void *handle)
{
    rocblas.destroy(handle);
}

static gw_status open_rocblas(void *stream, void **handle)
{
    return open_handle(&rocblas, stream, handle);
}

static gw_status enqueue_rocblas(void *handle, const void *arguments)
{
    enum { AS_STORED = 111, TRANSPOSED = 112, MOST_PRODUCTS = 65535 /* on some GPUs */ };
    static const int types[] = {
        [GW_GEMM_FLOAT] = 151, [GW_GEMM_DOUBLE] = 152, [GW_GEMM_HALF] = 150, [GW_GEMM_BFLOAT16] = 168};
    const gemm_product *const p = arguments;
    if (p->count > MOST_PRODUCTS) return GW_NOT_READY;
    const scalar alpha = scalar_of(p, p->alpha), beta = scalar_of(p, p->beta);
    const int input = types[p->input_type], output = types[p->output_type];
    const int status = rocblas_gemm(
        handle, p->b.is_along_k ? TRANSPOSED : AS_STORED, p->a.is_along_k ? AS_STORED : TRANSPOSED, (int)p->n,
        (int)p->m, (int)p->k, &alpha, p->b.start, input, (int)p->b.ld, (int64_t)p->b.stride, p->a.start,
        input, (int)p->a.ld, (int64_t)p->a.stride, &beta, p->c.start, output, (int)p->c.ld,
        (int64_t)p->c.stride, p->c.start, output, (int)p->c.ld, (int64_t)p->c.stride, (int)p->count,
        p->input_type == GW_GEMM_DOUBLE ? input : types[GW_GEMM_FLOAT], 0, 0, 0);
    if (status == ROCBLAS_NOT_IMPLEMENTED) return GW_NOT_READY;
    return status == 0 || status == ROCBLAS_PERF_DEGRADED
               ? GW_OK
               : gw_fail(status == ROCBLAS_MEMORY_ERROR ? GW_ERROR_MEMORY : GW_ERROR_DRIVER,
                         "gw_gemm: rocblas_gemm_strided_batched_ex failed with status %d", status);
}

/* Only a rocBLAS of the runtime's own release knows its streams. Any other would bring a second runtime. */
static void *open_rocblas_of_runtime(void)
{
    static const struct {
        int runtime, rocblas;
    } versions[] = {{7, 5}, {6, 4}, {5, 3}, {5, 0}};
    void *library = NULL;
    for (size_t i = 0; i < sizeof versions / sizeof *versions && !library; i++) {
        static const char folder[] = "/opt/rocm/lib/";
        char file[64];
        snprintf(file, sizeof file, "libamdhip64.so.%d", versions[i].runtime);
        void *const runtime = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
        if (!runtime) continue;
        dlclose(runtime);
        snprintf(file, sizeof file, "%slibrocblas.so.%d", folder, versions[i].rocblas);
        library = dlopen(file + sizeof folder - 1, RTLD_NOW);
        if (!library) library = dlopen(file, RTLD_NOW);
    }
    return library;
}

static void load_rocblas(void)
{
    void *const library = open_rocblas_of_runtime();
    rocblas.library =
        (gemm_library){"rocBLAS", {.open = open_rocblas, .enqueue = enqueue_rocblas, .close = close_rocblas}};
    rocblas.out_of_memory = ROCBLAS_MEMORY_ERROR;
    rocblas.is_usable = library && FIND(library, rocblas.create, "rocblas_create_handle") &&
                        FIND(library, rocblas.destroy, "rocblas_destroy_handle") &&
                        FIND(library, rocblas.set_stream, "rocblas_set_stream") &&
                        FIND(library, rocblas_gemm, "rocblas_gemm_strided_batched_ex");
}

const gemm_library *gw_gemm_rocblas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_rocblas);
    return rocblas.is_usable ? &rocblas.library : NULL;
}
