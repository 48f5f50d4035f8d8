/* Faults and idioms of whole programs. A line that ends in "error" or "warning", a kind and some words must
 * head just one report, which holds those words. No other line may head any. It is built with NDEBUG. */
#include <algorithm>
#include <cassert>

#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *in, int *out, int n)

__constant__ int table[4] = {1, 2, 3, 4};
const __device__ int fixed[4] = {1, 2, 3, 4};
__device__ int counts[4], neighbours[4];

/* ---- Overruns. `n` is 4 ---- */

__device__ void put(int *p, int i)
{
    p[i] = 7; // error out-of-bounds at offset 16 of 'mine' in private memory (16 bytes)
}

KERNEL(writes_past_private)
{
    int mine[4] = {};
    put(mine, n);
    out[T] = mine[T % 4];
}

KERNEL(writes_past_private_by_a_constant)
{
    int mine[4] = {};
    int *const p = mine;
    p[4] = 1; // error out-of-bounds at offset 16 of 'mine'
    out[T] = mine[0];
}

KERNEL(sweeps_the_stack)
{
    int mine[4], *p = mine;
    for (int i = 0; i < 6 * n; i++) *p++ = 0; // error out-of-bounds of 'mine'
    out[T] = mine[0];
}

KERNEL(reads_far_past_private)
{
    int mine[4] = {};
    out[T] = mine[250 * n]; // error out-of-bounds at offset 4000 of 'mine' in private memory
}

KERNEL(casts_private_to_a_vector)
{
    __align__(16) int three[3] = {1, 2, 3};
    if (T == 0) *(int4 *)out = *(int4 *)three; // error out-of-bounds of 16 bytes
}

KERNEL(copies_too_much_to_private)
{
    int mine[4];
    memcpy(mine, in, (n + 1) * sizeof(int)); // error out-of-bounds of 20 bytes
    out[T] = 0;
}

KERNEL(overruns_one_of_two_private_arrays)
{
    int even[4] = {}, odd[4] = {}, *const both[] = {even, odd};
    out[T] = both[1 - in[0]][n]; // error out-of-bounds at offset 16 of 'odd'
}

__device__ int depth_sum(const int *values, int i)
{
    return i < 0 ? 0 : values[i] + depth_sum(values, i - 1); // error out-of-bounds of 'list'
}

KERNEL(overruns_in_a_recursion)
{
    const int list[4] = {n, n, n, n};
    out[T] = depth_sum(list, n);
}

__device__ int get(const int *p, int i)
{
    return p[i]; // error out-of-bounds at offset 16 of 'table' in constant memory
}

KERNEL(reads_past_constant)
{
    out[T] = get(table, n);
}

KERNEL(reads_past_const_device)
{
    out[T] = *((const int *)&fixed + n); // error out-of-bounds of 'fixed'
}

KERNEL(adds_past_device_array)
{
    int *const p = counts;
    atomicAdd(neighbours, 1);
    atomicAdd(p + 2 * n, 1); // error out-of-bounds at offset 32 of 'counts' in global memory
}

struct tail {
    int count, slots[4];
};

KERNEL(overruns_last_member)
{
    if (T == 0) ((tail *)out)->slots[n] = 1; // error out-of-bounds of 4 into an array
}

KERNEL(writes_constant)
{
    table[1] = n;              // error constant-write 'table'
    ((int *)fixed)[T % 4] = n; // error constant-write 'fixed'
}

KERNEL(forms_an_address_that_it_does_not_use)
{
    __shared__ int few[4];
    int *const own = few + T, *const other = &few[T];
    if (T < 4) *own = n, out[T] = *other;
    __shared__ int2 rows[2][8];
    int *const cell = &rows[T / 8][T % 8].y;
    if (T < 16) *cell = n;
}

KERNEL(overruns_a_stretch_of_stack)
{
    int *const stretch = (int *)__builtin_alloca(n * sizeof(int));
    for (int i = 0; i < 9 * n; i++) stretch[i] = i; // error out-of-bounds at offset 16 of
    out[T] = stretch[T % 4];
}

KERNEL(misaligns_private_data)
{
    __align__(16) const int eight[8] = {n};
    const int *const start = eight + n - 1;
    if (T == 0) *(int4 *)out = *(const int4 *)start; // error misaligned-access 16 bytes
}

/* ---- Values ---- */

KERNEL(sums_from_nothing)
{
    int sum;
    for (int i = 0; i < n; i++) sum += in[i];
    out[T] = sum; // error unset-value 'sum', which was never set
}

KERNEL(reads_unset_element)
{
    int parts[8];
    for (int i = 0; i < n; i++) parts[i] = i;
    out[T] = parts[T % 5]; // error unset-value by item (4, 0, 0)
}

struct pair {
    int key;
    float weight;
};

__device__ pair half_of(int key)
{
    pair made;
    made.key = key;
    return made;
}

KERNEL(copies_half_set_structs)
{
    __shared__ pair staged[64];
    staged[T] = half_of(n);
    __syncthreads();
    const pair other = staged[T ^ 1];
    ((pair *)out)[T] = other;
    in[T] = ((pair *)out)[T].key - n;
}

KERNEL(uses_unset_member)
{
    const pair own = half_of(n), copy = own;
    out[T] = copy.weight; // error unset-value never set
}

__device__ __noinline__ float weight_of(pair given)
{
    return given.weight;
}

KERNEL(passes_unwritten_struct)
{
    __shared__ pair staged[64];
    out[T] = weight_of(staged[T]); // error uninitialised-read 'staged'
}

KERNEL(shifts_by_lane)
{
    out[T] = 1U << T; // error undefined-arithmetic of 32 bits by 33
}

KERNEL(masks_the_lanes_up_to_its_own)
{
    out[T] = (1U << (T % 32 + 1)) - 1; // warning undefined-arithmetic shift by the whole width
}

KERNEL(rotates_and_discards)
{
    const unsigned x = in[T], by = T % 32, wide = 1U << T, share = 100 / T;
    out[T] = (x << by | x >> (32 - by)) + (T < 32 ? wide : 0) + (T ? share : 0) + std::max(x, by);
}

KERNEL(computes_with_what_it_discards)
{
    int some;
    if (T < 8) some = n;
    const int all = 100 / some + (1 << some) + __ffs(some) + __float2int_rn(some);
    if (T < 8) out[T] = all;
}

KERNEL(replaces_every_bit)
{
    unsigned by_bytes, by_nibbles, never;
    for (int i = 0; i < n; i++) by_bytes = (by_bytes & ~(0xffU << 8 * i)) | i << 8 * i;
    for (int i = 0; i < 2 * n; i++) by_nibbles = by_nibbles >> 4 | i << 28;
    out[T] = by_bytes + by_nibbles + __byte_perm(n, never, 0x0123);
}

KERNEL(moves_padding)
{
    struct {
        unsigned low : 10, high : 10;
    } fields, *const stored = (decltype(fields) *)out;
    fields.low = T, fields.high = 1;
    stored[T] = fields;
    in[T] = stored[T].high;
    struct {
        char tag;
        short value;
    } spaced;
    spaced.tag = 1, spaced.value = 2;
    out[64 + T] = *(int *)&spaced;
}

KERNEL(compares_with_nothing)
{
    int guess;
    atomicCAS(in, guess, 1); // error unset-value 'guess'
}

__global__ void asserts(int n)
{
    assert(n == 3); // error failed-assert assert(n == 3)
}

/* ---- Warps ---- */

KERNEL(masks_out_callers)
{
    out[T] = __shfl_sync(0xffff, T, 0); // error bad-mask mask 0xffff leaves out
}

KERNEL(has_empty_masks)
{
    __syncwarp(0);                // error bad-mask mask 0x0
    out[T] = __ballot_sync(0, 1); // error bad-mask mask 0x0
}

KERNEL(disagrees_on_masks)
{
    out[T] = __shfl_sync(T % 32 < 16 ? 0xffffU : ~0U, T, 0); // error bad-mask masks differ
}

KERNEL(widens_its_mask_once_others_have_left)
{
    for (unsigned mask = 0xffffU << (T & 16), round = 0; round < n; round++, mask = ~0U) {
        __syncwarp(mask);
        if (T & 16) return;
    }
}

KERNEL(meets_across_branches)
{
    /* clang-format off */
    if (T % 2) __syncwarp(); else __syncwarp(); // warning different-barriers across branches
    /* clang-format on */
}

KERNEL(has_odd_width)
{
    out[T] = __shfl_down_sync(~0U, T, 1, 6); // error bad-width width of 6
}

KERNEL(uses_absent_lane)
{
    if (T >= 11) return;
    int best = in[T];
    best = max(best, __shfl_down_sync(0x7ff, best, 8)); // error absent-source from lane 11
    out[T] = best;
}

KERNEL(discards_absent_lanes)
{
    if (T >= 11) return;
    float sum = in[T], best = sum, only_first;
    if (T == 0) only_first = 1;
    for (int by = 8; by > 0; by /= 2) {
        const float other = __shfl_down_sync(0x7ff, sum, by);
        if (T + by < 11) sum += other;
    }
    for (int by = 4; by > 0; by /= 2) {
        const float other = __shfl_down_sync(0x7ff, best, by);
        best = other > best ? other : best;
    }
    only_first = __shfl_sync(0x7ff, only_first, 0);
    if (T == 0) out[0] = sum + best + only_first;
}

/* ---- Idioms ---- */

KERNEL(raises_a_flag)
{
    if (in[T] == 0) *out = 1; // warning same-value-stores in the same sub-group
}

KERNEL(stores_and_reads_one_value)
{
    __shared__ pair common;
    common = pair{n, 1}; // warning same-value-stores 'common'
    out[T] = common.key;
}

KERNEL(stores_differing_values)
{
    *out = T; // error data-race write at
}

__device__ void operator+=(int2 &sum, int2 more)
{
    sum.x += more.x; // error data-race 'sums'
    sum.y += more.y;
}

KERNEL(races_member_by_member)
{
    __shared__ int2 sums[64];
    sums[T] = make_int2(n, n);
    __syncthreads();
    sums[T] += sums[T ^ 1];
}

KERNEL(seeds_a_loop)
{
    int seen = *(volatile int *)in, guess;
    do {
        guess = seen;
        seen = atomicCAS(in, guess, guess + 1); // warning seeding-read and read by
    } while (seen != guess);
}

KERNEL(seeds_with_a_struct)
{
    short2 seen = *(short2 *)in;
    for (int guess = *(int *)&seen, got;; guess = got, seen = *(short2 *)&got) {
        const short2 next = make_short2(seen.x + 1, seen.y - 1);
        got = atomicCAS(in, guess, *(const int *)&next); // warning seeding-read and read by
        if (got == guess) break;
    }
}

KERNEL(keeps_its_seed)
{
    int seen = *in;
    out[T] = seen;
    for (int guess = ~seen; seen != guess;)
        guess = seen, seen = atomicCAS(in, guess, guess + 1); // error data-race and read by
}

__device__ unsigned blocks_done;

__global__ void lets_the_last_block_finish(int *parts, bool fences)
{
    __shared__ bool is_last;
    if (T == 0) {
        if (fences) parts[blockIdx.x] = 1; // warning unfenced-handover in different groups
        __threadfence();
        if (!fences) parts[blockIdx.x] = 1; // error data-race in different groups
        is_last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last || T != 0) return;
    int sum = 0;
    for (unsigned block = 0; block < gridDim.x; block++) sum += parts[block];
    parts[gridDim.x] = sum;
    blocks_done = 0;
}

int main()
{
    void (*const kernels[])(int *, int *, int) = {writes_past_private,
                                                  writes_past_private_by_a_constant,
                                                  sweeps_the_stack,
                                                  reads_far_past_private,
                                                  casts_private_to_a_vector,
                                                  copies_too_much_to_private,
                                                  overruns_one_of_two_private_arrays,
                                                  overruns_in_a_recursion,
                                                  reads_past_constant,
                                                  reads_past_const_device,
                                                  adds_past_device_array,
                                                  overruns_last_member,
                                                  writes_constant,
                                                  forms_an_address_that_it_does_not_use,
                                                  sums_from_nothing,
                                                  reads_unset_element,
                                                  copies_half_set_structs,
                                                  uses_unset_member,
                                                  passes_unwritten_struct,
                                                  shifts_by_lane,
                                                  masks_the_lanes_up_to_its_own,
                                                  rotates_and_discards,
                                                  masks_out_callers,
                                                  has_empty_masks,
                                                  disagrees_on_masks,
                                                  has_odd_width,
                                                  meets_across_branches,
                                                  uses_absent_lane,
                                                  discards_absent_lanes,
                                                  raises_a_flag,
                                                  stores_and_reads_one_value,
                                                  stores_differing_values,
                                                  races_member_by_member,
                                                  seeds_a_loop,
                                                  seeds_with_a_struct,
                                                  keeps_its_seed,
                                                  overruns_a_stretch_of_stack,
                                                  misaligns_private_data,
                                                  computes_with_what_it_discards,
                                                  replaces_every_bit,
                                                  moves_padding,
                                                  compares_with_nothing,
                                                  widens_its_mask_once_others_have_left};
    int *in, *out;
    cudaMalloc(&in, 64 * sizeof *in);
    cudaMalloc(&out, 128 * sizeof *out);
    for (const auto kernel : kernels) {
        cudaMemset(in, 0, 64 * sizeof *in);
        kernel<<<1, 64>>>(in, out, 4);
        cudaDeviceSynchronize();
    }
    lets_the_last_block_finish<<<4, 64>>>(in, true);
    lets_the_last_block_finish<<<4, 64>>>(in, false);
    cudaFree(in);
    cudaFree(out);
    asserts<<<1, 64>>>(4);
    cudaDeviceSynchronize();
}
