/* A program's floating-point modes and flags, and its kernels', leave each other alone. */
#include "fixture.h"
#include "stand_in.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#define READ_CONTROL() _mm_getcsr()
#define FLUSH_TO_ZERO() _mm_setcsr(_mm_getcsr() | 0x8040)
#elif defined(__aarch64__)
#include <fpu_control.h>
#define READ_CONTROL()      \
    __extension__({         \
        fpu_control_t word; \
        _FPU_GETCW(word);   \
        word;               \
    })
#define FLUSH_TO_ZERO() _FPU_SETCW((uint64_t)READ_CONTROL() | 1U << 24)
#else
#define READ_CONTROL() 0U
#define FLUSH_TO_ZERO() (void)0
#endif

enum { GROUP_COUNT = 2000, RESULTS = 6 };

static void set_odd_state(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    FLUSH_TO_ZERO();
}

static uint64_t present_state(void)
{
    return (uint64_t)READ_CONTROL() << 32 | (uint64_t)fegetround() << 8 |
           (uint64_t)fetestexcept(FE_ALL_EXCEPT);
}

typedef struct trial {
    const char *device;
    bool async, is_odd;
    unsigned groups;
    float *out;
    gw_status status;
    uint64_t before, after;
    int changed_threads;
} trial;

/* On a new thread, so that its team and its queue's thread inherit its state. */
static void *run_trial(void *context)
{
    trial *self = context;
    gw_device *device = gw_device_find(self->device);
    feclearexcept(FE_ALL_EXCEPT);
    if (self->is_odd) set_odd_state();
    self->before = present_state();
    gw_queue *queue = gw_queue_create(device, &(gw_queue_options){.async = self->async});
    do_delicate_sums_launch(queue, GROUPS(self->groups, 1), 1, FLT_TRUE_MIN, self->out);
    self->status = gw_queue_destroy(queue);
    self->after = present_state();
    int changed = 0;
#pragma omp parallel num_threads(3) reduction(+ : changed)
    changed += self->is_odd && fegetround() != FE_UPWARD;
    self->changed_threads = changed;
    return NULL;
}

TEST(kernels_run_in_the_default_floating_point_state_and_restore_the_callers)
{
    const char *const devices[] = {"cpu,threads=3", "cpu,threads=3,engine=scalar"};
    float *out = zeros(sizeof(float[GROUP_COUNT][RESULTS]));
    for (unsigned i = 0; i < 16; i++) {
        trial t = {.device = devices[i & 1],
                   .async = i & 2,
                   .is_odd = i & 4,
                   .groups = i & 8 ? GROUP_COUNT : 1,
                   .out = out};
        memset(out, 0, sizeof(float[GROUP_COUNT][RESULTS]));
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_trial, &t) == 0 && pthread_join(thread, NULL) == 0);
        CHECK_EQ(t.status, GW_OK);
        CHECK_EQ(t.after, t.before);
        CHECK_EQ(t.changed_threads, 0);
        for (const float *own = out; own < out + (size_t)t.groups * RESULTS; own += RESULTS)
            CHECK_MSG(own[0] == 1 && own[1] == 3 * FLT_TRUE_MIN && own[2] == FLT_MIN / 3 && isinf(own[3]) &&
                          isinf(own[4]) && isnan(own[5]),
                      "trial %u gave %a %a %a", i, own[0], own[1], own[2]);
    }
}

/* The C library's maths may use long double, which x86-64 has other registers for. */
VECTOR_FUNCTION(use_long_double, long double *)
{
    data[0] += LDBL_EPSILON / 4;
    data[1] *= 2;
}

TEST(long_double_has_the_default_state_too)
{
    static const gw_vector_code builds[] = {{.run = use_long_double}, {0}};
    static stand_in storage;
    gw_queue *queue = queue_on("cpu");
    long double *data = zeros(2 * sizeof *data);
    data[0] = 1;
    data[1] = LDBL_MAX;
    set_odd_state();
    const uint64_t before = present_state();
    const gw_status status = stand_in_launch(queue, stand_in_with(&storage, builds), GROUPS(1, 1), data);
    const uint64_t after = present_state();
    fesetenv(FE_DFL_ENV);
    CHECK_EQ(status, GW_OK);
    CHECK_EQ(after, before);
    CHECK(data[0] == 1 && data[1] > LDBL_MAX);
}
