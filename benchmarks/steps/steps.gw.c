#include <gridwork/kernel.h>

/* One step of diffusion along a rod. Unless it loops, there is an item for each element. */
GW_FUNC void diffuse(const float *from, float *to, unsigned count, bool loops)
{
    size_t i = gw_global_id(0);
    do to[i + 1] = 0.25f * (from[i] + from[i + 2]) + 0.5f * from[i + 1];
    while (loops && (i += gw_global_size(0)) < count);
}

GW_KERNEL GW_PARAM(LOOPS, 0, 1) GW_GROUP_SIZE(256) void one_step(const float *from, float *to, unsigned count)
{
    diffuse(from, to, count, LOOPS);
}

GW_KERNEL GW_COOPERATIVE GW_PARAM(LOOPS, 0, 1)
    GW_GROUP_SIZE(256) void all_steps(float *from, float *to, unsigned count, unsigned steps)
{
    for (unsigned step = 0; step < steps; step++) {
        diffuse(step % 2 ? to : from, step % 2 ? from : to, count, LOOPS);
        gw_sync(gw_this_grid());
    }
}

/* Each item holds private and shared data across its barriers. It writes whether all came back. */
GW_KERNEL GW_COOPERATIVE void hold_data(unsigned *held, unsigned steps)
{
    enum { PRIVATE_WORDS = 32, SHARED_WORDS = 16 };
    const gw_group grid = gw_this_grid();
    const unsigned rank = gw_rank(grid);
    unsigned own[PRIVATE_WORDS], wrong = 0;
    unsigned *const shared = (unsigned *)gw_dynamic_shared() + (size_t)gw_local_id(0) * SHARED_WORDS;
    for (unsigned i = 0; i < PRIVATE_WORDS; i++) own[i] = shared[i % SHARED_WORDS] = rank + i;
    for (unsigned step = 0; step < steps; step++) {
        const unsigned i = (rank + step) % SHARED_WORDS;
        wrong += gw_reduce(grid, 1U, GW_ADD) != gw_size(grid) || own[i + SHARED_WORDS] != shared[i];
    }
    held[rank] = !wrong;
}
