/* Turns pins into hooks, gives private memory its shadows, and tests states where values are used. */
#include "instrument.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>
#include <string.h>

/* Unused bytes after a private variable, so that one past its end is in no other. */
enum { PRIVATE_GAP = 16 };

typedef struct private_variable {
    uint64_t size, distance;
    LLVMValueRef name;
} private_variable;

typedef struct lowerer {
    instrumenter *owner;
    const ir *m;
    void *variables;           /* a private_variable for each alloca */
    void *addresses;           /* what each pin's hook gives */
    void *shadows;             /* for each pin that may have one */
    bool is_private_reachable; /* through a pointer whose source is unknown */
    uint64_t traits;
} lowerer;

static LLVMValueRef call_hook(const ir *m, size_t offset, LLVMTypeRef result, LLVMValueRef *arguments,
                              unsigned count)
{
    LLVMTypeRef *const types = NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
    return LLVMBuildCall2(m->builder, LLVMFunctionType(result, types, count, false),
                          load_from_link(m, offset), arguments, count, "");
}

static bool has_line(LLVMValueRef value)
{
    LLVMMetadataRef place = LLVMIsAInstruction(value) ? LLVMInstructionGetDebugLoc(value) : NULL;
    return place && LLVMDILocationGetLine(place) != 0;
}

/* What LLVM has merged has no line, and the value that it uses may have. */
static void build_at_line_of(const ir *m, LLVMValueRef instruction)
{
    build_before(m, instruction);
    LLVMValueRef model = instruction;
    if (!has_line(model) && LLVMGetNumOperands(model) > 0 && has_line(LLVMGetOperand(model, 0)))
        model = LLVMGetOperand(model, 0);
    while (model && !has_line(model)) model = ir_next_instruction(model);
    if (model) LLVMSetCurrentDebugLocation2(m->builder, LLVMInstructionGetDebugLoc(model));
}

/* ---- Private variables ---- */

static bool calls_users_pointer(const ir *m, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
    if (!callee || LLVMIsAFunction(callee) || LLVMIsAInlineAsm(callee)) return false;
    return !LLVMIsALoadInst(callee) ||
           !is_gridworks_data(m, trace_pointer(m, LLVMGetOperand(callee, 0)).root);
}

static bool orders_finely(const ir *m, LLVMValueRef instruction)
{
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return LLVMGetCmpXchgSuccessOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    if (LLVMIsAStoreInst(instruction) || LLVMIsAAtomicRMWInst(instruction))
        return LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    if (!calls_hook(m, instruction, offsetof(gw_check_link, meet))) return LLVMIsAFenceInst(instruction);
    LLVMValueRef meeting = LLVMGetOperand(instruction, 1);
    return !LLVMIsAConstantInt(meeting) || (LLVMConstIntGetZExtValue(meeting) & UINT8_MAX) == GW_MEET_SYNC;
}

static void survey(lowerer *self, LLVMValueRef function)
{
    const ir *const m = self->m;
    bool has_variable = false, has_way = false;
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef pointer = is_pin(instruction) ? LLVMGetOperand(instruction, PIN_ADDRESS) : NULL;
        has_variable |= LLVMIsAAllocaInst(instruction) != NULL;
        has_way |=
            pointer && !LLVMIsAAllocaInst(base_pointer(m, pointer)) && !has_known_source(m, pointer, false);
        has_way |= *ir_callee_name(instruction) && !LLVMIsDeclaration(LLVMGetCalledValue(instruction));
        if (orders_finely(m, instruction)) self->traits |= GW_CHECK_ORDERS_FINELY;
        if (calls_users_pointer(m, instruction)) self->traits |= GW_CHECK_CALLS_POINTERS;
    }
    self->is_private_reachable = !starts_with(ir_name(function), BODY) ||
                                 (has_variable && (has_way || self->traits & GW_CHECK_CALLS_POINTERS));
}

static void declare(const lowerer *self, LLVMValueRef variable, const private_variable *known,
                    LLVMValueRef start)
{
    const ir *const m = self->m;
    build_past_allocas(m, LLVMGetNextInstruction(start));
    LLVMValueRef arguments[] = {variable, number(m, known->size), number(m, known->distance), known->name};
    call_hook(m, offsetof(gw_check_link, declare), m->none, arguments, COUNT_OF(arguments));
}

/* Of alloca(), or an array of variable length. It gets a gap, and no shadow. */
static void declare_stretch(const lowerer *self, LLVMValueRef variable)
{
    const ir *const m = self->m;
    build_before(m, variable);
    LLVMValueRef count = LLVMGetOperand(variable, 0);
    const uint64_t each = LLVMABISizeOfType(m->data, LLVMGetAllocatedType(variable));
    LLVMValueRef size = LLVMBuildMul(m->builder, LLVMBuildIntCast2(m->builder, count, m->i64, false, ""),
                                     number(m, each), "");
    LLVMSetOperand(variable, 0, LLVMBuildAdd(m->builder, count, ir_int(LLVMTypeOf(count), PRIVATE_GAP), ""));
    build_before(m, LLVMGetNextInstruction(variable));
    LLVMValueRef arguments[] = {variable, size, number(m, 0),
                                add_name(self->owner, name_of_object(variable))};
    call_hook(m, offsetof(gw_check_link, declare), m->none, arguments, COUNT_OF(arguments));
}

/* Shadows go to the first variables only, so that they add little to an item's stack. */
static void widen(lowerer *self, LLVMValueRef old, uint64_t *room)
{
    const ir *const m = self->m;
    private_variable *const known = NEW(private_variable, 1);
    known->size = size_of_variable(m, old);
    known->name = add_name(self->owner, name_of_object(old));
    const uint64_t spaced = align_up(known->size, PRIVATE_GAP) + PRIVATE_GAP;
    known->distance = spaced <= *room ? spaced : 0;
    *room -= known->distance;

    LLVMPositionBuilderBefore(m->builder, old);
    LLVMValueRef variable = LLVMBuildAlloca(m->builder, LLVMArrayType2(m->i8, spaced + known->distance), "");
    LLVMSetAlignment(variable, LLVMGetAlignment(old) > PRIVATE_GAP ? LLVMGetAlignment(old) : PRIVATE_GAP);
    ir_replace(old, variable);
    *slot_of(&self->variables, variable) = known;

    LLVMValueRef *starts = NULL;
    size_t count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!ir_calls(user, "llvm.lifetime.")) continue;
        if (LLVMGetOperand(user, 0) != variable) LLVMSetOperand(user, 0, ir_int(m->i64, -1)); /* all of it */
        if (ir_calls(user, "llvm.lifetime.start")) *APPEND(starts, count) = user;
    }
    if (count == 0) *APPEND(starts, count) = variable;
    for (size_t i = 0; self->is_private_reachable && i < count; i++)
        declare(self, variable, known, starts[i]);
}

/* ---- Pins ---- */

static void use(const ir *m, LLVMValueRef value, gw_check_use how)
{
    if (!LLVMIsConstant(value)) CALL_HELPER(m, "use", state_of(m, value), number(m, how));
}

static LLVMValueRef expected_by_user_of(const ir *m, LLVMValueRef pin)
{
    LLVMValueRef swap = LLVMGetFirstUse(pin) ? LLVMGetUser(LLVMGetFirstUse(pin)) : NULL;
    if (!swap || !LLVMIsAAtomicCmpXchgInst(swap)) return number(m, 0);
    LLVMValueRef expected = LLVMGetOperand(swap, 1);
    return LLVMTypeOf(expected) == m->pointer ? LLVMBuildPtrToInt(m->builder, expected, m->i64, "")
                                              : LLVMBuildIntCast2(m->builder, expected, m->i64, false, "");
}

static LLVMValueRef call_access_hook(const ir *m, LLVMValueRef pin, LLVMValueRef base)
{
    static const uint64_t sized[GW_CHECK_SIZED_HOOKS] = {GW_CHECK_SIZED_MANNERS};
    LLVMValueRef bytes = LLVMGetOperand(pin, PIN_BYTES);
    LLVMValueRef arguments[] = {LLVMGetOperand(pin, PIN_ADDRESS), base, bytes, number(m, manner_of(pin)),
                                expected_by_user_of(m, pin)};
    const uint64_t size_log2 = manner_of(pin) & GW_CHECK_ALIGNMENT_BITS;
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        if (manner_of(pin) == sized[i] && bytes == number(m, UINT64_C(1) << size_log2))
            return call_hook(m, offsetof(gw_check_link, sized) + i * sizeof(void *), m->pointer, arguments,
                             2);
    return call_hook(m, offsetof(gw_check_link, access), m->pointer, arguments, COUNT_OF(arguments));
}

/* Leaves the pin for now, as its accesses are known by it. */
static void lower_pin(lowerer *self, LLVMValueRef pin)
{
    const ir *const m = self->m;
    LLVMValueRef pointer = LLVMGetOperand(pin, PIN_ADDRESS), bytes = LLVMGetOperand(pin, PIN_BYTES);
    LLVMValueRef base = base_pointer(m, pointer), address;
    const uint64_t manner = manner_of(pin);
    const bool writes = manner & GW_CHECK_WRITES;
    build_at_line_of(m, pin);
    /* To read one of two objects is a choice of values, as a > b ? a : b is for numbers. */
    if (writes || !LLVMIsASelectInst(pointer)) use(m, pointer, GW_CHECK_AS_ADDRESS);
    use(m, bytes, GW_CHECK_AS_ADDRESS);
    if (writes) self->traits |= traits_of_write(m, pointer);

    const private_variable *known = *slot_of(&self->variables, base);
    private_variable constant;
    if (!writes && LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base) && size_of_variable(m, base)) {
        constant =
            (private_variable){size_of_variable(m, base), 0, add_name(self->owner, name_of_object(base))};
        known = &constant;
    }
    if (known) {
        const uint64_t in_constant = known == &constant ? GW_CHECK_IN_CONSTANT : 0;
        address = CALL_HELPER(m, "within", pointer, base, bytes, number(m, manner | in_constant),
                              number(m, known->size), number(m, known->distance), known->name);
        if (known->distance)
            *slot_of(&self->shadows, pin) = ir_offset_by(m, address, (int64_t)known->distance);
    } else {
        const bool may_have_shadow = (!writes && manner & GW_CHECK_IS_BLOCK) ||
                                     (self->is_private_reachable && !has_known_source(m, pointer, false));
        LLVMValueRef field = link_field(m, offsetof(gw_check_link, shadow));
        if (may_have_shadow) ir_store(m, LLVMConstNull(m->pointer), field, sizeof(void *));
        address = call_access_hook(m, pin, base);
        if (may_have_shadow) *slot_of(&self->shadows, pin) = ir_load(m, m->pointer, field, sizeof(void *));
    }
    *slot_of(&self->addresses, pin) = address;
}

/* ---- What moves and uses states ---- */

typedef struct shadow_place {
    LLVMValueRef shadow, offset; /* the first may be a null pointer */
    bool is_block;
} shadow_place;

static shadow_place shadow_of(lowerer *self, LLVMValueRef pointer)
{
    const ir *const m = self->m;
    const rooted_pointer where = trace_pointer(m, pointer);
    const private_variable *const known = *slot_of(&self->variables, where.root);
    LLVMValueRef shadow = known && known->distance ? ir_offset_by(m, where.root, (int64_t)known->distance)
                                                   : *slot_of(&self->shadows, where.root);
    return (shadow_place){shadow ? shadow : LLVMConstNull(m->pointer), ir_int(m->i64, where.offset),
                          is_pin(where.root) && manner_of(where.root) & GW_CHECK_IS_BLOCK};
}

static void remember(lowerer *self, LLVMValueRef pointer, LLVMValueRef bytes, LLVMValueRef state,
                     gw_check_use how)
{
    const ir *const m = self->m;
    const shadow_place to = shadow_of(self, pointer);
    LLVMValueRef root = trace_pointer(m, pointer).root;
    /* All lanes of a wide tile's shuffle post their words, whether or not another wants them. */
    if (LLVMIsNull(to.shadow) && (LLVMIsNull(state) || strstr(ir_name(root), "gw_impl_words"))) return;
    CALL_HELPER(m, "remember", pointer, to.shadow, to.offset, bytes, state,
                number(m, how == GW_CHECK_STORED && to.is_block ? GW_CHECK_COPIED : how));
}

static LLVMValueRef size_of_value(const ir *m, LLVMValueRef value)
{
    return number(m, LLVMStoreSizeOfType(m->data, LLVMTypeOf(value)));
}

static void follow_load(lowerer *self, LLVMValueRef load)
{
    const ir *const m = self->m;
    const shadow_place from = shadow_of(self, LLVMGetOperand(load, 0));
    if (LLVMIsNull(from.shadow) || LLVMStoreSizeOfType(m->data, LLVMTypeOf(load)) > GW_CHECK_STATE_BYTES)
        return;
    LLVMValueRef state = CALL_HELPER(m, "recall", from.shadow, from.offset, size_of_value(m, load));
    LLVMPositionBuilderBefore(m->builder, LLVMGetNextInstruction(load));
    give_state(m, load, state);
}

/* The C library may write wherever it is given a pointer. */
static void follow_library_call(lowerer *self, LLVMValueRef call)
{
    const ir *const m = self->m;
    const bool prints = strcmp(ir_callee_name(call), "printf") == 0;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (prints) use(m, operand, GW_CHECK_PRINTED);
        if (prints || LLVMTypeOf(operand) != m->pointer) continue;
        LLVMValueRef base = base_pointer(m, operand);
        const private_variable *const known = *slot_of(&self->variables, base);
        if (is_pin(operand))
            remember(self, operand, LLVMGetOperand(operand, PIN_BYTES), number(m, 0), GW_CHECK_STORED);
        else if (known)
            remember(self, base, number(m, known->size), number(m, 0), GW_CHECK_STORED);
    }
    if (prints)
        LLVMSetOperand(call, LLVMGetNumArgOperands(call), load_from_link(m, offsetof(gw_check_link, print)));
}

static LLVMValueRef state_in_link(const ir *m, unsigned index)
{
    return link_field(m, offsetof(gw_check_link, passed) + index * sizeof(gw_check_state));
}

/* States go to and from a call that was not inlined by way of the link. */
static void follow_own_call(const ir *m, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call) && i < GW_CHECK_TRACED_ARGUMENTS; i++)
        ir_store(m, state_of(m, LLVMGetOperand(call, i)), state_in_link(m, i), sizeof(gw_check_state));
    if (LLVMTypeOf(call) == m->none) return;
    LLVMPositionBuilderBefore(m->builder, LLVMGetNextInstruction(call));
    give_state(m, call,
               ir_load(m, m->i64, link_field(m, offsetof(gw_check_link, received)), sizeof(gw_check_state)));
}

static void follow_parameters(const ir *m, LLVMValueRef function)
{
    build_past_allocas(m, ir_first_instruction(function));
    for (unsigned i = 0; i < LLVMCountParams(function) && i < GW_CHECK_TRACED_ARGUMENTS; i++)
        give_state(m, LLVMGetParam(function, i),
                   ir_load(m, m->i64, state_in_link(m, i), sizeof(gw_check_state)));
}

static void follow_call(lowerer *self, LLVMValueRef call)
{
    const ir *const m = self->m;
    LLVMValueRef callee = LLVMGetCalledValue(call), to = LLVMGetOperand(call, 0);
    if (ir_calls(call, "llvm.memset")) {
        remember(self, to, LLVMGetOperand(call, 2), state_of(m, LLVMGetOperand(call, 1)), GW_CHECK_FILLED);
    } else if (ir_calls(call, "llvm.mem")) {
        const shadow_place target = shadow_of(self, to), source = shadow_of(self, LLVMGetOperand(call, 1));
        CALL_HELPER(m, "copy", to, target.shadow, target.offset, source.shadow, source.offset,
                    LLVMGetOperand(call, 2));
    } else if (LLVMIsAFunction(callee) && LLVMIsDeclaration(callee) && !ir_calls(call, "llvm.") &&
               !ir_calls(call, HELPER) && !is_pin(call)) {
        follow_library_call(self, call);
    } else if (LLVMIsAFunction(callee) ? is_instrumented(callee) : calls_users_pointer(m, call)) {
        follow_own_call(m, call);
    }
}

static void call_fence_hook(const ir *m, bool is_device_wide)
{
    call_hook(m, offsetof(gw_check_link, fence), m->none, (LLVMValueRef[]){number(m, is_device_wide)}, 1);
}

/* Only a kernel that calls the compiler's own builtins has such atomics. */
static void fence_ordered_update(const ir *m, LLVMValueRef update)
{
    const LLVMAtomicOrdering order =
        LLVMIsAAtomicRMWInst(update) ? LLVMGetOrdering(update) : LLVMGetCmpXchgSuccessOrdering(update);
    if (order <= LLVMAtomicOrderingMonotonic || !is_pin(LLVMGetOperand(update, 0))) return;
    build_before(m, LLVMGetOperand(update, 0));
    if (order != LLVMAtomicOrderingAcquire) call_fence_hook(m, true);
    build_before(m, LLVMGetNextInstruction(update));
    if (order != LLVMAtomicOrderingRelease) call_fence_hook(m, true);
}

/* To the user, a function such as __ffs is arithmetic, whatever its branches. */
static bool is_gridworks_line(LLVMValueRef instruction)
{
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    return place && strstr(ir_file_of(LLVMDILocationGetScope(place)), "/include/gridwork/");
}

static void follow(lowerer *self, LLVMValueRef instruction)
{
    const ir *const m = self->m;
    const LLVMOpcode operation = LLVMGetInstructionOpcode(instruction);
    if (operation == LLVMPHI) return;
    build_at_line_of(m, instruction);
    LLVMValueRef first = LLVMGetNumOperands(instruction) > 0 ? LLVMGetOperand(instruction, 0) : NULL;
    if (operation == LLVMLoad) follow_load(self, instruction);
    if (operation == LLVMCall) follow_call(self, instruction);
    if (operation == LLVMStore)
        remember(self, LLVMGetOperand(instruction, 1), size_of_value(m, first), state_of(m, first),
                 GW_CHECK_STORED);
    if (operation == LLVMAtomicRMW || operation == LLVMAtomicCmpXchg)
        use(m, LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1), GW_CHECK_STORED);
    if (operation == LLVMAtomicCmpXchg) use(m, LLVMGetOperand(instruction, 1), GW_CHECK_BRANCHED_ON);
    if (operation == LLVMRet && first)
        ir_store(m, state_of(m, first), link_field(m, offsetof(gw_check_link, received)),
                 sizeof(gw_check_state));
    if (operation == LLVMFence) call_fence_hook(m, !LLVMIsAtomicSingleThread(instruction));
    if (LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) > 1 &&
        !is_gridworks_line(instruction))
        use(m, first, GW_CHECK_BRANCHED_ON);
}

uint64_t lower_accesses(instrumenter *owner, LLVMValueRef function)
{
    const ir *const m = owner->m;
    lowerer self = {owner, .m = m};
    survey(&self, function);
    uint64_t room = GW_CHECK_MAX_DISTANCE;
    LLVMValueRef *all = NULL;
    size_t count = 0;
    FOR_EACH_INSTRUCTION (instruction, function) *APPEND(all, count) = instruction;
    for (size_t i = 0; i < count; i++) {
        if (LLVMIsAAtomicRMWInst(all[i]) || LLVMIsAAtomicCmpXchgInst(all[i])) fence_ordered_update(m, all[i]);
        if (!LLVMIsAAllocaInst(all[i])) continue;
        if (size_of_variable(m, all[i]) > 0)
            widen(&self, all[i], &room);
        else if (!LLVMIsConstant(LLVMGetOperand(all[i], 0)))
            declare_stretch(&self, all[i]);
        all[i] = NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (all[i] && is_pin(all[i])) lower_pin(&self, all[i]);
    for (size_t i = 0; i < count; i++)
        if (all[i]) follow(&self, all[i]);
    for (size_t i = 0; i < count; i++)
        if (all[i] && is_pin(all[i])) ir_replace(all[i], *slot_of(&self.addresses, all[i]));
    if (!starts_with(ir_name(function), BODY)) follow_parameters(m, function);
    return self.traits;
}
