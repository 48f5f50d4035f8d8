// Spin locks as they are commonly written. Each holder adds one to a sum.
__device__ unsigned mutex;
__device__ struct {
    unsigned other, version;
} state;

__device__ void add_one(unsigned *sum)
{
    __threadfence();
    *sum += 1;
    __threadfence();
}

__global__ void lock_a_variable(unsigned *sum)
{
    while (atomicCAS(&mutex, 0u, 1u) != 0) continue;
    add_one(sum);
    atomicExch(&mutex, 0u);
}

__global__ void lock_with_delays(unsigned *sum)
{
    for (unsigned delay = 1; atomicCAS(&mutex, 0u, 1u) != 0; delay = min(2 * delay, 8u))
        for (volatile unsigned waited = 0; waited < delay; waited = waited + 1) continue;
    add_one(sum);
    atomicExch(&mutex, 0u);
}

// An odd version is held.
__global__ void lock_by_version(unsigned *sum)
{
    unsigned even;
    do even = atomicAdd(&state.version, 0u) & ~1u;
    while (atomicCAS(&state.version, even, even + 1) != even);
    add_one(sum);
    atomicAdd(&state.version, 1u);
}

__global__ void lock_a_static(unsigned *sum)
{
    static unsigned held;
    if (threadIdx.x != 0) return;
    while (atomicCAS(&held, 0u, 1u) != 0) continue;
    add_one(sum);
    atomicExch(&held, 0u);
}
