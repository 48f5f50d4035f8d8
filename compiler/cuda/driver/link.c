#include "link.h"

#include "flags.h"
#include "steps.h"
#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *library_flag(const request *r)
{
    return format_text("-L%s/lib64", r->root);
}

static string_list library_folders(const request *r)
{
    string_list folders = {0};
    for (const input *in = r->inputs; in < END_OF(r->inputs, r->input_count); in++)
        if (in->kind == INPUT_LINKER_FLAG && starts_with(in->text, "-L")) list_add(&folders, in->text + 2);
    const char *const path = getenv("LIBRARY_PATH");
    const string_list more = split_text(path ? path : "", ":");
    list_extend(&folders, &more);
    return folders;
}

/* The archive that -lNAME stands for, or NULL. */
static const char *find_archive(const string_list *folders, const char *name)
{
    for (size_t i = 0; i < folders->count; i++) {
        const char *const folder = folders->items[i];
        if (access(format_text("%s/lib%s.so", folder, name), F_OK) == 0) return NULL;
        const char *const path =
            *name == ':' ? format_text("%s/%s", folder, name + 1) : format_text("%s/lib%s.a", folder, name);
        if (access(path, F_OK) == 0) return path;
    }
    return NULL;
}

static string_list linked_files(const request *r)
{
    const string_list folders = library_folders(r);
    string_list files = {0};
    for (const input *in = r->inputs; in < END_OF(r->inputs, r->input_count); in++) {
        const char *file = in->text;
        if (starts_with(file, "-l")) file = find_archive(&folders, file + 2);
        const char *const real = file ? real_path(file) : NULL;
        if (real && (in->kind == INPUT_LINKER_FILE || ends_with(real, ".a"))) list_add_once(&files, real);
    }
    return files;
}

/* Objects and archives alike hold the names of their sections as plain text. */
static bool any_holds_device_code(const string_list *files)
{
    static const char section[] = ".gridwork.device";
    for (size_t i = 0; i < files->count; i++) {
        if (ends_with(files->items[i], ".so") || strstr(base_name(files->items[i]), ".so.")) continue;
        size_t size = 0;
        const char *const data = read_file(files->items[i], &size);
        if (memmem(data, size, section, sizeof section)) return true;
    }
    return false;
}

static void link_device(const request *r, const string_list *files, const char *object)
{
    if (fork_step(r)) {
        program_job job = job_for(r);
        job.object = object;
        link_device_code(&job, files);
        exit(EXIT_SUCCESS);
    }
    finish_steps();
}

static void make_archive(const request *r, const char *output)
{
    string_list command = {0};
    LIST_ADD(&command, r->archiver ? r->archiver : "ar", "qcs", output);
    for (const input *in = r->inputs; in < END_OF(r->inputs, r->input_count); in++)
        if (in->kind == INPUT_LINKER_FILE) list_add(&command, in->text);
    if (!r->is_dry_run) unlink(output);
    start_command(r, &command);
}

static bool is_toolkit_library(const request *r, const input *in)
{
    if (!starts_with(in->text, "-l"))
        return in->kind == INPUT_LINKER_FILE && starts_with(in->text, format_text("%s/lib", r->root));
    const char *const stem = format_text("%s/lib64/lib%s", r->root, in->text + 2);
    return real_path(format_text("%s.so", stem)) || real_path(format_text("%s.a", stem));
}

static bool is_blas(const input *in)
{
    const char *const name = base_name(in->text);
    return strstr(name, "cublas") || strstr(name, "hipblas");
}

/* The toolkit's libraries would leave the runtime's whole path in the program. Its name and a run path let
 * the program move to another machine. CMake copies the -l flags that it sees here into links of its own,
 * which get no run path, so the name is in a form that it passes over, and the usual library follows, unused.
 */
static void add_runtime(const request *r, bool with_blas, string_list *command)
{
    const char *const folder = directory_of(directory_of(r->root));
    /* A linker with a sysroot, as conda's is, looks for the run path inside that. */
    LIST_ADD(command, "-Xlinker", "-rpath-link", "-Xlinker", folder);
    LIST_ADD(command, format_text("-L%s/libexec", r->root), "-Xlinker", "-rpath", "-Xlinker", folder,
             "-Wl,--library=gridwork_runtime", "-Wl,--push-state,--as-needed");
    if (with_blas) list_add(command, "-Wl,--library=gridwork_blas");
    LIST_ADD(command, r->is_hip ? "-lamdhip64" : "-lcudart_static", "-Wl,--pop-state");
}

static void link_host(const request *r, const char *device_object, const char *output)
{
    string_list command = host_command(r, INPUT_LINKER_FILE);
    if (r->is_hip && r->is_verbose) list_add(&command, "-v"); /* CMake reads the linker's command */
    list_add(&command, library_flag(r));
    /* nvcc takes libraries and objects in any order. */
    if (!r->is_hip) list_add(&command, "-Wl,--start-group");
    if (device_object) list_add(&command, device_object);
    bool needs_runtime = !r->omits_runtime, needs_blas = false;
    for (const input *in = r->inputs; in < END_OF(r->inputs, r->input_count); in++) {
        if (is_toolkit_library(r, in))
            needs_runtime = true, needs_blas |= is_blas(in);
        else
            list_add(&command, in->text);
    }
    if (needs_runtime) add_runtime(r, needs_blas, &command);
    if (!r->is_hip) LIST_ADD(&command, "-lrt", "-lpthread", "-ldl", "-Wl,--end-group");
    /* -ccbin may name gcc, which adds no C++ library. */
    if (r->host_compiler && !strstr(base_name(command.items[0]), "++")) list_add(&command, "-lstdc++");
    LIST_ADD(&command, "-o", output);
    start_command(r, &command);
}

void link_inputs(const request *r)
{
    const char *const usual = r->goal == GOAL_ARCHIVE       ? "a.a"
                              : r->goal == GOAL_DEVICE_LINK ? "a_dlink.o"
                                                            : "a.out";
    const char *const output =
        r->output ? r->output : format_text("%s/%s", r->output_folder ? r->output_folder : ".", usual);
    const string_list files = linked_files(r);
    if (r->goal == GOAL_ARCHIVE) {
        make_archive(r, output);
    } else if (r->goal == GOAL_DEVICE_LINK) {
        link_device(r, &files, output);
    } else {
        const bool links_device = !r->skips_device_link && any_holds_device_code(&files);
        const char *const device_object = links_device ? workspace_path("device_link.o") : NULL;
        if (links_device) link_device(r, &files, device_object);
        link_host(r, device_object, output);
    }
    finish_steps();
    if (r->goal == GOAL_RUN) run_program(r, output);
}

void run_program(const request *r, const char *path)
{
    string_list command = {0};
    list_add(&command, strchr(path, '/') ? path : format_text("./%s", path));
    list_extend(&command, &r->run_arguments);
    start_command(r, &command);
    finish_steps();
}
