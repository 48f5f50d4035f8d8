/* Builds the code that the check device runs: with gwcc's own pass where it can, and otherwise with the C
 * compiler's sanitizers, which find less. */
#include "cpu/engines.h"

#include "cpu/instrument/job.h"
#include "gwcc_config.h"
#include "support/workspace.h"

#include <dlfcn.h>
#include <string.h>

/* The host's flags may change what the code means, but not how it is optimised or instrumented. */
static string_list common_flags(const options *o, const check_compile *build)
{
    static const char *const dropped[] = {"-O",          "-g",         "-fsanitize", "-fno-sanitize",
                                          "-fprofile",   "-fcoverage", "--coverage", "-pg",
                                          "-finstrument"};
    string_list flags = {0};
    list_extend(&flags, &build->chosen->flags);
    for (size_t i = 0; i < o->host_flags.count; i++) {
        bool is_kept = true;
        for (size_t j = 0; j < COUNT_OF(dropped); j++)
            is_kept &= !starts_with(o->host_flags.items[i], dropped[j]);
        if (is_kept) list_add(&flags, o->host_flags.items[i]);
    }
    list_add(&flags, "-DGW_IMPL_TARGET_CPU_SCALAR");
    if (build->keeps_asserts) list_add(&flags, "-DGW_IMPL_KEEPS_ASSERTS");
    return flags;
}

static process *start_front_end(const options *o, const check_compile *build)
{
    static const unit_style unit = {"check", "static", .code_macro = "GW_IMPL_INSTRUMENTED_CODE"};
    const cpu_compiler *const chosen = build->chosen;
    const string_list flags = common_flags(o, build);
    if (!build->is_instrumented) return start_sanitized_compile(o, chosen, &flags);
    string_list command = unit_command(o, o->clang);
    list_extend(&command, &chosen->cross_flags);
    list_extend(&command, &flags);
    /* Only CUDA and HIP promise that a conversion saturates. */
    if (o->spelling == SPELLING_GRIDWORK && !chosen->amends_ir)
        list_add(&command, "-fstrict-float-cast-overflow");
    LIST_ADD(&command, "-DGW_IMPL_TARGET_CPU_INSTRUMENTED", "-c", "-emit-llvm", "-O2", "-Xclang",
             "-disable-llvm-passes", "-gline-tables-only", "-w", "-fPIC", "-fno-lto", "-fno-strict-aliasing",
             "-fno-math-errno", "-fno-stack-protector", "-fstack-clash-protection",
             "-fno-discard-value-names", "-Xclang", "-no-enable-noundef-analysis", "-fsanitize=array-bounds",
             "-fstrict-flex-arrays=1", write_unit(chosen->source, &unit), "-o", workspace_path("check.bc"));
    return process_start(&command, NULL);
}

check_compile start_check_compile(const options *o, const cpu_compiler *compiler)
{
    check_compile started = {compiler, .is_instrumented = GW_HAVE_LLVM && o->clang, .keeps_asserts = true};
    started.step = start_front_end(o, &started);
    return started;
}

static bool instrument(void *compiler)
{
    amend_ir(compiler, ENGINE_CHECK, workspace_path("check.bc"));
#if GW_HAVE_LLVM
    return instrument_unit(workspace_path("check.bc"), workspace_path("check.o"));
#else
    return false;
#endif
}

void continue_check_compile(const options *o, check_compile *started)
{
    /* An assert may name what exists only without NDEBUG, and only gcc may take the file or its flags. */
    while (!process_wait(started->step).succeeded) {
        const bool can_fall_back = started->is_instrumented && !started->chosen->amends_ir;
        if (!started->keeps_asserts && !can_fall_back) return;
        started->is_instrumented &= started->keeps_asserts;
        started->keeps_asserts = !started->keeps_asserts;
        started->step = start_front_end(o, started);
    }
    const string_list flags = common_flags(o, started);
    if (started->is_instrumented)
        started->step = process_fork("the check device's pass", instrument, (void *)started->chosen);
    else if (started->chosen->is_clang)
        started->step = continue_sanitized_compile(started->chosen, &flags);
}

static void warn_of_refusal(const options *o, process_result result, const char *missing)
{
    const char *reasons = result.succeeded ? "" : result.output;
    while (strstr(reasons, "error: "))
        reasons = replace_first(reasons, "error: ", "note: "); /* the build goes on */
    fprintf(stderr,
            "%s%s: warning: the check device will refuse these kernels, as %s; --no-check silences this\n",
            reasons, o->source,
            missing
                ? format_text("they use a builtin that it cannot follow (%s)", missing + strlen("__tsan_"))
                : "the compiler could not instrument them");
}

/* Whether the file would fail to link only for its checked code. The compiler adds calls of its own. */
static bool needs_more(const string_list *undefined, const cpu_code *code)
{
    string_list needed = {0};
    for (size_t i = 0; i < code->objects.count; i++) {
        const string_list names = object_undefined_symbols(object_open(code->objects.items[i]));
        list_extend(&needed, &names);
    }
    void *const c_library = dlopen("libm.so.6", RTLD_LAZY);
    for (size_t i = 0; i < undefined->count; i++) {
        const char *const name = undefined->items[i];
        const bool is_reserved = starts_with(name, "gw_") || (*name == '_' && !starts_with(name, "_Z"));
        if (!is_reserved && !list_contains(&needed, name) && !dlsym(c_library, name)) return true;
    }
    return false;
}

void add_check_code(const options *o, check_compile *started, cpu_code *code)
{
    const module *const source = started->chosen->source;
    const process_result result = process_wait(started->step);
    const char *const path = workspace_path("check.o");
    object *const file = result.succeeded ? object_open(path) : NULL;
    const string_list undefined = file ? object_undefined_symbols(file) : (string_list){0};
    /* A kept assert may call what is defined only without NDEBUG. */
    if (started->keeps_asserts && !started->chosen->amends_ir && needs_more(&undefined, code)) {
        started->keeps_asserts = false;
        started->step = start_front_end(o, started);
        continue_check_compile(o, started);
        add_check_code(o, started, code);
        return;
    }
    const char *missing = NULL;
    for (size_t i = 0; i < undefined.count; i++)
        if (starts_with(undefined.items[i], "__tsan_")) missing = undefined.items[i];
    if (!file || missing) {
        warn_of_refusal(o, result, missing);
        return;
    }
    if (!started->is_instrumented) list_variables_of_sanitized(file, source, &code->statics);
    object_weaken(file, ""); /* the scalar engine's object defines the file's host code too */
    list_add(&code->objects, path);
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++)
        for (size_t i = 0; i < k->variant_count; i++)
            code->variants[k->first_variant + i].check_symbol = code_symbol(source, &k->variants[i], "check");
}
