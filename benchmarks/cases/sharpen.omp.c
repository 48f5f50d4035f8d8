#include "bench_kernels.h"

static inline uint8_t filter(const uint8_t *up, const uint8_t *row, const uint8_t *down, long left, long x,
                             long right)
{
    const int16_t sum = (int16_t)(16 * row[x] - row[left] - row[right] - up[left] - up[x] - up[right] -
                                  down[left] - down[x] - down[right]);
    const int16_t scaled = (int16_t)(sum >> 3);
    return (uint8_t)(scaled < 0 ? 0 : scaled > 255 ? 255 : scaled);
}

/* In 16 bits, with the edge columns done apart. */
void sharpen_openmp(const bench_job *job)
{
    const long n = job->n;
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        const uint8_t *row = (const uint8_t *)job->input[0] + y * n;
        const uint8_t *up = y > 0 ? row - n : row, *down = y < n - 1 ? row + n : row;
        uint8_t *out = (uint8_t *)job->output + y * n;
        out[0] = filter(up, row, down, 0, 0, 1);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) out[x] = filter(up, row, down, x - 1, x, x + 1);
        out[n - 1] = filter(up, row, down, n - 2, n - 1, n - 1);
    }
}
