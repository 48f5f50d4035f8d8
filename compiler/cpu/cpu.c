/* Runs the compilers of all three kinds of code side by side, and readies their objects to be linked. */
#include "cpu/engines.h"

#include "support/workspace.h"

#include <string.h>

/* Checks that the module is also C++ that GPU compilers take. NULL where there is no C++ compiler. */
static process *start_cxx_check(const options *o, const module *source)
{
    if (!o->cxx || o->spelling != SPELLING_GRIDWORK) return NULL;
    const char *const path = workspace_path("as_cxx.cpp");
    FILE *const out = create_file(path);
    /* Each is an error in nvcc, and only a warning in the compiler at hand. */
    fputs("#ifdef __clang__\n"
          "#pragma clang diagnostic error \"-Wreorder-init-list\"\n"
          "#pragma clang diagnostic error \"-Wwritable-strings\"\n"
          "#endif\n",
          out);
    fputs(source->text, out);
    close_file(out, path);

    const string_list preprocessor = preprocessor_flags(o, "-isystem");
    string_list command = {0};
    LIST_ADD(&command, o->cxx, "-std=c++17", "-fsyntax-only", "-Werror=narrowing", "-Werror=pointer-arith",
             path);
    /* Leaves out libstdc++'s special functions, which C cannot name and which take half of the time. */
    list_add(&command, "-D_GLIBCXX_BITS_SPECFUN_H");
    list_extend(&command, &preprocessor);
    return process_start(&command, NULL);
}

/* The symbols of a ported file's variables, its static locals and instances of templates among them. Only the
 * scalar engine's object tells those from shared data, which is thread-local there. */
static string_list find_statics(const char *scalar_object)
{
    size_t count = 0;
    const writable_variable *const variables = object_writable_variables(object_open(scalar_object), &count);
    string_list symbols = {0};
    for (size_t i = 0; i < count; i++) list_add(&symbols, variables[i].name);
    return symbols;
}

/* A ported file's functions are not static, so each would meet its namesakes in the other engines' objects,
 * in other files and in the host. Only the variables are to meet, and only among the engines. */
static void keep_apart(const module *source, const string_list *statics, const char *object_path,
                       size_t engine)
{
    object *const file = object_open(object_path);
    string_list names = object_linked_names(file);
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.items[i];
        if (!name || strstr(name, source->id)) continue;
        names.items[i] = list_contains(statics, name)
                             ? variable_on_host(source, name)
                             : format_text("gw_impl_%s_%zu_%s", source->id, engine, name);
    }
    object_rename(file, &names);
    object_weaken(file, source->id);
}

cpu_code start_cpu_code(const options *o, const module *source)
{
    cpu_code code = {.variants = allocate(source->variant_count, sizeof *code.variants)};
    const char *const unit = write_unit(source, &scalar_unit);
    const char *const object_path = workspace_path("scalar.o"), *const bitcode = workspace_path("vector.bc");
    const cpu_compiler compiler = choose_cpu_compiler(o, source);
    process *const as_cxx = start_cxx_check(o, source);
    process *const vector = o->builds_vector && source->kernel_count
                                ? start_bitcode_compile(o, &compiler, source, bitcode)
                                : NULL;
    check_compile check = {0};
    if (o->builds_check && source->kernel_count) check = start_check_compile(o, &compiler);
    process *const scalar = start_scalar_compile(o, &compiler, &o->host_flags, unit, object_path);

    /* Only the first compiler to object is heard, and only one compiler's warnings. A whole program's source
     * has passed already, so its scalar code may build beside the vectorizer. */
    const char *const warnings = source->device_code ? "" : finish_compiler(scalar, NULL);
    if (as_cxx)
        finish_compiler(as_cxx,
                        "GPU compilers read kernels as C++, so a kernel file must be valid C and C++");
    if (vector) finish_compiler(vector, "clang, which builds the vector engine's code, refused this");
    print_diagnostics(warnings);

    if (check.step) continue_check_compile(o, &check);
    if (o->builds_scalar) list_add(&code.objects, object_path);
    if (vector) add_vector_code(o, &compiler, source, bitcode, &code);
    finish_compiler(scalar, NULL);
    if (o->builds_scalar) add_scalar_code(o, &compiler, source, unit, object_path, &code);
    if (o->spelling != SPELLING_GRIDWORK && o->builds_scalar) code.statics = find_statics(object_path);
    if (check.step) add_check_code(o, &check, &code);
    return code;
}

void finish_cpu_code(const options *o, const module *source, cpu_code *code)
{
    for (const vectorizer_part *part = code->underway; part; part = part->next) {
        fputs(process_finish(part->builder), stderr);
        list_add(&code->objects, part->object_path);
    }
    for (size_t i = 0; o->spelling != SPELLING_GRIDWORK && i < code->objects.count; i++)
        keep_apart(source, &code->statics, code->objects.items[i], i);
}
