/* What programs and modules have compiled into them, but no function of the library names. Exporting a
 * variable of each type puts it before abidiff. */
#include <gridwork/backend.h>
#include <gridwork/compile.h>
#include <gridwork/cuda_launch.h>
#include <gridwork/gemm.h>
#include <gridwork/kernel/instrumented_abi.h>
#include <gridwork/metal_launch.h>
#include <gridwork/types.h>

#define LAYOUT(type) type layout_of_##type

LAYOUT(gw_backend);
LAYOUT(gw_check_code);
LAYOUT(gw_instrumented_code);
LAYOUT(gw_compile_options);
LAYOUT(gw_cuda_launch);
LAYOUT(gw_metal_launch);
LAYOUT(gw_gemm_shape);
LAYOUT(gw_gemm_type);
LAYOUT(gw_half);
LAYOUT(gw_bfloat16);
LAYOUT(gw_float3);
LAYOUT(gw_float4);
LAYOUT(gw_isa);
LAYOUT(gw_value_kind);

/* abidiff sees no macros, unnamed enums or alignments. */
#define STAYS(condition) _Static_assert(condition, "released programs rely on this")

STAYS(GW_IMPL_DIM_MARK == 0x6777646d);
STAYS(GW_FILL_DEVICE == 1 && GW_BEST_OCCUPANCY == 2);
STAYS(GW_ARGUMENT_POINTER == 1 && GW_ARGUMENT_CONST == 2 && GW_ARGUMENT_RESTRICT == 4);
STAYS(_Alignof(gw_float2) == 8 && _Alignof(gw_float4) == 16 && _Alignof(gw_double4) == 16);
