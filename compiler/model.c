#include "model.h"

#include <string.h>

bool is_variable(const module *source, const char *symbol)
{
    for (size_t i = 0; i < source->variable_count; i++)
        if (strcmp(source->variables[i].symbol, symbol) == 0) return true;
    return false;
}

const char *variable_on_host(const module *source, const char *symbol)
{
    return format_text("gw_impl_%s_variable_%s", source->id, symbol);
}

void write_argument_struct(FILE *out, const kernel *owner, const char *tag)
{
    fprintf(out, "struct %s {\n", tag);
    for (size_t i = 0; i < owner->argument_count; i++)
        fprintf(out, "    %sgw_impl_%zu%s;\n", owner->arguments[i].type_before, i,
                owner->arguments[i].type_after);
    fputs("};\n", out);
}
