/* The list of cases, their data, and the comparison with their references. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "case.h"

#include <gridwork/descriptor.h>
#include <gridwork/gridwork.h>

enum { MESSAGE_BYTES = 400 };

/* A case with its kernel's forms. */
typedef struct bench_entry {
    const bench_case *spec;
    const char *kernel_name;
    const char *opencl_file;
    unsigned sets;
    /* With and without GW_GROUP_SIZE. An unseen kernel has only the first, as it was written, and no OpenMP.
     */
    const gw_kernel *declared, *undeclared;
    void (*openmp)(const bench_job *job);
} bench_entry;

/* False past the last one. */
bool entry_at(size_t index, bench_entry *entry);

/* Zeroed. Running out of memory ends the program. */
void *allocate(size_t bytes);

/* Makes the inputs and runs the reference. */
workload workload_create(const bench_case *spec, bench_size size);
void workload_destroy(workload *work);

/* Whether `output` is within the tolerance. If not, `message` says where it differs. */
bool workload_accepts(const workload *work, bench_tolerance tolerance, const void *output,
                      char message[MESSAGE_BYTES]);

#endif
