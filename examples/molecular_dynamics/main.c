/* Usage: molecular_dynamics [STEPS [SIZE]]
 * Melts a crystal of 4 SIZE^3 atoms, in float and then in double. */
#include "example.h"
#include "molecular_dynamics.gw.h"
#include "molecular_dynamics.h"

#include <float.h>
#include <gridwork/algorithms.h>
#include <math.h>

enum { SEED = 1, LEAST_SIZE = 3, MOST_PAIRS = 25000000 };

typedef struct outcome {
    uint32_t count;
    double side;
    atom_double *atoms;
    double energy, drift; /* at the end, and the farthest that it got from the start */
} outcome;

#define WIDEN(v) gw_make_double3((v).x, (v).y, (v).z)

#define real float
#define TYPED(name) name##_float
#include "simulate.h"

#define real double
#define TYPED(name) name##_double
#include "simulate.h"

/* Checks an atom's force against all the other atoms, and gives its share of the energy. */
static double check_atom(const outcome *run, uint32_t i, double epsilon)
{
    const atom_double *const own = &run->atoms[i];
    gw_double3 error = own->force;
    double potential = 0, scale = 0;
    for (uint32_t j = 0; j < run->count; j++) {
        const gw_double3 other = run->atoms[j].place;
        const double x = remainder(own->place.x - other.x, run->side);
        const double y = remainder(own->place.y - other.y, run->side);
        const double z = remainder(own->place.z - other.z, run->side), s = x * x + y * y + z * z;
        if (j == i || s >= CUTOFF_S) continue;
        const double push = 48 * pow(s, -7) - 24 * pow(s, -4) + 2 * CUTOFF_SLOPE;
        error = gw_make_double3(error.x - push * x, error.y - push * y, error.z - push * z);
        potential += 4 * (pow(s, -6) - pow(s, -3)) - CUTOFF_ENERGY - (s - CUTOFF_S) * CUTOFF_SLOPE;
        scale += 700 * pow(s, -7); /* how fast the force changes with the distance */
    }
    if (!(fabs(error.x) + fabs(error.y) + fabs(error.z) <= scale * run->side * epsilon))
        fail("the force on atom %u is off by (%g, %g, %g)", i, error.x, error.y, error.z);
    const gw_double3 v = own->velocity;
    return (potential + v.x * v.x + v.y * v.y + v.z * v.z) / 2;
}

static void check_and_report(const char *type, double epsilon, outcome run)
{
    /* All pairs take long, so a large run has only some of its forces checked, and not its energy. */
    const uint32_t stride = 1 + (uint32_t)((uint64_t)run.count * run.count / MOST_PAIRS);
    double energy = 0;
    for (uint32_t i = 0; i < run.count; i += stride) energy += check_atom(&run, i, epsilon);
    if (stride == 1 && !(fabs(energy - run.energy) <= 100 * epsilon * run.count))
        fail("the energy in %s is %.17g, not %.17g", type, run.energy, energy);
    if (!(run.drift <= 0.005 * run.count)) fail("the energy in %s drifted by %g", type, run.drift);

    gw_double3 sum = {0, 0, 0};
    for (const atom_double *a = run.atoms; a < run.atoms + run.count; a++)
        sum = gw_make_double3(sum.x + a->velocity.x, sum.y + a->velocity.y, sum.z + a->velocity.z);
    if (!(fabs(sum.x) + fabs(sum.y) + fabs(sum.z) <= 1000 * epsilon * run.count))
        fail("the momentum in %s is (%g, %g, %g)", type, sum.x, sum.y, sum.z);

    printf("%-6s energy %.17g, which drifted by at most %.1e an atom\n", type, run.energy,
           run.drift / run.count);
    free(run.atoms);
}

int main(int argc, char **argv)
{
    const uint32_t steps = count_argument(argc, argv, 1, 200, 100000),
                   size = count_argument(argc, argv, 2, 10, 100);
    if (size < LEAST_SIZE) fail("the size must be at least %d, for a box two cutoffs wide", LEAST_SIZE);
    gw_queue *const queue = open_queue();
    check_and_report("float", FLT_EPSILON, simulate_float(queue, size, steps));
    check_and_report("double", DBL_EPSILON, simulate_double(queue, size, steps));
    printf("Moved %u atoms for %u steps on %s; plain C agrees\n", 4 * size * size * size, steps,
           device_of(queue).name);
    gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
