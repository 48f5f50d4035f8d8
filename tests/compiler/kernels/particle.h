/* Included after GW_TYPES, so the generated header declares it once for each type. */
#pragma once

typedef struct particle particle;
enum { LANES = 16 / sizeof(real) };

struct particle {
    GW_VECTOR(real, 3) place;
    real mass, lanes[LANES];
    bool scale;
};
