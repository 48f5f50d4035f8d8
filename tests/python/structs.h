/* The structs that kernels.gw.c takes. */
#include <gridwork/types.h>

typedef struct particle {
    uint8_t kind;
    double mass;
    float place[2];
} particle;

typedef struct GW_ALIGN(16) span {
    int32_t *values;
    int16_t steps[2];
} span;
