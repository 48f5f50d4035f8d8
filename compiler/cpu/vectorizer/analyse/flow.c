/* Reads a prepared function as a flow, and answers simple questions about its values. */
#include "analyse.h"

#include <limits.h>
#include <stdlib.h>

/* A basic block while the order is being worked out. */
typedef struct block {
    LLVMBasicBlockRef ir;
    struct block *next[2];
    unsigned next_count;
    unsigned rank; /* in reverse post-order */
    bool seen, placed, heads_loop;
    struct block *header; /* of the innermost loop around it, not counting one that it heads */
    node *first, *last;
} block;

/* An entry of a table sorted by `key`. */
typedef struct pairing {
    const void *key;
    void *item;
} pairing;

typedef struct reader {
    flow *f;
    pairing *blocks, *instructions;
    block **ranked;
    unsigned block_count, unranked;
} reader;

static int by_key(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const pairing *)left)->key, b = (uintptr_t)((const pairing *)right)->key;
    return (a > b) - (a < b);
}

static void *look_up(const pairing *table, size_t count, const void *key)
{
    const pairing *found = bsearch(&(pairing){.key = key}, table, count, sizeof *table, by_key);
    return found ? found->item : NULL;
}

static void rank_blocks(reader *r, block *b)
{
    b->seen = true;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(b->ir);
    b->next_count = LLVMGetNumSuccessors(branch);
    for (unsigned i = b->next_count; i-- > 0;) {
        b->next[i] = look_up(r->blocks, r->block_count, LLVMGetSuccessor(branch, i));
        if (!b->next[i]->seen) rank_blocks(r, b->next[i]);
    }
    if (b->next_count == 2 && b->next[0] == b->next[1]) b->next_count = 1;
    b->rank = --r->unranked;
    r->ranked[b->rank] = b;
}

static block *outermost(block *b)
{
    while (b->header) b = b->header;
    return b;
}

/* Finds the blocks that lead back to `header`. Inner loops are done already, and count as one block each. */
static void find_loop(const reader *r, block *header)
{
    for (unsigned rank = r->block_count; rank-- > header->rank;) {
        block *b = r->ranked[rank];
        for (unsigned i = 0; i < b->next_count; i++) {
            if (outermost(b->next[i]) != header) continue;
            header->heads_loop = true;
            block *member = outermost(b);
            if (member != header) member->header = header;
        }
    }
}

static void add_node(const reader *r, block *b, loop *around)
{
    flow *f = r->f;
    node *n = &f->nodes[f->node_count];
    *n = (node){
        .block = b->ir, .values = f->values + f->value_count, .index = f->node_count++, .loop = around};
    if (b->last) {
        b->last->ends_at_barrier = f->has_barriers = true;
        b->last->next[b->last->next_count++] = n;
    } else {
        b->first = n;
    }
    b->last = n;
}

static void add_nodes(const reader *r, block *b, loop *around)
{
    flow *f = r->f;
    add_node(r, b, around);
    for (LLVMValueRef i = LLVMGetFirstInstruction(b->ir); !LLVMIsATerminatorInst(i);
         i = LLVMGetNextInstruction(i)) {
        const primitive which = primitive_of(i);
        if (which == BARRIER || which == GRID_BARRIER) {
            add_node(r, b, around);
            b->last->follows_grid_barrier = which == GRID_BARRIER && f->unit->kernel->is_cooperative;
            continue;
        }
        value *v = &f->values[f->value_count];
        *v = (value){.ir = i,
                     .type = LLVMTypeOf(i),
                     .node = b->last,
                     .index = f->value_count++,
                     .opcode = LLVMGetInstructionOpcode(i),
                     .primitive = which};
        r->instructions[v->index] = (pairing){i, v};
        b->last->value_count++;
        if (v->opcode == LLVMPHI) b->last->phi_count++;
    }
}

/* Places `b`, and if it heads a loop, the whole of that loop. */
static void place(const reader *r, block *b, loop *around)
{
    flow *f = r->f;
    b->placed = true;
    if (!b->heads_loop) {
        add_nodes(r, b, around);
        return;
    }
    loop *l = &f->loops[f->loop_count++];
    *l =
        (loop){.parent = around, .header = &f->nodes[f->node_count], .depth = around ? around->depth + 1 : 1};
    add_nodes(r, b, l);
    for (unsigned rank = b->rank + 1; rank < r->block_count; rank++)
        if (r->ranked[rank]->header == b) place(r, r->ranked[rank], l);
    l->latch = &f->nodes[f->node_count - 1];
}

static value *value_for(const reader *r, LLVMValueRef operand)
{
    value *v = look_up(r->instructions, r->f->value_count, operand);
    if (v) return v;
    v = NEW(value, 1);
    *v = (value){.ir = operand, .type = LLVMTypeOf(operand), .index = UINT_MAX, .shape = {UNIFORM, 0}};
    return v;
}

static void link_values(const reader *r)
{
    flow *f = r->f;
    qsort(r->instructions, f->value_count, sizeof *r->instructions, by_key);
    for (value *v = f->values; v < f->values + f->value_count; v++) {
        v->operand_count =
            v->opcode == LLVMCall ? LLVMGetNumArgOperands(v->ir) : (unsigned)LLVMGetNumOperands(v->ir);
        v->operands = NEW(value *, v->operand_count);
        for (unsigned i = 0; i < v->operand_count; i++)
            v->operands[i] = value_for(r, LLVMGetOperand(v->ir, i));
        if (takes_axis(v->primitive)) v->axis = (unsigned)LLVMConstIntGetZExtValue(v->operands[0]->ir);
    }
}

static void link_nodes(const reader *r)
{
    for (unsigned rank = r->unranked; rank < r->block_count; rank++) {
        const block *b = r->ranked[rank];
        for (unsigned i = 0; i < b->next_count; i++) b->last->next[b->last->next_count++] = b->next[i]->first;
        if (b->next_count == 2)
            b->last->condition = value_for(r, LLVMGetCondition(LLVMGetBasicBlockTerminator(b->ir)));
    }
}

static const node *common_dominator(const node *a, const node *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_dominators(const flow *f)
{
    for (const node *n = f->nodes; n < f->nodes + f->node_count; n++)
        for (unsigned i = 0; i < n->next_count; i++) {
            node *next = n->next[i];
            if (!is_back_edge(n, next))
                next->dominator = next->dominator ? common_dominator(next->dominator, n) : n;
        }
}

void read_flow(const ir *m, unit *u)
{
    const unsigned block_count = LLVMCountBasicBlocks(u->function);
    unsigned instruction_count = 0;
    FOR_EACH_INSTRUCTION (instruction, u->function) instruction_count++;
    flow *f = u->flow = NEW(flow, 1);
    *f = (flow){.m = m,
                .unit = u,
                .nodes = NEW(node, instruction_count),
                .values = NEW(value, instruction_count),
                .loops = NEW(loop, block_count)};
    reader r = {.f = f,
                .blocks = NEW(pairing, block_count),
                .instructions = NEW(pairing, instruction_count),
                .ranked = NEW(block *, block_count),
                .block_count = block_count,
                .unranked = block_count};

    block *blocks = NEW(block, block_count);
    LLVMBasicBlockRef next = LLVMGetEntryBasicBlock(u->function);
    for (unsigned i = 0; i < block_count; i++, next = LLVMGetNextBasicBlock(next)) {
        blocks[i].ir = next;
        r.blocks[i] = (pairing){next, &blocks[i]};
    }
    qsort(r.blocks, block_count, sizeof *r.blocks, by_key);

    rank_blocks(&r, blocks);
    for (unsigned rank = block_count; rank-- > r.unranked;) find_loop(&r, r.ranked[rank]);
    for (unsigned rank = r.unranked; rank < block_count; rank++)
        if (!r.ranked[rank]->placed) place(&r, r.ranked[rank], NULL);
    link_values(&r);
    link_nodes(&r);
    find_dominators(f);
}

void remark_at(const flow *f, const value *v, const char *text)
{
    static string_list said;
    if (!f->unit->job->remarks) return;
    const char *const line = v ? ir_describe(f->m, v->ir, format_text("remark: %s", text))
                               : format_text("%s: remark: %s", f->unit->kernel->place, text);
    if (list_add_once(&said, line)) fprintf(stderr, "%s\n", line);
}

static void mark_reached(bool *reaches, const node *n)
{
    if (reaches[n->index]) return;
    reaches[n->index] = true;
    for (unsigned i = 0; i < n->next_count && !n->ends_at_barrier; i++) mark_reached(reaches, n->next[i]);
}

const bool *region_from(const flow *f, const node *start)
{
    bool *const reaches = NEW(bool, f->node_count);
    mark_reached(reaches, start);
    return reaches;
}

bool is_in_every_trip(const node *n, const loop *l)
{
    const node *above = l->latch;
    while (above->index > n->index) above = above->dominator;
    return above == n;
}

const value *incoming_value(const value *phi, const node *from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi->ir, i) != from->block) i++;
    return phi->operands[i];
}

bool constant_of(const value *v, int64_t *number)
{
    if (!LLVMIsAConstantInt(v->ir) || LLVMGetIntTypeWidth(v->type) > 64) return false;
    *number = LLVMConstIntGetSExtValue(v->ir);
    return true;
}

const value *root_of(const value *pointer)
{
    while (pointer->opcode == LLVMGetElementPtr) pointer = pointer->operands[0];
    return pointer;
}

bool reads_axis(const flow *f, unsigned axis)
{
    for (const value *v = f->values; v < f->values + f->value_count; v++)
        if (v->primitive == LOCAL_ID && v->axis == axis) return true;
    return false;
}

bool touches_memory(const value *v)
{
    return v->opcode == LLVMLoad || v->opcode == LLVMStore || v->opcode == LLVMAtomicRMW ||
           v->opcode == LLVMAtomicCmpXchg || v->opcode == LLVMFence ||
           (v->opcode == LLVMCall && !ir_is_pure_call(v->ir));
}

bool loads_argument(const value *v)
{
    return v->opcode == LLVMLoad && LLVMIsAArgument(root_of(v->operands[0])->ir);
}

bool is_shared(const value *pointer)
{
    const primitive root = root_of(pointer)->primitive;
    return root == STATIC_SHARED || root == DYNAMIC_SHARED;
}

bool is_local(const value *pointer)
{
    return is_shared(pointer) || root_of(pointer)->primitive == PRIVATE_BASE;
}

const value *counter_step_of(const value *phi)
{
    if (phi->opcode != LLVMPHI || !is_header(phi->node)) return NULL;
    const value *const next = incoming_value(phi, phi->node->loop->latch);
    for (unsigned i = 0; i < 2 && (next->opcode == LLVMAdd || next->opcode == LLVMGetElementPtr); i++)
        if (next->operands[i] == phi) return next->operands[1 - i];
    return NULL;
}

bool is_division(const value *v)
{
    return v->opcode == LLVMUDiv || v->opcode == LLVMSDiv || v->opcode == LLVMURem || v->opcode == LLVMSRem;
}

bool is_quotient(const value *v)
{
    return v->opcode == LLVMUDiv || v->opcode == LLVMSDiv || v->opcode == LLVMLShr || v->opcode == LLVMAShr;
}

bool is_remainder(const value *v)
{
    int64_t bits = 0;
    if (v->opcode != LLVMAnd) return v->opcode == LLVMURem || v->opcode == LLVMSRem;
    return constant_of(v->operands[1], &bits) && bits > 0 && ((uint64_t)bits & ((uint64_t)bits + 1)) == 0;
}

bool is_logic(const value *v)
{
    return ir_has_kind(v->type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(v->type) == 1 &&
           (v->opcode == LLVMAnd || v->opcode == LLVMOr || v->opcode == LLVMXor || v->opcode == LLVMSelect);
}

bool is_cheap(const value *v)
{
    int64_t divisor = 0;
    if (is_division(v))
        return constant_of(v->operands[1], &divisor) && divisor > 0 && (divisor & (divisor - 1)) == 0;
    switch (v->opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMICmp:
    case LLVMSelect:
    case LLVMGetElementPtr:
    case LLVMPtrToInt:
    case LLVMIntToPtr: return true;
    default: return false;
    }
}

bool is_rsqrt(const value *v)
{
    return v->opcode == LLVMFDiv && !v->group_uniform && ir_has_kind(v->type, LLVMFloatTypeKind) &&
           LLVMGetFastMathFlags(v->ir) & LLVMFastMathAllowReciprocal &&
           v->operands[0]->ir == LLVMConstReal(v->type, 1) && v->operands[1]->node == v->node &&
           ir_calls(v->operands[1]->ir, "llvm.sqrt.");
}
