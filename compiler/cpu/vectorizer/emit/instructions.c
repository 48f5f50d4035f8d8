/* Emits each instruction in its shape. */
#include "emit.h"

#include <string.h>

enum { MAX_OPERANDS = 3 };

/* Intrinsics that work lane by lane and that LLVM does not turn into a call for each. */
static const struct {
    const char *name;
    unsigned vector_operands; /* any others are flags */
} lanewise[] = {
    {"llvm.sqrt", 1},      {"llvm.fabs", 1},   {"llvm.floor", 1},      {"llvm.ceil", 1},
    {"llvm.trunc", 1},     {"llvm.rint", 1},   {"llvm.nearbyint", 1},  {"llvm.round", 1},
    {"llvm.roundeven", 1}, {"llvm.fma", 3},    {"llvm.fmuladd", 3},    {"llvm.copysign", 2},
    {"llvm.minnum", 2},    {"llvm.maxnum", 2}, {"llvm.smin", 2},       {"llvm.smax", 2},
    {"llvm.umin", 2},      {"llvm.umax", 2},   {"llvm.abs", 1},        {"llvm.ctpop", 1},
    {"llvm.ctlz", 1},      {"llvm.cttz", 1},   {"llvm.bswap", 1},      {"llvm.bitreverse", 1},
    {"llvm.fshl", 3},      {"llvm.fshr", 3},   {"llvm.is.fpclass", 1},
};

static LLVMValueRef widen_intrinsic(emitter *e, const value *call)
{
    const unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(call->ir));
    for (size_t i = 0; i < COUNT_OF(lanewise) && id; i++) {
        if (LLVMLookupIntrinsicID(lanewise[i].name, strlen(lanewise[i].name)) != id) continue;
        LLVMValueRef operands[MAX_OPERANDS];
        for (unsigned o = 0; o < call->operand_count; o++) {
            const value *const operand = call->operands[o];
            /* A flag of one bit asks for poison at some input. */
            LLVMValueRef flag = operand->type == e->m->i1 ? ir_int(e->m->i1, 0) : operand->ir;
            operands[o] = o < lanewise[i].vector_operands ? vector_of(e, operand) : flag;
        }
        LLVMTypeRef type = vector_type(e, call->operands[0]->type);
        return ir_intrinsic(e->m, lanewise[i].name, &type, 1, operands, call->operand_count);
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

static LLVMValueRef multiply_out(emitter *e, const value *call, const char *name)
{
    if (!is_one_of(name, "powf pow")) return NULL;
    LLVMValueRef exponent = call->operands[1]->ir;
    if (exponent != LLVMConstReal(call->type, 2) && exponent != LLVMConstReal(call->type, 3)) return NULL;
    LLVMValueRef x = vector_of(e, call->operands[0]);
    if (exponent == LLVMConstReal(call->type, 2)) return LLVMBuildFMul(e->b, x, x, "");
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

/* One call for each register, by its name in the x86-64 vector function ABI. */
static LLVMValueRef call_libmvec(emitter *e, const value *call, const char *name)
{
    if (!HAVE_LIBMVEC || !e->m->is_x86 || !is_in_libmvec(call, name)) return NULL;
    const unsigned bits = ir_bits(e->m, call->type), room = e->target->register_lanes * 32 / bits;
    const unsigned width = e->lanes < room ? e->lanes : room, count = call->operand_count;
    const int isa = width * bits == 512 ? 'e' : width * bits == 256 ? 'd' : 'b';
    const char *const symbol = format_text("_ZGV%cN%u%s_%s", isa, width, count == 1 ? "v" : "vv", name);
    LLVMTypeRef type = LLVMVectorType(call->type, width);
    LLVMValueRef function = ir_pure_function(e->m, symbol, type, (LLVMTypeRef[]){type, type}, count);

    /* What a lane that is off holds could send the library down a slow path. */
    LLVMValueRef harmless = ir_splat(e->m, LLVMConstReal(call->type, 0.5), e->lanes);
    LLVMValueRef operands[2], pieces[2], results[MAX_LANES];
    for (unsigned o = 0; o < count; o++) operands[o] = where_on(e, vector_of(e, call->operands[o]), harmless);
    for (unsigned i = 0; i < e->lanes / width; i++) {
        for (unsigned o = 0; o < count; o++) pieces[o] = ir_slice(e->m, operands[o], i * width, width);
        results[i] = ir_call(e->m, function, pieces, count);
    }
    return ir_concatenate(e->m, results, e->lanes / width);
}

static LLVMValueRef widen_maths(emitter *e, const value *call)
{
    if (!e->target->tuned || !ir_is_real(call->type)) return NULL;
    const char *const name = name_in_c(call);
    LLVMValueRef result = multiply_out(e, call, name);
    if (!result) result = apply_formula(e, call, name);
    return result ? result : call_libmvec(e, call, name);
}

/* Takes the first route that it can: an instruction, a formula, the C library's vector maths, or a call for
 * each lane. */
static LLVMValueRef widen_call(emitter *e, const value *call)
{
    LLVMValueRef result = widen_intrinsic(e, call);
    if (!result) result = widen_maths(e, call);
    if (result) return result;
    remark(e, call, "remark: a call for each lane");
    return loop_over_lanes(e, call, copy_for_lane);
}

static void emit_value(emitter *e, const value *v)
{
    /* A compare-exchange whose old value is wanted is emitted with the instruction that takes that value. */
    if (v->opcode == LLVMAtomicCmpXchg && LLVMGetFirstUse(v->ir)) return;
    if (v->primitive && !is_query(v->primitive)) {
        emit_collective(e, v);
    } else if (v->opcode == LLVMLoad && !is_uniform(v)) {
        emit_load(e, v);
    } else if (v->primitive || v->shape.kind != VARYING) {
        compute(e, v);
    } else {
        switch (v->opcode) {
        case LLVMStore: emit_store(e, v); break;
        case LLVMAtomicRMW:
        case LLVMAtomicCmpXchg:
        case LLVMExtractValue: emit_atomic(e, v); break;
        case LLVMCall: define_one(e, v, widen_call(e, v)); break;
        case LLVMFDiv: define_one(e, v, divide_floats(e, v)); break;
        default: compute(e, v);
        }
    }
}

void emit_values(emitter *e, const node *n)
{
    e->visit++;
    for (unsigned i = n->phi_count; i < n->value_count; i++) emit_value(e, &n->values[i]);
}
