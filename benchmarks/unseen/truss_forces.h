#ifndef TRUSS_FORCES_H
#define TRUSS_FORCES_H

typedef struct truss_bar {
    int from, to;
    float rest_length, area, modulus, yield_stress;
} truss_bar;

#endif
