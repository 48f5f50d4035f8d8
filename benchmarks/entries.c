#include "workload.h"

/* BENCH_KERNELS(X) applies X to the name of each kernel in cases/, and UNSEEN_KERNELS(X) to the others. */
#include "bench_kernels.h"

#define DECLARE(name)                    \
    extern const bench_case name##_case; \
    extern const gw_module *const name##_declared, *const name##_undeclared;
BENCH_KERNELS(DECLARE)
UNSEEN_KERNELS(DECLARE)

#define ENTRY(name)                      \
    {&name##_case,                       \
     #name,                              \
     BENCH_FOLDER "/cases/" #name ".cl", \
     name##_case.sets,                   \
     name##_declared->kernels[0],        \
     name##_undeclared->kernels[0],      \
     name##_openmp},
#define UNSEEN_ENTRY(name)                                             \
    {&name##_case, #name, UNSEEN_FOLDER "/" #name ".gw.c", SET_UNSEEN, \
     .declared = name##_declared->kernels[0]},

bool entry_at(size_t index, bench_entry *entry)
{
    const bench_entry kernels[] = {BENCH_KERNELS(ENTRY) UNSEEN_KERNELS(UNSEEN_ENTRY)};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        for (*entry = kernels[i]; entry->spec; entry->spec = entry->spec->next)
            if (index-- == 0) return true;
    return false;
}
