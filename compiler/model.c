#include "model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *name_for_users(const kernel *k)
{
    return k->shown_name ? k->shown_name : k->name;
}

const char *entry_name(const kernel *k, size_t variant_index)
{
    return format_text("gw_entry_%s_%zu", k->name, variant_index);
}

void check_private_bytes(const kernel *owner, const variant *built, uint64_t bytes)
{
    if (bytes > GW_MAX_PRIVATE_BYTES)
        fail_at(owner->where,
                "kernel '%s'%s%s has %" PRIu64 " bytes of private data an item; the limit is %d, so pass "
                "larger arrays in global memory",
                name_for_users(owner), *built->params ? " with " : "", built->params, bytes,
                GW_MAX_PRIVATE_BYTES);
}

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

/* gcc writes tile.3 and clang kernel.tile. C++ writes _ZZ, the function, E4tile, and perhaps _0. */
const char *name_in_source(const char *symbol)
{
    if (starts_with(symbol, "_ZZ")) {
        for (const char *end = symbol + strlen(symbol); --end > symbol;) {
            char *name = NULL;
            const size_t length = *end == 'E' ? strtoul(end + 1, &name, 10) : 0;
            if (length > 0 && length <= strlen(name) && strchr("_.", name[length]))
                return copy_text(name, length);
        }
    }
    const string_list parts = split_text(symbol, ".");
    const char *const last = parts.items[parts.count - 1];
    return parts.count > 1 && strspn(last, "0123456789") == strlen(last) ? parts.items[parts.count - 2]
                                                                         : last;
}

bool has_cooperative_kernel(const module *source)
{
    for (size_t i = 0; i < source->kernel_count; i++)
        if (source->kernels[i].is_cooperative) return true;
    return false;
}
