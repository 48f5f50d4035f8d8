/* The table of passes, and what runs it. Each folder calls only those before it here: ir, prepare, analyse,
 * lanes, tune, emit. docs/architecture.md explains the design. */
#include "emit/emit.h"

#include "process.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_STEPS = 8 };

/* A row sets one field. Its steps run in order on one unit, function or layout, and then on the next. */
typedef struct pass {
    module_pass *once;
    const char *llvm; /* a pipeline of LLVM's passes */
    const char *save; /* names the stage, for --save-temps */
    instruction_pass *each_scalar_instruction[MAX_STEPS];
    unit_pass *each_unit[MAX_STEPS];
    flow_pass *each_flow[MAX_STEPS];
    struct {
        build_pass *first, *each_layout[MAX_STEPS], *last;
    } each_build;
    instruction_pass *each_vector_instruction[MAX_STEPS];
} pass;

static module_pass read_bitcode, drop_scalar_code, verify, keep_part, optimise_items, write_object;

/* Left out on purpose: instcombine turns index arithmetic into shifts and masks, and jump threading and
 * unswitching reshape the control flow that says which items meet. */
#define TIDY "sroa,early-cse,sccp,simplifycfg,instsimplify,adce"
#define UNROLL "loop(loop-unroll-full)"
#define COMBINE "instcombine<no-verify-fixpoint>"

static const pass passes[] = {
    /* Prepare a scalar function for each unit. */
    {.once = read_bitcode},
    {.once = mark_for_inlining},
    {.llvm = "function(lower-expect,sroa,early-cse),always-inline,globaldce,function(" TIDY ")"},
    {.once = make_units},
    {.llvm = "always-inline,globaldce"},
    {.each_scalar_instruction = {unpack_field, read_in_place}},
    {.each_unit = {answer_known_queries}},
    {.llvm = "function(" TIDY ",loop-mssa(loop-rotate,licm)," UNROLL "," TIDY "," UNROLL "," TIDY ")"},
    {.each_scalar_instruction = {split_block_copy, split_pair_call, split_compound_value, take_member}},
    {.llvm = "function(sroa,scalarizer,early-cse<memssa>,instsimplify,adce)"},
    {.each_unit = {answer_known_queries}}, /* unrolling may have made an axis constant */
    {.each_scalar_instruction = {drop_hint, narrow_sum, flatten_address}},
    {.each_unit = {place_shared_arrays, place_private_arrays}},
    {.llvm = "function(early-cse,instsimplify,loop-mssa(licm),adce)"},
    {.llvm = ir_lower_switches},
    {.llvm = "function(mergereturn,fix-irreducible,loop-simplify,lcssa)"},
    {.each_scalar_instruction = {hide_power, restore_conversion}},
    {.each_unit = {refuse_unsupported}},
    {.save = "prepared"},
    {.once = drop_refused},

    /* Analyse it, and emit vector code for each machine and layout. */
    {.each_unit = {read_flow}},
    {.each_flow = {find_group_uniforms, find_waits, find_turns, find_strips, find_indices, choose_lowerings}},
    {.each_build = {.first = choose_layouts,
                    .each_layout = {find_shapes, find_runs, find_walks, find_lifetimes, emit_group},
                    .last = emit_entry}},
    {.once = emit_tables},
    {.once = drop_scalar_code},
    {.save = "emitted"},
    {.once = verify},
};

/* Then each part has a process of its own. */
static const pass part_passes[] = {
    {.once = keep_part},
    {.llvm = "globaldce,function(simplifycfg,sroa,early-cse,sccp,adce,simplifycfg," COMBINE ")"},
    {.each_vector_instruction = {lower_shuffle, lower_constant_mask}},
    {.llvm = "globaldce,function(early-cse<memssa>,simplifycfg,loop-mssa(licm),gvn,dse," COMBINE
             ",simplifycfg,adce)"},
    {.each_vector_instruction = {lower_mask}},
    {.once = optimise_items},
    {.save = "optimized"},
    {.once = write_object},
};

static bool read_bitcode(compilation *c)
{
    return ir_open(&c->ir, c->job->bitcode_path) && ir_create_machine(&c->ir);
}

static bool drop_scalar_code(compilation *c)
{
    for (size_t i = 0; i < c->unit_count; i++) LLVMDeleteFunction(c->units[i].function);
    LLVMStripModuleDebugInfo(c->ir.module);
    return true;
}

static bool verify(compilation *c)
{
    return ir_verify(&c->ir);
}

/* A constant whose address kernels can compare is defined once, in the very first part. */
static void share_constants(const compilation *c)
{
    unsigned count = 0;
    for (LLVMValueRef global = LLVMGetFirstGlobal(c->ir.module); global; global = LLVMGetNextGlobal(global)) {
        if (LLVMGetLinkage(global) != LLVMInternalLinkage || !LLVMIsGlobalConstant(global) ||
            LLVMGetUnnamedAddress(global) == LLVMGlobalUnnamedAddr)
            continue;
        const char *const name = format_text("%s.constant.%u", c->units->kernel->code_symbol, count++);
        LLVMSetValueName2(global, name, strlen(name));
        LLVMSetLinkage(global, c->part == c->units->flow->builds ? LLVMExternalLinkage
                                                                 : LLVMAvailableExternallyLinkage);
        LLVMSetVisibility(global, LLVMHiddenVisibility);
    }
}

/* That part also has the tables. */
static bool keep_part(compilation *c)
{
    share_constants(c);
    for (const unit *u = c->units; u < c->units + c->unit_count; u++) {
        LLVMValueRef table = LLVMGetNamedGlobal(c->ir.module, u->kernel->code_symbol);
        if (c->part != c->units->flow->builds) LLVMSetLinkage(table, LLVMInternalLinkage);
        for (const build *code = u->flow->builds; code < u->flow->builds + u->flow->build_count; code++)
            if (strcmp(part_name(code), part_name(c->part)) != 0)
                LLVMSetLinkage(code->entry, LLVMAvailableExternallyLinkage);
    }
    return ir_run_passes(&c->ir, "elim-avail-extern,globaldce");
}

static bool optimise_items(compilation *c)
{
    if (!c->part->by_items || is_huge(c->part->flow)) return true;
    return ir_run_passes(&c->ir, "function(loop-mssa(licm,loop-rotate,simple-loop-unswitch),simplifycfg,"
                                 "loop(indvars,loop-idiom,loop-deletion)," COMBINE ",loop-vectorize," COMBINE
                                 ",simplifycfg,slp-vectorizer,vector-combine," COMBINE
                                 ",loop-mssa(licm),simplifycfg)");
}

static bool write_object(compilation *c)
{
    if (is_huge(c->part->flow)) ir_hurry();
    return ir_write_object(&c->ir, format_text("%s.o", c->stem));
}

static void rewrite(const ir *m, LLVMValueRef function, instruction_pass *const *steps)
{
    for (unsigned i = 0; i < MAX_STEPS && steps[i]; i++) ir_rewrite(m, function, steps[i]);
}

static void run_on_build(const pass *p, build *code)
{
    p->each_build.first(code);
    for (code->layout = code->layouts; code->layout < code->layouts + code->layout_count; code->layout++)
        for (unsigned i = 0; i < MAX_STEPS && p->each_build.each_layout[i]; i++)
            p->each_build.each_layout[i](code);
    p->each_build.last(code);
}

static bool run_pass(const pass *p, compilation *c)
{
    const ir *m = &c->ir;
    if (p->once) return p->once(c);
    if (p->llvm) return ir_run_passes(m, p->llvm);
    if (p->save) return !c->job->saves_stages || ir_write_text(m, format_text("%s.%s.ll", c->stem, p->save));
    for (size_t index = 0; index < c->unit_count; index++) {
        unit *const u = &c->units[index];
        rewrite(m, u->function, p->each_scalar_instruction);
        for (unsigned i = 0; i < MAX_STEPS && p->each_unit[i]; i++) p->each_unit[i](m, u);
        for (unsigned i = 0; i < MAX_STEPS && p->each_flow[i]; i++) p->each_flow[i](u->flow);
        for (unsigned i = 0; p->each_build.first && i < u->flow->build_count; i++)
            run_on_build(p, &u->flow->builds[i]);
    }
    FOR_EACH_FUNCTION (function, m->module) rewrite(m, function, p->each_vector_instruction);
    return true;
}

static bool build_part(void *context)
{
    bool done = true;
    for (size_t i = 0; i < COUNT_OF(part_passes) && done; i++) done = run_pass(&part_passes[i], context);
    return done;
}

static const vectorizer_part *start_parts(compilation *c)
{
    const vectorizer_part *parts = NULL;
    string_list names = {0};
    for (const unit *u = c->units; u < c->units + c->unit_count; u++)
        for (unsigned i = u->flow->build_count; i-- > 0;) {
            c->part = &u->flow->builds[i];
            if (!list_add_once(&names, part_name(c->part))) continue;
            c->stem = format_text("%s.%s", c->job->stem, part_name(c->part));
            vectorizer_part *const part = NEW(vectorizer_part, 1);
            *part = (vectorizer_part){parts, process_fork("the vectorizer", build_part, c),
                                      format_text("%s.o", c->stem)};
            parts = part;
        }
    return parts;
}

bool vectorize(const vectorizer_job *job, const vectorizer_part **parts)
{
    compilation c = {.job = job, .stem = job->stem};
    bool done = true;
    for (size_t i = 0; i < COUNT_OF(passes) && done; i++) done = run_pass(&passes[i], &c);
    if (done) *parts = start_parts(&c);
    ir_close(&c.ir);
    return done;
}
