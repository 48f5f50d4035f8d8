/* The order of the work. docs/architecture.md explains it. */
#include "lanes/lanes.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_MACHINES = GW_ISA_X86_64_V4 + 1, MAX_UNITS_PER_KERNEL = 2 };

#define COMBINE "instcombine<no-verify-fixpoint>"
static const char clean_up_passes[] =
    "globaldce,function(simplifycfg,sroa,early-cse,sccp,adce,simplifycfg," COMBINE ")";
static const char optimize_passes[] =
    "globaldce,function(early-cse<memssa>,simplifycfg,loop-mssa(licm),gvn,dse," COMBINE ",simplifycfg,adce)";

static bool save_stage(const ir *m, const vectorizer_job *job, const char *stage)
{
    if (!job->temps_stem) return true;
    char *path = NULL;
    if (asprintf(&path, "%s.%s.ll", job->temps_stem, stage) < 0) return false;
    const bool saved = ir_write_text(m, path);
    free(path);
    return saved;
}

/* Defines the gw_vector_code table of the kernel whose units these are. */
static void emit_kernel(ir *m, const vectorizer_job *job, const unit *units, size_t unit_count)
{
    const machine *machines[MAX_MACHINES];
    const unsigned machine_count = list_machines(m, units, job->isa_mask, machines);
    LLVMTypeRef field_types[] = {m->pointer, m->i64, m->i32, m->i32, m->i64};
    LLVMTypeRef row_type = LLVMStructTypeInContext(m->context, field_types, COUNT_OF(field_types), false);
    LLVMValueRef rows[MAX_UNITS_PER_KERNEL * MAX_MACHINES + 1];
    unsigned count = 0;
    for (const unit *u = units; u < units + unit_count; u++) {
        flow *f = read_flow(m, u);
        find_group_uniforms(m, f);
        find_waits(f);
        find_turns(f);
        for (unsigned i = 0; i < machine_count; i++) {
            const bool remarks = job->remarks && u == units && i + 1 == machine_count;
            gw_vector_code code = {0};
            LLVMValueRef run = emit_entry(m, f, machines[i], remarks, &code);
            LLVMValueRef fields[] = {run, ir_int(m->i64, (int64_t)code.scratch_bytes),
                                     ir_int(m->i32, machines[i]->isa), ir_int(m->i32, u->subgroup_size),
                                     ir_int(m->i64, (int64_t)code.batch_items)};
            rows[count++] = LLVMConstStructInContext(m->context, fields, COUNT_OF(fields), false);
        }
    }
    rows[count++] = LLVMConstNull(row_type);
    LLVMValueRef table =
        LLVMAddGlobal(m->module, LLVMArrayType2(row_type, count), units->kernel->code_symbol);
    LLVMSetInitializer(table, LLVMConstArray2(row_type, rows, count));
    LLVMSetGlobalConstant(table, true);
    LLVMSetVisibility(table, LLVMHiddenVisibility);
}

static bool compile(ir *m, const vectorizer_job *job)
{
    unit *units = IR_NEW(m, unit, job->kernel_count * MAX_UNITS_PER_KERNEL);
    size_t unit_count = 0;
    if (!prepare(m, job, units, &unit_count) || !save_stage(m, job, "prepared")) return false;

    for (size_t first = 0, end = 0; first < unit_count; first = end) {
        while (end < unit_count && units[end].kernel == units[first].kernel) end++;
        if (!units[first].kernel->refusal) emit_kernel(m, job, units + first, end - first);
    }
    for (size_t i = 0; i < unit_count; i++) LLVMDeleteFunction(units[i].function);
    LLVMStripModuleDebugInfo(m->module);
    if (!save_stage(m, job, "emitted") || !ir_verify(m) || !ir_run_passes(m, clean_up_passes)) return false;

    lower_shuffles(m);
    lower_masks(m, true);
    if (!ir_run_passes(m, optimize_passes)) return false;
    lower_masks(m, false);
    ir_avoid_crashes(m);
    return save_stage(m, job, "optimized") && ir_write_object(m, job->object_path);
}

bool vectorize(const vectorizer_job *job)
{
    ir m;
    const bool done = ir_open(&m, job->bitcode_path) && ir_create_machine(&m) && compile(&m, job);
    ir_close(&m);
    return done;
}
