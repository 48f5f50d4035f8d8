/* Bourdoncle's weak topological order, numbered from its end. */
#include "amd.h"

#include <limits.h>
#include <stdlib.h>

typedef struct ordering {
    amd_block *blocks; /* sorted by address */
    amd_block **stack;
    unsigned count, depth, visits, next_place;
} ordering;

static int compare_blocks(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const amd_block *)left)->block,
                    b = (uintptr_t)((const amd_block *)right)->block;
    return (a > b) - (a < b);
}

static amd_block *entry_for(const ordering *o, LLVMBasicBlockRef block)
{
    return bsearch(&(amd_block){.block = block}, o->blocks, o->count, sizeof *o->blocks, compare_blocks);
}

static unsigned visit(ordering *o, amd_block *node);

/* Gives the earliest visit that a successor leads back to. */
static unsigned visit_successors(ordering *o, const amd_block *node)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
    unsigned earliest = UINT_MAX;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        amd_block *const next = entry_for(o, LLVMGetSuccessor(branch, i));
        const unsigned reached = next->visit ? next->visit : visit(o, next);
        if (reached < earliest) earliest = reached;
    }
    return earliest;
}

static unsigned visit(ordering *o, amd_block *node)
{
    const unsigned own = node->visit = ++o->visits;
    o->stack[o->depth++] = node;
    const unsigned earliest = visit_successors(o, node);
    if (earliest < own) return earliest;

    node->visit = UINT_MAX;
    while (o->stack[--o->depth] != node) o->stack[o->depth]->visit = 0;
    if (earliest == own) {
        node->loop_end = o->next_place--;
        visit_successors(o, node);
    }
    node->place = o->next_place--;
    return UINT_MAX;
}

amd_block *amd_order_blocks(LLVMValueRef function)
{
    const unsigned count = LLVMCountBasicBlocks(function);
    ordering o = {must_allocate(count * sizeof(amd_block)), must_allocate(count * sizeof(amd_block *)),
                  .next_place = 2 * count};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        o.blocks[o.count++].block = block;
    qsort(o.blocks, count, sizeof *o.blocks, compare_blocks);
    visit(&o, entry_for(&o, LLVMGetEntryBasicBlock(function)));
    free((void *)o.stack);
    return o.blocks;
}
