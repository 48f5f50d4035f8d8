/* A CBLAS. Each thread of the queue's team calls it for a block of C, and the library's own threads stay
 * idle: they would ignore the device's share of the machine, and two teams that spin slow each other down. */
#include "libraries.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112 };

static gemm_library cblas;
static char failure[512];
static void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                     const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
static void (*dgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha,
                     const double *a, int lda, const double *b, int ldb, double beta, double *c, int ldc);

/* ---- OpenBLAS's own threads. Their number is the whole process's, so the program gets it back. ---- */

static int (*get_threads)(void);
static void (*set_threads)(int count); /* NULL where they are OpenMP's, or there are none */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers, programs_threads;

static void begin_calls(void)
{
    if (!set_threads) return;
    pthread_mutex_lock(&lock);
    if (callers++ == 0) {
        programs_threads = get_threads();
        set_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

static void end_calls(void)
{
    if (!set_threads) return;
    pthread_mutex_lock(&lock);
    if (--callers == 0) set_threads(programs_threads);
    pthread_mutex_unlock(&lock);
}

static void renew_lock(void)
{
    pthread_mutex_init(&lock, NULL);
    callers = 0;
}

/* ---- Products ---- */

typedef struct span {
    size_t first, count;
} span;

/* Shares start at multiples of `unit`. */
static span share_of(size_t total, size_t unit, size_t part, size_t parts)
{
    const size_t units = (total + unit - 1) / unit;
    const size_t first = units * part / parts * unit, end = units * (part + 1) / parts * unit;
    return (span){first, (end < total ? end : total) - first};
}

static void multiply(const gemm_product *p, size_t product, span rows, span columns)
{
    const int order_a = p->a.is_along_k ? AS_STORED : TRANSPOSED;
    const int order_b = p->b.is_along_k ? TRANSPOSED : AS_STORED;
    const size_t a = product * p->a.stride + rows.first * (p->a.is_along_k ? p->a.ld : 1);
    const size_t b = product * p->b.stride + columns.first * (p->b.is_along_k ? p->b.ld : 1);
    const size_t c = product * p->c.stride + rows.first * p->c.ld + columns.first;
    if (p->input_type == GW_GEMM_DOUBLE)
        dgemm(ROW_MAJOR, order_a, order_b, (int)rows.count, (int)columns.count, (int)p->k, p->alpha,
              (const double *)p->a.start + a, (int)p->a.ld, (const double *)p->b.start + b, (int)p->b.ld,
              p->beta, (double *)p->c.start + c, (int)p->c.ld);
    else
        sgemm(ROW_MAJOR, order_a, order_b, (int)rows.count, (int)columns.count, (int)p->k, (float)p->alpha,
              (const float *)p->a.start + a, (int)p->a.ld, (const float *)p->b.start + b, (int)p->b.ld,
              (float)p->beta, (float *)p->c.start + c, (int)p->c.ld);
}

/* Of the ways to cut C into that many blocks, the one whose blocks read least. */
static size_t blocks_down(const gemm_product *p, size_t blocks)
{
    size_t best = blocks;
    for (size_t down = 1; down < blocks; down++)
        if (blocks % down == 0 && p->m * (blocks / down) + p->n * down < p->m * (blocks / best) + p->n * best)
            best = down;
    return best;
}

static void run_part(const void *arguments, uint32_t part, uint32_t parts)
{
    /* OpenBLAS has buffers for only so many callers. */
    enum { MOST_PARTS = 64, BLOCK_UNIT = 16, AMPLE_PRODUCTS = 4 };
    if (part >= MOST_PARTS) return;
    if (parts > MOST_PARTS) parts = MOST_PARTS;
    const gemm_product *const p = arguments;
    const size_t blocks = p->count % parts == 0 || p->count / parts >= AMPLE_PRODUCTS ? 1 : parts;
    const size_t down = blocks_down(p, blocks);
    const span products = share_of(p->count, 1, part / blocks, parts / blocks);
    const span rows = share_of(p->m, BLOCK_UNIT, part % down, down);
    const span columns = share_of(p->n, BLOCK_UNIT, part % blocks / down, blocks / down);
    if (rows.count == 0 || columns.count == 0) return;
    begin_calls();
    for (size_t i = 0; i < products.count; i++) multiply(p, products.first + i, rows, columns);
    end_calls();
}

/* ---- Loading ---- */

/* On a processor that is newer than itself, OpenBLAS falls back to code that is slower than our kernel. */
static bool is_outdated(void *library)
{
#ifdef __x86_64__
    const char *(*core)(void);
    return FIND(library, core, "openblas_get_corename") && strcasecmp(core(), "Prescott") == 0 &&
           __builtin_cpu_supports("avx2");
#else
    (void)library;
    return false;
#endif
}

/* libblas.so.3 is not tried, as it may be the slow reference. */
static void load(void)
{
    enum { OWN_THREADS = 1 };
    const char *const setting = secure_getenv("GW_CBLAS"), *const named =
                                                               setting && *setting ? setting : NULL;
    void *const library = dlopen(named ? named : "libopenblas.so.0", RTLD_NOW);
    if (!library || !FIND(library, sgemm, "cblas_sgemm") || !FIND(library, dgemm, "cblas_dgemm")) {
        if (named) snprintf(failure, sizeof failure, "%s", dlerror());
        return;
    }
    if (!named && is_outdated(library)) return;
    int (*threading)(void);
    const bool is_openblas = FIND(library, threading, "openblas_get_parallel");
    if (is_openblas && threading() == OWN_THREADS && FIND(library, get_threads, "openblas_get_num_threads") &&
        FIND(library, set_threads, "openblas_set_num_threads"))
        pthread_atfork(NULL, NULL, renew_lock);
    cblas = (gemm_library){is_openblas ? "OpenBLAS" : "CBLAS", {.run_part = run_part}};
}

gw_status gw_gemm_cblas(const gemm_library **found)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *found = cblas.name ? &cblas : NULL;
    return *failure ? gw_fail(GW_ERROR_INVALID, "gw_gemm: GW_CBLAS does not name a CBLAS: %s", failure)
                    : GW_OK;
}
