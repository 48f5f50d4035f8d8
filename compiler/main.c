/* gwcc compiles one kernel file for every target. main() is the whole pipeline. */
#include "c/constants.h"
#include "c/device_rules.h"
#include "c/layout_checks.h"
#include "c/number_types.h"
#include "c/rewrite.h"
#include "c/vendor_names.h"
#include "gwcc_config.h"
#include "host_compilers.h"
#include "output/descriptors.h"
#include "output/header.h"
#include "port/port.h"
#include "support/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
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
    uint64_t hash = hash_text(GW_IMPL_FNV64_BASIS,
                              format_text("%s %s %s %d %d %d %" PRIu32, GWCC_VERSION, o->source, o->prefix,
                                          o->builds_scalar, o->builds_vector, o->builds_check, o->isa_mask));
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

static gpu_images build_gpu_images(const options *o, const module *source)
{
    gpu_images images = {0};
    if (!source->kernel_count) return images;
    const char *const libraries = getenv("GW_ROCM_DEVICE_LIBS");
    gpu_job job = {.source = source,
                   .clang = o->clang,
                   .device_libraries = libraries ? libraries : GWCC_ROCM_DEVICE_LIBS,
                   .preprocessor = preprocessor_flags(o, "-I"),
                   .debug_info = o->debug_info,
                   .forbids_contraction = o->forbids_contraction,
                   .skip_unknown_targets = o->skips_unknown_targets};
    job.compiler = o->nvcc;
    job.archs = o->cuda_archs;
    job.flags = o->nvcc_flags;
    if (job.archs.count) build_cuda_images(&job, &images);
    job.compiler = o->hipcc;
    job.archs = o->hip_archs;
    job.flags = o->hipcc_flags;
    if (job.archs.count) build_hip_images(&job, &images);
    return images;
}

/* The object goes last, so that make never sees it new beside an old header. */
static void publish(const options *o, const char *object, const char *header, const source_set *sources,
                    const scan *scanned)
{
    workspace_stage(object, o->object);
    workspace_stage(header, o->header);
    if (o->dependency_file) {
        const char *const dependencies = workspace_path("module.d");
        write_dependency_file(dependencies, o->dependency_target ? o->dependency_target : o->object, sources,
                              scanned);
        workspace_stage(dependencies, o->dependency_file);
    }
    workspace_commit();
}

/* Each reader fills in the module's kernels and text, and gives the lines that its header needs for their
 * types. */
static string_list read_gridwork_file(options *o, scan *scanned, source_set *sources, module *source)
{
    *scanned = scan_preprocessed(preprocess_for_scan(o), o->source, o->include_folder);
    if (!scanned->kernel_count) fprintf(stderr, "%s: warning: this file has no GW_KERNEL\n", o->source);
    check_language(scanned);
    check_number_types(o, scanned);
    const string_list type_headers = find_type_headers(scanned);
    evaluate_constants(o, scanned);

    *sources = load_sources(o, scanned);
    source->kernels = scanned->kernels;
    source->kernel_count = scanned->kernel_count;
    source->vendor_names = find_vendor_names(scanned);
    source->text = rewrite_sources(sources, source);
    return type_headers;
}

static string_list read_ported_file(options *o, scan *scanned, source_set *sources, module *source)
{
    *scanned = preprocess_ported(o);
    *sources = load_sources(o, scanned);
    return read_ported(o, scanned, sources, source);
}

int main(int argc, char **argv)
{
    static scan scanned; /* static, so that leak checkers can reach its tree of symbols at exit */
    options o = parse_options(argc, argv);
    read_source_text(o.source); /* to say what is wrong with it more plainly than a compiler would */
    workspace_open(o.stem, o.temps_folder);

    module source = {.path = o.source};
    source_set sources;
    const string_list type_headers = o.spelling == SPELLING_GRIDWORK
                                         ? read_gridwork_file(&o, &scanned, &sources, &source)
                                         : read_ported_file(&o, &scanned, &sources, &source);
    source.id = module_id(&o, &scanned, &sources);
    for (size_t i = 0; i < source.kernel_count; i++) source.variant_count += source.kernels[i].variant_count;
    for (size_t i = 0; i < sources.count; i++)
        if (!sources.files[i].is_gridwork && has_computed_include(&sources.files[i]))
            list_add(&o.include_folders, directory_of(sources.files[i].path));

    const cpu_code cpu = build_cpu_code(&o, &source);
    const gpu_images images = build_gpu_images(&o, &source);
    /* The descriptors are compiled in the workspace, where only absolute paths are sure to lead right. */
    const char *const own_header = workspace_path("descriptors.h"), *const header =
                                                                        workspace_path("module.gw.h");
    const char *const checks = layout_checks(&o, &source, &type_headers);
    const string_list relocatable = relocatable_type_headers(&o, &type_headers);
    write_header(own_header, &source, &type_headers, checks, o.prefix);
    write_header(header, &source, &relocatable, checks, o.prefix);
    publish(&o, link_module(&o, &source, base_name(own_header), &cpu, &images), header, &sources, &scanned);
    return EXIT_SUCCESS;
}
