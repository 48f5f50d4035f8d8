/* Which library is chosen, and how it is treated. The test's environment names the one that is expected. */
#include "../gpu/doubles/blas_control.h"
#include "fixture.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Squares a number with the queue. */
static gw_status square(gw_queue *queue, bool own_kernel)
{
    float *const x = upload((float[]){3, 0}, 2 * sizeof *x), got;
    gw_gemm(queue, (gw_gemm_shape){.m = 1, .n = 1, .k = 1, .own_kernel = own_kernel}, 1, x, x, 0, x + 1);
    gw_copy(queue, &got, x + 1, sizeof got);
    const gw_status status = gw_queue_wait(queue);
    CHECK(status != GW_OK || got == 9);
    return status;
}

static void *find_loaded(const char *file, const char *symbol)
{
    void *const library = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
    return library ? dlsym(library, symbol) : NULL;
}

static blas_control *the_double(void)
{
    const char *const file = getenv("BLAS_DOUBLE");
    if (!file) test_skip("no vendor's library has a double here");
    CHECK(*gw_gemm_library(the_device()));
    blas_control *const control = find_loaded(file, BLAS_CONTROL_SYMBOL);
    CHECK(control);
    CHECK_EQ(control->live_handles, 0);
    *control = (blas_control){0};
    return control;
}

TEST(the_expected_library_is_chosen)
{
    const char *const expected = getenv("EXPECTED_LIBRARY");
    if (!expected) test_skip("that depends on the machine");
    const char *const chosen = gw_gemm_library(the_device());
    CHECK_MSG(chosen && strcmp(chosen, expected) == 0, "it is '%s'", chosen ? chosen : gw_last_error());
}

TEST(the_reference_blas_is_not_loaded_unasked)
{
    if (getenv("GW_CBLAS")) test_skip("a library is named");
    CHECK_OK(square(the_queue(), false));
    CHECK(!find_loaded("libblas.so.3", "cblas_sgemm"));
}

TEST(openblas_keeps_the_programs_count_of_threads)
{
    if (strcmp(gw_gemm_library(the_device()), "OpenBLAS") != 0) test_skip("OpenBLAS is not in use");
    int (*get_threads)(void);
    *(void **)&get_threads = find_loaded("libopenblas.so.0", "openblas_get_num_threads");
    const int before = get_threads();
    CHECK_OK(square(the_queue(), false));
    CHECK_EQ(get_threads(), before);
}

TEST(each_queue_has_one_handle_until_its_end)
{
    const blas_control *const control = the_double();
    gw_queue *const queues[] = {make_queue(false), make_queue(false), make_queue(false)};
    for (size_t i = 0; i < 4; i++) CHECK_OK(square(queues[i % 2], false));
    CHECK_OK(square(queues[2], true));
    CHECK(control->products == 4 && control->live_handles == 2);
    release_all();
    CHECK_EQ(control->live_handles, 0);
}

TEST(the_kernel_takes_what_the_vendor_declines)
{
    blas_control *const control = the_double();
    control->creation_failure = BLAS_NO_MEMORY;
    CHECK_OK(square(the_queue(), false));
    *control = (blas_control){.product_failure = BLAS_UNSUPPORTED};
    CHECK_OK(square(the_queue(), false));
    CHECK(control->products == 0 && control->live_handles == 1);

    control->product_failure = BLAS_FAILED;
    CHECK_FAILS(square(the_queue(), false), GW_ERROR_DRIVER, "failed with status");
    control->product_failure = BLAS_NO_MEMORY;
    CHECK_FAILS(square(the_queue(), false), GW_ERROR_MEMORY, "failed with status");
    control->product_failure = BLAS_OK;
    CHECK_OK(square(the_queue(), false));
    CHECK_EQ(control->products, 1);
}

/* This one comes last. */
TEST(a_library_that_cannot_start_is_given_up)
{
    the_double()->creation_failure = BLAS_NOT_STARTED;
    CHECK_OK(square(the_queue(), false));
    CHECK(!*gw_gemm_library(the_device()));
}
