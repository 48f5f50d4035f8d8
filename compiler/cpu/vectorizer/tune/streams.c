/* An output too large for the caches is written past them, which saves reading each line first. */
#include "lanes/lanes.h"

/* More than a core's share of any common last-level cache. */
enum { MIN_STREAMED_BYTES_PER_THREAD = 8 << 20 };

/* Such stores are ordered only by the fence that ends a strip, so the kernel must order nothing itself. */
static bool only_writes_to(const flow *f, const value *array)
{
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        const bool is_access = v->opcode == LLVMLoad || v->opcode == LLVMStore;
        if (is_access ? !ir_is_plain_access(v->ir) : touches_memory(v)) return false;
        if (v->opcode == LLVMLoad && root_of(v->operands[0]) == array) return false;
    }
    return true;
}

static bool may_stream(const emitter *e, const value *store, uint64_t row_bytes)
{
    const value *const array = root_of(store->operands[1]);
    return e->m->is_x86 && e->target->tuned && e->layout->strip_columns && !store->node->loop &&
           row_bytes >= CACHE_LINE_BYTES && loads_argument(array) && only_writes_to(e->f, array);
}

void store_row_or_stream(emitter *e, const value *store, LLVMValueRef data, LLVMValueRef address,
                         unsigned alignment)
{
    const ir *m = e->m;
    LLVMBuilderRef b = e->b;
    const uint64_t row_bytes = LLVMStoreSizeOfType(m->data, LLVMTypeOf(data));
    if (!may_stream(e, store, row_bytes)) {
        ir_store(m, data, address, alignment);
        return;
    }
    e->streams = true;
    LLVMValueRef least = ir_int(m->i32, (int64_t)(MIN_STREAMED_BYTES_PER_THREAD / (row_bytes / e->lanes)));
    LLVMValueRef is_large =
        LLVMBuildICmp(b, LLVMIntUGE, LLVMGetParam(e->function, PARAMETER_THREAD_ITEMS), least, "");
    LLVMValueRef into_line =
        LLVMBuildAnd(b, LLVMBuildPtrToInt(b, address, m->i64, ""), ir_int(m->i64, CACHE_LINE_BYTES - 1), "");
    LLVMBasicBlockRef streamed = ir_block(m, "streamed"), cached = ir_block(m, "cached"),
                      done = ir_block(m, "stored");
    LLVMBuildCondBr(b, both(e, is_large, LLVMBuildIsNull(b, into_line, "")), streamed, cached);

    ir_move_to(m, cached);
    ir_store(m, data, address, alignment);
    LLVMBuildBr(b, done);

    ir_move_to(m, streamed);
    LLVMValueRef past_caches = LLVMBuildStore(b, data, address), one = ir_int(m->i32, 1);
    LLVMSetAlignment(past_caches, CACHE_LINE_BYTES);
    LLVMSetMetadata(past_caches, LLVMGetMDKindIDInContext(m->context, "nontemporal", 11),
                    LLVMMDNodeInContext(m->context, &one, 1));
    /* Otherwise LLVM merges the two stores, and drops the hint. */
    LLVMSetVolatile(past_caches, true);
    LLVMBuildBr(b, done);
    ir_move_to(m, done);
}

void finish_streams(const emitter *e)
{
    if (e->streams) ir_intrinsic(e->m, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
}
