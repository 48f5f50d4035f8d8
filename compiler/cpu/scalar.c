/* Builds the scalar engine's code, whose object also tells how much shared memory each variant has. */
#include "cpu/engines.h"

#include "object.h"
#include "support/workspace.h"

#include <inttypes.h>
#include <string.h>

const unit_style scalar_unit = {"scalar", "static", "GW_IMPL_SCALAR_CODE", .takes_name = true};

/* gcc's optimiser takes time in the square of a function's length. Such a kernel has vector code for speed.
 */
static bool is_too_long_to_optimise(const options *o, const module *source)
{
    enum { MAX_STATEMENTS = 4000 };
    size_t statements = 0;
    for (const char *c = source->text; *c; c++) statements += *c == ';';
    return o->builds_vector && source->variant_count && statements > MAX_STATEMENTS * source->variant_count;
}

static string_list scalar_command(const options *o, const cpu_compiler *compiler, const string_list *flags)
{
    string_list command = unit_command(o, compiler->program);
    LIST_ADD(&command, !compiler->is_clang && is_too_long_to_optimise(o, compiler->source) ? "-O0" : "-O2",
             "-g");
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

process *start_scalar_compile(const options *o, const cpu_compiler *compiler, const string_list *flags,
                              const char *unit, const char *output)
{
    string_list command = scalar_command(o, compiler, flags);
    if (!o->builds_scalar) {
        LIST_ADD(&command, "-fsyntax-only", unit);
    } else if (compiler->amends_ir) {
        const char *const ir = workspace_path("scalar.ll");
        string_list front_end = scalar_command(o, compiler, flags);
        LIST_ADD(&front_end, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", unit, "-o", ir);
        finish_compiler(process_start(&front_end, NULL), NULL);
        amend_ir(compiler, ENGINE_SCALAR, ir);
        LIST_ADD(&command, "-Qunused-arguments", "-c", "-x", "ir", ir, "-o", output);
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
                        name_for_users(k), bytes);
            built->static_shared_bytes = (uint32_t)bytes;
            has_any |= bytes > 0;
        }
    }
    return has_any;
}

/* A group that waits at a grid barrier gives up its thread, so the backend has to reach its shared data. */
static void export_shared(const module *source, const kernel *k, const char *object_path, cpu_code *code)
{
    for (size_t i = k->first_variant; i < k->first_variant + k->variant_count; i++) {
        cpu_variant *const built = &code->variants[i];
        object *const file = object_open(object_path);
        size_t count = 0;
        built->shared = object_thread_locals(file, built->scalar_symbol, &count);
        for (size_t j = 0; j < count; j++)
            list_add(&built->shared_symbols, format_text("gw_impl_%s_shared_%zu_%zu", source->id, i, j));
        object_export_thread_locals(file, built->shared, &built->shared_symbols);
    }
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

void add_scalar_code(const options *o, const cpu_compiler *compiler, const module *source, const char *unit,
                     const char *object_path, cpu_code *code)
{
    object_align_thread_locals(object_open(object_path));
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++) {
        for (size_t i = 0; i < k->variant_count; i++)
            code->variants[k->first_variant + i].scalar_symbol =
                code_symbol(source, &k->variants[i], "scalar");
        if (k->is_cooperative) export_shared(source, k, object_path, code);
    }
    if (!measure_shared_bytes(source, object_path, code) || !keeps_dead_code(o)) return;

    /* A debug build must plan and refuse the same launches as a release. */
    const char *const optimised = workspace_path("scalar_optimised.o");
    string_list flags = {0};
    list_add(&flags, "-g0");
    finish_compiler(start_scalar_compile(o, compiler, &flags, unit, optimised), NULL);
    measure_shared_bytes(source, optimised, code);
}
