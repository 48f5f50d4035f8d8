/* What building for either vendor shares: the source with its entries, and how to call a compiler. */
#ifndef GWCC_GPU_UNIT_H
#define GWCC_GPU_UNIT_H

#include "gpu/gpu.h"
#include "support/process.h"

/* Writes `opening`, the user's macros, `text`, the entries and `closing`. */
void write_gpu_unit(const gpu_job *job, const char *opening, const char *text, const char *closing,
                    const char *path);

/* Starts a compiler, with the job's include folders added. */
process *start_gpu_compiler(const gpu_job *job, string_list *command);

/* Reports that no installed compiler knows a target, and exits, unless the job skips such targets. */
void refuse_unknown_target(const gpu_job *job, const char *target, const char *reason);

/* Reports a function that needs the hidden argument and is no part of an entry. */
_Noreturn void refuse_ids_in_call(const module *source, const char *function, const char *target);

/* `entry` is a compiler's message from the start of a quoted name. NULL where that is no entry's. */
const variant *variant_of_entry(const module *source, const char *entry, const kernel **owner);
/* Reports too much static shared memory at the user's line, and exits; or returns where there is no variant.
 */
void refuse_static_shared(const module *source, const char *entry, unsigned long bytes, const char *limit);

/* What the compiler reported about the entry of this name. */
typedef gw_resources entry_reader(const void *image, const char *entry);

/* For each variant, what a plan should count on, from its two entries. */
const gw_resources *read_resources(const module *source, entry_reader *read_entry, const void *image);

#endif
