/* The order of the steps; instrument.h explains it. */
#include "instrument.h"

#include "job.h"

#include <string.h>

/* None of these moves, copies or drops a call, or draws conclusions from what is undefined in arithmetic. */
#define TIDY "early-cse,sccp,simplifycfg,instsimplify,adce"

/* In instructions: the most that is inlined more than once, and that is worth a good code generator. */
enum { MOST_COPIED = 4000, MOST_OPTIMISED = 30000 };

#define FOR_EACH_INSTRUMENTED(function, m)    \
    FOR_EACH_FUNCTION (function, (m)->module) \
        if (is_instrumented(function))

/* ---- Before inlining ---- */

static bool is_accessed(LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer) ||
            ir_calls(user, "llvm.mem") || (LLVMIsAGetElementPtrInst(user) && is_accessed(user)))
            return true;
    }
    return false;
}

/* clang tests an index that only forms an address too. Kernels often form one that they do not use, and an
 * access through it is checked anyway. */
static bool tests_unused_index(LLVMValueRef branch)
{
    if (!LLVMIsATerminatorInst(branch) || LLVMGetNumSuccessors(branch) != 2 ||
        !starts_with(LLVMGetBasicBlockName(LLVMGetSuccessor(branch, 1)), "handler.out_of_bounds"))
        return false;
    LLVMValueRef test = LLVMGetOperand(branch, 0),
                 step = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0));
    if (!LLVMIsAICmpInst(test)) return false;
    while (step && !starts_with(ir_name(step), "arrayidx")) step = LLVMGetNextInstruction(step);
    return LLVMGetICmpPredicate(test) == LLVMIntULE || (LLVMIsAGetElementPtrInst(step) && !is_accessed(step));
}

static void simplify(const ir *m, LLVMValueRef call)
{
    if (tests_unused_index(call)) LLVMSetOperand(call, 0, ir_int(m->i1, 1));
    /* Shared memory is thread-local only until define_tables() has found it by that. */
    if (ir_calls(call, "llvm.threadlocal.address"))
        ir_replace(call, LLVMGetOperand(call, 0));
    else if (ir_calls(call, "llvm.assume"))
        LLVMInstructionEraseFromParent(call);
    else if (LLVMIsACallInst(call))
        ir_remove_attribute(call, WHOLE_FUNCTION, "convergent");
}

static size_t inlined_size(LLVMValueRef function, void **sizes)
{
    size_t **const known = (size_t **)slot_of(sizes, function);
    if (*known) return **known;
    size_t *const size = *known = NEW(size_t, 1), total = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        const size_t added =
            *ir_callee_name(instruction) ? inlined_size(LLVMGetCalledValue(instruction), sizes) : 0;
        total += 1 + added;
    }
    const bool is_called_once = !LLVMGetFirstUse(function) || !LLVMGetNextUse(LLVMGetFirstUse(function));
    return *size = total <= MOST_COPIED || is_called_once ? total : 0;
}

/* The accesses and barriers in a function that stays are not told apart by its callers. */
static void choose_inlining(const ir *m, LLVMValueRef function, void **sizes)
{
    ir_remove_attribute(function, WHOLE_FUNCTION, "optnone");
    ir_remove_attribute(function, WHOLE_FUNCTION, "convergent");
    if (LLVMIsDeclaration(function) || starts_with(ir_name(function), BODY)) return;
    ir_remove_attribute(function, WHOLE_FUNCTION, "noinline");
    ir_remove_attribute(function, WHOLE_FUNCTION, "alwaysinline");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) ir_remove_attribute(function, i + 1, "noalias");
    if (inlined_size(function, sizes) > 0) ir_add_attribute(m, function, WHOLE_FUNCTION, "alwaysinline");
    if (is_instrumented(function)) make_internal(function);
}

static void mark(instrumenter *self)
{
    const ir *const m = self->m;
    read_annotations(m);
    FOR_EACH_FUNCTION (function, m->module) ir_rewrite(m, function, simplify);
    FOR_EACH_INSTRUMENTED (function, m) {
        mark_unset_variables(self, function);
        pin_accesses(m, function);
    }
    run_passes(m, "function(lower-expect,sroa<preserve-cfg>)");
    FOR_EACH_INSTRUMENTED (function, m)
        if (!is_defined_in(function, "/include/gridwork/")) ir_rewrite(m, function, doubt_arithmetic);
    void *sizes = NULL;
    FOR_EACH_FUNCTION (function, m->module) choose_inlining(m, function, &sizes);
}

/* ---- After it ---- */

/* A struct that a call still takes by value becomes a variable like any other. */
static void copy_parameters(const ir *m, LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
            function, i + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
        if (!by_value) continue;
        LLVMValueRef given = LLVMGetParam(function, i);
        build_past_allocas(m, ir_first_instruction(function));
        LLVMValueRef copy = ir_slot(m, LLVMGetTypeAttributeValue(by_value));
        set_name(copy, format_text("%s.copy", ir_name(given)));
        LLVMReplaceAllUsesWith(given, copy);
        set_name(given, GIVEN_BY_VALUE);
        LLVMBuildMemCpy(m->builder, copy, 1, given, 1, number(m, size_of_variable(m, copy)));
    }
}

static bool is_only_written(LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool is_target = (LLVMIsAStoreInst(user) && use == LLVMGetOperandUse(user, 1)) ||
                               (ir_calls(user, "llvm.mem") && use == LLVMGetOperandUse(user, 0));
        if (!is_target && !ir_calls(user, "llvm.lifetime.") &&
            !(LLVMIsAGetElementPtrInst(user) && is_only_written(user)))
            return false;
    }
    return true;
}

static void erase_with_users(LLVMValueRef instruction)
{
    while (LLVMGetFirstUse(instruction)) erase_with_users(LLVMGetUser(LLVMGetFirstUse(instruction)));
    LLVMInstructionEraseFromParent(instruction);
}

/* LLVM leaves a struct's padding in memory, where each copy of it would need a shadow. */
static void drop_unread_variables(LLVMValueRef function)
{
    LLVMValueRef *variables = NULL;
    size_t count = 0;
    FOR_EACH_INSTRUCTION (variable, function)
        if (LLVMIsAAllocaInst(variable)) *APPEND(variables, count) = variable;
    for (size_t before = count + 1; count < before;) {
        before = count;
        for (size_t i = count; i-- > 0;) {
            if (!is_only_written(variables[i])) continue;
            erase_with_users(variables[i]);
            variables[i] = variables[--count];
        }
    }
}

static void settle_private_data(const ir *m)
{
    enum { MOST_ROUNDS = 8 };
    uint32_t calls = 0;
    FOR_EACH_INSTRUMENTED (function, m) {
        copy_parameters(m, function);
        FOR_EACH_INSTRUCTION (call, function)
            if (ir_calls(call, HELPER "number")) ir_replace(call, ir_int(m->i32, ++calls));
    }
    /* A pointer that was kept in one variable may turn out to lead to another. */
    bool has_changed = true;
    for (int round = 0; round < MOST_ROUNDS && has_changed; round++) {
        has_changed = round == 0;
        FOR_EACH_INSTRUMENTED (function, m) has_changed |= remove_needless_pins(m, function);
        if (has_changed) run_passes(m, "function(sroa<preserve-cfg>," TIDY ")");
    }
    FOR_EACH_INSTRUMENTED (function, m) drop_unread_variables(function);
    run_passes(m, "globaldce,function(adce)");
}

static void drop_needless_call(const ir *m, LLVMValueRef call)
{
    (void)m;
    if ((ir_calls(call, HELPER "use") && LLVMIsNull(LLVMGetOperand(call, 0))) ||
        (ir_calls(call, HELPER "remember") && LLVMIsNull(LLVMGetOperand(call, 1)) &&
         LLVMIsNull(LLVMGetOperand(call, 4))))
        LLVMInstructionEraseFromParent(call);
}

static void lower_multiply_add(const ir *m, LLVMValueRef call)
{
    if (!ir_calls(call, "llvm.fmuladd") || !ir_is_real(LLVMTypeOf(call))) return;
    const char *const name =
        ir_bits(m, LLVMTypeOf(call)) == 32 ? HELPER "multiply_add_float" : HELPER "multiply_add_double";
    LLVMSetOperand(call, LLVMGetNumArgOperands(call), LLVMGetNamedFunction(m->module, name));
}

static void lower(instrumenter *self)
{
    const ir *const m = self->m;
    uint64_t of_all = 0;
    FOR_EACH_INSTRUMENTED (function, m) {
        pin_accesses(m, function);
        ir_rewrite(m, function, mark_seeds);
        const uint64_t traits = lower_accesses(self, function);
        resolve_states(m, function);
        ir_rewrite(m, function, drop_needless_call);
        ir_rewrite(m, function, lower_multiply_add);
        const bool is_body = starts_with(ir_name(function), BODY);
        if (is_body) code_field(m, function, CODE_TRAITS, traits);
        /* Any kernel may call a function that is left, or store a pointer to one. */
        of_all |= is_body ? traits & GW_CHECK_CALLS_POINTERS : traits;
    }
    FOR_EACH_FUNCTION (function, m->module)
        if (starts_with(ir_name(function), BODY)) code_field(m, function, CODE_TRAITS, of_all);
    FOR_EACH_GLOBAL (global, m->module)
        if (is_one_of(ir_name(global), "llvm.used llvm.compiler.used")) LLVMDeleteGlobal(global);
    define_tables(self);
}

/* ---- Last ---- */

/* The check device knows a loop that repeats exactly by its frames, and cannot see registers. */
static void store_loop_variables(const ir *m, LLVMValueRef function)
{
    void *passed = NULL;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef phi = LLVMGetFirstInstruction(block), after = phi;
        bool starts_loop = false;
        for (unsigned i = 0; LLVMIsAPHINode(phi) && i < LLVMCountIncoming(phi); i++)
            starts_loop |= !*slot_of(&passed, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(phi, i)));
        *slot_of(&passed, LLVMBasicBlockAsValue(block)) = block;
        while (LLVMIsAPHINode(after)) after = LLVMGetNextInstruction(after);
        for (; starts_loop && LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
            build_before(m, after);
            LLVMSetVolatile(LLVMBuildStore(m->builder, phi, ir_slot(m, LLVMTypeOf(phi))), true);
        }
    }
}

/* A hook knows its line by where it was called from. */
static void finish(const ir *m, LLVMValueRef function)
{
    size_t size = 0;
    FOR_EACH_INSTRUCTION (call, function) {
        size++;
        if (LLVMIsACallInst(call) && !ir_calls(call, "llvm."))
            ir_add_attribute(m, call, WHOLE_FUNCTION, "nomerge");
    }
    ir_set_text_attribute(m, function, "frame-pointer", "all");
    ir_set_text_attribute(m, function, "disable-tail-calls", "true");
    store_loop_variables(m, function);
    if (size <= MOST_OPTIMISED) return;
    ir_remove_attribute(function, WHOLE_FUNCTION, "alwaysinline");
    ir_add_attribute(m, function, WHOLE_FUNCTION, "noinline");
    ir_add_attribute(m, function, WHOLE_FUNCTION, "optnone");
}

bool instrument_unit(const char *bitcode_path, const char *object_path)
{
    ir m;
    if (!ir_open(&m, bitcode_path) || !ir_create_machine(&m)) return false;
    instrumenter self = {.m = &m};
    run_passes(&m, "globaldce");
    mark(&self);
    run_passes(&m, "always-inline,globaldce");
    settle_private_data(&m);
    lower(&self);
    run_passes(&m, "always-inline,globaldce,function(sroa<preserve-cfg>," TIDY ")");
    split_into_phases(&m);
    run_passes(&m, "globaldce,function(simplifycfg,adce)");
    FOR_EACH_FUNCTION (function, m.module)
        if (!LLVMIsDeclaration(function)) finish(&m, function);
    ir_hurry();
    return ir_verify(&m) && ir_write_object(&m, object_path);
}
