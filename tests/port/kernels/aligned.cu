struct __align__(64) Line {
    float values[16];
};

__constant__ __align__(512) int constant_table[3] = {1, 2, 3};
__device__ __align__(512) int device_table[3];

// Odd sizes lie between the arrays. `zero` keeps the compilers from working the addresses out.
__global__ void shared_addresses(size_t *out, size_t zero)
{
    __shared__ char first;
    __shared__ float tile[5];
    __shared__ char second;
    __shared__ char bytes[17];
    __shared__ struct {
        short parts[9];
    } holder;
    __shared__ Line lines[2];
    __shared__ __align__(256) int declared[3];
    const void *const each[] = {tile, bytes, &holder, lines, declared, &first, &second};
    for (const void *address : each) *out++ = (size_t)address + zero;
}

__global__ void wide_addresses(size_t *out, size_t zero)
{
    __shared__ __align__(8192) int shared[3];
    __align__(512) int own[3];
    const void *const each[] = {shared, own, constant_table, device_table};
    for (const void *address : each) *out++ = (size_t)address + zero;
}

#if defined(__GRIDWORK__) || __CUDACC_VER_MAJOR__ >= 13
__global__ void add_fours(double4_16a *sum, const double4_32a *more)
{
    const double4_32a addend = make_double4_32a(more->x, more->y, more->z, more->w);
    static_assert(alignof(double4_32a) == 32 && alignof(ulong4_16a) == 16);
    *sum = make_double4_16a(sum->x + addend.x, sum->y + addend.y, sum->z + addend.z, sum->w + addend.w);
}
#endif

// With the number ahead of it, the array would not fit on NVIDIA.
__global__ void reverse_by_fours(float4 *fours)
{
    __shared__ int last;
    __shared__ float tile[48 * 256 - 1];
    if (threadIdx.x == 0) last = blockDim.x - 1;
    ((float4 *)tile)[threadIdx.x] = fours[threadIdx.x];
    __syncthreads();
    fours[threadIdx.x] = ((float4 *)tile)[last - threadIdx.x];
}
