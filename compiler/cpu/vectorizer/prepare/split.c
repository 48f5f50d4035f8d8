/* Splits what moves several values at once, or indexes several levels, into steps on single scalars. */
#include "prepare.h"

#include <string.h>

/* A longer copy stays one call for each item. */
enum { MAX_COPY_PIECES = 64 };

void split_block_copy(const ir *m, LLVMValueRef call)
{
    const bool is_fill = ir_calls(call, "llvm.memset.");
    if (!is_fill && !ir_calls(call, "llvm.memcpy.") && !ir_calls(call, "llvm.memmove.")) return;
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1), size = LLVMGetOperand(call, 2);
    if (!LLVMIsAConstantInt(size)) return;
    const uint64_t bytes = LLVMConstIntGetZExtValue(size);
    unsigned piece = 4;
    while (piece > 1 && (bytes % piece || ir_pointer_alignment(call, 0) < piece ||
                         (!is_fill && ir_pointer_alignment(call, 1) < piece)))
        piece /= 2;
    if (bytes / piece > MAX_COPY_PIECES) return;

    LLVMTypeRef type = LLVMIntTypeInContext(m->context, 8 * piece);
    LLVMValueRef values[MAX_COPY_PIECES];
    for (uint64_t i = 0; i < bytes / piece; i++)
        values[i] = is_fill ? LLVMBuildMul(m->builder, LLVMBuildZExtOrBitCast(m->builder, from, type, ""),
                                           ir_int(type, 0x01010101), "")
                            : ir_load(m, type, ir_offset_by(m, from, (int64_t)(i * piece)), piece);
    for (uint64_t i = 0; i < bytes / piece; i++)
        ir_store(m, values[i], ir_offset_by(m, to, (int64_t)(i * piece)), piece);
    LLVMInstructionEraseFromParent(call);
}

static void split_vector_access(const ir *m, LLVMValueRef access, LLVMValueRef vector, LLVMValueRef pointer)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    const unsigned bytes = (unsigned)LLVMABISizeOfType(m->data, element);
    const unsigned alignment = LLVMGetAlignment(access) < bytes ? LLVMGetAlignment(access) : bytes;
    LLVMValueRef loaded = LLVMGetPoison(LLVMTypeOf(vector));
    for (unsigned i = 0; i < ir_lane_count(vector); i++) {
        LLVMValueRef index = ir_int(m->i32, i), address = ir_offset_by(m, pointer, (int64_t)i * bytes);
        if (access == vector)
            loaded = LLVMBuildInsertElement(m->builder, loaded, ir_load(m, element, address, alignment),
                                            index, "");
        else
            ir_store(m, LLVMBuildExtractElement(m->builder, vector, index, ""), address, alignment);
    }
    if (access == vector) LLVMReplaceAllUsesWith(access, loaded);
    LLVMInstructionEraseFromParent(access);
}

/* Rewrites a cast between a vector and a scalar as shifts. Every supported host is little-endian. */
static void split_vector_cast(const ir *m, LLVMValueRef cast)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    const bool packs = ir_is_vector(source);
    LLVMTypeRef vector = LLVMTypeOf(packs ? source : cast), element = LLVMGetElementType(vector);
    LLVMTypeRef whole = LLVMIntTypeInContext(m->context, ir_bits(m, vector));
    LLVMTypeRef part = LLVMIntTypeInContext(m->context, ir_bits(m, element));
    LLVMValueRef result = packs ? LLVMConstNull(whole) : LLVMGetPoison(vector);
    for (unsigned i = 0; i < LLVMGetVectorSize(vector); i++) {
        LLVMValueRef index = ir_int(m->i32, i), shift = ir_int(whole, (int64_t)i * ir_bits(m, element));
        if (packs) {
            LLVMValueRef bits = LLVMBuildBitCast(b, LLVMBuildExtractElement(b, source, index, ""), part, "");
            result = LLVMBuildOr(b, result,
                                 LLVMBuildShl(b, LLVMBuildZExtOrBitCast(b, bits, whole, ""), shift, ""), "");
        } else {
            LLVMValueRef bits = LLVMBuildLShr(b, LLVMBuildBitCast(b, source, whole, ""), shift, "");
            bits = LLVMBuildBitCast(b, LLVMBuildTruncOrBitCast(b, bits, part, ""), element, "");
            result = LLVMBuildInsertElement(b, result, bits, index, "");
        }
    }
    ir_replace(cast, LLVMBuildBitCast(b, result, LLVMTypeOf(cast), ""));
}

/* Leaves a compare-exchange one user, straight after it, which takes the old value. */
static void split_compare_exchange(const ir *m, LLVMValueRef exchange)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef strong = LLVMInstructionClone(exchange);
    LLVMSetWeak(strong, false);
    LLVMInsertIntoBuilder(b, strong);
    LLVMValueRef old = LLVMBuildExtractValue(b, strong, 0, "");
    LLVMValueRef swapped = LLVMBuildICmp(b, LLVMIntEQ, old, LLVMGetOperand(exchange, 1), "");
    /* Built on poison, the pair would be folded back into `strong`. */
    LLVMValueRef pair = LLVMBuildInsertValue(b, LLVMConstNull(LLVMTypeOf(exchange)), old, 0, "");
    ir_replace(exchange, LLVMBuildInsertValue(b, pair, swapped, 1, ""));
}

static LLVMValueRef field_of_phi(const ir *m, LLVMValueRef phi, unsigned field)
{
    LLVMPositionBuilderBefore(m->builder, phi);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetAggregateElement(LLVMConstNull(LLVMTypeOf(phi)), field));
    LLVMValueRef merged = LLVMBuildPhi(m->builder, type, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        /* Two edges from one block have to bring the very same value. */
        unsigned first = 0;
        while (LLVMGetIncomingBlock(phi, first) != from) first++;
        LLVMPositionBuilderBefore(m->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = first < i
                                 ? LLVMGetIncomingValue(merged, first)
                                 : LLVMBuildExtractValue(m->builder, LLVMGetIncomingValue(phi, i), field, "");
        LLVMAddIncoming(merged, &value, &from, 1);
    }
    return merged;
}

/* LLVM sinks the taking apart of a struct out of its loop, which leaves a phi of whole structs. */
static void split_struct_phi(const ir *m, LLVMValueRef phi)
{
    LLVMValueRef after = phi, whole = LLVMConstNull(LLVMTypeOf(phi));
    while (LLVMIsAPHINode(after)) after = LLVMGetNextInstruction(after);
    for (unsigned i = 0; LLVMGetAggregateElement(LLVMConstNull(LLVMTypeOf(phi)), i); i++) {
        LLVMValueRef field = field_of_phi(m, phi, i);
        LLVMPositionBuilderBefore(m->builder, after);
        whole = LLVMBuildInsertValue(m->builder, whole, field, i, "");
        if (ir_is_aggregate(field)) split_struct_phi(m, field);
    }
    ir_replace(phi, whole);
}

/* The scalar that `path` leads to in a struct, without the steps that put the struct together. */
static LLVMValueRef find_member(const ir *m, LLVMValueRef whole, const unsigned *path, unsigned length)
{
    if (LLVMIsASelectInst(whole) && length)
        return LLVMBuildSelect(m->builder, LLVMGetOperand(whole, 0),
                               find_member(m, LLVMGetOperand(whole, 1), path, length),
                               find_member(m, LLVMGetOperand(whole, 2), path, length), "");
    if (!length || (!LLVMIsAInsertValueInst(whole) && !LLVMIsAExtractValueInst(whole))) {
        for (unsigned i = 0; i < length; i++) whole = LLVMBuildExtractValue(m->builder, whole, path[i], "");
        return whole;
    }
    const unsigned *const own = LLVMGetIndices(whole), count = LLVMGetNumIndices(whole);
    if (LLVMIsAInsertValueInst(whole))
        return count <= length && memcmp(own, path, count * sizeof *own) == 0
                   ? find_member(m, LLVMGetOperand(whole, 1), path + count, length - count)
                   : find_member(m, LLVMGetOperand(whole, 0), path, length);
    unsigned *const longer = NEW(unsigned, count + length);
    memcpy(longer, own, count * sizeof *own);
    memcpy(longer + count, path, length * sizeof *path);
    return find_member(m, LLVMGetOperand(whole, 0), longer, count + length);
}

void take_member(const ir *m, LLVMValueRef extract)
{
    if (!LLVMIsAExtractValueInst(extract) || ir_is_aggregate(extract)) return;
    ir_replace(extract, find_member(m, LLVMGetOperand(extract, 0), LLVMGetIndices(extract),
                                    LLVMGetNumIndices(extract)));
}

/* Vectors and structs come from the calling convention, even where the source has none. */
void split_compound_value(const ir *m, LLVMValueRef instruction)
{
    LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    if (LLVMIsALoadInst(instruction) && ir_is_vector(instruction))
        split_vector_access(m, instruction, instruction, first);
    else if (LLVMIsAStoreInst(instruction) && ir_is_vector(first))
        split_vector_access(m, instruction, first, LLVMGetOperand(instruction, 1));
    else if (LLVMIsABitCastInst(instruction) && ir_is_vector(instruction) != ir_is_vector(first))
        split_vector_cast(m, instruction);
    else if (LLVMIsAAtomicCmpXchgInst(instruction))
        split_compare_exchange(m, instruction);
    else if (LLVMIsAPHINode(instruction) && ir_is_aggregate(instruction))
        split_struct_phi(m, instruction);
}

/* The value or constant of `type` that was put at bit `first` of `word`, or NULL where that is not plain to
 * see. */
static LLVMValueRef find_field(LLVMValueRef word, uint64_t first, LLVMTypeRef type, unsigned depth)
{
    const unsigned bits = LLVMGetIntTypeWidth(type), word_bits = LLVMGetIntTypeWidth(LLVMTypeOf(word));
    if (first >= word_bits) return LLVMConstNull(type);
    if (first + bits > word_bits || word_bits > 64 || depth == 0) return NULL;
    if (bits == word_bits) return word;
    if (LLVMIsAConstantInt(word)) return ir_int(type, (int64_t)(LLVMConstIntGetZExtValue(word) >> first));
    if (LLVMIsAZExtInst(word) || LLVMIsATruncInst(word))
        return find_field(LLVMGetOperand(word, 0), first, type, depth - 1);
    if (!LLVMIsABinaryOperator(word)) return NULL;

    LLVMValueRef left = LLVMGetOperand(word, 0), right = LLVMGetOperand(word, 1);
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(word);
    if ((opcode == LLVMShl || opcode == LLVMLShr) && LLVMIsAConstantInt(right)) {
        const uint64_t shift = LLVMConstIntGetZExtValue(right);
        if (opcode == LLVMLShr) return find_field(left, first + shift, type, depth - 1);
        if (first + bits <= shift) return LLVMConstNull(type);
        return first >= shift ? find_field(left, first - shift, type, depth - 1) : NULL;
    }
    if (opcode != LLVMOr && opcode != LLVMAnd) return NULL;
    LLVMValueRef neutral = opcode == LLVMOr ? LLVMConstNull(type) : LLVMConstAllOnes(type);
    right = find_field(right, first, type, depth - 1);
    if (opcode == LLVMAnd && right == LLVMConstNull(type)) return right;
    left = find_field(left, first, type, depth - 1);
    return right == neutral ? left : left == neutral ? right : NULL;
}

/* The calling convention packs a small struct's integers into one word, which would hide their shapes. */
void unpack_field(const ir *m, LLVMValueRef instruction)
{
    enum { MAX_DEPTH = 10 };
    (void)m;
    if (!LLVMIsATruncInst(instruction) || ir_is_vector(instruction)) return;
    LLVMValueRef field = find_field(LLVMGetOperand(instruction, 0), 0, LLVMTypeOf(instruction), MAX_DEPTH);
    if (field) ir_replace(instruction, field);
}

static bool widens(LLVMValueRef v, LLVMTypeRef narrow)
{
    return (LLVMIsASExtInst(v) || LLVMIsAZExtInst(v)) && LLVMTypeOf(LLVMGetOperand(v, 0)) == narrow;
}

/* C adds a size_t to an int in 64 bits, where the int's stride is only likely, and so is lost in a loop. */
void narrow_sum(const ir *m, LLVMValueRef instruction)
{
    LLVMValueRef sum = LLVMIsATruncInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    if (!sum || !LLVMIsABinaryOperator(sum)) return;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(sum);
    LLVMTypeRef narrow = LLVMTypeOf(instruction);
    LLVMValueRef terms[] = {LLVMGetOperand(sum, 0), LLVMGetOperand(sum, 1)};
    if ((opcode != LLVMAdd && opcode != LLVMSub) || !widens(terms[0], narrow) ||
        !LLVMIsAPHINode(LLVMGetOperand(terms[0], 0)))
        return;
    ir_replace(instruction, LLVMBuildBinOp(m->builder, opcode, LLVMGetOperand(terms[0], 0),
                                           LLVMBuildTrunc(m->builder, terms[1], narrow, ""), ""));
}

void flatten_address(const ir *m, LLVMValueRef gep)
{
    if (!LLVMIsAGetElementPtrInst(gep)) return;
    LLVMValueRef address = LLVMGetOperand(gep, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    int64_t fixed = 0;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, (unsigned)i);
        if (i > 1 && ir_has_kind(type, LLVMStructTypeKind)) {
            const unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            fixed += (int64_t)LLVMOffsetOfElement(m->data, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1) type = LLVMGetElementType(type);
        LLVMValueRef size = ir_int(m->i64, (int64_t)LLVMABISizeOfType(m->data, type));
        LLVMValueRef wide = LLVMBuildIntCast2(m->builder, index, m->i64, true, "");
        address = ir_offset(m, address, LLVMBuildMul(m->builder, wide, size, ""));
    }
    ir_replace(gep, ir_offset_by(m, address, fixed));
}
