#include "host_compilers.h"

#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>

static bool is_gridwork_folder(const options *o, const char *folder)
{
    const char *const real = real_path(format_text("%s/gridwork", folder));
    return real && strcmp(directory_of(real), o->include_folder) == 0;
}

string_list preprocessor_flags(const options *o, const char *system_flag)
{
    string_list flags = {0};
    list_add(&flags, "-D_DEFAULT_SOURCE"); /* for M_PI and its kin, which GPU compilers have */
    list_extend(&flags, &o->definitions);
    /* Ahead of the user's folders, among which may be a vendor's. */
    for (size_t i = 0; i < o->stand_in_folders.count; i++)
        list_add(&flags, format_text("-I%s", o->stand_in_folders.items[i]));
    for (size_t i = 0; i < o->include_folders.count; i++)
        if (!is_gridwork_folder(o, o->include_folders.items[i]))
            list_add(&flags, format_text("-I%s", o->include_folders.items[i]));
    list_add(&flags, format_text("%s%s/gridwork/kernel/libc", system_flag, o->include_folder));
    /* Naming /usr/include would put it before the C++ library, whose #include_next needs it last. */
    if (strcmp(o->include_folder, "/usr/include") != 0)
        list_add(&flags, format_text("%s%s", system_flag, o->include_folder));
    for (size_t i = 0; i < o->system_folders.count; i++)
        list_add(&flags, format_text("%s%s", system_flag, o->system_folders.items[i]));
    return flags;
}

static string_list command_in(const char *standard, const options *o, const char *compiler)
{
    const string_list preprocessor = preprocessor_flags(o, "-isystem");
    string_list command = {0};
    LIST_ADD(&command, compiler, standard);
    if (o->is_of_string) list_add(&command, format_text("-fdebug-prefix-map=%s=.", real_path(".")));
    list_add(&command, format_text("-ffile-prefix-map=%s=gwcc", workspace_folder()));
    list_extend(&command, &preprocessor);
    return command;
}

string_list c_command(const options *o, const char *compiler)
{
    return command_in("-std=c11", o, compiler);
}

string_list unit_command(const options *o, const char *compiler)
{
    if (o->spelling == SPELLING_GRIDWORK) return c_command(o, compiler);
    string_list command = command_in("-std=gnu++17", o, compiler);
    /* The code needs no C++ library, and may do what nvcc only warns of. */
    LIST_ADD(&command, "-x", "c++", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics",
             "-fvisibility=hidden", "-w", "-Wno-narrowing");
    return command;
}

static bool starts_message(const char *line)
{
    return line[0] != ' ' && (strstr(line, " error: ") || strstr(line, " warning: "));
}

/* For all of a run, which builds a file once for each of its GW_TYPES. */
static string_list messages_given;

void warn_once(const char *message)
{
    if (list_add_once(&messages_given, message)) fputs(message, stderr);
}

void print_diagnostics(const char *output)
{
    const string_list lines = split_text(output, "\n");
    string_list kept = {0};
    bool is_repeat = false, has_news = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *const line = lines.items[i];
        if (starts_message(line)) is_repeat = !list_add_once(&messages_given, line);
        has_news |= starts_message(line) && !is_repeat;
        const bool is_count = line[0] != ' ' && ends_with(line, " generated.");
        const bool names_copy = strstr(line, ": In function ") && strstr(line, "gw_impl_");
        if (!is_repeat && !is_count && !names_copy) list_add(&kept, line);
    }
    for (size_t i = 0; (has_news || !is_repeat) && i < kept.count; i++)
        fprintf(stderr, "%s\n", kept.items[i]);
}

const char *finish_compiler(process *compiler, const char *note)
{
    const process_result result = process_wait(compiler);
    if (result.succeeded || !*result.output) return process_finish(compiler);
    print_diagnostics(result.output);
    if (note) fprintf(stderr, "gwcc: note: %s\n", note);
    exit(EXIT_FAILURE);
}
