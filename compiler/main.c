/* gwcc compiles one kernel file for every target. This is the whole pipeline, but for whole programs. */
#include "c/reader.h"
#include "cpu/cpu.h"
#include "cuda/driver/driver.h"
#include "cuda/driver/search_paths.h"
#include "gpu/images.h"
#include "gwcc_config.h"
#include "output/output.h"
#include "port/port.h"
#include "support/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static built_module build(const options *o, module source)
{
    built_module built = {.source = source, .cpu = start_cpu_code(o, &source)};
    built.images = build_gpu_images(o, &source);
    finish_cpu_code(o, &source, &built.cpu);
    return built;
}

static const listed_type *type_underway;

static void name_type_that_failed(void)
{
    const listed_type *const type = type_underway;
    if (type)
        fprintf(stderr, "%s:%u: note: where %s is %s\n", type->where.file, type->where.line, type->name,
                type->spelling);
}

static const char *path_aside(const listed_type *type, const char *path)
{
    return workspace_path("%s-type.%s", type->suffix, base_name(path));
}

/* The next type's build uses the same names in the workspace. */
static void set_files_aside(const listed_type *type, built_module *built)
{
    DIR *const folder = opendir(workspace_folder());
    if (!folder) fail("cannot read %s: %s", workspace_folder(), strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *const name = entry->d_name;
        if (name[0] != '.' && !strstr(name, "-type.") &&
            rename(workspace_path("%s", name), path_aside(type, name)) != 0)
            fail("cannot rename %s: %s", name, strerror(errno));
    }
    closedir(folder);
    for (size_t i = 0; i < built->cpu.objects.count; i++)
        built->cpu.objects.items[i] = path_aside(type, built->cpu.objects.items[i]);
    for (size_t i = 0; i < built->images.count; i++)
        built->images.items[i].path = path_aside(type, built->images.items[i].path);
}

static built_file build_each_type(options *o, const listed_type *types, size_t count)
{
    const built_file file = {allocate(count, sizeof *file.modules), count};
    const options common = *o;
    atexit(name_type_that_failed);
    for (size_t i = 0; i < count; i++) {
        built_module *const built = &file.modules[i];
        type_underway = &types[i];
        *o = options_for_type(&common, &types[i]);
        scan *const scanned = scan_file(o, o->source);
        *built = build(o, read_gridwork_file(o, scanned, &types[i]));
        spell_for_host(o, scanned, &types[i], &built->source);
        built->layout_checks = layout_checks(o, &built->source);
        set_files_aside(&types[i], built);
    }
    type_underway = NULL;
    return file;
}

static built_file build_file(options *o)
{
    scan *const scanned = o->spelling == SPELLING_GRIDWORK ? scan_file(o, o->source) : NULL;
    size_t type_count = 0;
    const listed_type *const types = scanned ? read_type_list(scanned, &type_count) : NULL;
    if (types) return build_each_type(o, types, type_count);

    built_module *const built = allocate(1, sizeof *built);
    *built = build(o, scanned ? read_gridwork_file(o, scanned, NULL) : read_ported_file(o));
    built->layout_checks = layout_checks(o, &built->source);
    return (built_file){built, 1};
}

int main(int argc, char **argv)
{
#if GW_HAVE_LLVM
    hide_toolkit();
    if (argc > 1 && strcmp(argv[1], "--toolkit") == 0) return run_toolkit_compiler(argc - 2, argv + 2);
#endif
    options o = parse_options(argc, argv);
    read_source_text(o.source); /* to say what is wrong with it more plainly than a compiler would */
    workspace_open(o.stem, o.temps_folder);

    const built_file file = build_file(&o);
    write_output(&o, &file);
    return EXIT_SUCCESS;
}
