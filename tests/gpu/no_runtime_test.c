/* A program with GPU code starts where neither runtime loads. CTest puts empty files in their place. */
#include "kernels.gw.h"
#include "test.h"

#include <gridwork/descriptor.h>
#include <link.h>

static int is_runtime(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "libcuda") || strstr(library->dlpi_name, "libamdhip64");
}

TEST(the_program_links_no_runtime)
{
    CHECK(plain_kernel.module->image_count > 0);
    CHECK(!dl_iterate_phdr(is_runtime, NULL));
}

TEST(an_absent_runtime_is_named)
{
#ifdef CUDA_DOUBLE
    CHECK(!gw_device_find("cuda"));
    CHECK_CONTAINS(gw_last_error(), "libcuda.so.1");
#endif
#ifdef HIP5_DOUBLE
    if (gw_device_find("hip") || dl_iterate_phdr(is_runtime, NULL)) test_skip("/opt/rocm has a runtime");
    CHECK_CONTAINS(gw_last_error(), "libamdhip64.so");
#endif
}

TEST(the_default_is_then_the_cpu)
{
    gw_device_info info;
    gw_device *const device = gw_device_find(NULL);
    if (dl_iterate_phdr(is_runtime, NULL)) test_skip("/opt/rocm has a runtime");
    if (!strstr(BACKENDS, "cpu")) test_skip("this build has no CPU backend");
    CHECK_OK(gw_device_get_info(device, &info));
    CHECK_CONTAINS(info.backend, "cpu");
}
