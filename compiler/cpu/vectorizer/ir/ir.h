/* The module being compiled, the machines that it is for, and what the LLVM-C API leaves to its callers. */
#ifndef GW_VECTORIZER_IR_H
#define GW_VECTORIZER_IR_H

#include "support.h"

#include <gridwork/descriptor.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#define NEW(type, count) ((type *)allocate(count, sizeof(type)))

#define FOR_EACH_FUNCTION(function, module)                              \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
         (function) = LLVMGetNextFunction(function))

/* The body may erase the instruction, or insert others before it. */
#define FOR_EACH_INSTRUCTION(instruction, function)                                   \
    for (LLVMValueRef instruction = ir_first_instruction(function), following = NULL; \
         (instruction) && (following = ir_next_instruction(instruction), true); (instruction) = following)

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

enum { MAX_LANES = 64 };

static inline uint64_t align_up(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

typedef struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef data;
    LLVMTypeRef none, i1, i8, i32, i64, pointer;
    bool is_x86;
} ir;

/* These print the cause of a failure. ir_close takes a half-opened module. */
bool ir_open(ir *m, const char *bitcode_path);
/* Another module, in the same context; NULL on failure. */
LLVMModuleRef ir_read_module(const ir *m, const char *bitcode_path);
bool ir_create_machine(ir *m);
bool ir_run_passes(const ir *m, const char *pipeline);
bool ir_verify(const ir *m);
bool ir_write_text(const ir *m, const char *path);
/* For the rest of this process, leaves out the slowest passes of the code generator. */
void ir_hurry(void);
bool ir_write_object(const ir *m, const char *path);
void ir_close(ir *m);

/* Is given every instruction, with the builder just before it, and may replace it. */
typedef void instruction_pass(const ir *m, LLVMValueRef instruction);
void ir_rewrite(const ir *m, LLVMValueRef function, instruction_pass *pass);

/* A pipeline for ir_run_passes. */
extern const char ir_lower_switches[];
/* Ways round faults in LLVM. The second takes vectors of pointers that have been made integers. */
const char *ir_machine_features(const ir *m);
LLVMValueRef ir_subtract_addresses(const ir *m, LLVMValueRef left, LLVMValueRef right);

/* ---- Machines ---- */

enum { MAX_MACHINES = GW_ISA_X86_64_V4 + 1 };

/* What the code for one gw_isa may assume. */
typedef struct machine {
    gw_isa isa;
    const char *name;
    const char *cpu;
    unsigned register_lanes;   /* of 32 bits */
    unsigned min_masked_bytes; /* the narrowest element with masked loads and stores; 0 for none */
    bool gathers;              /* whether its gathers and scatters are worth using */
    bool tuned;                /* false where small code matters more than speed */
} machine;

/* Returns how many machines of `isa_mask` the module's kind of processor has. */
unsigned list_machines(const ir *m, uint32_t isa_mask, const machine **machines);
/* Leaves the builder in the function's entry block. */
LLVMValueRef add_machine_function(const ir *m, const machine *target, const char *name, LLVMTypeRef result,
                                  LLVMTypeRef *parameters, unsigned count);

/* ---- Reading ---- */

LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
const char *ir_name(LLVMValueRef value);
/* The name of the function that an instruction calls directly, else "". */
const char *ir_callee_name(LLVMValueRef instruction);
bool ir_calls(LLVMValueRef instruction, const char *prefix);
/* Whether a call neither reads nor writes memory. */
bool ir_is_pure_call(LLVMValueRef call);
unsigned ir_pointer_alignment(LLVMValueRef call, unsigned argument);
bool ir_is_plain_access(LLVMValueRef load_or_store);
bool ir_is_true(LLVMValueRef value);
bool ir_has_kind(LLVMTypeRef type, LLVMTypeKind kind);
/* Whether it is float or double. */
bool ir_is_real(LLVMTypeRef type);
bool ir_is_aggregate(LLVMValueRef value); /* a struct or an array */
bool ir_is_vector(LLVMValueRef value);
unsigned ir_bits(const ir *m, LLVMTypeRef type);
unsigned ir_lane_count(LLVMValueRef vector);
/* What a call of llvm.lifetime.start or llvm.lifetime.end speaks of. */
LLVMValueRef ir_marked_variable(LLVMValueRef marker);
/* "file:line: text", at the user's line that an instruction came from. */
const char *ir_describe(const ir *m, LLVMValueRef instruction, const char *text);
const char *ir_readable(const char *symbol);
const char *ir_file_of(LLVMMetadataRef scope);

/* ---- Building, at the builder's position ---- */

LLVMValueRef ir_int(LLVMTypeRef type, int64_t number);
LLVMValueRef ir_add_function(const ir *m, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                             unsigned count);
/* Declares a function that depends on its arguments alone, unless it is there already. */
LLVMValueRef ir_pure_function(const ir *m, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                              unsigned count);
void ir_add_attribute(const ir *m, LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_set_text_attribute(const ir *m, LLVMValueRef function, const char *name, const char *text);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMValueRef ir_call(const ir *m, LLVMValueRef function, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ir_intrinsic(const ir *m, const char *name, LLVMTypeRef *overloads, unsigned overload_count,
                          LLVMValueRef *arguments, unsigned count);
/* Intrinsics such as llvm.fabs and llvm.umin, whose result has the type of their first operand. */
LLVMValueRef ir_unary_intrinsic(const ir *m, const char *name, LLVMValueRef operand);
LLVMValueRef ir_binary_intrinsic(const ir *m, const char *name, LLVMValueRef left, LLVMValueRef right);
void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement);

/* `value` with some fixed bits in place of any undef or poison. */
LLVMValueRef ir_freeze(const ir *m, LLVMValueRef value);

LLVMValueRef ir_offset(const ir *m, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef ir_offset_by(const ir *m, LLVMValueRef pointer, int64_t bytes);
LLVMValueRef ir_load(const ir *m, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
void ir_store(const ir *m, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment);
/* Stores `data` in the lanes whose truth holds; or loads those lanes, and gives `data` in the others. A
 * vector of pointers makes that a scatter or a gather. */
LLVMValueRef ir_masked_access(const ir *m, LLVMValueRef data, LLVMValueRef pointer, unsigned alignment,
                              LLVMValueRef truths, bool is_store);
void ir_prefetch(const ir *m, LLVMValueRef pointer, bool to_write);

/* A variable of the current function. */
LLVMValueRef ir_slot(const ir *m, LLVMTypeRef type);
LLVMValueRef ir_read(const ir *m, LLVMValueRef slot);
void ir_write(const ir *m, LLVMValueRef slot, LLVMValueRef value);

LLVMBasicBlockRef ir_block(const ir *m, const char *name);
void ir_move_to(const ir *m, LLVMBasicBlockRef block);
/* Moves to just before a finished block's branch. Returns the block to come back to. */
LLVMBasicBlockRef ir_revisit(const ir *m, LLVMBasicBlockRef block);
void ir_branch_likely(const ir *m, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef rare);
/* Moves to `block`, and gives whichever of two values came from its two `ends`; NULL where they are. */
LLVMValueRef ir_merge(const ir *m, LLVMBasicBlockRef block, LLVMValueRef *values, LLVMBasicBlockRef *ends);

/* One lane is a scalar. */
LLVMValueRef ir_splat(const ir *m, LLVMValueRef scalar, unsigned lanes);
/* Lane k of the result is lane picks[k] of `first` followed by `second`, which may be NULL. */
LLVMValueRef ir_shuffle(const ir *m, LLVMValueRef first, LLVMValueRef second, const unsigned *picks,
                        unsigned lanes);
LLVMValueRef ir_slice(const ir *m, LLVMValueRef vector, unsigned from, unsigned lanes);
/* Joins a power-of-two count of equal vectors. */
LLVMValueRef ir_concatenate(const ir *m, const LLVMValueRef *vectors, unsigned count);

#endif
