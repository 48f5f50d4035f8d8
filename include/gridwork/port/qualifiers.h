/* What gwcc rewrites CUDA's qualifiers to. */
#ifndef GRIDWORK_PORT_QUALIFIERS_H
#define GRIDWORK_PORT_QUALIFIERS_H

#if defined(GW_IMPL_TARGET_CUDA) || defined(GW_IMPL_TARGET_HIP)
/* Only inlined code can reach the general entry's hidden argument. */
#define GW_IMPL_DEVICE_CODE __device__ __attribute__((always_inline))
#define GW_IMPL_DEVICE_DATA __device__
#define GW_IMPL_CONSTANT_DATA __constant__
#define GW_IMPL_WRITABLE __attribute__((used))
#elif defined(GW_IMPL_TARGET_NEUTRAL)
#define GW_IMPL_DEVICE_CODE __attribute__((host, device, always_inline))
#else
#ifdef GW_IMPL_TARGET_CPU_CHECK
#define GW_IMPL_DEVICE_CODE __attribute__((always_inline)) /* see cpu_checked.h */
#else
#define GW_IMPL_DEVICE_CODE
#endif
#define GW_IMPL_DEVICE_DATA
#ifdef GW_IMPL_TARGET_CPU_INSTRUMENTED
#define GW_IMPL_CONSTANT_DATA __attribute__((annotate("gw.constant")))
#else
#define GW_IMPL_CONSTANT_DATA
#endif
/* Each engine's object defines it, and the linker keeps one. */
#define GW_IMPL_WRITABLE __attribute__((weak, used, visibility("hidden")))
/* For libraries in system folders, which gwcc does not rewrite. */
#define __host__
#define __device__
#define __forceinline__ inline

/* No C++ library is linked. A table of virtual functions names its operator delete and its stand-in for pure
 * functions without calling them, and CUDA runs no destructor of shared data. */
__asm__(".weak _ZdlPv, _ZdlPvm, _ZdlPvSt11align_val_t, _ZdlPvmSt11align_val_t, __cxa_pure_virtual");
extern "C" int __cxa_thread_atexit(void (*)(void *), void *, void *) noexcept
{
    return 0;
}
#endif

/* For what reads the engine's own records, which the check device must not see. */
#ifdef GW_IMPL_TARGET_CPU_CHECK
#define GW_IMPL_ENGINE_CODE inline GW_IMPL_UNCHECKED
#else
#define GW_IMPL_ENGINE_CODE GW_IMPL_METHOD
#endif

#define GW_IMPL_METHOD GW_IMPL_DEVICE_CODE inline

/* A parameter that plays no part in deduction. */
template <class T> using gw_impl_same = typename std::enable_if<true, T>::type;

#endif
