/* Usage: dense_layer [SAMPLES]
 * A layer of a neural network: a kernel, cuBLAS and another kernel on one stream, with one wait at the end.
 */
#include "dense_layer.gw.h"
#include "example.h"

#include <cublas_v2.h>
#include <math.h>
#include <string.h>

static const size_t inputs = 784, outputs = 100;

static void must_blas(cublasStatus_t status, const char *call)
{
    if (status != CUBLAS_STATUS_SUCCESS) fail("%s failed with status %d", call, status);
}

static float *random_floats(size_t count)
{
    float *values = host_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = random_float();
    return values;
}

static void check_sample(size_t sample, const unsigned char *pixels, const float *weights, const float *bias,
                         const float *result)
{
    for (size_t output = 0; output < outputs; output++) {
        double sum = bias[output];
        for (size_t i = 0; i < inputs; i++) sum += weights[i * outputs + output] * (pixels[i] / 255.0);
        if (!(fabs(result[output] - fmax(sum, 0)) <= 1e-3))
            fail("sample %zu, output %zu is %g, not %g", sample, output, result[output], fmax(sum, 0));
    }
}

int main(int argc, char **argv)
{
    const size_t samples = count_argument(argc, argv, 1, 256, 1u << 20);
    unsigned char *pixels = host_array(samples * inputs, 1);
    for (size_t i = 0; i < samples * inputs; i++) pixels[i] = (unsigned char)random_bits();
    float *weights = random_floats(inputs * outputs), *bias = random_floats(outputs);

    gw_queue *queue = open_queue();
    if (strcmp(device_of(queue).backend, "cuda") != 0)
        fail("cuBLAS needs an NVIDIA GPU, not %s", device_of(queue).name);
    /* cuBLAS works on the thread's current device. */
    must(gw_device_make_current(gw_queue_device(queue)));
    cublasHandle_t blas = NULL;
    must_blas(cublasCreate(&blas), "cublasCreate");
    must_blas(cublasSetStream(blas, gw_queue_native(queue)), "cublasSetStream");

    unsigned char *device_pixels = upload(queue, pixels, samples * inputs, 1);
    float *device_weights = upload(queue, weights, inputs * outputs, sizeof(float));
    float *device_bias = upload(queue, bias, outputs, sizeof(float));
    float *scaled = device_array(queue, samples * inputs, sizeof(float));
    float *product = device_array(queue, samples * outputs, sizeof(float));

    scale_pixels_launch(queue, (gw_launch){.global_size = GW_DIM(samples * inputs)}, device_pixels, scaled);
    /* Its matrices are column-major, so each sample is a column. */
    const float one = 1, zero = 0;
    must_blas(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, (int)outputs, (int)samples, (int)inputs, &one,
                          device_weights, (int)outputs, scaled, (int)inputs, &zero, product, (int)outputs),
              "cublasSgemm");
    add_bias_and_rectify_launch(queue, (gw_launch){.global_size = GW_DIM(outputs, samples)}, device_bias,
                                product);
    float *result = download(queue, product, samples * outputs, sizeof(float));

    for (size_t i = 0; i < samples; i++)
        check_sample(i, pixels + i * inputs, weights, bias, result + i * outputs);
    printf("Ran %zu samples through a layer on %s; plain C agrees\n", samples, device_of(queue).name);

    cublasDestroy(blas);
    free(pixels), free(weights), free(bias), free(result);
    gw_free(device_pixels), gw_free(device_weights), gw_free(device_bias), gw_free(scaled), gw_free(product);
    gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
