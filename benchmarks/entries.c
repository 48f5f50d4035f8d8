#include "workload.h"

/* BENCH_KERNELS(X) applies X to the name of each kernel in cases/. */
#include "bench_kernels.h"

#define DECLARE(name)                    \
    extern const bench_case name##_case; \
    extern const gw_module *const name##_declared, *const name##_undeclared;
BENCH_KERNELS(DECLARE)

#define ENTRY(name) \
    {&name##_case, #name, name##_declared->kernels[0], name##_undeclared->kernels[0], name##_openmp},

bool entry_at(size_t index, bench_entry *entry)
{
    const bench_entry kernels[] = {BENCH_KERNELS(ENTRY)};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        for (*entry = kernels[i]; entry->spec; entry->spec = entry->spec->next)
            if (index-- == 0) return true;
    return false;
}
