/* A constant table that fits a few registers is looked up in them, with no gather. */
#include "tune.h"

enum { MAX_TABLE_REGISTERS = 4 };

LLVMValueRef permute_registers(const emitter *e, LLVMValueRef values, LLVMValueRef sources)
{
    const unsigned width = e->target->register_lanes, count = ir_lane_count(values) / width;
    const char *permute = width == 8 ? "llvm.x86.avx2.permd" : "llvm.x86.avx512.permvar.si.512";
    LLVMValueRef results[MAX_LANES];
    /* Each register of the result takes from every register of the source, and keeps what it asked for. */
    for (unsigned to = 0; to * width < e->lanes; to++) {
        LLVMValueRef wanted = register_of(e, sources, to, width), choices[MAX_LANES] = {0};
        for (unsigned from = 0; from < count; from++)
            choices[from] =
                ir_intrinsic(e->m, permute, NULL, 0,
                             (LLVMValueRef[]){ir_slice(e->m, values, from * width, width), wanted}, 2);
        for (unsigned apart = 1; apart < count; apart *= 2) {
            LLVMValueRef to_sign = ir_splat(e->m, ir_int(e->m->i32, __builtin_clz(apart * width)), width);
            LLVMValueRef upper = truths_of(e, LLVMBuildShl(e->b, wanted, to_sign, ""));
            for (unsigned i = 0; i < count; i += 2 * apart)
                choices[i] = LLVMBuildSelect(e->b, upper, choices[i + apart], choices[i], "");
        }
        results[to] = choices[0];
    }
    return from_registers(e, results);
}

LLVMValueRef look_up_table(emitter *e, const access *a)
{
    const ir *const m = e->m;
    LLVMValueRef table = root_of(a->pointer)->ir;
    const unsigned bits = ir_bits(m, a->element);
    if (a->data || !m->is_x86 || !e->target->tuned || bits < 8 || bits > 32 || 8 * a->alignment < bits ||
        !LLVMIsAGlobalVariable(table) || !LLVMIsGlobalConstant(table) ||
        LLVMGetAlignment(table) < a->alignment)
        return NULL;
    const uint64_t bytes = LLVMABISizeOfType(m->data, LLVMGlobalGetValueType(table));
    unsigned words = e->target->register_lanes;
    if (bytes == 0 || bytes > sizeof(uint32_t) * words * MAX_TABLE_REGISTERS) return NULL;
    while (words * sizeof(uint32_t) < bytes) words *= 2;

    LLVMValueRef contents = LLVMGetUndef(LLVMVectorType(m->i32, words));
    for (unsigned i = 0; i * sizeof(uint32_t) < bytes; i++) {
        const uint64_t left = bytes - i * sizeof(uint32_t);
        LLVMValueRef word = ir_load(m, LLVMIntTypeInContext(m->context, left < 4 ? 8 * (unsigned)left : 32),
                                    ir_offset_by(m, table, INT64_C(4) * i), 1);
        contents = LLVMBuildInsertElement(e->b, contents, LLVMBuildZExtOrBitCast(e->b, word, m->i32, ""),
                                          ir_int(m->i32, i), "");
    }
    LLVMValueRef offset = ir_freeze(m, local_offset(e, a->pointer));
    offset = advance(e, offset, whole(e, offset, a->offset));
    LLVMValueRef found = permute_registers(e, contents, LLVMBuildLShr(e->b, offset, whole(e, offset, 2), ""));
    LLVMValueRef shift = LLVMBuildShl(e->b, LLVMBuildAnd(e->b, offset, whole(e, offset, 4 - bits / 8), ""),
                                      whole(e, offset, 3), "");
    return narrow_to(e, LLVMBuildLShr(e->b, found, shift, ""), a->element);
}
