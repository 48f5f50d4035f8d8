/* Chooses the compiler of the scalar engine's and the check device's code. C leaves a conversion from a float
 * that does not fit its integer undefined, and only clang can be told what to give, so the choice settles
 * what the vector engine has to give too. */
#include "cpu/engines.h"

#include "cpu/vectorizer/vectorizer.h"
#include "gwcc_config.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static process_result ask(const char *program, const string_list *flags, const char *question)
{
    string_list command = {0};
    list_add(&command, program);
    list_extend(&command, flags);
    LIST_ADD(&command, question, "-E", "-x", "c", "/dev/null");
    return process_wait(process_start(&command, NULL));
}

static bool needs_compilers_runtime(const char *flag)
{
    return starts_with(flag, "-fsanitize=") || starts_with(flag, "-fprofile") ||
           is_one_of(flag, "--coverage -ftest-coverage");
}

/* Whether gwcc's clang can do all that the host's flags ask of the C compiler. */
static bool clang_can_stand_in(const options *o, const cpu_compiler *host)
{
    const bool is_twin =
        host->is_clang && strcmp(ask(o->clang, &host->cross_flags, "-dumpversion").output,
                                 ask(host->program, &o->machine_flags, "-dumpversion").output) == 0;
    for (size_t i = 0; i < o->host_flags.count && !is_twin; i++)
        if (needs_compilers_runtime(o->host_flags.items[i])) return false;
    string_list flags = {0};
    list_extend(&flags, &host->cross_flags);
    list_extend(&flags, &o->machine_flags);
    list_extend(&flags, &o->host_flags);
    return ask(o->clang, &flags, "-w").succeeded;
}

cpu_compiler choose_cpu_compiler(const options *o, const module *source)
{
    cpu_compiler chosen = {.program = o->unit_compiler, .spelling = o->spelling, .source = source};
    if (source->device_code) {
        chosen.is_clang = chosen.amends_ir = true;
        return chosen;
    }
    list_extend(&chosen.flags, &o->machine_flags);
    const char *const macros = ask(chosen.program, &o->machine_flags, "-dM").output;
    chosen.is_clang = strstr(macros, "#define __clang__ ") != NULL;
    if (o->builds_vector || (o->builds_check && GW_HAVE_LLVM)) {
        const char *const machine = ask(o->cc, &o->machine_flags, "-dumpmachine").output;
        struct utsname host;
        if (uname(&host) == 0 && !starts_with(machine, host.machine))
            list_add(&chosen.cross_flags, format_text("--target=%.*s", (int)strcspn(machine, "\n"), machine));
    }
    if (o->builds_vector && o->spelling != SPELLING_GRIDWORK && clang_can_stand_in(o, &chosen)) {
        chosen.program = o->clang;
        chosen.is_clang = chosen.amends_ir = true;
        list_extend(&chosen.flags, &chosen.cross_flags);
    }
    /* clang would make an inexact exp2 of pow(8, x). */
    if (chosen.is_clang && !chosen.amends_ir)
        LIST_ADD(&chosen.flags, "-fno-builtin-pow", "-fno-builtin-powf");
    if (chosen.is_clang)
        list_add(&chosen.flags, "-fno-strict-float-cast-overflow");
    else if (strstr(macros, "#define __AVX512F__ "))
        list_add(&chosen.flags, "-mno-avx512f"); /* its unsigned conversions differ from the others' */
    return chosen;
}

void amend_ir(const cpu_compiler *compiler, cpu_engine engine, const char *path)
{
#if GW_HAVE_LLVM
    if (compiler->source->device_code)
        link_into_unit(compiler->source, engine, path);
    else if (compiler->amends_ir && !amend_conversions(path, compiler->spelling == SPELLING_CUDA))
        exit(EXIT_FAILURE);
#else
    (void)compiler, (void)engine, (void)path;
#endif
}
