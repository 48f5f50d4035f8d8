/* Brings each kernel to the form that the rest of the vectorizer reads: one function, with scalar values,
 * byte offsets, no stack, one return, and reducible loops in LCSSA form. Nothing changes it afterwards. */
#ifndef GW_VECTORIZER_PREPARE_H
#define GW_VECTORIZER_PREPARE_H

#include "ir/ir.h"
#include "vectorizer.h"

/* Unmasked accesses may reach this far past either end of shared memory. */
enum { SHARED_PADDING = 256 };

/* A kernel at one sub-group size. */
typedef struct unit {
    vectorizer_kernel *kernel;
    LLVMValueRef function;
    unsigned subgroup_size; /* 0 where it does not matter */
    uint64_t shared_bytes;
    uint64_t private_bytes; /* of one item */
    uint64_t alignment;     /* the most that any of those arrays asks for */
    bool saturates;         /* as the job does */
    bool joins_groups;      /* its groups can run side by side along x, as if they were one */
} unit;

/* Fills `units`, which has room for two a kernel, in the kernels' order. Sets the refusal of each kernel that
 * cannot be vectorized. */
bool prepare(ir *m, const vectorizer_job *job, unit *units, size_t *unit_count);

/* The steps of prepare(). */
void unpack_fields(LLVMValueRef function);
void split_block_copies(const ir *m, LLVMValueRef function);
void split_pair_calls(const ir *m, LLVMValueRef function);
void split_compound_values(const ir *m, LLVMValueRef function);
void narrow_sums(const ir *m, LLVMValueRef function);
void flatten_addresses(const ir *m, LLVMValueRef function);
void place_shared_arrays(const ir *m, unit *u);
void place_private_arrays(ir *m, unit *u);
void hide_powers(const ir *m, LLVMValueRef function);
void restore_conversions(const ir *m, LLVMValueRef function);
bool can_join_groups(const unit *u);
void refuse_unsupported(const ir *m, const unit *u);

#endif
