/* The pipeline for a whole program's file. From its device code on, that is a kernel file's. */
#include "cuda/compile.h"

#include "cpu/cpu.h"
#include "cuda/front_end.h"
#include "cuda/modules.h"
#include "gpu/images.h"
#include "host_compilers.h"
#include "object.h"
#include "output/output.h"
#include "support/workspace.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Relocatable code is this, the file's id, its spelling and its size on one line, and then its bitcode. A
 * search finds it in objects and archives alike, and the linker leaves it out of programs. */
static const char relocatable_mark[] = "\177Gridwork device code 1 ";

/* The units that stand between the device code and each engine are C, which clang compiles. */
static options read_settings(const program_job *job)
{
    string_list arguments = {0}, backends = {0};
    list_add(&backends, "cpu");
    for (size_t i = 0; i < job->gwcc_flags.count; i++) {
        if (starts_with(job->gwcc_flags.items[i], "--cuda-arch")) list_add(&backends, "cuda");
        if (starts_with(job->gwcc_flags.items[i], "--hip-arch")) list_add(&backends, "hip");
    }
    LIST_ADD(&arguments, "gwcc", "--backends", join_list(&backends, ","), "-o", "/dev/null", "--header",
             "/dev/null", "unit.gw.c");
    if (job->forbids_contraction) list_add(&arguments, "--fp-contract=off");
    list_extend(&arguments, &job->gwcc_flags);
    options o = parse_options((int)arguments.count, (char **)arguments.items);
    if (!o.clang) fail("whole programs need clang, which is missing");
    o.source = job->source ? job->source : job->object;
    o.cc = o.unit_compiler = o.clang;
    o.cxx = NULL;
    if (job->source) read_file(job->source, NULL); /* to say plainly if it cannot be read */
    workspace_open(base_name(o.source), o.temps_folder);
    return o;
}

static const char *id_of(const char *text)
{
    return format_text("%016" PRIx64,
                       gw_impl_fnv1a(GW_IMPL_FNV64_BASIS, GW_IMPL_FNV64_PRIME, text, strlen(text)));
}

/* Differs between any two files of a program, and between two builds of one file with other macros or
 * headers. */
static const char *file_id(const program_job *job, const char *device_code)
{
    size_t bytes = 0;
    const char *const code = read_file(device_code, &bytes);
    return id_of(format_text("%s %s %s %d %" PRIx64, real_path(job->source),
                             join_list(&job->language_flags, " "), join_list(&job->gwcc_flags, " "),
                             job->is_hip,
                             gw_impl_fnv1a(GW_IMPL_FNV64_BASIS, GW_IMPL_FNV64_PRIME, code, bytes)));
}

static const char *module_symbol(const char *id)
{
    return format_text("gw_impl_linked_device_code_%s", id);
}

static void deliver(const char *result, const program_job *job)
{
    workspace_stage(result, job->object);
    workspace_commit();
}

/* `host` makes host.o, which joins the result, or is NULL. */
static const char *build_module(const options *o, const module *source, process *host)
{
    cpu_code cpu = start_cpu_code(o, source);
    const gpu_images images = build_gpu_images(o, source);
    finish_cpu_code(o, source, &cpu);
    if (host) {
        finish_compiler(host, NULL);
        list_add(&cpu.objects, workspace_path("host.o"));
    }
    const built_file file = {&(built_module){*source, cpu, images, NULL}, 1};
    write_header(workspace_path("descriptors.h"), &file, &source->type_headers, "");
    return link_file(o, &file, "descriptors.h");
}

static const char *embedding(const program_job *job, const char *id, const char *bitcode)
{
    size_t bytes = 0;
    read_file(bitcode, &bytes);
    return format_text(".pushsection .gridwork.device,\"e\"\n.ascii %s\n.incbin %s\n.popsection\n",
                       quoted(format_text("%s%s %d %zu\n", relocatable_mark, id, job->is_hip, bytes)),
                       quoted(bitcode));
}

void compile_program_file(const program_job *job)
{
    options o = read_settings(job);
    const char *const result = workspace_path("host.o");
    const char *const host_code = workspace_path("host.bc"), *device_code = workspace_path("device.bc");
    run_both_passes(&o, job, host_code, device_code);
    const char *const id = file_id(job, device_code);
    if (job->is_relocatable) rename_statics(device_code, id);
    const host_registration file = {module_symbol(id), id, device_code, job->is_hip,
                                    job->is_relocatable ? embedding(job, id, device_code) : ""};
    const bool has_symbols = register_host_code(host_code, &file);
    process *const host = start_host_object(&o, job, host_code, result);
    if (job->is_relocatable || !has_symbols) {
        finish_compiler(host, NULL);
        deliver(result, job);
        return;
    }
    const module source =
        read_device_code(&(string_list){&device_code, 1}, job->source, id, job->is_hip, o.debug_info);
    list_add(&o.exported_modules, file.module_symbol);
    deliver(build_module(&o, &source, host), job);
}

void preprocess_program_file(const program_job *job, const char *action)
{
    const options o = read_settings(job);
    string_list command = host_pass_command(&o, job);
    const char *const output = workspace_path("output");
    LIST_ADD(&command, action, "-o", output);
    fputs(process_finish(process_start(&command, NULL)), stderr);
    if (!real_path(output)) return; /* -MF named another file */
    if (job->object)
        deliver(output, job);
    else
        fputs(read_file(output, NULL), stdout);
}

typedef struct relocatable_code {
    string_list ids, bitcodes;
    bool is_hip;
} relocatable_code;

static void collect(const char *path, relocatable_code *found)
{
    size_t size = 0;
    const char *const data = read_file(path, &size), *const end = data + size;
    Elf64_Ehdr head = {0};
    if (size > sizeof head) memcpy(&head, data, sizeof head);
    const bool is_object = starts_with(data, ELFMAG) && head.e_type == ET_REL;
    if (!is_object && !starts_with(data, "!<arch>\n")) return;
    for (const char *at = data;
         (at = memmem(at, (size_t)(end - at), relocatable_mark, strlen(relocatable_mark)));) {
        at += strlen(relocatable_mark);
        const size_t length = strcspn(at, "\n");
        const string_list fields = split_text(copy_text(at, length), " ");
        const size_t bytes = fields.count == 3 ? strtoul(fields.items[2], NULL, 10) : SIZE_MAX;
        if (bytes >= (size_t)(end - at) - length) fail("the device code in %s is damaged", path);
        at += length + 1;
        if (!list_add_once(&found->ids, fields.items[0])) continue;
        found->is_hip |= strcmp(fields.items[1], "1") == 0;
        list_add(&found->bitcodes, workspace_path("part_%zu.bc", found->ids.count));
        write_file(found->bitcodes.items[found->bitcodes.count - 1], at, bytes);
    }
}

void link_device_code(const program_job *job, const string_list *inputs)
{
    options o = read_settings(job);
    relocatable_code found = {0};
    for (size_t i = 0; i < inputs->count; i++) collect(inputs->items[i], &found);
    if (!found.ids.count) {
        string_list command = {0};
        LIST_ADD(&command, o.clang, "-c", "-x", "c", "/dev/null", "-o", workspace_path("empty.o"));
        process_finish(process_start(&command, NULL));
        deliver(workspace_path("empty.o"), job);
        return;
    }
    for (size_t i = 0; i < found.ids.count; i++)
        list_add(&o.exported_modules, module_symbol(found.ids.items[i]));
    const module source = read_device_code(&found.bitcodes, NULL, id_of(join_list(&found.ids, " ")),
                                           found.is_hip, o.debug_info);
    const char *const result = build_module(&o, &source, NULL);
    /* A library's device code may be linked both on its own and with a program. */
    object_weaken(object_open(result), module_symbol(""));
    deliver(result, job);
}
