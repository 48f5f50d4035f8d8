/* Writes what each engine compiles: the module's text, and for each variant a function that runs one item. */
#include "cpu/engines.h"

#include "support/workspace.h"

#include <ctype.h>

const char *item_function(const variant *v)
{
    return format_text("gw_impl_item_%s", v->entry);
}

const char *code_symbol(const module *source, const variant *v, const char *engine)
{
    return format_text("gw_impl_%s_%s_%s", source->id, engine, v->entry);
}

const char *profiler_name(const kernel *k, const variant *v)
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

const char *write_unit(const module *source, const unit_style *style)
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
                        style->takes_name ? format_text(", \"%s.%s\"", profiler_name(k, v), style->engine)
                                          : "");
        }
    }
    close_file(out, path);
    return path;
}
