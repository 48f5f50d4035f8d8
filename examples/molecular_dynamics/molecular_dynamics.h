/* The model, in Lennard-Jones units, for the kernels and the host. */
#ifndef MOLECULAR_DYNAMICS_H
#define MOLECULAR_DYNAMICS_H

#define DENSITY 0.8442
#define TEMPERATURE 1.44
#define TIME_STEP 0.004
#define CUTOFF 2.5

/* The potential is 4 (s^-6 - s^-3), where s is the squared distance, less its tangent at the cutoff. So
 * neither the energy nor the force jumps there. */
#define CUTOFF_S (CUTOFF * CUTOFF)
#define CUTOFF_S3 (CUTOFF_S * CUTOFF_S * CUTOFF_S)
#define CUTOFF_ENERGY (4 * (1 / CUTOFF_S3 - 1) / CUTOFF_S3)
#define CUTOFF_SLOPE (12 * (1 - 2 / CUTOFF_S3) / CUTOFF_S3 / CUTOFF_S)

#endif
