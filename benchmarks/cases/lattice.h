/* The nine directions of boltzmann's lattice, for host code. */
#ifndef BENCH_LATTICE_H
#define BENCH_LATTICE_H

static const int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const float weight[9] = {4 / 9.0f,  1 / 9.0f,  1 / 9.0f,  1 / 9.0f, 1 / 9.0f,
                                1 / 36.0f, 1 / 36.0f, 1 / 36.0f, 1 / 36.0f};

#endif
