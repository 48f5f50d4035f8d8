#include "c/declarators.h"

bool is_basic_type(const token *t)
{
    return token_in(t, "void char short int long float double signed unsigned _Bool _Complex __signed__ "
                       "__signed __int128");
}

bool is_qualifier(const token *t)
{
    return token_in(t, "const volatile restrict __const __const__ __volatile__ __restrict __restrict__");
}

const token *skip_extensions(const token *t)
{
    while (token_in(t, "__attribute__ __attribute _Alignas __asm__ __asm") && token_is(t + 1, "("))
        t = skip_brackets(t + 1);
    return t;
}

const token *skip_specifiers(const token *t)
{
    for (bool has_type = false; (t = skip_extensions(t))->kind == TOKEN_WORD;) {
        if (is_qualifier(t) ||
            token_in(t, "typedef extern static register inline __inline __inline__ _Noreturn _Thread_local "
                        "__thread __extension__ " KERNEL_MARKER " " FUNCTION_MARKER " " CONSTANT_MARKER)) {
            t++;
        } else if (token_in(t, ATTRIBUTE_NAMES)) {
            t = token_is(t + 1, "(") ? skip_brackets(t + 1) : t + 1;
        } else if (token_in(t, "__typeof__ __typeof _Atomic")) {
            has_type |= token_is(++t, "(");
            if (token_is(t, "(")) t = skip_brackets(t);
        } else if (token_in(t, "struct union enum")) {
            t = skip_extensions(t + 1);
            t += t->kind == TOKEN_WORD;
            if (token_is(t, "{")) t = skip_brackets(t);
            has_type = true;
        } else if (is_basic_type(t) || !has_type) {
            t++;
            has_type = true;
        } else {
            break;
        }
    }
    return t;
}

const token *declarator_name(const token *t)
{
    while (token_in(t = skip_extensions(t), "* (") || is_qualifier(t)) t++;
    return t;
}
