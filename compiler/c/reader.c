/* Runs the reader's steps in order, and gives the module its id. */
#include "c/reader.h"

#include "gwcc_config.h"

#include <inttypes.h>
#include <string.h>

/* The zero after the text counts too. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    return gw_impl_fnv1a(hash, GW_IMPL_FNV64_PRIME, text, strlen(text) + 1);
}

/* Differs between two modules unless they are interchangeable, and does not depend on when or where it is
 * made. */
static const char *module_id(const options *o, const scan *scanned, const source_set *sources)
{
    uint64_t hash =
        hash_text(GW_IMPL_FNV64_BASIS,
                  format_text("%s %s %s %d %d %d %d %" PRIu32, GWCC_VERSION, o->source, o->prefix,
                              o->builds_scalar, o->builds_vector, o->builds_check, o->lowering, o->isa_mask));
    const string_list *const settings[] = {&o->definitions, &o->host_flags, &o->machine_flags, &o->cuda_archs,
                                           &o->hip_archs,   &o->nvcc_flags, &o->hipcc_flags};
    for (size_t i = 0; i < COUNT_OF(settings); i++) hash = hash_text(hash, join_list(settings[i], " "));
    for (const token *t = scanned->tokens; t->kind != TOKEN_END; t++) hash = hash_text(hash, t->text);
    /* The scan saw one target's branches of each #if. */
    for (size_t i = 0; i < sources->count; i++) {
        for (const token *t = sources->files[i].tokens; t->kind != TOKEN_END; t++) {
            if (t->kind != TOKEN_DIRECTIVE)
                hash = hash_text(hash, t->text);
            else
                for (const token *word = directive_tokens(t); word->kind != TOKEN_END; word++)
                    hash = hash_text(hash, word->text);
        }
    }
    return format_text("%016" PRIx64, hash);
}

void finish_module(options *o, const scan *scanned, source_set *sources, module *result)
{
    result->path = o->source;
    result->id = module_id(o, scanned, sources);
    for (size_t i = 0; i < result->kernel_count; i++) {
        result->kernels[i].first_variant = result->variant_count;
        result->variant_count += result->kernels[i].variant_count;
    }
    for (size_t i = 0; i < sources->count; i++)
        if (!sources->files[i].is_gridwork && has_computed_include(&sources->files[i]))
            list_add(&o->include_folders, directory_of(sources->files[i].path));
    if (o->dependency_file || o->input_list) result->dependencies = list_dependencies(sources, scanned);
}

module read_gridwork_file(options *o, scan *scanned, const listed_type *type)
{
    if (!scanned->kernel_count) fprintf(stderr, "%s: warning: this file has no GW_KERNEL\n", o->source);
    check_vector_names(scanned, type);
    if (type) find_dependent_types(scanned, type);
    check_device_rules(scanned);
    check_number_types(o, scanned);
    module result = {.kernels = scanned->kernels,
                     .kernel_count = scanned->kernel_count,
                     .type_headers = o->header ? find_type_headers(scanned) : (string_list){0}};
    evaluate_constants(o, scanned);
    if (has_cooperative_kernel(&result)) list_add(&o->definitions, "-DGW_IMPL_HAS_GRIDS");

    source_set sources = load_sources(o, scanned);
    if (type) refuse_type_in_conditionals(&sources, type);
    result.vendor_names = find_vendor_names(scanned);
    result.text = rewrite_sources(&sources, &result);
    if (o->is_of_string) result.text = format_text("#include <gridwork/kernel.h>\n%s", result.text);
    if (type) name_kernels_by_type(scanned, type, &result);
    finish_module(o, scanned, &sources, &result);
    return result;
}
