/* What the check device's code has beyond the scalar engine's, where gwcc has no LLVM and compiles it with
 * -fsanitize=thread, alignment and bounds. The sanitizers' entry points are defined here as local symbols, so
 * no sanitizer's library is needed, and none is disturbed. */
#ifndef GRIDWORK_KERNEL_CPU_CHECK_H
#define GRIDWORK_KERNEL_CPU_CHECK_H

#include <gridwork/kernel/check_abi.h>

#define GW_IMPL_UNCHECKED __attribute__((no_sanitize("thread", "alignment", "bounds")))

/* Gridwork's own functions are neither instrumented nor inlined, which keeps the build short. cpu_checked.h
 * restores GW_FUNC for the user's. */
#undef GW_FUNC
#define GW_FUNC static inline __attribute__((unused)) GW_IMPL_UNCHECKED
#define GW_IMPL_LONG_FUNC GW_FUNC

static gw_check_hooks gw_impl_engine_hooks;
/* gwcc replaces this with the list of shared variables, and learns from it how to relocate an address. */
static const gw_check_variable gw_impl_check_variables[] __asm__("gw_impl_check_variables")
    __attribute__((used)) = {{(char *)&gw_impl_engine_hooks, 0, 0, ""}};

#define GW_IMPL_FRAME ((const gw_check_frame *)__builtin_frame_address(0))

/* Defines `symbol`, a hidden gw_check_code that runs `void function(const void *arguments)`. */
#define GW_IMPL_CHECK_CODE(symbol, function)                                               \
    static GW_IMPL_UNCHECKED void gw_impl_run_##symbol(const void *gw_impl_arguments,      \
                                                       const gw_scalar_item *gw_impl_item) \
    {                                                                                      \
        gw_impl_engine_item = gw_impl_item;                                                \
        gw_impl_engine_hooks.begin(GW_IMPL_FRAME, gw_impl_item);                           \
        function(gw_impl_arguments);                                                       \
    }                                                                                      \
    GW_IMPL_EXTERN_C __attribute__((visibility("hidden"))) const gw_check_code symbol;     \
    const gw_check_code symbol = {{gw_impl_run_##symbol}, &gw_impl_engine_hooks, gw_impl_check_variables};

/* ---- What the compiler calls ---- */

/* Begins the definition of the local symbol `name`. */
#define GW_IMPL_ENTRY(result, name, ...)                                                                 \
    static GW_IMPL_UNCHECKED __attribute__((used)) result gw_impl_as_##name(__VA_ARGS__) __asm__(#name); \
    static result gw_impl_as_##name(__VA_ARGS__)

#define GW_IMPL_ACCESS_ENTRY(name, hook, bytes)                   \
    GW_IMPL_ENTRY(void, __tsan_##name, const void *address)       \
    {                                                             \
        gw_impl_engine_hooks.hook(GW_IMPL_FRAME, address, bytes); \
    }

GW_IMPL_ACCESS_ENTRY(read1, read, 1)
GW_IMPL_ACCESS_ENTRY(read2, read, 2)
GW_IMPL_ACCESS_ENTRY(read4, read, 4)
GW_IMPL_ACCESS_ENTRY(read8, read, 8)
GW_IMPL_ACCESS_ENTRY(read16, read_block, 16)
GW_IMPL_ACCESS_ENTRY(write1, write, 1)
GW_IMPL_ACCESS_ENTRY(write2, write, 2)
GW_IMPL_ACCESS_ENTRY(write4, write, 4)
GW_IMPL_ACCESS_ENTRY(write8, write, 8)
GW_IMPL_ACCESS_ENTRY(write16, write_block, 16)

#define GW_IMPL_COPY_ENTRY(name)                                          \
    GW_IMPL_ENTRY(void *, name, void *to, const void *from, size_t bytes) \
    {                                                                     \
        return gw_impl_engine_hooks.copy(GW_IMPL_FRAME, to, from, bytes); \
    }
#define GW_IMPL_FILL_ENTRY(name)                                          \
    GW_IMPL_ENTRY(void *, name, void *to, int byte, size_t bytes)         \
    {                                                                     \
        return gw_impl_engine_hooks.fill(GW_IMPL_FRAME, to, byte, bytes); \
    }

GW_IMPL_COPY_ENTRY(memcpy)
GW_IMPL_COPY_ENTRY(memmove)
GW_IMPL_FILL_ENTRY(memset)

#ifdef __clang__
GW_IMPL_COPY_ENTRY(__tsan_memcpy)
GW_IMPL_COPY_ENTRY(__tsan_memmove)
GW_IMPL_FILL_ENTRY(__tsan_memset)
/* A small struct that is passed in a register. */
GW_IMPL_ACCESS_ENTRY(unaligned_read2, read_block, 2)
GW_IMPL_ACCESS_ENTRY(unaligned_read4, read_block, 4)
GW_IMPL_ACCESS_ENTRY(unaligned_read8, read_block, 8)
GW_IMPL_ACCESS_ENTRY(unaligned_read16, read_block, 16)
GW_IMPL_ACCESS_ENTRY(unaligned_write2, write_block, 2)
GW_IMPL_ACCESS_ENTRY(unaligned_write4, write_block, 4)
GW_IMPL_ACCESS_ENTRY(unaligned_write8, write_block, 8)
GW_IMPL_ACCESS_ENTRY(unaligned_write16, write_block, 16)

/* clang does not check the alignment of a struct that it copies, so gwcc adds calls to this. */
GW_IMPL_ENTRY(void, gw_impl_expect_aligned, const void *address, size_t alignment)
{
    if ((uintptr_t)address & (alignment - 1))
        gw_impl_engine_hooks.misaligned(GW_IMPL_FRAME, address, alignment);
}
#else
GW_IMPL_ENTRY(void, __tsan_read_range, const void *address, size_t bytes)
{
    gw_impl_engine_hooks.read_block(GW_IMPL_FRAME, address, bytes);
}

GW_IMPL_ENTRY(void, __tsan_write_range, const void *address, size_t bytes)
{
    gw_impl_engine_hooks.write_block(GW_IMPL_FRAME, address, bytes);
}
#endif

GW_IMPL_ENTRY(void, __tsan_init, void) {}

GW_IMPL_ENTRY(void, __ubsan_handle_type_mismatch_v1, const gw_check_operation *operation, uintptr_t address)
{
    gw_impl_engine_hooks.misaligned(GW_IMPL_FRAME, (const void *)address,
                                    (size_t)1 << operation->alignment_log2);
}

/* An access that relies on the assumption is checked in its turn. */
GW_IMPL_ENTRY(void, __ubsan_handle_alignment_assumption, void) {}

GW_IMPL_ENTRY(void, __ubsan_handle_out_of_bounds, const gw_check_operation *operation, uintptr_t index)
{
    gw_impl_engine_hooks.bad_index(GW_IMPL_FRAME, operation, index);
}

/* ---- What the language calls ---- */

/* Atomics are for use within Gridwork's own functions only. */
#define GW_IMPL_ANNOUNCE(p, kind, expected) \
    gw_impl_engine_hooks.atomic(GW_IMPL_FRAME, p, sizeof *(p), GW_CHECK_##kind, expected)
#define GW_IMPL_ANNOUNCE_FENCE(is_device_wide) gw_impl_engine_hooks.fence(is_device_wide)
#define GW_IMPL_HAS_ABSENT_SOURCE
#define gw_impl_absent_source(word, mask) (gw_impl_engine_hooks.absent_source(GW_IMPL_FRAME, mask), word)

#endif
