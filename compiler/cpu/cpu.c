#include "cpu/cpu.h"

#include "cpu/checked.h"
#include "cpu/vectorizer/vectorizer.h"
#include "gwcc_config.h"
#include "host_compilers.h"
#include "object.h"
#include "support/workspace.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *item_function(const variant *v)
{
    return format_text("gw_impl_item_%s", v->entry);
}

static const char *code_symbol(const module *source, const variant *v, const char *engine)
{
    return format_text("gw_impl_%s_%s_%s", source->id, engine, v->entry);
}

/* What a profiler shows, before the engine: "matmul" or "matmul.TILE_16.UNROLL_4". */
static const char *profiler_name(const kernel *k, const variant *v)
{
    char *const name = format_text("%s%s%s", k->name, *v->params ? "," : "", v->params);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = (char)(*c == ',' ? '.' : *c == '-' ? 'm' : '_');
    return name;
}

static void write_item_function(FILE *out, const kernel *k, const variant *v, const char *storage)
{
    const char *const head = format_text("%s void %s(const void *gw_impl_packed)", storage, item_function(v));
    fprintf(out, "%s;\n%s\n{\n", head, head);
    if (k->argument_count)
        fprintf(out,
                "    const struct gw_impl_arguments_%s *const gw_impl_a = (const struct gw_impl_arguments_%s "
                "*)gw_impl_packed;\n",
                k->name, k->name);
    else
        fputs("    (void)gw_impl_packed;\n", out);
    fprintf(out, "    %s(", v->function);
    for (size_t i = 0; i < k->argument_count; i++) fprintf(out, "%sgw_impl_a->gw_impl_%zu", i ? ", " : "", i);
    fputs(");\n}\n", out);
}

/* How one engine's unit makes each variant's code from its item function. */
typedef struct unit_style {
    const char *engine, *storage;
    const char *code_macro; /* or NULL */
} unit_style;

static const unit_style scalar_unit = {"scalar", "static", "GW_IMPL_SCALAR_CODE"},
                        vector_unit = {"vector", "GW_IMPL_EXTERN_C", NULL},
                        check_unit = {"check", "static GW_IMPL_UNCHECKED", "GW_IMPL_CHECK_CODE"};

static const char *write_unit(const module *source, const unit_style *style)
{
    const char *const path = workspace_path("%s.c", style->engine);
    FILE *const out = create_file(path);
    fputs(source->text, out);
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++) {
        if (k->argument_count) write_argument_struct(out, k, format_text("gw_impl_arguments_%s", k->name));
        for (const variant *v = k->variants; v != END_OF(k->variants, k->variant_count); v++) {
            write_item_function(out, k, v, style->storage);
            if (style->code_macro)
                fprintf(out, "%s(%s, %s%s)\n", style->code_macro, code_symbol(source, v, style->engine),
                        item_function(v),
                        style == &scalar_unit ? format_text(", \"%s.scalar\"", profiler_name(k, v)) : "");
        }
    }
    close_file(out, path);
    return path;
}

/* ---- The scalar engine ---- */

static string_list scalar_command(const options *o, const cpu_compiler *compiler, const string_list *flags)
{
    string_list command = unit_command(o, compiler->program);
    LIST_ADD(&command, "-O2", "-g");
    list_extend(&command, &compiler->flags);
    list_extend(&command, flags);
    /* Stack probes keep a large frame from stepping over a fiber's guard page. */
    LIST_ADD(&command, "-DGW_IMPL_TARGET_CPU_SCALAR", "-fPIC", "-fno-lto", "-fno-strict-aliasing",
             "-fno-math-errno", "-fstack-clash-protection", "-ffunction-sections", "-fdata-sections");
    if (o->spelling == SPELLING_GRIDWORK)
        LIST_ADD(&command, "-Werror=vla", "-Werror=implicit-function-declaration", "-Werror=implicit-int",
                 "-Werror=int-conversion", "-Werror=incompatible-pointer-types", "-Werror=return-type");
    return command;
}

static process *start_scalar_compile(const options *o, const cpu_compiler *compiler, const string_list *flags,
                                     const char *unit, const char *output)
{
    string_list command = scalar_command(o, compiler, flags);
    if (!o->builds_scalar) {
        LIST_ADD(&command, "-fsyntax-only", unit);
    } else if (compiler->converts_like_gpus) {
        const char *const ir = workspace_path("scalar.ll");
        string_list front_end = scalar_command(o, compiler, flags);
        LIST_ADD(&front_end, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", unit, "-o", ir);
        finish_compiler(process_start(&front_end, NULL), NULL);
        convert_like_gpus(compiler, ir);
        LIST_ADD(&command, "-c", "-x", "ir", ir, "-o", output);
    } else {
        LIST_ADD(&command, "-c", unit, "-o", output);
    }
    return process_start(&command, NULL);
}

/* On the CPU a GW_SHARED variable is thread-local. Returns whether any variant has some. */
static bool measure_shared_bytes(const module *source, const char *object_path, cpu_code *code)
{
    const object *const file = object_open(object_path);
    bool has_any = false;
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++) {
        for (size_t i = 0; i < k->variant_count; i++) {
            cpu_variant *const built = &code->variants[k->first_variant + i];
            size_t count = 0;
            const thread_local_variable *const variables =
                object_thread_locals(file, built->scalar_symbol, &count);
            uint64_t bytes = 0;
            for (size_t j = 0; j < count; j++)
                if (!strstr(variables[j].section, "gw_impl_engine")) bytes += variables[j].bytes;
            if (bytes > UINT32_MAX)
                fail_at(k->where,
                        "kernel '%s' has %" PRIu64 " bytes of GW_SHARED data, far more than any device",
                        k->name, bytes);
            built->static_shared_bytes = (uint32_t)bytes;
            has_any |= bytes > 0;
        }
    }
    return has_any;
}

/* Whether the host's flags may keep shared data that an ordinary build finds unused. */
static bool keeps_dead_code(const options *o)
{
    for (size_t i = 0; i < o->host_flags.count; i++)
        if (is_one_of(o->host_flags.items[i], "-O0 -Og --coverage") ||
            starts_with(o->host_flags.items[i], "-fsanitize"))
            return true;
    return false;
}

static void record_scalar_code(const options *o, const cpu_compiler *compiler, const module *source,
                               const char *unit, const char *object_path, cpu_code *code)
{
    object_align_thread_locals(object_open(object_path));
    list_add(&code->objects, object_path);
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++)
        for (size_t i = 0; i < k->variant_count; i++)
            code->variants[k->first_variant + i].scalar_symbol =
                code_symbol(source, &k->variants[i], "scalar");
    if (!measure_shared_bytes(source, object_path, code) || !keeps_dead_code(o)) return;

    /* A debug build must plan and refuse the same launches as a release. */
    const char *const optimised = workspace_path("scalar_optimised.o");
    string_list flags = {0};
    list_add(&flags, "-g0");
    finish_compiler(start_scalar_compile(o, compiler, &flags, unit, optimised), NULL);
    measure_shared_bytes(source, optimised, code);
}

/* ---- The vector engine ---- */

static process *start_bitcode_compile(const options *o, const cpu_compiler *compiler, const module *source,
                                      const char *output)
{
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
                    place, k->name, reason ? reason + 2 : refusal);
    if (!list_contains(reported, message)) fprintf(stderr, "%s\n", message);
    list_add(reported, message);
    return !o->requires_vector;
}

static bool run_vectorizer(const vectorizer_job *job)
{
#if GW_HAVE_LLVM
    return vectorize(job);
#else
    fail("this gwcc cannot vectorize %s, as it was built without LLVM", job->bitcode_path);
#endif
}

static void add_vector_code(const options *o, const cpu_compiler *compiler, const module *source,
                            const char *bitcode, cpu_code *code)
{
    convert_like_gpus(compiler, bitcode);
    const vectorizer_job job = {.bitcode_path = bitcode,
                                .object_path = workspace_path("vector.o"),
                                .temps_stem = o->temps_folder ? workspace_path("vector") : NULL,
                                .isa_mask = o->isa_mask,
                                .saturates = compiler->is_clang,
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
                                    .place = format_text("%s:%u", k->where.file, k->where.line)};
    if (!run_vectorizer(&job)) exit(EXIT_FAILURE);
    list_add(&code->objects, job.object_path);

    string_list reported = {0};
    bool goes_on = true;
    for (const kernel *k = source->kernels; k < end; k++) {
        for (size_t i = k->first_variant; i < k->first_variant + k->variant_count; i++) {
            check_private_bytes(k, &k->variants[i - k->first_variant], job.kernels[i].private_bytes);
            if (job.kernels[i].refusal)
                goes_on &= report_refusal(o, k, job.kernels[i].refusal, &reported);
            else
                code->variants[i].vector_symbol = job.kernels[i].code_symbol;
            free(job.kernels[i].refusal);
        }
    }
    if (!goes_on) exit(EXIT_FAILURE);
}

/* ---- The check device ---- */

static void add_check_code(const module *source, const char *object_path, cpu_code *code)
{
    if (!object_path) return;
    list_add(&code->objects, object_path);
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++)
        for (size_t i = 0; i < k->variant_count; i++)
            code->variants[k->first_variant + i].check_symbol = code_symbol(source, &k->variants[i], "check");
}

/* ---- Ported files ---- */

/* The symbols of the file's variables, its static locals and instances of templates among them. Only the
 * scalar engine's object tells those from shared data, which is thread-local there. */
static string_list find_statics(const char *scalar_object)
{
    size_t count = 0;
    const writable_variable *const variables = object_writable_variables(object_open(scalar_object), &count);
    string_list symbols = {0};
    for (size_t i = 0; i < count; i++) list_add(&symbols, variables[i].name);
    return symbols;
}

/* Their functions are not static, so each would meet its namesakes in the other engines' objects, in other
 * files and in the host. Only the variables are to meet, and only among the engines. */
static void keep_apart(const module *source, const string_list *statics, const char *object_path,
                       size_t engine)
{
    object *const file = object_open(object_path);
    string_list names = object_linked_names(file);
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.items[i];
        if (!name || strstr(name, source->id)) continue;
        names.items[i] = list_contains(statics, name)
                             ? variable_on_host(source, name)
                             : format_text("gw_impl_%s_%zu_%s", source->id, engine, name);
    }
    object_rename(file, &names);
    object_weaken(file, source->id);
}

cpu_code build_cpu_code(const options *o, const module *source)
{
    cpu_code code = {.variants = allocate(source->variant_count, sizeof *code.variants)};
    const char *const unit = write_unit(source, &scalar_unit), *const object_path =
                                                                   workspace_path("scalar.o");
    const char *const bitcode = workspace_path("vector.bc");
    const cpu_compiler compiler = choose_cpu_compiler(o);
    process *const as_cxx = start_cxx_check(o, source);
    process *const vector = o->builds_vector && source->kernel_count
                                ? start_bitcode_compile(o, &compiler, source, bitcode)
                                : NULL;
    check_compile check = {0};
    if (o->builds_check && source->kernel_count)
        check = start_check_compile(o, &compiler, write_unit(source, &check_unit));
    process *const scalar = start_scalar_compile(o, &compiler, &o->host_flags, unit, object_path);

    /* Only the first compiler to object is heard, and only one compiler's warnings. */
    const char *const warnings = finish_compiler(scalar, NULL);
    if (as_cxx)
        finish_compiler(as_cxx,
                        "GPU compilers read kernels as C++, so a kernel file must be valid C and C++");
    if (vector) finish_compiler(vector, "clang, which builds the vector engine's code, refused this");
    print_diagnostics(warnings);

    if (o->builds_scalar) record_scalar_code(o, &compiler, source, unit, object_path, &code);
    if (vector) add_vector_code(o, &compiler, source, bitcode, &code);
    const bool is_ported = o->spelling != SPELLING_GRIDWORK;
    const string_list statics = is_ported && o->builds_scalar ? find_statics(object_path) : (string_list){0};
    if (check.compiler) add_check_code(source, finish_check_compile(o, source, &statics, &check), &code);
    for (size_t i = 0; is_ported && i < code.objects.count; i++)
        keep_apart(source, &statics, code.objects.items[i], i);
    return code;
}
