#ifndef SEIR_SWEEP_H
#define SEIR_SWEEP_H

typedef struct scenario {
    double contact_rate, incubation_rate, recovery_rate, first_cases;
} scenario;

#endif
