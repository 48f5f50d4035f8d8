#include "bench_kernels.h"

/* A packed panel of b, and a 4 x 16 block of sums in registers. */
void matmul_openmp(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    float *out = job->output;
    const long n = job->n;
#pragma omp parallel for
    for (long column = 0; column < n; column += 16) {
        float panel[n][16];
        for (long k = 0; k < n; k++)
            for (int j = 0; j < 16; j++) panel[k][j] = b[k * n + column + j];
        for (long row = 0; row < n; row += 4) {
            const float *rows = a + row * n;
            float sum0[16] = {0}, sum1[16] = {0}, sum2[16] = {0}, sum3[16] = {0};
            for (long k = 0; k < n; k++) {
#pragma omp simd
                for (int j = 0; j < 16; j++) {
                    sum0[j] += rows[k] * panel[k][j];
                    sum1[j] += rows[n + k] * panel[k][j];
                    sum2[j] += rows[2 * n + k] * panel[k][j];
                    sum3[j] += rows[3 * n + k] * panel[k][j];
                }
            }
            float *block = out + row * n + column;
            for (int j = 0; j < 16; j++) block[j] = sum0[j];
            for (int j = 0; j < 16; j++) block[n + j] = sum1[j];
            for (int j = 0; j < 16; j++) block[2 * n + j] = sum2[j];
            for (int j = 0; j < 16; j++) block[3 * n + j] = sum3[j];
        }
    }
}
