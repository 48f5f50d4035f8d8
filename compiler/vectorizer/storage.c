/* Moves shared and private arrays into the scratch memory that the backend hands over. */
#include "prepare.h"
#include "primitives.h"

enum { MIN_ARRAY_ALIGNMENT = 64 };

static bool takes_shared_address(LLVMValueRef instruction)
{
    return ir_calls(instruction, "llvm.threadlocal.address");
}

/* GW_SHARED is thread-local storage to clang. */
void place_shared_arrays(const ir *m, unit *u)
{
    for (LLVMValueRef array = LLVMGetFirstGlobal(m->module); array; array = LLVMGetNextGlobal(array)) {
        if (!LLVMIsThreadLocal(array)) continue;
        const unsigned alignment = LLVMGetAlignment(array);
        const uint64_t offset =
            align_up(u->shared_bytes, alignment > MIN_ARRAY_ALIGNMENT ? alignment : MIN_ARRAY_ALIGNMENT);
        for (LLVMUseRef use = LLVMGetFirstUse(array), next = NULL; use; use = next) {
            next = LLVMGetNextUse(use);
            LLVMValueRef user = LLVMGetUser(use);
            if (!takes_shared_address(user) ||
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != u->function)
                continue;
            LLVMPositionBuilderBefore(m->builder, user);
            ir_replace(user,
                       ir_offset_by(m, call_primitive(m, STATIC_SHARED, m->pointer, NULL), (int64_t)offset));
            u->shared_bytes = offset + LLVMABISizeOfType(m->data, LLVMGlobalGetValueType(array));
        }
    }
}

/* Whether `pointer` is only offset, loaded and stored, in aligned elements of one size. */
static bool has_one_element_size(const ir *m, LLVMValueRef pointer, uint64_t *size)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user)) {
            if (!has_one_element_size(m, user, size)) return false;
            continue;
        }
        const bool is_store = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer;
        if (!is_store && !LLVMIsALoadInst(user)) return false;
        const uint64_t bytes =
            LLVMABISizeOfType(m->data, LLVMTypeOf(is_store ? LLVMGetOperand(user, 0) : user));
        if ((*size && bytes != *size) || LLVMGetAlignment(user) < bytes) return false;
        *size = bytes;
    }
    return true;
}

/* Scales each offset by the vector's lanes, so that the items' copies of one element lie side by side. */
static void interleave(const ir *m, LLVMValueRef pointer, uint64_t element_size)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAGetElementPtrInst(user)) {
            LLVMSetAlignment(user, (unsigned)element_size);
            continue;
        }
        LLVMPositionBuilderBefore(m->builder, user);
        LLVMValueRef lanes = call_primitive(m, VECTOR_LANES, m->i64, NULL);
        LLVMSetOperand(user, 1, LLVMBuildMul(m->builder, LLVMGetOperand(user, 1), lanes, ""));
        interleave(m, user, element_size);
    }
}

static void place_private_array(const ir *m, unit *u, LLVMValueRef array)
{
    const uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(array, 0));
    const uint64_t alignment = LLVMGetAlignment(array);
    const uint64_t bytes =
        align_up(count * LLVMABISizeOfType(m->data, LLVMGetAllocatedType(array)), alignment);
    const uint64_t offset = align_up(u->private_bytes, alignment);
    u->private_bytes = offset + bytes;

    uint64_t lane_stride = 0;
    if (has_one_element_size(m, array, &lane_stride) && lane_stride <= alignment)
        interleave(m, array, lane_stride);
    else
        lane_stride = bytes;

    LLVMBuilderRef b = m->builder;
    LLVMPositionBuilderBefore(b, array);
    LLVMValueRef base = call_primitive(m, PRIVATE_BASE, m->pointer, NULL);
    LLVMValueRef lanes = call_primitive(m, VECTOR_LANES, m->i64, NULL);
    base = ir_offset(m, base, LLVMBuildMul(b, lanes, ir_int(m->i64, (int64_t)offset), ""));
    LLVMValueRef lane = call_primitive(m, VECTOR_LANE, m->i64, NULL);
    ir_replace(array, ir_offset(m, base, LLVMBuildMul(b, lane, ir_int(m->i64, (int64_t)lane_stride), "")));
}

void place_private_arrays(const ir *m, unit *u)
{
    FOR_EACH_INSTRUCTION (instruction, u->function)
        if (LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
            LLVMGetInstructionParent(instruction) == LLVMGetEntryBasicBlock(u->function))
            place_private_array(m, u, instruction);
    u->private_bytes = align_up(u->private_bytes, MIN_ARRAY_ALIGNMENT);
}
