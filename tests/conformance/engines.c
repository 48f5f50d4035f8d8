/* The suite tests the engine that it says it does. */
#include "groups.gw.h"
#include "items.gw.h"
#include "launches.gw.h"
#include "sets.gw.h"
#include "suite.h"

#include <gridwork/descriptor.h>

static void check_engine(const gw_kernel *kernel, size_t variant)
{
    const char *const params = gw_kernel_variant_params(kernel, variant);
    const uint32_t width = kernel->variants[variant].limits.subgroup_size;
    if (width && width != device_info.subgroup_size) return;
    /* Unless asked, gwcc builds kernels that use sub-groups for no x86 level below AVX2. */
    const gw_vector_code *const code = kernel->variants[variant].vector;
    if (code && code->subgroup_size && strcmp(device_info.target, "x86-64") == 0) return;
    gw_plan plan;
    CHECK_OK(gw_plan_launch(kernel, device, LAUNCH(.min_global_size = GW_DIM(1), .params = params), &plan));
    CHECK_MSG(strcmp(plan.engine, device_info.engine) == 0, "%s %s runs on the %s engine",
              gw_kernel_name(kernel), params, plan.engine);
}

TEST(no_kernel_falls_back_to_another_engine)
{
    if (!BUILT_WITH_LLVM && strcmp(device_info.engine, "vector") == 0)
        test_skip("the kernels were built without LLVM");
    const gw_module *const modules[] = {ids_plain_kernel.module, grid_stride_kernel.module,
                                        transpose_kernel.module, on_2_kernel.module};
    for (size_t m = 0; m < COUNT(modules); m++)
        for (size_t k = 0; k < modules[m]->kernel_count; k++)
            for (size_t variant = 0; variant < gw_kernel_variant_count(modules[m]->kernels[k]); variant++)
                check_engine(modules[m]->kernels[k], variant);
}
