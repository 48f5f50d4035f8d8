/* Writes the tables of descriptor.h, embeds the images, and links everything into one object. */
#include "output/output.h"

#include "host_compilers.h"
#include "object.h"
#include "support/workspace.h"

#include <inttypes.h>
#include <string.h>

/* C has no empty arrays, so each table ends in a spare element. */
#define END_OF_TABLE "    {0}};\n"

/* What a module has of its own is named after its index, `m`. */
static void write_images(FILE *out, size_t m, const module *source, const gpu_images *images)
{
    for (size_t i = 0; i < images->count; i++) {
        const char *const assembly = format_text(
            ".pushsection .rodata\n.balign 256\ngw_impl_image_%zu_%zu:\n.incbin %s\n.popsection\n", m, i,
            quoted(images->items[i].path));
        fprintf(out, "__asm__(%s);\n", quoted(assembly));
        fprintf(out, "extern __attribute__((visibility(\"hidden\"))) const char gw_impl_image_%zu_%zu[];\n",
                m, i);
    }
    fprintf(out, "static const gw_image gw_impl_images_%zu[] = {\n", m);
    for (size_t i = 0; i < images->count; i++) {
        const gpu_image *const image = &images->items[i];
        size_t bytes = 0;
        const char *const data = read_file(image->path, &bytes);
        fprintf(out,
                "    {.version = GW_DESCRIPTOR_VERSION, .checksum = %uU, .format = %s, .target = %s, "
                ".data = gw_impl_image_%zu_%zu, .bytes = %zu},\n",
                gw_image_checksum(data, bytes), quoted(image->format), quoted(image->target), m, i, bytes);
    }
    fputs(END_OF_TABLE, out);

    for (size_t v = 0; v < source->variant_count; v++) {
        fprintf(out, "static const gw_resources gw_impl_resources_%zu_%zu[] = {\n", m, v);
        for (size_t i = 0; i < images->count; i++) {
            const gw_resources r =
                images->items[i].resources ? images->items[i].resources[v] : (gw_resources){0};
            fprintf(out,
                    "    {.registers = %u, .scalar_registers = %u, .static_shared_bytes = %u, .private_bytes "
                    "= %u, "
                    ".spill_bytes = %u, .max_group_items = %u, .can_assert = %u},\n",
                    r.registers, r.scalar_registers, r.static_shared_bytes, r.private_bytes, r.spill_bytes,
                    r.max_group_items, r.can_assert);
        }
        fputs(END_OF_TABLE, out);
    }
}

static void write_variant(FILE *out, size_t m, const kernel *k, size_t index, const cpu_variant *built)
{
    const variant *const v = &k->variants[index];
    const gw_declared_limits *const l = &v->limits;
    const size_t number = k->first_variant + index;
    fprintf(out, "    {.params = %s, .entry = \"%s\", .param_values = (const int32_t[]){", quoted(v->params),
            v->entry);
    for (size_t i = 0; i < k->param_names.count; i++) fprintf(out, "%d, ", v->param_values[i]);
    fprintf(out,
            "0},\n     .image_resources = gw_impl_resources_%zu_%zu, .cache = &gw_impl_caches_%zu[%zu],\n", m,
            number, m, 1 + number);
    if (built->scalar_symbol) fprintf(out, "     .scalar = &%s,\n", built->scalar_symbol);
    if (built->check_symbol) fprintf(out, "     .check = &%s,\n", built->check_symbol);
    if (built->vector_symbol) fprintf(out, "     .vector = %s,\n", built->vector_symbol);
    fprintf(
        out,
        "     .limits = {.group_size = {%u, %u, %u}, .max_group_size = {%u, %u, %u}, .max_group_items = %u, "
        ".subgroup_size = %u, .min_resident_groups = %u},\n",
        l->group_size[0], l->group_size[1], l->group_size[2], l->max_group_size[0], l->max_group_size[1],
        l->max_group_size[2], l->max_group_items, l->subgroup_size, l->min_resident_groups);
    const uint32_t *const item = v->work.per_item, *const group = v->work.per_group;
    fprintf(out, "     .work = {{%u, %u, %u}, {%u, %u, %u}},\n", item[0], item[1], item[2], group[0],
            group[1], group[2]);
    fprintf(out, "     .static_shared_bytes = %uU},\n", built->static_shared_bytes);
}

static const char *type_name(const argument *a)
{
    if (a->shown_type) return a->shown_type;
    char *const name = format_text("%s%s", a->type_before, a->type_after);
    if (ends_with(name, " ")) name[strlen(name) - 1] = '\0';
    return name;
}

static void write_argument(FILE *out, const argument *a)
{
    fprintf(out, "    {.name = \"%s\", .type = %s, .offset = %u, .bytes = %u, .alignment = %u, .flags = %u",
            a->name, quoted(type_name(a)), a->offset, a->bytes, a->alignment, a->flags);
    if (a->value_count) fputs(", .values = (const gw_value[]){", out);
    for (const gw_value *v = a->values; v != END_OF(a->values, a->value_count); v++)
        fprintf(out,
                "\n        {.name = %s, .offset = %" PRIu64 ", .bytes = %" PRIu64 ", .count = %" PRIu64
                ", .parts = %u, .kind = %u, .points_to_const = %u},",
                quoted(v->name), v->offset, v->bytes, v->count, v->parts, v->kind, v->points_to_const);
    fputs(a->value_count ? "}},\n" : "},\n", out);
}

static void write_kernel(FILE *out, size_t m, const kernel *k, const char *prefix, const cpu_code *cpu)
{
    const cpu_variant *const built = &cpu->variants[k->first_variant];
    for (size_t i = 0; i < k->variant_count; i++) {
        if (built[i].scalar_symbol) fprintf(out, "extern const gw_scalar_code %s;\n", built[i].scalar_symbol);
        if (built[i].check_symbol) fprintf(out, "extern const gw_check_code %s;\n", built[i].check_symbol);
        if (built[i].vector_symbol)
            fprintf(out, "extern const gw_vector_code %s[];\n", built[i].vector_symbol);
    }
    fprintf(out, "static const gw_variant gw_impl_variants_%s[] = {\n", k->name);
    for (size_t i = 0; i < k->variant_count; i++) write_variant(out, m, k, i, &built[i]);
    fprintf(out, "};\nstatic const gw_argument gw_impl_signature_%s[] = {\n", k->name);
    for (const argument *a = k->arguments; a != END_OF(k->arguments, k->argument_count); a++)
        write_argument(out, a);
    fputs(END_OF_TABLE, out);

    fprintf(out, "const gw_kernel %s%s_kernel = {\n", prefix, k->name);
    fprintf(out,
            "    .version = GW_DESCRIPTOR_VERSION, .line = %u, .name = %s, .module = &gw_impl_module_%zu,\n",
            k->where.line, quoted(name_for_users(k)), m);
    fprintf(out, "    .arguments = gw_impl_signature_%s, .argument_count = %zu, .argument_bytes = %u,\n",
            k->name, k->argument_count, k->argument_bytes);
    fprintf(out, "    .variants = gw_impl_variants_%s, .variant_count = %zu,\n", k->name, k->variant_count);
    fprintf(out, "    .param_count = %zu, .param_names = (const char *const[]){", k->param_names.count);
    for (size_t i = 0; i < k->param_names.count; i++) fprintf(out, "\"%s\", ", k->param_names.items[i]);
    fprintf(out, "%s, %s, \"%s\"}};\n", quoted(k->where.file), quoted(prefix), k->family ? k->family : "");
}

/* Gives its row of the module's list. */
static const char *write_grid_code(FILE *out, const kernel *k, size_t index, const cpu_code *cpu,
                                   size_t number)
{
    const cpu_variant *const built = &cpu->variants[k->first_variant + index];
    const char *starts = "", *sizes = "";
    for (size_t i = 0; i < built->shared_symbols.count; i++) {
        const char *const symbol = built->shared_symbols.items[i];
        fprintf(out, "extern __attribute__((visibility(\"hidden\"))) _Thread_local char %s[];\n", symbol);
        starts = format_text("%s    starts[%zu] = %s;\n", starts, i, symbol);
        sizes = format_text("%s%" PRIu64 ", ", sizes, built->shared[i].bytes);
    }
    fprintf(out, "static void gw_impl_find_shared_%zu(void **starts)\n{\n%s}\n", number, starts);
    return format_text(
        "    {&gw_impl_variants_%s[%zu], gw_impl_find_shared_%zu, (const uint64_t[]){%s0}, %zu, %" PRIu64
        "},\n",
        k->name, index, number, sizes, built->shared_symbols.count, built->private_bytes);
}

/* The modules of one file share these lists, so that any of them leads to all of its kernels. */
static size_t write_lists(FILE *out, const built_file *file, const char *prefix)
{
    string_list kernels = {0}, grids = {0};
    for (const built_module *m = file->modules; m < file->modules + file->count; m++) {
        for (const kernel *k = m->source.kernels; k != END_OF(m->source.kernels, m->source.kernel_count);
             k++) {
            list_add(&kernels, format_text("&%s%s_kernel, ", prefix, k->name));
            for (size_t i = 0; k->is_cooperative && i < k->variant_count; i++)
                list_add(&grids, write_grid_code(out, k, i, &m->cpu, grids.count));
        }
    }
    fprintf(out, "static const gw_grid_code gw_impl_grids[] = {\n%s" END_OF_TABLE, join_list(&grids, ""));
    fprintf(out, "static const gw_kernel *const gw_impl_kernels[] = {%s0};\n", join_list(&kernels, ""));
    return kernels.count;
}

static void write_variables(FILE *out, const options *o, const module *source)
{
    for (size_t i = 0; o->builds_scalar && i < source->variable_count; i++)
        fprintf(out, "extern __attribute__((visibility(\"hidden\"))) char %s[];\n",
                variable_on_host(source, source->variables[i].symbol));
    fputs("static const gw_variable gw_impl_variables[] = {\n", out);
    for (size_t i = 0; i < source->variable_count; i++) {
        const gw_variable *const v = &source->variables[i];
        fprintf(out, "    {.name = %s, .symbol = %s, .on_host = %s, .bytes = %" PRIu64 "},\n",
                quoted(v->name), quoted(v->symbol),
                o->builds_scalar ? variable_on_host(source, v->symbol) : "0", v->bytes);
    }
    fputs(END_OF_TABLE, out);
}

static void write_module(FILE *out, size_t m, const built_module *built, size_t kernel_count)
{
    const module *const source = &built->source;
    fprintf(out,
            "__attribute__((used)) static const gw_module gw_impl_module_%zu = {\n"
            "    .file = %s, .kernels = gw_impl_kernels, .kernel_count = %zu,\n"
            "    .images = gw_impl_images_%zu, .image_count = %zu, .cache = gw_impl_caches_%zu,\n"
            "    .variables = gw_impl_variables, .variable_count = %zu,\n"
            "    .variant_stride = sizeof(gw_variant), .flags = %d, .grids = gw_impl_grids, .id = \"%s\"};\n",
            m, quoted(source->path), kernel_count, m, built->images.count, m, source->variable_count,
            has_cooperative_kernel(source) ? GW_MODULE_HAS_GRIDS : 0, source->id);
}

/* `data` is assembly; see descriptor.h. */
static void write_note(FILE *out, int type, const char *data)
{
    fprintf(out, "__asm__(%s);\n",
            quoted(format_text(".pushsection .note.gridwork,\"a\",%%note\n.balign 4\n"
                               ".long %zu, 2f - 1f, %d\n.asciz \"" GW_NOTE_OWNER "\"\n.balign 4\n"
                               "1:\n%s2:\n.balign 4\n.popsection\n",
                               sizeof GW_NOTE_OWNER, type, data)));
}

/* By these the check device lists the kernels that never ran. */
static const char *variant_texts(const module *source)
{
    const char *texts = "";
    for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++)
        for (size_t i = 0; i < k->variant_count; i++)
            texts = format_text("%s.asciz %s, %s, %s\n", texts, quoted(source->path),
                                quoted(name_for_users(k)), quoted(k->variants[i].params));
    return texts;
}

static void write_descriptors(const char *path, const options *o, const built_file *file, const char *header)
{
    FILE *const out = create_file(path);
    /* The header comes first and alone, which shows that it stands on its own. */
    fprintf(out, "#include \"%s\"\n#include <gridwork/descriptor.h>\n", header);
    write_variables(out, o, &file->modules->source);
    for (size_t m = 0; m < file->count; m++) {
        const module *const source = &file->modules[m].source;
        write_images(out, m, source, &file->modules[m].images);
        fprintf(out, "static void *gw_impl_caches_%zu[%zu];\nstatic const gw_module gw_impl_module_%zu;\n", m,
                1 + source->variant_count, m);
        if (o->builds_check) write_note(out, GW_NOTE_VARIANTS, variant_texts(source));
        for (size_t i = 0; i < source->kernel_count; i++)
            write_kernel(out, m, &source->kernels[i], o->prefix, &file->modules[m].cpu);
    }
    const size_t kernel_count = write_lists(out, file, o->prefix);
    for (size_t m = 0; m < file->count; m++) write_module(out, m, &file->modules[m], kernel_count);
    write_note(out, GW_NOTE_MODULE, ".long gw_impl_module_0 - .\n");
    if (o->fortran_module)
        fprintf(out, "const gw_kernel *%s(int index) { return gw_impl_kernels[index]; }\n",
                kernel_finder(file));
    for (size_t i = 0; i < o->exported_modules.count; i++)
        fprintf(out, "GW_API const gw_module *const %s = &gw_impl_module_0;\n", o->exported_modules.items[i]);
    close_file(out, path);
}

const char *link_file(const options *o, const built_file *file, const char *header)
{
    const char *const path = workspace_path("descriptors.c"), *const linked = workspace_path("module.o");
    write_descriptors(path, o, file, header);
    string_list command = c_command(o, o->cc);
    list_extend(&command, &o->machine_flags);
    for (size_t i = 0; i < o->host_flags.count; i++)
        if (starts_with(o->host_flags.items[i], "-fvisibility=") ||
            starts_with(o->host_flags.items[i], "-fcf-protection"))
            list_add(&command, o->host_flags.items[i]);
    LIST_ADD(&command, "-w", "-fPIC", "-r", "-nostdlib", "-Wl,--build-id=none", path, "-o", linked);
    for (size_t m = 0; m < file->count; m++) list_extend(&command, &file->modules[m].cpu.objects);
    finish_compiler(
        process_start(&command, NULL),
        "a header that declares the types in a kernel's signature must compile on its own, as host code");
    /* Equal ids mean equal code, so one file may be built into two parts of a program. */
    for (size_t m = 0; m < file->count; m++) object_weaken(object_open(linked), file->modules[m].source.id);
    return linked;
}

const char *link_library(const options *o, const char *linked)
{
    const char *const library = workspace_path("module.so");
    string_list command = {0};
    list_add(&command, o->cc);
    list_extend(&command, &o->machine_flags);
    /* With several versions of a file loaded, each has to keep to its own symbols. */
    LIST_ADD(&command, "-shared", "-Wl,-Bsymbolic", linked, "-o", library, "-lm");
    finish_compiler(process_start(&command, NULL), NULL);
    return library;
}
