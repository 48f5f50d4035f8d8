/* cuBLAS and cuBLASLt against plain C++. The elements are small integers, so the sums are exact. */
#include "expect.h"

#include <cmath>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <vector>

#define OK(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

using numbers = std::vector<double>;

static cublasHandle_t handle;
static std::vector<void *> allocations;

static numbers sample(size_t count)
{
    static unsigned state = 1;
    numbers made(count);
    for (double &each : made) each = (int)((state = state * 1664525 + 1013904223) >> 16) % 9 - 4;
    return made;
}

template <typename T> static T *upload(const std::vector<T> &from)
{
    T *made;
    cudaMalloc(&made, from.size() * sizeof(T));
    allocations.push_back(made);
    OK(cublasSetVector(from.size(), sizeof(T), from.data(), 1, made, 1));
    return made;
}

template <typename T> static T *upload_as(const numbers &from)
{
    return upload(std::vector<T>(from.begin(), from.end()));
}

template <typename T> static bool holds(const T *on_device, const numbers &wanted, double tolerance = 0)
{
    std::vector<T> got(wanted.size());
    OK(cublasGetVector(got.size(), sizeof(T), on_device, 1, got.data(), 1));
    for (size_t i = 0; i < got.size(); i++)
        if (!(std::fabs((double)got[i] - wanted[i]) <= tolerance * (1 + std::fabs(wanted[i])))) return false;
    return true;
}

/* Alpha and beta, where the handle's pointer mode wants them. */
template <typename T> static const T *scalars(double alpha, double beta)
{
    static T on_host[2];
    cublasPointerMode_t mode;
    cublasGetPointerMode(handle, &mode);
    on_host[0] = alpha, on_host[1] = beta;
    return mode == CUBLAS_POINTER_MODE_HOST ? on_host : upload_as<T>({alpha, beta});
}

enum { M = 5, N = 3, K = 4, LD = 7, STRIDE = 40, COUNT = 3 };

/* Of COUNT matrices, STRIDE apart. `order` says which of A's each product takes. */
static numbers product(bool transa, bool transb, double alpha, const numbers &a, const numbers &b,
                       double beta, numbers c, std::vector<int> order = {0, 1, 2})
{
    for (size_t each = 0; each < order.size(); each++)
        for (int i = 0; i < M * N; i++) {
            const int row = i % M, column = i / M;
            double sum = 0, &out = c[each * STRIDE + column * LD + row];
            for (int j = 0; j < K; j++)
                sum += a[order[each] * STRIDE + (transa ? row * LD + j : j * LD + row)] *
                       b[each * STRIDE + (transb ? j * LD + column : column * LD + j)];
            out = alpha * sum + beta * out;
        }
    return c;
}

template <typename T, typename Gemm, typename Strided, typename Batched>
static void gemms(Gemm gemm, Strided strided, Batched batched)
{
    const numbers a = sample(COUNT * STRIDE), b = sample(COUNT * STRIDE), c = sample(COUNT * STRIDE);
    const T *const on_a = upload_as<T>(a), *const on_b = upload_as<T>(b), *const s = scalars<T>(2, -1);
    for (int form = 0; form < 4; form++) {
        const cublasOperation_t x = form & 1 ? CUBLAS_OP_T : CUBLAS_OP_N,
                                y = form & 2 ? CUBLAS_OP_C : CUBLAS_OP_N;
        T *out = upload_as<T>(c);
        OK(gemm(handle, x, y, M, N, K, s, on_a, LD, on_b, LD, s + 1, out, LD));
        EXPECT(holds(out, product(x, y, 2, a, b, -1, c, {0})));

        const int step = form % 3 - 1; /* backwards, the same A, or forwards */
        out = upload_as<T>(c);
        OK(strided(handle, x, y, M, N, K, s, on_a + (1 - step) * STRIDE, LD, step * STRIDE, on_b, LD, STRIDE,
                   s + 1, out, LD, STRIDE, COUNT));
        EXPECT(holds(out, product(x, y, 2, a, b, -1, c, {1 - step, 1, 1 + step})));

        out = upload_as<T>(c);
        OK(batched(handle, x, y, M, N, K, s, upload<const T *>({on_a + STRIDE, on_a, on_a}), LD,
                   upload<const T *>({on_b, on_b + STRIDE, on_b + 2 * STRIDE}), LD, s + 1,
                   upload<T *>({out, out + STRIDE, out + 2 * STRIDE}), LD, COUNT));
        EXPECT(holds(out, product(x, y, 2, a, b, -1, c, {1, 0, 0})));
    }
}

static void mixed_types()
{
    const numbers a = sample(COUNT * STRIDE), b = sample(COUNT * STRIDE), zeros(COUNT * STRIDE);
    const cublasOperation_t op = CUBLAS_OP_N;
    const float *const s = scalars<float>(0.5, 0);
    float *const wide = upload_as<float>(zeros);
    OK(cublasSgemmEx(handle, op, op, M, N, K, s, upload_as<half>(a), CUDA_R_16F, LD, upload_as<half>(b),
                     CUDA_R_16F, LD, s + 1, wide, CUDA_R_32F, LD));
    EXPECT(holds(wide, product(false, false, 0.5, a, b, 0, zeros, {0})));

    const nv_bfloat16 *const on_a = upload_as<nv_bfloat16>(a), *const on_b = upload_as<nv_bfloat16>(b);
    nv_bfloat16 *const narrow = upload_as<nv_bfloat16>(zeros);
    OK(cublasGemmStridedBatchedEx(handle, op, op, M, N, K, s, on_a, CUDA_R_16BF, LD, STRIDE, on_b,
                                  CUDA_R_16BF, LD, STRIDE, s + 1, narrow, CUDA_R_16BF, LD, STRIDE, COUNT,
                                  CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    EXPECT(holds(narrow, product(false, false, 0.5, a, b, 0, zeros)));

    /* Neither NaN may be read. The type of the sums is in its older form. */
    float *const nans = upload_as<float>(numbers(2, NAN));
    const float *const none = scalars<float>(0, 0);
    OK(cublasGemmEx(handle, op, op, 1, 1, 1, none, nans + 1, CUDA_R_32F, 1, nans + 1, CUDA_R_32F, 1, none,
                    nans, CUDA_R_32F, 1, CUDA_R_32F, CUBLAS_GEMM_ALGO3));
    EXPECT(holds(nans, {0}));
    EXPECT(cublasGemmEx(handle, op, op, 1, 1, 1, s, on_a, CUDA_R_8I, 1, on_b, CUDA_R_8I, 1, s, wide,
                        CUDA_R_32I, 1, CUBLAS_COMPUTE_32I,
                        CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
}

static size_t at(int i, int count, int increment)
{
    return increment < 0 ? (count - 1 - i) * -increment : i * increment;
}

static void vectors(int incx, int incy)
{
    const numbers x = sample(STRIDE), y = sample(STRIDE), a = sample(STRIDE);
    const float *const s = scalars<float>(3, 2), *const on_a = upload_as<float>(a);
    float *const on_x = upload_as<float>(x), *on_y = upload_as<float>(y);
    numbers wanted = y, other = x;
    OK(cublasSaxpy(handle, M, s, on_x, incx, on_y, incy));
    OK(cublasSscal(handle, M, s, on_y, incy));
    for (int i = 0; i < M; i++) (wanted[at(i, M, incy)] += 3 * x[at(i, M, incx)]) *= incy > 0 ? 3 : 1;
    EXPECT(holds(on_y, wanted));

    float *const swapped = upload_as<float>(x);
    OK(cublasSswap(handle, M, swapped, incx, on_y, incy));
    for (int i = 0; i < M; i++) std::swap(other[at(i, M, incx)], wanted[at(i, M, incy)]);
    EXPECT(holds(swapped, other) && holds(on_y, wanted));
    OK(cublasScopy(handle, M, on_a, incx, on_y, incy));
    for (int i = 0; i < M; i++) wanted[at(i, M, incy)] = a[at(i, M, incx)];
    EXPECT(holds(on_y, wanted));

    for (const cublasOperation_t op : {CUBLAS_OP_N, CUBLAS_OP_T}) {
        const int rows = op ? N : M, terms = op ? M : N;
        OK(cublasSgemv(handle, op, M, N, s, on_a, LD, on_x, incx, s + 1, on_y = upload_as<float>(y), incy));
        wanted = y;
        for (int i = 0; i < rows; i++) {
            double &out = wanted[at(i, rows, incy)] *= 2;
            for (int j = 0; j < terms; j++)
                out += 3 * a[op ? i * LD + j : j * LD + i] * x[at(j, terms, incx)];
        }
        EXPECT(holds(on_y, wanted));
    }
    float *const updated = upload_as<float>(wanted = a);
    OK(cublasSger(handle, M, N, s, on_x, incx, upload_as<float>(y), incy, updated, LD));
    for (int i = 0; i < M * N; i++)
        wanted[i / M * LD + i % M] += 3 * x[at(i % M, M, incx)] * y[at(i / M, N, incy)];
    EXPECT(holds(updated, wanted));
}

static void sums_of_matrices()
{
    const numbers a = sample(STRIDE);
    numbers b = sample(STRIDE);
    double *const on_a = upload_as<double>(a), *const on_b = upload_as<double>(b);
    const double *s = scalars<double>(2, 3);
    OK(cublasDgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, s, on_a, LD, s + 1, on_b, LD, on_b, LD));
    for (int i = 0; i < M * N; i++) (b[i / M * LD + i % M] *= 3) += 2 * a[i % M * LD + i / M];
    EXPECT(holds(on_b, b));
    s = scalars<double>(1, 0);
    OK(cublasDgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, s, on_a, 2, s + 1, NULL, 2, on_b, 2));
    EXPECT(holds(on_b, {a[0], a[2], a[1], a[3]}));
}

/* Calls `measure` with a place for its result, as the pointer mode wants it. */
template <typename T, typename Measure>
static bool gives(double wanted, Measure measure, double tolerance = 0)
{
    T *const result = const_cast<T *>(scalars<T>(-1, -1));
    OK(measure(result));
    return holds(result, {wanted}, tolerance);
}
#define GIVES(T, wanted, call, ...) \
    EXPECT(gives<T>(wanted, [&](T *result) { return call(handle, __VA_ARGS__, result); }))

/* The longer takes several groups. */
static void reductions(int n)
{
    numbers x = sample(2 * n);
    for (double &each : x) each += each < 0 ? -1 : 2;
    x[2 * (n / 2)] = -9, x[2 * (n - 1)] = 9, x[2 * (n - 3)] = 1, x[2 * (n - 2)] = -1;
    double dot = 0, magnitudes = 0, squares = 0;
    for (int i = 0; i < n; i++)
        dot += x[2 * i] * x[n - 1 - i], magnitudes += std::fabs(x[2 * i]), squares += x[2 * i] * x[2 * i];
    const float *const floats = upload_as<float>(x);
    const double *const doubles = upload_as<double>(x);
    GIVES(float, dot, cublasSdot, n, floats, 2, floats, -1);
    GIVES(double, dot, cublasDdot, n, doubles, 2, doubles, -1);
    GIVES(float, magnitudes, cublasSasum, n, floats, 2);
    GIVES(double, std::sqrt(squares), cublasDnrm2, n, doubles, 2);
    GIVES(int, n / 2 + 1, cublasIsamax, n, floats, 2);
    GIVES(int, n - 2, cublasIdamin, n, doubles, 2);
}

static void extreme_reductions()
{
    const float *const large = upload_as<float>({0x3p100, 0x4p100});
    const double *const wide = upload_as<double>({0x3p900, 0x4p900, 0x3p-1070, 0x4p-1070, 0, NAN});
    GIVES(float, 0x5p100, cublasSnrm2, 2, large, 1);
    GIVES(double, 0x5p900, cublasDnrm2, 2, wide, 1);
    GIVES(double, 0x5p-1070, cublasDnrm2, 2, wide + 2, 1);
    GIVES(double, 0, cublasDnrm2, 1, wide + 4, 1);
    GIVES(int, 1, cublasIdamax, 1, wide + 5, 1);
    GIVES(int, 0, cublasIdamax, 2, wide, -1);
    GIVES(float, 0, cublasSdot, 0, NULL, 1, NULL, 1);
}

static double gelu(double x)
{
    return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

/* D = epilogue(A' B / 8 + C). A is stored by rows, so that it lies as an A by columns would. */
template <typename T>
static void matmul(cudaDataType type, cublasLtEpilogue_t epilogue, bool is_in_place, double tolerance)
{
    const numbers a = sample(STRIDE), b = sample(STRIDE), c = sample(STRIDE);
    numbers bias = sample(M), aux = sample(STRIDE), d = product(false, false, 0.125, a, b, 1, c, {0});
    T *const on_bias = upload_as<T>(bias), *const on_aux = upload_as<T>(aux), *const on_d = upload_as<T>(c);
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const cublasLtOrder_t by_rows = CUBLASLT_ORDER_ROW;
    const int64_t ld = LD;
    const float alpha = 0.125f, beta = 1;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t of_a, of_b, of_c;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t found;
    int count = 0;
    OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    OK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                      sizeof transposed));
    OK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue));
    OK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &on_bias,
                                      sizeof on_bias));
    OK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &on_aux,
                                      sizeof on_aux));
    OK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, &ld, sizeof ld));
    OK(cublasLtMatrixLayoutCreate(&of_a, type, K, M, LD));
    OK(cublasLtMatrixLayoutSetAttribute(of_a, CUBLASLT_MATRIX_LAYOUT_ORDER, &by_rows, sizeof by_rows));
    OK(cublasLtMatrixLayoutCreate(&of_b, type, K, N, LD));
    OK(cublasLtMatrixLayoutCreate(&of_c, type, M, N, LD));
    OK(cublasLtMatmulPreferenceCreate(&preference));
    const cublasLtHandle_t lt = (cublasLtHandle_t)handle;
    OK(cublasLtMatmulAlgoGetHeuristic(lt, operation, of_a, of_b, of_c, of_c, preference, 1, &found, &count));
    EXPECT(count == 1);
    OK(cublasLtMatmul(lt, operation, &alpha, upload_as<T>(a), of_a, upload_as<T>(b), of_b, &beta,
                      is_in_place ? on_d : upload_as<T>(c), of_c, on_d, of_c, &found.algo, NULL, 0, 0));
    cublasLtEpilogue_t kept;
    OK(cublasLtMatmulDescGetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &kept, sizeof kept, NULL));
    EXPECT(kept == epilogue);
    cublasLtMatmulPreferenceDestroy(preference), cublasLtMatmulDescDestroy(operation);
    for (const cublasLtMatrixLayout_t each : {of_a, of_b, of_c}) cublasLtMatrixLayoutDestroy(each);

    const bool is_backward = epilogue == CUBLASLT_EPILOGUE_DGELU_BGRAD;
    if (is_backward || epilogue >= CUBLASLT_EPILOGUE_BGRADA)
        bias.assign(epilogue == CUBLASLT_EPILOGUE_BGRADB ? N : M, 0);
    for (int i = 0; i < M * N; i++) {
        double &out = d[i / M * LD + i % M], &input = aux[i / M * LD + i % M];
        if (epilogue & CUBLASLT_EPILOGUE_BIAS) out += bias[i % M];
        if (epilogue & CUBLASLT_EPILOGUE_RELU) out = std::fmax(out, 0);
        if (epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS) out = gelu(input = out);
        if (is_backward) bias[i % M] += out *= (gelu(input + 1e-6) - gelu(input - 1e-6)) / 2e-6;
    }
    for (int i = 0; epilogue == CUBLASLT_EPILOGUE_BGRADA && i < M * K; i++)
        bias[i % M] += a[i / M * LD + i % M];
    for (int i = 0; epilogue == CUBLASLT_EPILOGUE_BGRADB && i < N * K; i++)
        bias[i % N] += b[i % N * LD + i / N];
    EXPECT(holds(on_d, d, tolerance) && holds(on_aux, aux) && holds(on_bias, bias, 4 * tolerance));
}

/* A replay reads scalars on the device anew, and keeps those that were on the host. */
static void capture()
{
    float *const x = upload_as<float>({1, 2}), *const y = upload_as<float>({0, 0}),
                 *const dot = upload_as<float>({0});
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCreate(&stream);
    OK(cublasSetStream(handle, stream));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    OK(cublasSdot(handle, 2, x, 1, x, 1, dot));
    OK(cublasSaxpy(handle, 2, dot, x, 1, y, 1));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    float one = 1, result;
    OK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 1, &one, y, 2, dot, 1, &one, x, 2));
    one = 7;
    EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess && holds(y, {0, 0}));
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, stream);
    EXPECT(holds(x, {26, 52}) && holds(y, {5, 10}));
    /* After a change it runs node by node. */
    cudaGraphExecUpdateResultInfo info;
    EXPECT(cudaGraphExecUpdate(ready, graph, &info) == cudaSuccess);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(ready, stream);
    EXPECT(holds(y, {5 + 3380 * 26, 10 + 3380 * 52}));
    cudaGraphExecDestroy(ready);

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    EXPECT(cublasSnrm2(handle, 2, x, 1, &result) == CUBLAS_STATUS_EXECUTION_FAILED);
    EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
    cudaGetLastError();
    cublasSetStream(handle, NULL);
    cudaStreamDestroy(stream);
}

/* The stream goes on after each. */
static void refusals()
{
    float *const x = upload_as<float>({1, 2, 3, 4});
    const float one = 1;
    const cublasOperation_t op = CUBLAS_OP_N;
    EXPECT(cublasSgemm(NULL, op, op, 1, 1, 1, &one, x, 1, x, 1, &one, x + 1, 1) ==
           CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT(cublasSgemm(handle, op, op, -1, 1, 1, &one, x, 1, x, 1, &one, x + 1, 1) ==
           CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(cublasSgemm(handle, op, op, 2, 1, 1, &one, x, 1, x, 1, &one, x + 2, 2) ==
           CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(cublasSgemm(handle, op, op, 1, 1, 1, &one, x, 1, x, 1, &one, x, 1) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(cublasSscal(handle, 3, &one, x, 2) == CUBLAS_STATUS_INVALID_VALUE);
    OK(cublasSgemv(handle, op, 2, 0, &one, NULL, 2, NULL, 1, scalars<float>(0, 0), x, 1));
    OK(cublasSaxpy_v2(handle, 2, &one, x, 1, x + 2, 1));
    EXPECT(holds(x, {1, 2, 4, 6}) && cudaGetLastError() == cudaSuccess);

    float got[6] = {0};
    OK(cublasGetMatrix(1, 2, sizeof *x, x + 1, 2, got, 3));
    EXPECT(got[0] == 2 && got[1] == 0 && got[3] == 6);
}

/* For `gridwork check`, which should name these lines and not the library's. */
static int race()
{
    float *const x = upload_as<float>({1, 2}), two = 2;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &two, x, 1, x, 1, &two, x + 1, 1);
    cublasSetStream(handle, stream);
    cublasSscal(handle, 1, &two, x, 1);
    return cudaDeviceSynchronize();
}

int main(int count, char **)
{
    OK(cublasCreate(&handle));
    if (count > 1) return race();
    for (const cublasPointerMode_t mode : {CUBLAS_POINTER_MODE_DEVICE, CUBLAS_POINTER_MODE_HOST}) {
        cublasSetPointerMode(handle, mode);
        gemms<float>(cublasSgemm, cublasSgemmStridedBatched, cublasSgemmBatched);
        gemms<double>(cublasDgemm, cublasDgemmStridedBatched, cublasDgemmBatched);
        gemms<half>(cublasHgemm, cublasHgemmStridedBatched, cublasHgemmBatched);
        mixed_types();
        vectors(1, 1), vectors(2, 3), vectors(-2, 1), vectors(3, -1);
        sums_of_matrices();
        reductions(9), reductions(9000);
        extreme_reductions();
    }
    for (const cublasLtEpilogue_t epilogue :
         {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
          CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB})
        for (const bool is_in_place : {false, true}) {
            matmul<float>(CUDA_R_32F, epilogue, is_in_place, 1e-5);
            matmul<nv_bfloat16>(CUDA_R_16BF, epilogue, is_in_place, 4e-3);
        }
    capture();
    refusals();
    OK(cublasDestroy(handle));
    for (void *each : allocations) cudaFree(each);
    return verdict();
}
