/* Puts pins before accesses, and takes out those that have proved needless. */
#include "instrument.h"

#include <string.h>

#define PIN "gw.pin"

bool is_pin(LLVMValueRef value)
{
    return strcmp(ir_callee_name(value), PIN) == 0;
}

uint64_t manner_of(LLVMValueRef pin)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(pin, PIN_MANNER));
}

static bool is_plainly_safe(const ir *m, LLVMValueRef pointer, LLVMValueRef bytes, uint64_t manner)
{
    const rooted_pointer where = trace_pointer(m, pointer);
    if (is_gridworks_data(m, where.root)) return true;
    const bool is_readable =
        LLVMIsAGlobalVariable(where.root) && LLVMIsGlobalConstant(where.root) && !(manner & GW_CHECK_WRITES);
    if (!is_readable && !LLVMIsAAllocaInst(where.root)) return false;
    const uint64_t size = size_of_variable(m, where.root), offset = (uint64_t)where.offset;
    /* There is nothing to hold it against, unless the size is known at run time. */
    if (size == 0) return is_readable || LLVMIsConstant(LLVMGetOperand(where.root, 0));
    return where.is_offset_known && LLVMIsAConstantInt(bytes) && offset <= size &&
           LLVMConstIntGetZExtValue(bytes) <= size - offset;
}

static void pin(const ir *m, LLVMValueRef access, unsigned operand, LLVMValueRef bytes, uint64_t manner,
                uint64_t alignment)
{
    LLVMValueRef pointer = LLVMGetOperand(access, operand);
    if (is_pin(trace_pointer(m, pointer).root) || is_plainly_safe(m, pointer, bytes, manner)) return;
    build_before(m, access);
    LLVMValueRef arguments[PIN_OPERANDS] = {pointer, LLVMBuildZExtOrBitCast(m->builder, bytes, m->i64, ""),
                                            number(m, manner | (uint64_t)__builtin_ctzll(alignment))};
    LLVMSetOperand(access, operand, call_named(m, PIN, m->pointer, arguments, PIN_OPERANDS));
    /* One that is misaligned is reported, and then goes ahead. */
    if (LLVMIsACallInst(access) && ir_calls(access, "llvm.mem"))
        ir_remove_attribute(access, operand + 1, "align");
    else if (!LLVMIsACallInst(access) && !(manner & GW_CHECK_IS_ATOMIC))
        LLVMSetAlignment(access, 1);
}

static void pin_value(const ir *m, LLVMValueRef access, unsigned operand, LLVMTypeRef type, uint64_t manner,
                      uint64_t alignment)
{
    const uint64_t size = LLVMStoreSizeOfType(m->data, type);
    const bool is_number = !ir_has_kind(type, LLVMStructTypeKind) && !ir_has_kind(type, LLVMArrayTypeKind) &&
                           size <= sizeof(uint64_t) && size <= alignment && (size & (size - 1)) == 0;
    pin(m, access, operand, number(m, size), manner | (is_number ? 0 : GW_CHECK_IS_BLOCK), alignment);
}

/* Whether it loads the neighbours of a bit-field only to store them again, which reads nothing. clang names
 * the steps from bf.load to bf.set. */
static bool is_bit_field_write(LLVMValueRef load)
{
    LLVMUseRef use = LLVMGetFirstUse(load);
    if (!starts_with(ir_name(load), "bf.load") || !use || LLVMGetNextUse(use)) return false;
    LLVMValueRef cleared = LLVMGetUser(use);
    if (!starts_with(ir_name(cleared), "bf.clear") || !LLVMGetFirstUse(cleared)) return false;
    return starts_with(ir_name(LLVMGetUser(LLVMGetFirstUse(cleared))), "bf.set");
}

static uint64_t atomic(gw_check_atomic kind)
{
    const bool writes = kind != GW_CHECK_LOAD && kind != GW_CHECK_LOAD_ACQUIRE;
    return GW_CHECK_IS_ATOMIC | (uint64_t)kind << GW_CHECK_ATOMIC_SHIFT | (writes ? GW_CHECK_WRITES : 0);
}

static void pin_load_or_store(const ir *m, LLVMValueRef access)
{
    const bool writes = LLVMIsAStoreInst(access);
    const LLVMAtomicOrdering order = LLVMGetOrdering(access);
    const bool is_relaxed = order <= LLVMAtomicOrderingMonotonic;
    uint64_t manner = writes || is_bit_field_write(access) ? GW_CHECK_WRITES : 0;
    /* The fields beside the one that is wanted need not be set. */
    if (!manner && starts_with(ir_name(access), "bf.load")) manner = GW_CHECK_IS_BLOCK;
    if (order != LLVMAtomicOrderingNotAtomic)
        manner = atomic(writes ? (is_relaxed ? GW_CHECK_STORE : GW_CHECK_STORE_RELEASE)
                               : (is_relaxed ? GW_CHECK_LOAD : GW_CHECK_LOAD_ACQUIRE));
    pin_value(m, access, writes, LLVMTypeOf(writes ? LLVMGetOperand(access, 0) : access), manner,
              LLVMGetAlignment(access));
}

static void pin_call(const ir *m, LLVMValueRef call)
{
    const unsigned count = LLVMGetNumArgOperands(call);
    const char *const name = ir_callee_name(call);
    if (starts_with(name, "llvm.memcpy") || starts_with(name, "llvm.memmove"))
        pin(m, call, 1, LLVMGetOperand(call, 2), GW_CHECK_IS_BLOCK, ir_pointer_alignment(call, 1));
    if (starts_with(name, "llvm.mem"))
        pin(m, call, 0, LLVMGetOperand(call, 2), GW_CHECK_IS_BLOCK | GW_CHECK_WRITES,
            ir_pointer_alignment(call, 0));
    if (is_one_of(name, "frexp frexpf remquo remquof modf modff"))
        pin_value(m, call, count - 1, starts_with(name, "modf") ? LLVMTypeOf(call) : m->i32, GW_CHECK_WRITES,
                  sizeof(float));
    for (unsigned i = 0; i < count && !starts_with(name, "llvm."); i++) {
        LLVMAttributeRef by_value = LLVMGetCallSiteEnumAttribute(
            call, i + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
        if (by_value) pin_value(m, call, i, LLVMGetTypeAttributeValue(by_value), GW_CHECK_IS_BLOCK, 1);
    }
}

void pin_accesses(const ir *m, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (access, function) {
        if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) pin_load_or_store(m, access);
        if (LLVMIsACallInst(access)) pin_call(m, access);
        if (!LLVMIsAAtomicRMWInst(access) && !LLVMIsAAtomicCmpXchgInst(access)) continue;
        const gw_check_atomic kind = LLVMIsAAtomicCmpXchgInst(access) ? GW_CHECK_CAS
                                     : LLVMGetAtomicRMWBinOp(access) == LLVMAtomicRMWBinOpXchg
                                         ? GW_CHECK_EXCHANGE
                                         : GW_CHECK_UPDATE;
        pin_value(m, access, 0, LLVMTypeOf(LLVMGetOperand(access, 1)), atomic(kind),
                  LLVMGetAlignment(access));
    }
}

/* As a function that returns one of two references makes. Where LLVM cannot then move both variables to
 * registers, the access is pinned again. */
static bool is_safe_choice(const ir *m, LLVMValueRef pointer, LLVMValueRef bytes, uint64_t manner)
{
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer)) return false;
    if (manner & (GW_CHECK_WRITES | GW_CHECK_IS_BLOCK)) return false;
    for (unsigned i = !LLVMIsAPHINode(pointer); i < (unsigned)LLVMGetNumOperands(pointer); i++)
        if (!is_plainly_safe(m, LLVMGetOperand(pointer, i), bytes, manner)) return false;
    return true;
}

bool remove_needless_pins(const ir *m, LLVMValueRef function)
{
    bool has_changed = false;
    FOR_EACH_INSTRUCTION (call, function) {
        if (!is_pin(call)) continue;
        LLVMValueRef pointer = LLVMGetOperand(call, PIN_ADDRESS), bytes = LLVMGetOperand(call, PIN_BYTES);
        if (!is_plainly_safe(m, pointer, bytes, manner_of(call)) &&
            !is_safe_choice(m, pointer, bytes, manner_of(call)))
            continue;
        ir_replace(call, pointer);
        has_changed = true;
    }
    return has_changed;
}
