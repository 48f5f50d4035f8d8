/* Which lanes are active. SIMD lanes and GPUs know; the scalar engine works it out from where each item is.
 * For that, gwcc marks the calls, branches and loops of the functions that ask. */
#ifndef GRIDWORK_PORT_PLACES_H
#define GRIDWORK_PORT_PLACES_H

#ifdef GRIDWORK_KERNEL_CPU_SCALAR_H
static GW_IMPL_THREAD_LOCAL gw_scalar_place *gw_impl_engine_places[1024];

/* One call, statement or trip of a loop. Steps follow the lines, so that items agree again after a ?: or an
 * && that only some of them took. */
struct gw_impl_place : gw_scalar_place {
    GW_IMPL_ENGINE_CODE gw_impl_place() : gw_scalar_place{}
    {
        innermost() = this;
    }
    GW_IMPL_ENGINE_CODE explicit gw_impl_place(uint32_t line)
        : gw_scalar_place{innermost(), 0, innermost()->depth + 1}
    {
        outer->step = gw_max(outer->step + 1, (uint64_t)line << 32);
        innermost() = this;
    }
    GW_IMPL_ENGINE_CODE ~gw_impl_place()
    {
        innermost() = outer;
    }
    static GW_IMPL_ENGINE_CODE gw_scalar_place *&innermost()
    {
        return gw_impl_engine_places[gw_impl_engine_item->rank];
    }
};

#define GW_IMPL_PLACE_ITEM gw_impl_place gw_impl_item_place;
#define GW_IMPL_PLACE_CALL gw_impl_place gw_impl_call_place(0);
/* The inner else takes no later else from the statement that follows. */
#define GW_IMPL_PLACE_STATEMENT(line)                       \
    if (gw_impl_place gw_impl_statement_place(line); false) \
        __builtin_unreachable();                            \
    else

GW_FUNC uint64_t gw_impl_active_lanes(int line)
{
    const gw_impl_place here(line);
    return gw_impl_meet(GW_MEET_ACTIVE, (uintptr_t)static_cast<const gw_scalar_place *>(&here), 0, 0);
}
#else
#define GW_IMPL_PLACE_ITEM
#define GW_IMPL_PLACE_CALL
#define GW_IMPL_PLACE_STATEMENT(line)

GW_FUNC uint64_t gw_impl_active_lanes([[maybe_unused]] int line)
{
#ifdef GW_IMPL_TARGET_CUDA
    return __activemask();
#elif defined(GW_IMPL_TARGET_HIP)
    /* Older LLVM makes one ballot of like ones on both sides of a branch. The line tells them apart. */
    asm volatile("" : "+v"(line));
    uint64_t lanes = gw_impl_ballot(~UINT64_C(0), line != 0);
    asm volatile("" : "+v"(lanes));
    return lanes;
#else
    return gw_impl_ballot(~UINT64_C(0), true);
#endif
}
#endif

#endif
