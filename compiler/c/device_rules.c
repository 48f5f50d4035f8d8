/* Refuses what a CPU compiler accepts and a GPU compiler would not, as far as tokens show it. A C++ compiler
 * finds the rest; see cpu/cpu.c. */
#include "c/reader.h"

#include <string.h>

typedef struct checker {
    const scan *file;
    string_list callers; /* the functions being checked, outermost first */
    string_list checked;
    bool forbids_grid;
} checker;

/* Whether `word` is being declared here, and so hides the file's symbol from now on. Says yes when unsure. */
static bool is_declared_here(const scan *file, const token *word, size_t open_parentheses)
{
    const token *before = word - 1;
    if (token_is(before, ",")) return open_parentheses == 0 || !token_in(word + 1, "( ) ,");
    while (token_is(before, "*") || is_qualifier(before)) before--;
    if (before + 1 == word && before->kind == TOKEN_WORD) return !token_in(before, "return else do case");
    if (token_is(before, "(") && before + 1 < word) before--, open_parentheses--; /* as in float (*rows)[4] */
    if (token_is(before, ",")) return open_parentheses == 0;
    const symbol *const type = symbol_at(file, before);
    return is_basic_type(before) || (type && type->kind == SYMBOL_TYPE) ||
           (token_is(word - 1, "}") && token_in(word + 1, "; ="));
}

/* math.h also has long double forms and extensions, which one GPU vendor or both lack. */
static bool is_gpu_maths(const char *name)
{
    static const char in_double[] =
        "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 "
        "fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 "
        "log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint round scalbln "
        "scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn";
    return is_one_of(name, in_double) ||
           (ends_with(name, "f") && is_one_of(copy_text(name, strlen(name) - 1), in_double));
}

static bool is_on_every_target(const symbol *function)
{
    const inclusion *const origin = function->declared_at->origin;
    if (function->is_on_device || origin->is_gridwork) return true;
    return origin->is_system && (is_gpu_maths(function->name) || starts_with(function->name, "__") ||
                                 is_one_of(function->name, "memcpy memset printf abs labs llabs"));
}

static void check_function(checker *c, const symbol *function);

static void check_call(checker *c, const symbol *callee, const token *at)
{
    const location declared = callee->declared_at->where;
    if (list_contains(&c->callers, callee->name))
        fail_at(at->where, "kernels cannot use recursion: %s -> %s", join_list(&c->callers, " -> "),
                callee->name);
    if (c->forbids_grid && strcmp(callee->name, "gw_this_grid") == 0)
        fail_at(at->where, "gw_this_grid() needs GW_COOPERATIVE between GW_KERNEL and void in kernel '%s'",
                c->callers.items[0]);
    if (callee->is_kernel)
        fail_at(at->where,
                "'%s' is a kernel, which only the host can start; move its work to a GW_FUNC helper",
                callee->name);
    if (callee->declared_at->origin->is_system && !is_on_every_target(callee))
        fail_at(at->where, "'%s' is a host function, which kernels cannot call", callee->name);
    if (!is_on_every_target(callee))
        fail_at(at->where, "'%s', declared at %s:%u, needs GW_FUNC for kernels to call it", callee->name,
                declared.file, declared.line);
    if (!callee->declared_at->origin->is_system && !callee->body.first)
        fail_at(at->where, "'%s' is declared at %s:%u but never defined", callee->name, declared.file,
                declared.line);
    check_function(c, callee);
}

static void check_use(checker *c, const symbol *used, const token *at)
{
    const bool is_users = !used->declared_at->origin->is_system;
    const bool is_measured =
        token_is(at - 1, "sizeof") || (token_is(at - 1, "(") && token_is(at - 2, "sizeof"));
    if (used->kind == SYMBOL_FUNCTION && token_is(at + 1, "("))
        check_call(c, used, at);
    else if (used->kind == SYMBOL_FUNCTION && is_users && !token_is(at + 1, ":"))
        fail_at(at->where, "'%s' is used as a function pointer, which kernels cannot use", used->name);
    else if (used->is_function_type)
        fail_at(at->where, "'%s' is the type of a function pointer, which kernels cannot use", used->name);
    else if (used->kind == SYMBOL_VARIABLE && !used->is_on_device && !is_measured)
        fail_at(at->where,
                "'%s', declared at %s:%u, is host data; make it GW_CONSTANT, or pass it as an argument",
                used->name, used->declared_at->where.file, used->declared_at->where.line);
}

/* Finds s.f(, s->f(, f[i]( and (*f)(, which C has no other meaning for. */
static bool calls_through_pointer(const token *t)
{
    if (token_in(t, ". ->")) return t[1].kind == TOKEN_WORD && token_is(t + 2, "(");
    if (token_is(t, "]")) return token_is(t + 1, "(");
    return token_is(t, "(") && token_is(t + 1, "*") && !token_in(t - 1, "if while for switch _Generic") &&
           token_is(skip_brackets(t), "(");
}

static bool is_operator(token_range range)
{
    return range.end == range.first + 1 &&
           token_in(range.first, "GW_ADD GW_MUL GW_MIN GW_MAX GW_AND GW_OR GW_XOR");
}

/* C takes any number for an operator, and C++ then lists every overload. Each of these collectives reaches
 * the scan as _Generic(..., double: gw_impl_NAME_double)(set, value, op), a reduction within another
 * _Generic. */
static void check_operator_place(const token *t)
{
    if (!token_in(t, "gw_impl_reduce_double gw_impl_scan_double") || !token_is(t + 1, ")")) return;
    const token *const open = t + 2 + token_is(t + 2, ")");
    if (!token_is(open, "(")) return;
    size_t count = 0;
    const token_range *const parts = split_at_commas(open, &count);
    for (size_t i = 0; i < 2 && count > 2 && !is_operator(parts[2]); i++)
        if (is_operator(parts[i]))
            fail_at(t->where, "the operator comes last in a reduction or a scan: (set, value, %s)",
                    parts[i].first->text);
}

static void check_function(checker *c, const symbol *function)
{
    if (!function->body.first || function->body.first->origin->is_gridwork) return;
    if (!list_add_once(&c->checked, function->name)) return;
    list_add(&c->callers, function->name);
    string_list locals = {0};
    size_t open_parentheses = 0;
    for (const token *t = function->parameters; (t = skip_extensions(t)) < function->body.end; t++) {
        if (calls_through_pointer(t)) fail_at(t->where, "kernels cannot use function pointers");
        check_operator_place(t);
        if (t >= function->body.first) open_parentheses += (size_t)(token_is(t, "(") - token_is(t, ")"));
        const symbol *const used = symbol_at(c->file, t);
        if (!used || token_in(t - 1, ". ->") || list_contains(&locals, used->name)) continue;
        if (used->kind != SYMBOL_TYPE && is_declared_here(c->file, t, open_parentheses))
            list_add(&locals, used->name);
        else
            check_use(c, used, t);
    }
    c->callers.items[--c->callers.count] = NULL;
}

/* A GPU compiler refuses gw_global_id() in a plain function even where nothing calls that. */
static void check_host_function(const scan *file, const symbol *function)
{
    for (const token *t = function->body.first; t < function->body.end; t++) {
        const symbol *const used = symbol_at(file, t);
        if (used && used->kind == SYMBOL_FUNCTION && used->is_on_device && token_is(t + 1, "(") &&
            !ends_with(used->declared_at->origin->path, "/gridwork/types.h") &&
            !starts_with(used->name, "gw_impl_"))
            fail_at(t->where, "'%s' needs GW_FUNC to call '%s'", function->name, used->name);
    }
}

/* GW_SHARED reaches the scan as static _Thread_local. A value would reach only a thread's first group. */
static void check_shared_data(const scan *file)
{
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++) {
        if (!token_is(t, "static") || !token_is(t + 1, "_Thread_local")) continue;
        for (const token *part = t; part->kind != TOKEN_END && !token_is(part, ";"); part = skip_item(part))
            if (token_is(part, "="))
                fail_at(part->where,
                        "GW_SHARED data cannot have an initialiser; assign it, then call gw_barrier()");
    }
}

void check_device_rules(const scan *file)
{
    check_shared_data(file);
    /* A helper is checked once, so the stricter kernels go first. */
    checker c = {.file = file, .forbids_grid = true};
    for (size_t i = 0; i < file->kernel_count; i++)
        if (!file->kernels[i].is_cooperative) check_function(&c, find_symbol(file, file->kernels[i].name));
    c.forbids_grid = false;
    for (size_t i = 0; i < file->function_count; i++)
        if (file->functions[i]->is_kernel) check_function(&c, file->functions[i]);
    for (size_t i = 0; i < file->function_count; i++) {
        const symbol *const function = file->functions[i];
        if (function->is_on_device)
            check_function(&c, function);
        else if (!function->is_kernel && !function->declared_at->origin->is_system)
            check_host_function(file, function);
    }
}
