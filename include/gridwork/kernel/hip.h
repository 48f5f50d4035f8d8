/* AMD's primitives, for clang's HIP mode; see target.h. They are the compiler's builtins, which are the same
 * from ROCm 5 to 7 while the names in hip_runtime.h are not. gwcc defines GW_IMPL_SUBGROUP_SIZE and
 * GW_IMPL_WAVES_PER_SIMD for the target. */
#ifndef GRIDWORK_KERNEL_HIP_H
#define GRIDWORK_KERNEL_HIP_H

#include <gridwork/kernel/gpu_abi.h>

#define GW_FUNC static __device__ inline __attribute__((always_inline))
#define GW_RESTRICT __restrict__
#define gw_impl_expose(pointer) ((void)0)
/* Not __device__ or __constant__: the host may overwrite those, so their values are not folded. */
#define GW_CONSTANT static const

/* HIP's second launch bound counts waves on one of a unit's four SIMDs, not groups. */
#define GW_IMPL_DIVIDE_UP(a, b) (((a) + (b) - 1) / (b))
#define GW_IMPL_AT_MOST(a, b) ((a) < (b) ? (a) : (b))
#define GW_IMPL_WAVES(items, groups)                                                                         \
    GW_IMPL_AT_MOST(GW_IMPL_DIVIDE_UP(1ULL * (groups) * GW_IMPL_DIVIDE_UP(items, GW_IMPL_SUBGROUP_SIZE), 4), \
                    GW_IMPL_WAVES_PER_SIMD)
#define GW_IMPL_MAX_ITEMS(items) __attribute__((amdgpu_flat_work_group_size(1, items)))
#define GW_IMPL_MAX_ITEMS_MIN_GROUPS(items, groups) \
    GW_IMPL_MAX_ITEMS(items) __attribute__((amdgpu_waves_per_eu(GW_IMPL_WAVES(items, groups))))

extern "C" __device__ int printf(const char *format, ...);
extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned axis);

/* Overloads of the host's, which only hip_runtime.h would bring. */
GW_FUNC void *memcpy(void *to, const void *from, size_t bytes)
{
    return __builtin_memcpy(to, from, bytes);
}

GW_FUNC void *memset(void *to, int byte, size_t bytes)
{
    return __builtin_memset(to, byte, bytes);
}

/* ---- The hardware's ids ---- */

/* A dispatch has fewer than 2^32 items on each axis. */
typedef uint32_t gw_impl_grid_index;

#define GW_IMPL_HARDWARE_ID(name, builtin)                                         \
    GW_FUNC unsigned name(int axis)                                                \
    {                                                                              \
        return axis == 0 ? builtin##x() : axis == 1 ? builtin##y() : builtin##z(); \
    }
GW_IMPL_HARDWARE_ID(gw_impl_thread, __builtin_amdgcn_workitem_id_)
GW_IMPL_HARDWARE_ID(gw_impl_threads, __builtin_amdgcn_workgroup_size_)
GW_IMPL_HARDWARE_ID(gw_impl_block, __builtin_amdgcn_workgroup_id_)

GW_FUNC unsigned gw_impl_blocks(int axis)
{
    return (unsigned)__ockl_get_num_groups((unsigned)axis);
}

/* ---- The hidden argument, which as the first one starts the argument segment. Only an entry has one. ----
 */

#define gw_impl_declare_hidden() ((void)0)
#define gw_impl_publish_hidden(dispatch) ((void)(dispatch))

template <int index> GW_FUNC uint32_t gw_impl_hidden_word()
{
#ifdef GW_IMPL_MARKS_HIDDEN
    asm volatile(GW_IMPL_HIDDEN_MARK "%=:" :);
#endif
    typedef const __attribute__((address_space(4))) uint32_t *constant_words;
    return ((constant_words)__builtin_amdgcn_kernarg_segment_ptr())[index];
}

/* ---- Barriers and sub-groups. A wave's active lanes run together, so `members` only selects. ---- */

GW_FUNC void gw_impl_barrier()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

GW_FUNC void gw_impl_sync_lanes(uint64_t)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

GW_FUNC uint64_t gw_impl_ballot(uint64_t members, bool predicate)
{
#if GW_IMPL_SUBGROUP_SIZE == 32 && __has_builtin(__builtin_amdgcn_ballot_w32)
    return __builtin_amdgcn_ballot_w32(predicate) & members;
#elif __has_builtin(__builtin_amdgcn_ballot_w64)
    return __builtin_amdgcn_ballot_w64(predicate) & members;
#else
    enum { NOT_EQUAL = 33 }; /* LLVM's number for the comparison */
    return __builtin_amdgcn_uicmp(predicate, 0, NOT_EQUAL) & members;
#endif
}

/* It goes through the shared-memory crossbar, but uses no shared memory. */
GW_FUNC uint32_t gw_impl_shuffle(uint64_t, uint32_t value, unsigned lane)
{
    return (uint32_t)__builtin_amdgcn_ds_bpermute((int)(lane * 4), (int)value);
}

/* No instruction ends one lane, so this ends the wave, unless the wave is only passing through with no lane
 * active. gwcc looks for the label. */
GW_FUNC void gw_impl_end_item()
{
    asm volatile("s_cbranch_execz " GW_IMPL_ASSERT_MARK "%=\n\ts_endpgm\n" GW_IMPL_ASSERT_MARK "%=:" ::
                     : "memory");
}

/* ---- Atomics ---- */

#define GW_IMPL_ATOMIC(operation, ...) __hip_atomic_##operation(__VA_ARGS__, __HIP_MEMORY_SCOPE_AGENT)
#define gw_impl_atomic_add(p, v) GW_IMPL_ATOMIC(fetch_add, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_exchange(p, v) GW_IMPL_ATOMIC(exchange, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_load(p) GW_IMPL_ATOMIC(load, p, __ATOMIC_RELAXED)
#define gw_impl_atomic_load_acquire(p) GW_IMPL_ATOMIC(load, p, __ATOMIC_ACQUIRE)
#define gw_impl_atomic_store(p, v) GW_IMPL_ATOMIC(store, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_store_release(p, v) GW_IMPL_ATOMIC(store, p, v, __ATOMIC_RELEASE)

template <class Word> GW_FUNC Word gw_impl_atomic_cas(Word *p, Word expected, Word desired)
{
    GW_IMPL_ATOMIC(compare_exchange_strong, p, &expected, desired, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

/* Pinned and managed memory may lie across PCIe, which carries only add, swap and compare-and-swap. The
 * hardware drops any other atomic there, except on the targets that resolve those of device scope themselves.
 */
GW_FUNC bool gw_impl_may_cross_pcie(const void *p)
{
#if defined(GW_NO_HOST_ATOMICS) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__GFX12__)
    return false;
#else
    return !__builtin_amdgcn_is_shared(p);
#endif
}

#define GW_IMPL_DEFINE_ATOMIC(operation, result)                                                          \
    template <class Word, class Value> GW_FUNC Word gw_impl_atomic_##operation(Word *p, Value given)      \
    {                                                                                                     \
        const Word value = given;                                                                         \
        if (!gw_impl_may_cross_pcie(p))                                                                   \
            return GW_IMPL_ATOMIC(fetch_##operation, p, value, __ATOMIC_RELAXED);                         \
        for (Word old = gw_impl_atomic_load(p);;) {                                                       \
            const Word expected = old, wanted = result;                                                   \
            if (wanted == old || (old = gw_impl_atomic_cas(p, expected, wanted)) == expected) return old; \
        }                                                                                                 \
    }
GW_IMPL_DEFINE_ATOMIC(and, (old & value))
GW_IMPL_DEFINE_ATOMIC(or, (old | value))
GW_IMPL_DEFINE_ATOMIC(xor, (old ^ value))
GW_IMPL_DEFINE_ATOMIC(min, (value < old ? value : old))
GW_IMPL_DEFINE_ATOMIC(max, (value > old ? value : old))

/* Unless told otherwise, newer compilers pick an instruction that does nothing in such memory. */
template <class Real> GW_FUNC Real gw_impl_atomic_add_real(Real *p, Real value)
{
#if __has_extension(clang_atomic_attributes) && !defined(GW_NO_HOST_ATOMICS)
    [[clang::atomic(fine_grained_memory, remote_memory)]]
#endif
    {
        return gw_impl_atomic_add(p, value);
    }
}

#define gw_impl_fence_group() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup")
#define gw_impl_fence_device() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#define gw_impl_fence_system() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")

/* ---- Bits and maths ---- */

#define gw_impl_popcount32 __builtin_popcount
#define gw_impl_popcount64 __builtin_popcountll
#define gw_impl_reverse32 __builtin_bitreverse32
#define gw_impl_reverse64 __builtin_bitreverse64
#define gw_impl_rsqrtf rsqrtf
#define gw_impl_rsqrt rsqrt

GW_FUNC int gw_impl_clz32(unsigned word)
{
    return word == 0 ? 32 : __builtin_clz(word);
}

GW_FUNC int gw_impl_clz64(unsigned long long word)
{
    return word == 0 ? 64 : __builtin_clzll(word);
}

#include <gridwork/kernel/gpu.h>

#endif
