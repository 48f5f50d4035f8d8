/* The commonest float functions as branch-free vector code. Each polynomial is a minimax fit of the relative
 * error over its reduced range, and the reductions rely on fused multiply-adds. */
#include "tune.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define POLYNOMIAL(e, x, ...) \
    polynomial(e, x, (const float[]){__VA_ARGS__}, COUNT_OF(((const float[]){__VA_ARGS__})))

enum { FRACTION_BITS = 23 };

/* Adding this rounds a float to a whole number, which it leaves in the low bits. */
static const float rounder = 0x1.8p23f;
static const float ln2 = 0x1.62e43p-1f, ln2_rest = -0x1.05c61p-29f, log2_e = 0x1.715476p0f;

static LLVMValueRef real(const emitter *e, float number)
{
    return ir_splat(e->m, LLVMConstReal(LLVMFloatTypeInContext(e->m->context), number), e->lanes);
}

static LLVMValueRef word(const emitter *e, int64_t number)
{
    return ir_splat(e->m, ir_int(e->m->i32, number), e->lanes);
}

static LLVMValueRef as_bits(const emitter *e, LLVMValueRef x)
{
    return LLVMBuildBitCast(e->b, x, vector_type(e, e->m->i32), "");
}

static LLVMValueRef as_real(const emitter *e, LLVMValueRef bits)
{
    return LLVMBuildBitCast(e->b, bits, LLVMTypeOf(real(e, 0)), "");
}

static LLVMValueRef times(const emitter *e, LLVMValueRef x, LLVMValueRef y)
{
    return LLVMBuildFMul(e->b, x, y, "");
}

static LLVMValueRef fused(const emitter *e, LLVMValueRef x, LLVMValueRef y, LLVMValueRef added)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    return ir_intrinsic(e->m, "llvm.fma", &type, 1, (LLVMValueRef[]){x, y, added}, 3);
}

static LLVMValueRef where(const emitter *e, LLVMValueRef x, LLVMRealPredicate is, float limit,
                          LLVMValueRef yes, LLVMValueRef no)
{
    return LLVMBuildSelect(e->b, LLVMBuildFCmp(e->b, is, x, real(e, limit), ""), yes, no, "");
}

/* The constant term comes first. */
static LLVMValueRef polynomial(const emitter *e, LLVMValueRef x, const float *terms, size_t count)
{
    LLVMValueRef sum = real(e, terms[--count]);
    while (count > 0) sum = fused(e, sum, x, real(e, terms[--count]));
    return sum;
}

/* x * 2^n, where `rounded` is n plus the rounder. Two steps reach the subnormals and infinity, and round
 * once, as the instruction of AVX-512 does. */
static LLVMValueRef scale(const emitter *e, LLVMValueRef x, LLVMValueRef rounded)
{
    LLVMBuilderRef b = e->b;
    const unsigned width = e->target->register_lanes;
    if (e->target->isa == GW_ISA_X86_64_V4 && e->lanes >= width) {
        enum { CURRENT_ROUNDING = 4 };
        LLVMValueRef n = LLVMBuildFSub(b, rounded, real(e, rounder), ""), pieces[MAX_LANES];
        for (unsigned i = 0; i * width < e->lanes; i++) {
            LLVMValueRef piece = register_of(e, x, i, width);
            LLVMValueRef arguments[] = {piece, register_of(e, n, i, width), piece,
                                        ir_int(LLVMInt16TypeInContext(e->m->context), -1),
                                        ir_int(e->m->i32, CURRENT_ROUNDING)};
            pieces[i] = ir_intrinsic(e->m, "llvm.x86.avx512.mask.scalef.ps.512", NULL, 0, arguments,
                                     COUNT_OF(arguments));
        }
        return from_registers(e, pieces);
    }
    LLVMValueRef bits = as_bits(e, rounded), shift = word(e, FRACTION_BITS);
    LLVMValueRef half = LLVMBuildShl(b, LLVMBuildLShr(b, bits, word(e, 1), ""), shift, "");
    LLVMValueRef rest = LLVMBuildSub(b, LLVMBuildShl(b, bits, shift, ""), half, "");
    x = times(e, x, as_real(e, LLVMBuildAdd(b, half, as_bits(e, real(e, 1)), "")));
    return times(e, x, as_real(e, LLVMBuildAdd(b, rest, as_bits(e, real(e, 1)), "")));
}

static LLVMValueRef exp_formula(const emitter *e, LLVMValueRef x)
{
    LLVMValueRef capped = where(e, x, LLVMRealOGT, 89, real(e, 89), x);
    LLVMValueRef rounded = fused(e, capped, real(e, log2_e), real(e, rounder));
    LLVMValueRef n = LLVMBuildFSub(e->b, rounded, real(e, rounder), "");
    LLVMValueRef r = fused(e, n, real(e, -ln2_rest), fused(e, n, real(e, -ln2), capped));
    LLVMValueRef near =
        POLYNOMIAL(e, r, 1, 1, 0.49999994f, 0.166665211f, 0.0416682772f, 0.00836868677f, 0.00138198223f);
    return where(e, x, LLVMRealOLT, -104, real(e, 0), scale(e, near, rounded));
}

static LLVMValueRef exp2_formula(const emitter *e, LLVMValueRef x)
{
    LLVMValueRef capped = where(e, x, LLVMRealOGT, 128, real(e, 128), x);
    LLVMValueRef rounded = LLVMBuildFAdd(e->b, capped, real(e, rounder), "");
    LLVMValueRef r = LLVMBuildFSub(e->b, capped, LLVMBuildFSub(e->b, rounded, real(e, rounder), ""), "");
    LLVMValueRef near = POLYNOMIAL(e, r, 1, 0.693147182f, 0.240226477f, 0.0555035956f, 0.00961849932f,
                                   0.00133909704f, 0.000153293106f);
    return where(e, x, LLVMRealOLT, -150, real(e, 0), scale(e, near, rounded));
}

/* With x = 2^n (1 + f) and 1 + f within a factor of sqrt(2) of 1, log(x) is n log(2) + log(1 + f). */
static LLVMValueRef logarithm(const emitter *e, LLVMValueRef x, float of_two, float of_e)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef normal = where(e, x, LLVMRealOLT, FLT_MIN, times(e, x, real(e, 0x1p23f)), x);
    LLVMValueRef above = LLVMBuildSub(b, as_bits(e, normal), as_bits(e, real(e, (float)M_SQRT1_2)), "");
    LLVMValueRef exponent = LLVMBuildAnd(b, above, word(e, -(INT64_C(1) << FRACTION_BITS)), "");
    LLVMValueRef f =
        LLVMBuildFSub(b, as_real(e, LLVMBuildSub(b, as_bits(e, normal), exponent, "")), real(e, 1), "");
    LLVMValueRef n = fused(e, LLVMBuildSIToFP(b, exponent, LLVMTypeOf(x), ""), real(e, 0x1p-23f),
                           where(e, x, LLVMRealOLT, FLT_MIN, real(e, -FRACTION_BITS), real(e, 0)));
    LLVMValueRef curve = POLYNOMIAL(e, f, -0.499999911f, 0.333339483f, -0.250017852f, 0.199621573f,
                                    -0.165700302f, 0.149167627f, -0.143098682f, 0.0874053761f);
    LLVMValueRef near = fused(e, times(e, f, f), curve, f);
    LLVMValueRef result = of_two == 1 ? fused(e, near, real(e, of_e), n) : fused(e, n, real(e, of_two), near);

    result = where(e, x, LLVMRealOEQ, INFINITY, x, result);
    return where(e, x, LLVMRealOGT, 0, result, where(e, x, LLVMRealOEQ, 0, real(e, -INFINITY), real(e, NAN)));
}

/* The C library takes the rare lanes that are `unusual`. */
static LLVMValueRef unless_unusual(emitter *e, const value *call, const LLVMValueRef *operands,
                                   LLVMValueRef unusual, LLVMValueRef usual)
{
    LLVMValueRef outer_mask = e->mask, mask = e->lanes > 1 ? ir_freeze(e->m, mask_from(e, unusual)) : NULL;
    if (outer_mask) mask = LLVMBuildAnd(e->b, mask, outer_mask, "");
    LLVMBasicBlockRef ends[] = {LLVMGetInsertBlock(e->b), ir_block(e->m, "unusual")},
                      done = ir_block(e->m, "computed");
    ir_branch_likely(e->m, LLVMBuildNot(e->b, mask ? any_on(e, mask) : ir_freeze(e->m, unusual), ""), done,
                     ends[1]);

    ir_move_to(e->m, ends[1]);
    e->mask = mask;
    LLVMValueRef results[] = {usual, mask ? where_on(e, loop_over_lanes(e, call, copy_for_lane), usual)
                                          : copy_instruction(e, call, operands)};
    e->mask = outer_mask;
    ends[1] = LLVMGetInsertBlock(e->b);
    LLVMBuildBr(e->b, done);
    return ir_merge(e->m, done, results, ends);
}

/* sin(x + turns * pi / 2). A sine and a cosine of one angle share all but the last steps. */
static LLVMValueRef sine(emitter *e, const value *call, LLVMValueRef x, int turns)
{
    static const float quarter_turn[] = {0x1.921fb6p0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f},
                       largest = 0x1p17f;
    LLVMBuilderRef b = e->b;
    LLVMValueRef size = as_real(e, LLVMBuildAnd(b, as_bits(e, x), word(e, INT32_MAX), "")), r = size;
    LLVMValueRef rounded = fused(e, size, real(e, (float)M_2_PI), real(e, rounder));
    LLVMValueRef n = LLVMBuildFSub(b, rounded, real(e, rounder), "");
    for (size_t i = 0; i < COUNT_OF(quarter_turn); i++) r = fused(e, n, real(e, -quarter_turn[i]), r);
    LLVMValueRef square = times(e, r, r);
    LLVMValueRef odd = fused(e, times(e, r, square),
                             POLYNOMIAL(e, square, -0.166666538f, 0.00833209325f, -0.000195051471f), r);
    LLVMValueRef even = POLYNOMIAL(e, square, 1, -0.5f, 0.0416666418f, -0.00138871302f, 2.44120802e-05f);

    LLVMValueRef quadrant = LLVMBuildAdd(b, as_bits(e, rounded), word(e, turns), "");
    LLVMValueRef chosen =
        LLVMBuildSelect(b, truths_of(e, LLVMBuildShl(b, quadrant, word(e, 31), "")), even, odd, "");
    LLVMValueRef sign = LLVMBuildShl(b, quadrant, word(e, 30), "");
    if (turns == 0) sign = LLVMBuildXor(b, sign, as_bits(e, x), "");
    LLVMValueRef result =
        LLVMBuildXor(b, as_bits(e, chosen), LLVMBuildAnd(b, sign, word(e, INT32_MIN), ""), "");
    return unless_unusual(e, call, &x, LLVMBuildFCmp(b, LLVMRealOGT, size, real(e, largest), ""),
                          as_real(e, result));
}

LLVMValueRef reciprocal_root(const emitter *e, LLVMValueRef x)
{
    if (e->target->isa != GW_ISA_X86_64_V4)
        return LLVMBuildFDiv(e->b, real(e, 1), ir_unary_intrinsic(e->m, "llvm.sqrt", x), "");
    const unsigned width = e->target->register_lanes;
    LLVMValueRef all_lanes = ir_int(LLVMInt16TypeInContext(e->m->context), -1), pieces[MAX_LANES];
    for (unsigned i = 0; i * width < e->lanes; i++) {
        LLVMValueRef piece = register_of(e, x, i, width);
        pieces[i] = ir_intrinsic(e->m, "llvm.x86.avx512.rsqrt14.ps.512", NULL, 0,
                                 (LLVMValueRef[]){piece, piece, all_lanes}, 3);
    }
    /* One Newton step takes 14 bits to 24. It gives NaN at zero and infinity, where the estimate is exact. */
    LLVMValueRef y = from_registers(e, pieces);
    LLVMValueRef error = fused(e, LLVMBuildFNeg(e->b, times(e, x, y), ""), y, real(e, 1));
    return where(e, error, LLVMRealUNO, 0, y, fused(e, times(e, y, real(e, 0.5f)), error, y));
}

/* The rounded quotient is right or one too large, and either way what it leaves is exact. */
LLVMValueRef find_remainder(emitter *e, const value *fmod, const LLVMValueRef *operands)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef x = ir_unary_intrinsic(e->m, "llvm.fabs", operands[0]),
                 y = ir_unary_intrinsic(e->m, "llvm.fabs", operands[1]);
    LLVMValueRef quotient = ir_unary_intrinsic(e->m, "llvm.trunc", LLVMBuildFDiv(b, x, y, ""));
    LLVMValueRef left = fused(e, LLVMBuildFNeg(b, quotient, ""), y, x);
    LLVMValueRef is_over = LLVMBuildFCmp(b, LLVMRealOLT, left, LLVMConstNull(LLVMTypeOf(x)), "");
    left = LLVMBuildSelect(b, is_over, LLVMBuildFAdd(b, left, y, ""), left, "");
    LLVMValueRef limit = LLVMConstReal(fmod->type, ir_bits(e->m, fmod->type) == 32 ? 0x1p23 : 0x1p52);
    LLVMValueRef unusual =
        LLVMBuildOr(b, LLVMBuildFCmp(b, LLVMRealUGE, quotient, ir_splat(e->m, limit, e->lanes), ""),
                    LLVMBuildFCmp(b, LLVMRealUNO, left, left, ""), "");
    return unless_unusual(e, fmod, operands, unusual,
                          ir_binary_intrinsic(e->m, "llvm.copysign", left, operands[0]));
}

LLVMValueRef apply_formula(emitter *e, const value *call, const char *name, LLVMValueRef x)
{
    if (!is_one_of(name, "expf exp2f logf log2f sinf cosf")) return NULL;
    if (strcmp(name, "expf") == 0) return exp_formula(e, x);
    if (strcmp(name, "exp2f") == 0) return exp2_formula(e, x);
    if (strcmp(name, "logf") == 0) return logarithm(e, x, ln2, 1);
    if (strcmp(name, "log2f") == 0) return logarithm(e, x, 1, log2_e);
    return sine(e, call, x, strcmp(name, "cosf") == 0);
}
