#include "fixture.h"

template <typename Input, typename Output> static Output squared(Input value)
{
    const Input *const a = static_cast<Input *>(upload(&value, sizeof value));
    Output got{};
    Output *const c = static_cast<Output *>(upload(&got, sizeof got));
    gw_gemm_shape shape{};
    shape.m = shape.n = shape.k = 1;
    CHECK_OK(gw_gemm(the_queue(), shape, 1, a, a, 0, c));
    download(&got, c, sizeof got);
    return got;
}

TEST(cpp_picks_by_the_types)
{
    CHECK((squared<float, float>(3) == 9 && squared<double, double>(3) == 9));
    CHECK(
        (squared<gw_half, float>(gw_to_half(3)) == 9 && squared<gw_bfloat16, float>(gw_to_bfloat16(3)) == 9));
    CHECK(gw_to_float(squared<gw_half, gw_half>(gw_to_half(3))) == 9);
    CHECK(gw_to_float(squared<gw_bfloat16, gw_bfloat16>(gw_to_bfloat16(3))) == 9);
}
