/* The instruction sets that kernels are built for. */
#include "ir.h"

/* Processors without AVX2 are rare, so their code is kept small. */
static const machine x86_machines[] = {
    {GW_ISA_BASELINE, "sse2", "x86-64", .register_lanes = 4},
    {GW_ISA_X86_64_V3, "avx2", "x86-64-v3", .register_lanes = 8, .min_masked_bytes = 4, .tuned = true},
    {GW_ISA_X86_64_V4, "avx512", "x86-64-v4", .register_lanes = 16, .min_masked_bytes = 1, .gathers = true,
     .tuned = true},
};
static const machine other_machine = {GW_ISA_BASELINE, "baseline", "generic", .register_lanes = 4,
                                      .tuned = true};

unsigned list_machines(const ir *m, uint32_t isa_mask, const machine **machines)
{
    if (!m->is_x86) {
        machines[0] = &other_machine;
        return 1;
    }
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(x86_machines); i++)
        if (isa_mask >> x86_machines[i].isa & 1) machines[count++] = &x86_machines[i];
    return count;
}

LLVMValueRef add_machine_function(const ir *m, const machine *target, const char *name, LLVMTypeRef result,
                                  LLVMTypeRef *parameters, unsigned count)
{
    LLVMValueRef function = ir_add_function(m, name, result, parameters, count);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_set_text_attribute(m, function, "target-cpu", target->cpu);
    if (target->isa == GW_ISA_X86_64_V4) ir_set_text_attribute(m, function, "prefer-vector-width", "512");
    /* Preparation leaves the builder at some line of the scalar code. */
    LLVMSetCurrentDebugLocation2(m->builder, NULL);
    ir_move_to(m, LLVMAppendBasicBlockInContext(m->context, function, "entry"));
    return function;
}
