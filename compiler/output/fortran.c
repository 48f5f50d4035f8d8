/* Writes a Fortran module with each kernel's typed launch and tune, over bindings/fortran. */
#include "output/fortran.h"

#include "output/output.h"

#include <string.h>
#include <strings.h>

#define FROM_C "c_bool, c_double, c_float, c_int8_t, c_int16_t, c_int32_t, c_int64_t, c_ptr"
#define HALVES "gw_half, gw_bfloat16"
#define FROM_GRIDWORK HALVES ", gw_error, gw_launch, gw_queue, gw_tune_options"
/* No derived type may have these names. */
#define INTRINSIC_TYPES "integer real doubleprecision complex doublecomplex character logical"

enum { LAUNCH, TUNE, VERB_COUNT };
static const char *const verbs[VERB_COUNT] = {"launch", "tune"};

typedef struct procedure {
    const kernel *owner;
    const char *stem;    /* of NAME_launch and NAME_tune */
    fortran_type *types; /* of the arguments, or of their elements */
} procedure;

typedef struct writer {
    FILE *out;
    const char *name, *types_name; /* of the two modules */
    string_list imported;          /* the names that a procedure must not hide */
    string_list scope, stems;
    procedure *procedures;
    size_t count;
} writer;

const char *kernel_finder(const built_file *file)
{
    return format_text("gw_impl_%s_find", file->modules->source.id);
}

#define SAY(w, depth, ...) fputs(statement(depth, format_text(__VA_ARGS__)), (w)->out)

static bool is_array(const argument *a)
{
    return a->values->kind == GW_VALUE_POINTER;
}

static const char *claim_stem(writer *w, const char *prefix, const char *name)
{
    const char *const stem =
        claim_name(&w->stems, format_text("%s%s", prefix, name), MAX_FORTRAN_NAME - strlen("_launch"));
    for (int verb = 0; verb < VERB_COUNT; verb++)
        list_add(&w->scope, format_text("%s_%s", stem, verbs[verb]));
    return stem;
}

static void find_types(procedure *p, fortran_types *types)
{
    const kernel *const k = p->owner;
    types->suffix = k->family ? k->name + strlen(k->family) : "";
    p->types = allocate(k->argument_count, sizeof *p->types);
    for (size_t i = 0; i < k->argument_count; i++) {
        const argument *const a = &k->arguments[i];
        p->types[i] = is_array(a) && !a->values->parts ? (fortran_type){.declared = "type(*)"}
                                                       : type_in_fortran(types, a, is_array(a));
    }
}

/* The types have a module of their own, so that a procedure can give one another name. */
static void write_types(writer *w, const fortran_types *types)
{
    SAY(w, 0, "module %s", w->types_name);
    SAY(w, 1, "use, intrinsic :: iso_c_binding, only: " FROM_C);
    SAY(w, 1, "use gridwork, only: " HALVES);
    fputs("    implicit none\n    private\n", w->out);
    for (const derived_type *t = types->items; t != END_OF(types->items, types->count); t++)
        fprintf(w->out, "\n    type, bind(c), public :: %s\n%s    end type\n", t->name, t->components);
    fputs("end module\n\n", w->out);
}

/* Fortran picks by type and kind, which are the same for int and unsigned. */
static bool are_distinct(const procedure *a, const procedure *b)
{
    for (size_t i = 0; i < a->owner->argument_count; i++) {
        const char *const first = a->types[i].declared, *const second = b->types[i].declared;
        if (strcmp(first, second) != 0 && !strchr(first, '*') && !strchr(second, '*')) return true;
    }
    return false;
}

/* Of kernels that Fortran cannot tell apart, none is picked. */
static void write_generic(writer *w, const char *name, const char *stem)
{
    string_list stems = {0};
    for (const procedure *p = w->procedures; p < w->procedures + w->count; p++) {
        bool is_clear = p->owner->family && strcmp(p->owner->family, name) == 0;
        for (const procedure *other = w->procedures; other < w->procedures + w->count && is_clear; other++)
            if (other != p && other->owner->family && strcmp(other->owner->family, name) == 0)
                is_clear = are_distinct(p, other);
        if (is_clear) list_add(&stems, p->stem);
    }
    for (int verb = 0; verb < VERB_COUNT && stems.count; verb++) {
        fprintf(w->out, "\n    public :: %s_%s\n    interface %s_%s\n", stem, verbs[verb], stem, verbs[verb]);
        for (size_t i = 0; i < stems.count; i++)
            SAY(w, 2, "module procedure %s_%s", stems.items[i], verbs[verb]);
        SAY(w, 1, "end interface");
    }
}

static bool hides(const string_list *names, const char *type)
{
    for (size_t i = 0; type && i < names->count; i++)
        if (strcasecmp(names->items[i], type) == 0) return true;
    return false;
}

static void write_procedure(writer *w, const procedure *p, int verb)
{
    const kernel *const k = p->owner;
    const char *const name = format_text("%s_%s", p->stem, verbs[verb]);
    string_list scope = {0}, names = {0}, dummies = {0};
    list_extend(&scope, &w->imported);
    LIST_ADD(&scope, format_text("%s_launch", p->stem), format_text("%s_tune", p->stem));
    /* The kernel's names come first, so it is the procedure's own that give way. */
    for (size_t i = 0; i < k->argument_count; i++)
        list_add(&names, claim_name(&scope, k->arguments[i].name, MAX_FORTRAN_NAME));
    const char *own[] = {"queue", "launch", "options", "best", "error"};
    for (size_t i = 0; i < COUNT_OF(own); i++) own[i] = claim_name(&scope, own[i], MAX_FORTRAN_NAME);
    list_add_all(&dummies, own, verb == TUNE ? 4 : 2);
    const char *const leading = join_list(&dummies, ", ");
    list_extend(&dummies, &names);
    list_add(&dummies, own[4]);

    fputc('\n', w->out);
    SAY(w, 1, "subroutine %s( %s)", name, join_list(&dummies, ", "));
    for (size_t i = 0; i < k->argument_count; i++)
        if (hides(&dummies, p->types[i].derived))
            SAY(w, 2, "use %s, only: gw_impl_type_%zu => %s", w->types_name, i + 1, p->types[i].derived);
    SAY(w, 2, "type(gw_queue), intent(in) :: %s", own[0]);
    SAY(w, 2, "type(gw_launch), intent(in) :: %s", own[1]);
    if (verb == TUNE) SAY(w, 2, "type(gw_tune_options), intent(in) :: %s", own[2]);
    if (verb == TUNE) SAY(w, 2, "type(gw_launch), intent(inout) :: %s", own[3]);
    string_list steps = {0};
    for (size_t i = 0; i < k->argument_count; i++) {
        const argument *const a = &k->arguments[i];
        const char *const dummy = names.items[i];
        const bool is_written = is_array(a) && !a->values->points_to_const;
        SAY(w, 2, "%s, intent(%s), target :: %s%s",
            hides(&dummies, p->types[i].derived) ? format_text("type(gw_impl_type_%zu)", i + 1)
                                                 : p->types[i].declared,
            is_written ? "inout" : "in", dummy, is_array(a) ? "(..)" : "");
        const char *const passed =
            is_array(a) ? format_text("array(\"%s\", %s, .%s.)", dummy, dummy, is_written ? "true" : "false")
                        : format_text("value(%s)", dummy);
        list_add(&steps, statement(2, format_text("gw_impl_arguments(%zu) = gw_impl_%s", i + 1, passed)));
    }
    SAY(w, 2, "type(gw_error), intent(out), optional :: %s", own[4]);
    SAY(w, 2, "type(gw_impl_argument) :: gw_impl_arguments(%zu)", k->argument_count);
    fputs(join_list(&steps, ""), w->out);
    SAY(w, 2, "call gw_impl_%s(%s, \"%s\", gw_impl_find(%td_c_int32_t), gw_impl_arguments, %s)", verbs[verb],
        leading, name, p - w->procedures, own[4]);
    SAY(w, 1, "end subroutine");
}

static void write_declarations(writer *w, const built_file *file, const fortran_types *types)
{
    SAY(w, 0, "module %s", w->name);
    SAY(w, 1, "use, intrinsic :: iso_c_binding, only: " FROM_C);
    SAY(w, 1,
        "use gridwork, only: " FROM_GRIDWORK
        ", gw_impl_argument, gw_impl_array, gw_impl_launch, gw_impl_tune, gw_impl_value");
    if (types->count) SAY(w, 1, "use %s", w->types_name);
    fputs("    implicit none\n    private\n\n", w->out);
    for (size_t i = 0; i < types->count; i++) SAY(w, 1, "public :: %s", types->items[i].name);
    for (size_t i = 0; i < w->count; i++)
        SAY(w, 1, "public :: %s_launch, %s_tune", w->procedures[i].stem, w->procedures[i].stem);
    fprintf(w->out,
            "\n    interface\n        type(c_ptr) function gw_impl_find(index) bind(c, name=\"%s\")\n"
            "            import\n            integer(c_int32_t), value :: index\n        end function\n"
            "    end interface\n",
            kernel_finder(file));
}

void write_fortran_module(const char *path, const options *o, const built_file *file)
{
    writer w = {.out = create_file(path), .imported = split_text(FROM_C ", " FROM_GRIDWORK, ", ")};
    const char *const stem = claim_name(&(string_list){0}, format_text("%s%s", o->prefix, o->stem),
                                        MAX_FORTRAN_NAME - strlen("_gw_types"));
    w.name = format_text("%s_gw", stem);
    w.types_name = format_text("%s_gw_types", stem);
    LIST_ADD(&w.imported, w.name, w.types_name);
    w.scope = split_text(INTRINSIC_TYPES " gridwork iso_c_binding", " ");
    list_extend(&w.scope, &w.imported);
    list_add(&w.stems, "gw");

    string_list families = {0}, generics = {0};
    for (const built_module *m = file->modules; m < file->modules + file->count; m++) {
        for (const kernel *k = m->source.kernels; k != END_OF(m->source.kernels, m->source.kernel_count);
             k++) {
            if (k->family && list_add_once(&families, k->family))
                list_add(&generics, claim_stem(&w, o->prefix, k->family));
            const procedure next = {.owner = k, .stem = claim_stem(&w, o->prefix, k->name)};
            *APPEND(w.procedures, w.count) = next;
        }
    }
    fortran_types types = {.scope = &w.scope, .prefix = o->prefix};
    for (size_t i = 0; i < w.count; i++) find_types(&w.procedures[i], &types);

    fputs("! Generated by gwcc. Do not edit.\n", w.out);
    if (types.count) write_types(&w, &types);
    write_declarations(&w, file, &types);
    for (size_t i = 0; i < families.count; i++) write_generic(&w, families.items[i], generics.items[i]);
    fputs("\ncontains\n", w.out);
    for (size_t i = 0; i < w.count; i++)
        for (int verb = 0; verb < VERB_COUNT; verb++) write_procedure(&w, &w.procedures[i], verb);
    fputs("end module\n", w.out);
    close_file(w.out, path);
}
