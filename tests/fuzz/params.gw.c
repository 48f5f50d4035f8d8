#include <gridwork/kernel.h>

GW_KERNEL GW_PARAM(T, 16, 0, -8) GW_PARAM(TILE, 1, 2147483647)
    GW_REQUIRE(T != 0 || TILE == 1) void pick(int *out)
{
    *out = T ^ TILE;
}
