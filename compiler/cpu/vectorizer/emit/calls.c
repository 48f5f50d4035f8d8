/* Calls that need no loop over lanes. A function takes the same route for scalars as for vectors, so that
 * every lowering and layout gives the same bits. */
#include "emit.h"

#include <string.h>

enum { MAX_OPERANDS = 3 };

/* Intrinsics that work lane by lane and that LLVM does not turn into a call for each. */
static const struct {
    const char *name;
    unsigned vector_operands; /* any others are flags */
} lanewise[] = {
    {"llvm.sqrt", 1},      {"llvm.fabs", 1},     {"llvm.floor", 1},      {"llvm.ceil", 1},
    {"llvm.trunc", 1},     {"llvm.rint", 1},     {"llvm.nearbyint", 1},  {"llvm.round", 1},
    {"llvm.roundeven", 1}, {"llvm.fma", 3},      {"llvm.fmuladd", 3},    {"llvm.copysign", 2},
    {"llvm.minnum", 2},    {"llvm.maxnum", 2},   {"llvm.smin", 2},       {"llvm.smax", 2},
    {"llvm.umin", 2},      {"llvm.umax", 2},     {"llvm.abs", 1},        {"llvm.ctpop", 1},
    {"llvm.ctlz", 1},      {"llvm.cttz", 1},     {"llvm.bswap", 1},      {"llvm.bitreverse", 1},
    {"llvm.fshl", 3},      {"llvm.fshr", 3},     {"llvm.is.fpclass", 1}, {"llvm.sadd.sat", 2},
    {"llvm.uadd.sat", 2},  {"llvm.ssub.sat", 2}, {"llvm.usub.sat", 2},
};

/* Of two zeros x86-64 gives the second, and LLVM may swap the operands of the intrinsic. */
static LLVMValueRef choose_extreme(const emitter *e, const value *call, const LLVMValueRef *operands)
{
    const unsigned second = call->operands[0]->node != NULL;
    LLVMValueRef x = operands[1 - second], y = operands[second];
    const LLVMRealPredicate beats = ir_calls(call->ir, "llvm.minnum") ? LLVMRealOLT : LLVMRealOGT;
    LLVMValueRef winner = LLVMBuildSelect(e->b, LLVMBuildFCmp(e->b, beats, x, y, ""), x, y, "");
    return LLVMBuildSelect(e->b, LLVMBuildFCmp(e->b, LLVMRealUNO, y, y, ""), x, winner, "");
}

/* Left the choice, LLVM fuses except where it finds the factors constant, which one lowering may do alone. */
static LLVMValueRef multiply_add(const emitter *e, const LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    if (!e->target->tuned)
        return LLVMBuildFAdd(e->b, LLVMBuildFMul(e->b, operands[0], operands[1], ""), operands[2], "");
    return ir_intrinsic(e->m, "llvm.fma", &type, 1, (LLVMValueRef[]){operands[0], operands[1], operands[2]},
                        3);
}

static LLVMValueRef call_intrinsic(const emitter *e, const value *call, const LLVMValueRef *operands)
{
    if (e->m->is_x86 && (ir_calls(call->ir, "llvm.minnum") || ir_calls(call->ir, "llvm.maxnum")))
        return choose_extreme(e, call, operands);
    if (ir_calls(call->ir, "llvm.fmuladd") && ir_is_real(call->type)) return multiply_add(e, operands);
    const unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(call->ir));
    for (size_t i = 0; i < COUNT_OF(lanewise) && id; i++) {
        if (LLVMLookupIntrinsicID(lanewise[i].name, strlen(lanewise[i].name)) != id) continue;
        LLVMValueRef arguments[MAX_OPERANDS];
        for (unsigned o = 0; o < call->operand_count; o++) {
            const value *const operand = call->operands[o];
            /* A flag of one bit asks for poison at some input. */
            LLVMValueRef flag = operand->type == e->m->i1 ? ir_int(e->m->i1, 0) : operand->ir;
            arguments[o] = o < lanewise[i].vector_operands ? operands[o] : flag;
        }
        LLVMTypeRef type = LLVMTypeOf(operands[0]);
        return ir_intrinsic(e->m, lanewise[i].name, &type, 1, arguments, call->operand_count);
    }
    return NULL;
}

/* The callee as math.h names it, whether or not clang has made it an intrinsic. */
static const char *name_in_c(const value *call)
{
    const char *const callee = ir_callee_name(call->ir);
    if (!starts_with(callee, "llvm.")) return callee;
    const char *const stem = callee + strlen("llvm.");
    return format_text("%.*s%s", (int)strcspn(stem, "."), stem,
                       ir_has_kind(call->type, LLVMFloatTypeKind) ? "f" : "");
}

static LLVMValueRef multiply_out(const emitter *e, const value *call, const char *name, LLVMValueRef x)
{
    if (!is_one_of(name, "powf pow")) return NULL;
    LLVMValueRef exponent = call->operands[1]->ir;
    if (exponent == LLVMConstReal(call->type, 2)) return LLVMBuildFMul(e->b, x, x, "");
    if (exponent != LLVMConstReal(call->type, 3)) return NULL;
    /* Two roundings are within the manual's bound for a double, but not for a float. */
    LLVMValueRef wide = LLVMBuildFPCast(e->b, x, vector_type(e, LLVMDoubleTypeInContext(e->m->context)), "");
    LLVMValueRef cube = LLVMBuildFMul(e->b, LLVMBuildFMul(e->b, wide, wide, ""), wide, "");
    return LLVMBuildFPCast(e->b, cube, LLVMTypeOf(x), "");
}

/* What glibc 2.35 has for x86-64, in float and in double. */
static bool is_in_libmvec(const value *call, const char *name)
{
    const char *const stem = copy_text(name, strlen(name) - ir_has_kind(call->type, LLVMFloatTypeKind));
    return is_one_of(stem, "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 "
                           "hypot log log10 log1p log2 pow sin sinh tan tanh");
}

/* One call for each register, by its name in the x86-64 vector function ABI. The library's narrower versions
 * round otherwise, so fewer lanes are repeated to fill one. */
static LLVMValueRef call_libmvec(const emitter *e, const value *call, const char *name,
                                 const LLVMValueRef *operands)
{
    const unsigned width = e->target->register_lanes * 32 / ir_bits(e->m, call->type),
                   count = call->operand_count;
    const char *const symbol = format_text("_ZGV%cN%u%s_%s", e->target->isa == GW_ISA_X86_64_V4 ? 'e' : 'd',
                                           width, count == 1 ? "v" : "vv", name);
    LLVMTypeRef type = LLVMVectorType(call->type, width);
    LLVMValueRef function = ir_pure_function(e->m, symbol, type, (LLVMTypeRef[]){type, type}, count);

    /* What a lane that is off holds could send the library down a slow path. */
    LLVMValueRef harmless = ir_splat(e->m, LLVMConstReal(call->type, 0.5), e->lanes);
    LLVMValueRef vectors[2], pieces[2], results[MAX_LANES];
    for (unsigned o = 0; o < count; o++) vectors[o] = where_on(e, operands[o], harmless);
    for (unsigned i = 0; i * width < e->lanes; i++) {
        for (unsigned o = 0; o < count; o++) pieces[o] = register_of(e, vectors[o], i, width);
        results[i] = ir_call(e->m, function, pieces, count);
    }
    return from_registers(e, results);
}

/* LLVM's own idea of a function, which it uses on constants, may differ from the library's in the last bit.
 */
static LLVMValueRef call_libm(const emitter *e, const value *call, const char *name, LLVMValueRef *operands)
{
    LLVMValueRef function = ir_pure_function(e->m, name, call->type, (LLVMTypeRef[]){call->type, call->type},
                                             call->operand_count);
    ir_add_attribute(e->m, function, WHOLE_FUNCTION, "nobuiltin");
    return ir_call(e->m, function, operands, call->operand_count);
}

LLVMValueRef call_maths(emitter *e, const value *call, LLVMValueRef *operands)
{
    if (call->opcode == LLVMFRem)
        return e->target->tuned && ir_is_real(call->type) ? find_remainder(e, call, operands) : NULL;
    if (!*ir_callee_name(call->ir) || !call->operand_count || !is_lane_type(call->operands[0]->type))
        return NULL;
    LLVMValueRef result = call_intrinsic(e, call, operands);
    if (result || !ir_is_real(call->type)) return result;
    const char *const name = name_in_c(call);
    if (!is_in_libmvec(call, name)) return NULL;
    result = multiply_out(e, call, name, operands[0]);
    /* What a group computes once may as well have the C library's accuracy. */
    if (!result && e->target->tuned && !call->group_uniform) {
        result = apply_formula(e, call, name, operands[0]);
        if (!result && HAVE_LIBMVEC && e->m->is_x86) result = call_libmvec(e, call, name, operands);
    }
    return result || e->lanes > 1 ? result : call_libm(e, call, name, operands);
}
