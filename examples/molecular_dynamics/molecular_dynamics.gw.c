/* A Lennard-Jones fluid in a periodic box, moved by velocity Verlet. The box is cut into cells at least a
 * cutoff wide and the atoms are kept sorted by cell, so each looks only at the runs of atoms in the cells
 * around it. */
#include <gridwork/kernel.h>

#include "molecular_dynamics.h"

GW_TYPES(real, float, double);

typedef GW_VECTOR(real, 3) real3;

/* The host knows these as box_float and box_double, and so on. */
typedef struct box {
    real side;
    int32_t cells; /* along each side */
} box;

typedef struct atom {
    real3 place, velocity, force;
} atom;

/* a + scale * b. */
GW_FUNC real3 add_scaled(real3 a, real scale, real3 b)
{
    return gw_make_vector(real, a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z);
}

/* The image of `v` that is nearest to zero, which is the centre of the box. */
GW_FUNC real3 nearest_image(box space, real3 v)
{
    const real scale = 1 / space.side;
    return add_scaled(v, -space.side,
                      gw_make_vector(real, rint(v.x * scale), rint(v.y * scale), rint(v.z * scale)));
}

GW_FUNC int32_t cell_along(box space, real x)
{
    return gw_min((int32_t)((x / space.side + (real)0.5) * (real)space.cells), space.cells - 1);
}

GW_FUNC gw_int3 cell_of(box space, real3 place)
{
    return gw_make_int3(cell_along(space, place.x), cell_along(space, place.y), cell_along(space, place.z));
}

GW_FUNC uint32_t cell_number(box space, int32_t x, int32_t y, int32_t z)
{
    return (uint32_t)((z * space.cells + y) * space.cells + x);
}

/* A face-centred cubic crystal of `size` unit cells a side, with Maxwell's velocities. */
GW_KERNEL void make_crystal(box space, uint32_t size, uint64_t seed, atom *atoms)
{
    const uint32_t i = (uint32_t)gw_global_id(0), unit = i / 4, corner = i % 4;
    const uint32_t x = 2 * (unit % size) + corner % 2, y = 2 * (unit / size % size) + corner / 2;
    const uint32_t z = 2 * (unit / size / size) + (x + y) % 2;
    const real3 zero = {0, 0, 0};
    const gw_float4 normal = gw_normal_float4(gw_random_bits(seed, i, 0));
    atoms[i].place =
        add_scaled(zero, space.side / (real)(2 * size), gw_make_vector(real, (real)x, (real)y, (real)z));
    atoms[i].velocity =
        add_scaled(zero, (real)sqrt(TEMPERATURE), gw_make_vector(real, normal.x, normal.y, normal.z));
    atoms[i].force = zero; /* by symmetry */
}

/* Launch one group. */
GW_KERNEL GW_GROUP_SIZE(256) void remove_momentum(uint32_t count, atom *atoms)
{
    const gw_group group = gw_this_group();
    real3 sum = {0, 0, 0};
    for (uint32_t i = gw_rank(group); i < count; i += gw_size(group))
        sum = add_scaled(sum, 1, atoms[i].velocity);
    sum = gw_reduce(group, sum, GW_ADD);
    for (uint32_t i = gw_rank(group); i < count; i += gw_size(group))
        atoms[i].velocity = add_scaled(atoms[i].velocity, -1 / (real)count, sum);
}

/* The first half of a step. It also readies `cells` and `order` to be sorted. */
GW_KERNEL void kick_and_drift(box space, real time_step, atom *atoms, uint32_t *cells, uint32_t *order)
{
    const size_t i = gw_global_id(0);
    atom own = atoms[i];
    own.velocity = add_scaled(own.velocity, time_step / 2, own.force);
    own.place = nearest_image(space, add_scaled(own.place, time_step, own.velocity));
    atoms[i] = own;
    const gw_int3 cell = cell_of(space, own.place);
    cells[i] = cell_number(space, cell.x, cell.y, cell.z);
    order[i] = (uint32_t)i;
}

GW_KERNEL void reorder(const uint32_t *order, const atom *GW_RESTRICT atoms, atom *GW_RESTRICT sorted)
{
    sorted[gw_global_id(0)] = atoms[order[gw_global_id(0)]];
}

/* Adds the force on an atom from another, which is `apart` behind it, and gives their potential. */
GW_FUNC real interact(real3 apart, real3 *force)
{
    const real s = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
    if (s >= (real)CUTOFF_S) return 0;
    const real by_s = 1 / s, by_s3 = by_s * by_s * by_s;
    const real slope = 12 * (1 - 2 * by_s3) * by_s3 * by_s - (real)CUTOFF_SLOPE;
    *force = add_scaled(*force, -2 * slope, apart);
    return 4 * (by_s3 - 1) * by_s3 - (real)CUTOFF_ENERGY - (s - (real)CUTOFF_S) * (real)CUTOFF_SLOPE;
}

/* The second half. Each pair is met from both ends, so no atomic adds up forces in an order of its own. */
GW_KERNEL void push_and_kick(box space, real time_step, const uint32_t *cell_starts, atom *atoms,
                             real *energies)
{
    const uint32_t i = (uint32_t)gw_global_id(0);
    const real3 place = atoms[i].place;
    const gw_int3 home = cell_of(space, place);
    /* With two cells a side, the one before is also the one after. */
    const int32_t span = gw_min(space.cells, 3), back = space.cells - 1;
    real3 force = {0, 0, 0};
    real potential = 0;
    for (int32_t n = 0; n < span * span * span; n++) {
        const uint32_t cell = cell_number(space, (home.x + back + n % span) % space.cells,
                                          (home.y + back + n / span % span) % space.cells,
                                          (home.z + back + n / span / span) % space.cells);
        for (uint32_t j = cell_starts[cell]; j < cell_starts[cell + 1]; j++)
            if (j != i)
                potential += interact(nearest_image(space, add_scaled(place, -1, atoms[j].place)), &force);
    }
    const real3 v = add_scaled(atoms[i].velocity, time_step / 2, force);
    atoms[i].velocity = v;
    atoms[i].force = force;
    energies[i] = (potential + v.x * v.x + v.y * v.y + v.z * v.z) / 2;
}
