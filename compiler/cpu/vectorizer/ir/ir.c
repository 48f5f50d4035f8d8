/* Reading and building instructions. */
#include "ir.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

LLVMValueRef ir_first_instruction(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    return entry ? LLVMGetFirstInstruction(entry) : NULL;
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next) return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

void ir_rewrite(const ir *m, LLVMValueRef function, instruction_pass *pass)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMPositionBuilderBefore(m->builder, instruction);
        pass(m, instruction);
    }
}

const char *ir_name(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

const char *ir_callee_name(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction)) return "";
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return LLVMIsAFunction(callee) ? ir_name(callee) : "";
}

bool ir_calls(LLVMValueRef instruction, const char *prefix)
{
    return starts_with(ir_callee_name(instruction), prefix);
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool ir_is_pure_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee)) return false;
    LLVMAttributeRef effects = LLVMGetEnumAttributeAtIndex(callee, WHOLE_FUNCTION, attribute_kind("memory"));
    return effects && LLVMGetEnumAttributeValue(effects) == 0;
}

unsigned ir_pointer_alignment(LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, argument + 1, attribute_kind("align"));
    return alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1;
}

bool ir_is_plain_access(LLVMValueRef load_or_store)
{
    return !LLVMGetVolatile(load_or_store) && LLVMGetOrdering(load_or_store) == LLVMAtomicOrderingNotAtomic;
}

bool ir_is_true(LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) == 1;
}

bool ir_has_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

bool ir_is_real(LLVMTypeRef type)
{
    return ir_has_kind(type, LLVMFloatTypeKind) || ir_has_kind(type, LLVMDoubleTypeKind);
}

bool ir_is_aggregate(LLVMValueRef value)
{
    return ir_has_kind(LLVMTypeOf(value), LLVMStructTypeKind) ||
           ir_has_kind(LLVMTypeOf(value), LLVMArrayTypeKind);
}

bool ir_is_vector(LLVMValueRef value)
{
    return ir_has_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
}

unsigned ir_bits(const ir *m, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(m->data, type);
}

unsigned ir_lane_count(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

/* clang cuts from a path the start that it shares with the working folder. */
const char *ir_file_of(LLVMMetadataRef scope)
{
    static const char *here;
    if (!here) here = real_path(".");
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *const folder = LLVMDIFileGetDirectory(file, &length);
    const bool is_cut = length && here && starts_with(here, folder) && here[length] == '/';
    const char *const name = LLVMDIFileGetFilename(file, &length);
    return is_cut && *name != '/' ? format_text("%s/%s", folder, name) : copy_text(name, length);
}

static const char *file_of(LLVMMetadataRef place)
{
    return ir_file_of(LLVMDILocationGetScope(place));
}

static bool is_in_gridwork(LLVMMetadataRef place)
{
    return strstr(file_of(place), "gridwork/kernel") || strstr(file_of(place), "gridwork/port/") ||
           strstr(file_of(place), "gridwork/runtime/");
}

/* C++'s names are mangled. */
const char *ir_readable(const char *symbol)
{
    // NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ library's, which LLVM brings
    char *__cxa_demangle(const char *mangled, char *buffer, size_t *bytes, int *status);
    char *const plain = starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (plain) symbol = format_text("%s", plain);
    free(plain);
    return symbol;
}

const char *ir_describe(const ir *m, LLVMValueRef instruction, const char *text)
{
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    for (LLVMValueRef later = instruction; later && (!place || LLVMDILocationGetLine(place) == 0);
         later = ir_next_instruction(later))
        place = LLVMInstructionGetDebugLoc(later);
    while (place && is_in_gridwork(place) && LLVMDILocationGetInlinedAt(place))
        place = LLVMDILocationGetInlinedAt(place);
    size_t length = 0;
    const char *file = place ? file_of(place) : LLVMGetSourceFileName(m->module, &length);
    return format_text("%s:%u: %s", file, place ? LLVMDILocationGetLine(place) : 0, text);
}

LLVMValueRef ir_int(LLVMTypeRef type, int64_t number)
{
    const unsigned bits = LLVMGetIntTypeWidth(type);
    const uint64_t kept = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    return LLVMConstInt(type, (uint64_t)number & kept, bits > 64);
}

LLVMValueRef ir_add_function(const ir *m, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                             unsigned count)
{
    LLVMValueRef function =
        LLVMAddFunction(m->module, name, LLVMFunctionType(result, parameters, count, false));
    ir_add_attribute(m, function, WHOLE_FUNCTION, "nounwind");
    return function;
}

LLVMValueRef ir_pure_function(const ir *m, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                              unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(m->module, name);
    if (function) return function;
    function = ir_add_function(m, name, result, parameters, count);
    /* With the value 0, "memory" means memory(none). */
    static const char *const attributes[] = {"memory", "willreturn", "speculatable"};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        ir_add_attribute(m, function, WHOLE_FUNCTION, attributes[i]);
    return function;
}

void ir_add_attribute(const ir *m, LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(m->context, attribute_kind(name), 0);
    if (LLVMIsACallInst(function))
        LLVMAddCallSiteAttribute(function, index, attribute);
    else
        LLVMAddAttributeAtIndex(function, index, attribute);
}

void ir_set_text_attribute(const ir *m, LLVMValueRef function, const char *name, const char *text)
{
    LLVMAddAttributeAtIndex(
        function, WHOLE_FUNCTION,
        LLVMCreateStringAttribute(m->context, name, (unsigned)strlen(name), text, (unsigned)strlen(text)));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsACallInst(function))
        LLVMRemoveCallSiteEnumAttribute(function, index, attribute_kind(name));
    else
        LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

LLVMValueRef ir_call(const ir *m, LLVMValueRef function, LLVMValueRef *arguments, unsigned count)
{
    return LLVMBuildCall2(m->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ir_intrinsic(const ir *m, const char *name, LLVMTypeRef *overloads, unsigned overload_count,
                          LLVMValueRef *arguments, unsigned count)
{
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return ir_call(m, LLVMGetIntrinsicDeclaration(m->module, id, overloads, overload_count), arguments,
                   count);
}

LLVMValueRef ir_unary_intrinsic(const ir *m, const char *name, LLVMValueRef operand)
{
    LLVMTypeRef type = LLVMTypeOf(operand);
    return ir_intrinsic(m, name, &type, 1, &operand, 1);
}

LLVMValueRef ir_binary_intrinsic(const ir *m, const char *name, LLVMValueRef left, LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    return ir_intrinsic(m, name, &type, 1, (LLVMValueRef[]){left, right}, 2);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef ir_freeze(const ir *m, LLVMValueRef value)
{
    const bool is_fixed = LLVMIsAConstantInt(value) || LLVMIsAConstantDataVector(value) || LLVMIsNull(value);
    return is_fixed ? value : LLVMBuildFreeze(m->builder, value, "");
}

LLVMValueRef ir_offset(const ir *m, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(m->builder, m->i8, pointer, &bytes, 1, "");
}

LLVMValueRef ir_offset_by(const ir *m, LLVMValueRef pointer, int64_t bytes)
{
    return bytes ? ir_offset(m, pointer, ir_int(m->i64, bytes)) : pointer;
}

LLVMValueRef ir_load(const ir *m, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(m->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

void ir_store(const ir *m, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment)
{
    LLVMSetAlignment(LLVMBuildStore(m->builder, value, pointer), alignment);
}

void ir_prefetch(const ir *m, LLVMValueRef pointer, bool to_write)
{
    LLVMValueRef arguments[] = {pointer, ir_int(m->i32, to_write), ir_int(m->i32, 3), ir_int(m->i32, 1)};
    ir_intrinsic(m, "llvm.prefetch", (LLVMTypeRef[]){m->pointer}, 1, arguments, COUNT_OF(arguments));
}

LLVMValueRef ir_slot(const ir *m, LLVMTypeRef type)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(m->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(here));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(m->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

LLVMValueRef ir_read(const ir *m, LLVMValueRef slot)
{
    return LLVMBuildLoad2(m->builder, LLVMGetAllocatedType(slot), slot, "");
}

void ir_write(const ir *m, LLVMValueRef slot, LLVMValueRef value)
{
    LLVMBuildStore(m->builder, value, slot);
}

LLVMBasicBlockRef ir_block(const ir *m, const char *name)
{
    return LLVMAppendBasicBlockInContext(m->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(m->builder)),
                                         name);
}

void ir_move_to(const ir *m, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(m->builder, block);
}

LLVMBasicBlockRef ir_revisit(const ir *m, LLVMBasicBlockRef block)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(m->builder);
    LLVMPositionBuilderBefore(m->builder, LLVMGetBasicBlockTerminator(block));
    return here;
}

void ir_branch_likely(const ir *m, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef rare)
{
    static const char name[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(m->context, name, sizeof name - 1),
                                 LLVMValueAsMetadata(ir_int(m->i32, 1000)),
                                 LLVMValueAsMetadata(ir_int(m->i32, 1))};
    LLVMSetMetadata(
        LLVMBuildCondBr(m->builder, condition, likely, rare), LLVMGetMDKindIDInContext(m->context, "prof", 4),
        LLVMMetadataAsValue(m->context, LLVMMDNodeInContext2(m->context, weights, COUNT_OF(weights))));
}

LLVMValueRef ir_merge(const ir *m, LLVMBasicBlockRef block, LLVMValueRef *values, LLVMBasicBlockRef *ends)
{
    ir_move_to(m, block);
    if (!values[0]) return NULL;
    LLVMValueRef merged = LLVMBuildPhi(m->builder, LLVMTypeOf(values[0]), "");
    LLVMAddIncoming(merged, values, ends, 2);
    return merged;
}

LLVMValueRef ir_splat(const ir *m, LLVMValueRef scalar, unsigned lanes)
{
    if (lanes == 1) return scalar;
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(m->builder, empty, scalar, ir_int(m->i32, 0), "");
    return LLVMBuildShuffleVector(m->builder, first, empty, LLVMConstNull(LLVMVectorType(m->i32, lanes)), "");
}

LLVMValueRef ir_shuffle(const ir *m, LLVMValueRef first, LLVMValueRef second, const unsigned *picks,
                        unsigned lanes)
{
    LLVMValueRef constants[MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) constants[lane] = ir_int(m->i32, picks[lane]);
    return LLVMBuildShuffleVector(m->builder, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(constants, lanes), "");
}

static LLVMValueRef run_of_lanes(const ir *m, LLVMValueRef first, LLVMValueRef second, unsigned from,
                                 unsigned lanes)
{
    unsigned picks[MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) picks[lane] = from + lane;
    return ir_shuffle(m, first, second, picks, lanes);
}

LLVMValueRef ir_slice(const ir *m, LLVMValueRef vector, unsigned from, unsigned lanes)
{
    return lanes == ir_lane_count(vector) ? vector : run_of_lanes(m, vector, NULL, from, lanes);
}

LLVMValueRef ir_concatenate(const ir *m, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1) return vectors[0];
    LLVMValueRef low = ir_concatenate(m, vectors, count / 2);
    LLVMValueRef high = ir_concatenate(m, vectors + count / 2, count / 2);
    return run_of_lanes(m, low, high, 0, 2 * ir_lane_count(low));
}
