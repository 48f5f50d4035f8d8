#ifndef EQUALIZER_H
#define EQUALIZER_H

#define EQ_BANDS 5

typedef struct biquad {
    float b0, b1, b2, a1, a2;
} biquad;

#endif
