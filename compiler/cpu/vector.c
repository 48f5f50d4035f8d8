/* Builds the vector engine's code: has clang make bitcode, runs the vectorizer, and reports what it refuses.
 */
#include "cpu/engines.h"

#include "cpu/vectorizer/vectorizer.h"
#include "gwcc_config.h"
#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>

process *start_bitcode_compile(const options *o, const cpu_compiler *compiler, const module *source,
                               const char *output)
{
    static const unit_style vector_unit = {"vector", .storage = "GW_IMPL_EXTERN_C"};
    string_list command = unit_command(o, o->clang);
    list_extend(&command, &compiler->cross_flags);
    if (o->forbids_contraction) list_add(&command, "-ffp-contract=off");
    LIST_ADD(&command, VECTORIZER_CLANG_FLAGS, "-w", write_unit(source, &vector_unit), "-o", output);
    return process_start(&command, NULL);
}

/* Returns whether the build may go on. */
static bool report_refusal(const options *o, const kernel *k, const char *refusal, string_list *reported)
{
    const char *const reason = strstr(refusal, ": ");
    const char *const place = reason ? copy_text(refusal, (size_t)(reason - refusal))
                                     : format_text("%s:%u", k->where.file, k->where.line);
    const char *const message =
        format_text(o->requires_vector ? "%s: error: kernel '%s' cannot use the vector engine: %s"
                                       : "%s: warning: kernel '%s' will run on the slower scalar engine: %s",
                    place, name_for_users(k), reason ? reason + 2 : refusal);
    if (list_add_once(reported, message)) fprintf(stderr, "%s\n", message);
    return !o->requires_vector;
}

static bool run_vectorizer(const vectorizer_job *job, const vectorizer_part **parts)
{
#if GW_HAVE_LLVM
    return vectorize(job, parts);
#else
    (void)parts;
    fail("this gwcc cannot vectorize %s, as it was built without LLVM", job->bitcode_path);
#endif
}

void add_vector_code(const options *o, const cpu_compiler *compiler, const module *source,
                     const char *bitcode, cpu_code *code)
{
    amend_ir(compiler, ENGINE_VECTOR, bitcode);
    const vectorizer_job job = {.bitcode_path = bitcode,
                                .stem = workspace_path("vector"),
                                .saves_stages = o->temps_folder != NULL,
                                .lowering = o->lowering,
                                .isa_mask = o->isa_mask,
                                .saturates = compiler->is_clang,
                                .fixed_subgroup_size = source->fixed_warp_size,
                                .remarks = o->prints_remarks,
                                .kernels = allocate(source->variant_count, sizeof(vectorizer_kernel)),
                                .kernel_count = source->variant_count};
    const kernel *const end = source->kernels + source->kernel_count;
    for (const kernel *k = source->kernels; k < end; k++)
        for (size_t i = 0; i < k->variant_count; i++)
            job.kernels[k->first_variant + i] =
                (vectorizer_kernel){.item_function = item_function(&k->variants[i]),
                                    .code_symbol = code_symbol(source, &k->variants[i], "vector"),
                                    .name = profiler_name(k, &k->variants[i]),
                                    .limits = k->variants[i].limits,
                                    .is_cooperative = k->is_cooperative,
                                    .place = format_text("%s:%u", k->where.file, k->where.line)};
    if (!run_vectorizer(&job, &code->underway)) exit(EXIT_FAILURE);

    string_list reported = {0};
    bool goes_on = true;
    for (const kernel *k = source->kernels; k < end; k++) {
        for (size_t i = k->first_variant; i < k->first_variant + k->variant_count; i++) {
            check_private_bytes(k, &k->variants[i - k->first_variant], job.kernels[i].private_bytes);
            code->variants[i].private_bytes = job.kernels[i].private_bytes;
            if (job.kernels[i].refusal)
                goes_on &= report_refusal(o, k, job.kernels[i].refusal, &reported);
            else
                code->variants[i].vector_symbol = job.kernels[i].code_symbol;
            free(job.kernels[i].refusal);
        }
    }
    if (!goes_on) exit(EXIT_FAILURE);
}
