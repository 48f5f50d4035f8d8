/* Moves shared and private arrays into the scratch memory that the backend hands over. */
#include "prepare.h"

#include <stdlib.h>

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
            if (alignment > u->alignment) u->alignment = alignment;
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

/* ---- Private arrays that are never alive together share a slot ---- */

typedef struct private_array {
    LLVMValueRef variable;
    uint64_t bytes, alignment;
    uint64_t element_size; /* where it is interleaved, else 0 */
    bool is_marked;        /* otherwise it is always alive */
    bool *sees_start;      /* by array: whether that one may start while this one is alive */
    /* The largest array of its slot, which holds the slot's offset and alignment. */
    struct private_array *owner;
    uint64_t offset;
} private_array;

typedef struct frame {
    private_array *arrays;
    size_t count;
    LLVMBasicBlockRef *blocks; /* sorted by address */
    size_t block_count;
} frame;

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)*(const LLVMBasicBlockRef *)left,
                    b = (uintptr_t)*(const LLVMBasicBlockRef *)right;
    return (a > b) - (a < b);
}

static private_array *marked_array(const frame *f, LLVMValueRef instruction, const char *marker)
{
    if (!ir_calls(instruction, marker)) return NULL;
    for (size_t i = 0; i < f->count; i++)
        if (f->arrays[i].variable == ir_marked_variable(instruction)) return &f->arrays[i];
    return NULL;
}

/* Follows every way from `instruction` to the end of the array's life. `seen` is by block. */
static void follow_life(const frame *f, private_array *array, LLVMValueRef instruction, bool *seen)
{
    for (; !LLVMIsATerminatorInst(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        if (marked_array(f, instruction, "llvm.lifetime.end") == array) return;
        const private_array *const started = marked_array(f, instruction, "llvm.lifetime.start");
        if (started) array->sees_start[started - f->arrays] = true;
    }
    for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(instruction, i);
        const LLVMBasicBlockRef *const found =
            (const LLVMBasicBlockRef *)bsearch((const void *)&next, (const void *)f->blocks, f->block_count,
                                               sizeof(LLVMBasicBlockRef), by_address);
        if (seen[found - f->blocks]) continue;
        seen[found - f->blocks] = true;
        follow_life(f, array, LLVMGetFirstInstruction(next), seen);
    }
}

/* Reads the markers of the arrays' lives, and removes them. */
static void find_lives(frame *f, LLVMValueRef function)
{
    f->block_count = LLVMCountBasicBlocks(function);
    f->blocks = NEW(LLVMBasicBlockRef, f->block_count);
    LLVMGetBasicBlocks(function, f->blocks);
    qsort((void *)f->blocks, f->block_count, sizeof(LLVMBasicBlockRef), by_address);
    for (size_t i = 0; i < f->count; i++) f->arrays[i].sees_start = NEW(bool, f->count);
    FOR_EACH_INSTRUCTION (instruction, function) {
        private_array *const array = marked_array(f, instruction, "llvm.lifetime.start");
        if (!array) continue;
        array->is_marked = true;
        follow_life(f, array, instruction, NEW(bool, f->block_count));
    }
    FOR_EACH_INSTRUCTION (instruction, function)
        if (ir_calls(instruction, "llvm.lifetime.")) LLVMInstructionEraseFromParent(instruction);
}

/* Lanes may be in different arrays' scopes at once, so all in a slot must give a lane the same bytes. */
static bool fits_slot(const frame *f, const private_array *owner, const private_array *array)
{
    if (owner->owner != owner || !owner->is_marked || !array->is_marked ||
        owner->element_size != array->element_size || owner->alignment < array->alignment)
        return false;
    for (const private_array *other = owner; other < array; other++)
        if (other->owner == owner &&
            (other->sees_start[array - f->arrays] || array->sees_start[other - f->arrays]))
            return false;
    return true;
}

/* The largest come first. */
static frame list_private_arrays(const ir *m, LLVMValueRef function)
{
    size_t room = 0;
    FOR_EACH_INSTRUCTION (instruction, function) room += LLVMIsAAllocaInst(instruction) != NULL;
    frame f = {.arrays = NEW(private_array, room)};
    FOR_EACH_INSTRUCTION (variable, function) {
        if (!LLVMIsAAllocaInst(variable) || !LLVMIsAConstantInt(LLVMGetOperand(variable, 0)) ||
            LLVMGetInstructionParent(variable) != LLVMGetEntryBasicBlock(function))
            continue;
        const uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
        const uint64_t alignment = LLVMGetAlignment(variable);
        const uint64_t bytes =
            align_up(count * LLVMABISizeOfType(m->data, LLVMGetAllocatedType(variable)), alignment);
        size_t place = f.count++;
        for (; place > 0 && f.arrays[place - 1].bytes < bytes; place--) f.arrays[place] = f.arrays[place - 1];
        f.arrays[place] = (private_array){.variable = variable, .bytes = bytes, .alignment = alignment};
    }
    return f;
}

static void place_private_array(const ir *m, const private_array *array)
{
    if (array->element_size) interleave(m, array->variable, array->element_size);
    const uint64_t lane_stride = array->element_size ? array->element_size : array->owner->bytes;
    LLVMBuilderRef b = m->builder;
    LLVMPositionBuilderBefore(b, array->variable);
    LLVMValueRef base = call_primitive(m, PRIVATE_BASE, m->pointer, NULL);
    LLVMValueRef lanes = call_primitive(m, VECTOR_LANES, m->i64, NULL);
    base = ir_offset(m, base, LLVMBuildMul(b, lanes, ir_int(m->i64, (int64_t)array->owner->offset), ""));
    LLVMValueRef lane = call_primitive(m, VECTOR_LANE, m->i64, NULL);
    ir_replace(array->variable,
               ir_offset(m, base, LLVMBuildMul(b, lane, ir_int(m->i64, (int64_t)lane_stride), "")));
}

void place_private_arrays(const ir *m, unit *u)
{
    frame f = list_private_arrays(m, u->function);
    find_lives(&f, u->function);
    uint64_t alignment = MIN_ARRAY_ALIGNMENT;
    for (private_array *array = f.arrays; array < f.arrays + f.count; array++) {
        if (!has_one_element_size(m, array->variable, &array->element_size) ||
            array->element_size > array->alignment)
            array->element_size = 0;
        private_array *owner = f.arrays;
        while (owner < array && !fits_slot(&f, owner, array)) owner++;
        array->owner = owner;
        if (owner == array) {
            array->offset = align_up(u->private_bytes, array->alignment);
            u->private_bytes = array->offset + array->bytes;
            if (array->alignment > alignment) alignment = array->alignment;
        }
        place_private_array(m, array);
    }
    u->private_bytes = align_up(u->private_bytes, alignment);
    if (alignment > u->alignment) u->alignment = alignment;
    if (u->private_bytes > u->kernel->private_bytes) u->kernel->private_bytes = u->private_bytes;
}
