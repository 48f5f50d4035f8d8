/* AMD code objects, run from the LLVM IR that they were generated from; hipcc-with-ir adds it to them. */
#ifndef GW_TEST_DOUBLE_AMD_H
#define GW_TEST_DOUBLE_AMD_H

#include "lanes.h"

#include <llvm-c/Core.h>

#define AMD_IR_SECTION ".gridwork.ir"
/* After an entry's name, it names a function that takes a pointer to each argument. */
#define AMD_STARTER_SUFFIX ".start"

enum { AMD_MAX_ARGUMENTS = 12 };

/* What stands in for an operation that the host lacks. The code leaves the arguments here, with reals as the
 * bits of a double, and takes the result in the same way. */
typedef struct amd_call {
    uint64_t arguments[AMD_MAX_ARGUMENTS];
    uint64_t count;
    uint64_t place; /* see amd_order_blocks */
} amd_call;
extern amd_call amd_pending;

typedef struct amd_primitive {
    const char *prefix; /* of a function's name, or of inline assembly */
    uint64_t (*run)(void);
    bool meets; /* it involves other lanes */
} amd_primitive;

/* NULL where there is none. */
const amd_primitive *amd_primitive_for(const char *name);
/* Takes an address and a size, and gives where the host keeps those bytes. */
extern const amd_primitive amd_access;
/* As amd_access, for an atomic or volatile read. */
extern const amd_primitive amd_poll;
/* Takes the name of what the double lacks. */
extern const amd_primitive amd_refusal;
/* Only lets lanes reconverge. */
extern const amd_primitive amd_rejoin;
/* Empty assembly, which gives back its operand. */
extern const amd_primitive amd_identity;
void amd_describe_launch(const double_launch *launch);

typedef struct amd_block {
    LLVMBasicBlockRef block;
    unsigned place;
    unsigned loop_end; /* where it heads a loop, a place just after all of that loop's; else 0 */
    unsigned visit;
} amd_block;

/* Numbers blocks so that each comes after those that lead to it, and a loop's blocks come before those it
 * exits to. Running the lowest place first then reconverges lanes as early as a wave's execution mask does.
 * The caller frees the array. */
amd_block *amd_order_blocks(LLVMValueRef function);

/* amd_add_limits calls this with the address of each atomic that works only in the device's own memory. */
#define AMD_DEVICE_ONLY_ATOMIC "double.device_only_atomic"
void amd_add_limits(LLVMModuleRef module);

/* Turns the module into one for the host. */
void amd_retarget(LLVMModuleRef module);

#endif
