#ifndef HODGKIN_HUXLEY_H
#define HODGKIN_HUXLEY_H

typedef struct neuron_state {
    float v;                   /* mV */
    float na_on, na_off, k_on; /* the gates m, h and n */
} neuron_state;

#endif
