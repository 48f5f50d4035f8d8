/* Finds the floating-point types that a GPU's compiler lacks or computes differently in. Each use is an error
 * where such a GPU is a target, and otherwise a warning. But long double beside a CPU target only takes the
 * GPUs out of the options. */
#include "c/reader.h"

#include "host_compilers.h"

#include <string.h>

typedef struct checker {
    options *settings;
    string_list visited;
    bool may_be_unused; /* in C++ an overload or a specialisation outside a kernel may be */
} checker;

/* Whether the line is under an #if that may hide it from a GPU's compiler. */
static bool depends_on_target(const token *t)
{
    static const char *const marks[] = {"__CUDA", "__NVCC", "__HIP", "__AMDGCN", "__cplusplus"};
    if (!real_path(t->origin->path)) return false;
    uint64_t levels = 0; /* a bit for each open #if, the innermost lowest */
    for (const token *d = split_tokens(read_file(t->origin->path, NULL), t->origin->path);
         d->kind != TOKEN_END && d->where.line < t->where.line; d++) {
        if (is_directive(d, "endif")) levels >>= 1;
        if (is_directive(d, "if ifdef ifndef")) levels <<= 1;
        for (size_t i = 0; is_directive(d, "if ifdef ifndef elif") && i < COUNT_OF(marks); i++)
            levels |= strstr(d->text, marks[i]) != NULL;
    }
    return levels != 0;
}

typedef enum harm { HARMLESS, OTHER_RESULTS, NO_BUILD } harm;

static void report(checker *c, const token *t, harm to_a_target, const char *problem)
{
    if (to_a_target != HARMLESS && !c->may_be_unused && !token_is(t - 1, "<") && !depends_on_target(t)) {
        if (to_a_target == NO_BUILD || !c->settings->builds_scalar)
            fail_at(t->where, "%s, or build for the CPU alone", problem);
        c->settings->cuda_archs = c->settings->hip_archs = (string_list){0};
        problem = format_text("%s. Until then this file is built for the CPU alone", problem);
    }
    warn_once(format_text("%s:%u: warning: %s\n", t->where.file, t->where.line, problem));
}

/* gcc's DBL_MAX and its kin are such numbers, under a cast. */
static bool is_long_literal(const token *t)
{
    if (t->kind != TOKEN_LITERAL || !strchr("0123456789.", t->text[0]) ||
        !strchr("lL", t->text[strlen(t->text) - 1]))
        return false;
    const bool is_hex = t->text[1] == 'x' || t->text[1] == 'X';
    const token *const before = t - 1 - token_is(t - 1, "(");
    const bool is_cast =
        (token_is(before, ")") && token_in(before - 1, "float double")) || token_in(before, "float double");
    return strpbrk(t->text, is_hex ? "pP" : ".eE") && !is_cast;
}

static void check_token(checker *c, const token *t)
{
    if (t->origin->is_system) return;
    const bool has_cuda = c->settings->cuda_archs.count, has_gpu = has_cuda || c->settings->hip_archs.count;
    const bool is_long_double = (token_is(t, "long") && token_is(t + 1, "double")) ||
                                (token_is(t, "double") && token_is(t + 1, "long"));
    /* Before a colon it is only a case of a _Generic. */
    if ((is_long_double && !token_is(t + 2, ":")) || token_in(t, "__float80 _Float64x"))
        report(c, t, has_gpu ? OTHER_RESULTS : HARMLESS,
               "a GPU computes long double as double, so its results would differ; use double");
    else if (is_long_literal(t))
        report(c, t, HARMLESS,
               format_text("%s is a long double, which a GPU computes as double; drop the L", t->text));
    else if (token_in(t, "_Float16 __fp16 __bf16 __float128 _Float128") && !token_is(t + 1, ":"))
        report(c, t, has_cuda ? NO_BUILD : HARMLESS,
               format_text("%s does not build for NVIDIA GPUs; use %s", t->text,
                           strstr(t->text, "128")  ? "double"
                           : token_is(t, "__bf16") ? "gw_bfloat16"
                                                   : "gw_half"));
}

static void check_symbol(checker *c, const scan *file, const symbol *named)
{
    if (!named || named->declared_at->origin->is_system || !list_add_once(&c->visited, named->name)) return;
    for (const token *t = named->declaration.first; t < named->declaration.end; t++) {
        check_token(c, t);
        const symbol *const used = token_in(t - 1, ". ->") ? NULL : symbol_at(file, t);
        if (used && (used->is_on_device || used->kind == SYMBOL_TYPE)) check_symbol(c, file, used);
    }
}

void check_number_types(options *o, const scan *file)
{
    checker c = {.settings = o};
    for (size_t i = 0; i < file->kernel_count; i++)
        check_symbol(&c, file, find_symbol(file, file->kernels[i].name));
}

void check_number_types_in(options *o, const token_range *ranges, size_t count)
{
    checker c = {.settings = o};
    for (size_t i = 0; i < count; i++) {
        c.may_be_unused = true;
        for (const token *t = ranges[i].first; t < ranges[i].end; t++) {
            if (token_is(t, "__global__")) c.may_be_unused = false;
            check_token(&c, t);
        }
    }
}
