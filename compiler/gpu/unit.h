/* What building for either vendor shares: the source with its entries, and how to call a compiler. */
#ifndef GWCC_GPU_UNIT_H
#define GWCC_GPU_UNIT_H

#include "gpu/images.h"
#include "support/process.h"

/* Of the functions in kernel/linked_library.h. */
#define LINKED_LIBRARY_PREFIX "gw_impl_library_"

/* Writes `opening`, the user's macros, `text`, the entries and `closing`. */
void write_gpu_unit(const options *o, const module *source, const char *opening, const char *text,
                    const char *closing, const char *path);

/* Starts a compiler, with the options' include folders added. */
process *start_gpu_compiler(const options *o, string_list *command);

/* Reports that no installed compiler knows a target, and exits, unless the options skip such targets. */
void refuse_unknown_target(const options *o, const char *target, const char *reason);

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

/* ---- NVIDIA's PTX ---- */

/* Aligns each shared variable for the widest access that fits in it, up to 16 bytes, as AMD's compiler does
 * unasked. An attribute cannot, as it would also pad single numbers and lower the alignment of a type that
 * has more. */
void align_shared_arrays(const char *ptx_path);
/* The same PTX, with the full mask wherever a whole warp reaches a collective together. */
char *widen_masks(const char *ptx);
/* Respells the sizes z, j and t as l, in place, in the strings that reach printf as formats. Adds a sentence
 * to `warnings` for each format that has no such remedy, unless it is there. */
void respell_formats(char *ptx, string_list *warnings);

#endif
