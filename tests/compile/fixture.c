#include "fixture.h"

#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *folder;

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void leave_folder(void)
{
    if (folder && chdir("/") == 0) nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
    unsetenv("GW_COMPILE_CACHE_MIB");
    unsetenv("GW_GWCC");
}

gw_device *enter_folder(void)
{
    test_clean_up = leave_folder;
    folder = mkdtemp(format_text("%s/a b;$c-XXXXXX", SCRATCH));
    CHECK(folder && chdir(folder) == 0);
    CHECK(mkdir("tmp", 0777) == 0 && setenv("TMPDIR", "tmp", 1) == 0);
    setenv("XDG_CACHE_HOME", format_text("%s/cache", folder), 1);
    return gw_device_find("cpu,engine=scalar,threads=1");
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

string_list files_in(const char *folder_path)
{
    string_list paths = {0};
    glob_t found;
    if (glob(format_text("%s/*", folder_path), 0, NULL, &found) != 0) return paths;
    for (size_t i = 0; i < found.gl_pathc; i++) list_add(&paths, format_text("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

int run_kernel(gw_device *device, const gw_program *program, const char *name)
{
    gw_queue *const queue = gw_queue_create(device, NULL);
    int *out = gw_alloc(device, sizeof *out), value = -1;
    gw_launch_with(queue, gw_program_kernel(program, name), (gw_launch){.global_size = GW_DIM(1)},
                   (void *[]){&out}, 1);
    gw_copy(queue, &value, out, sizeof value);
    gw_free(out);
    CHECK_OK(gw_queue_destroy(queue));
    return value;
}

int answer_of(gw_device *device, const char *source, const gw_compile_options *options, bool is_cached)
{
    gw_program *const program = gw_program_compile(device, source, options);
    CHECK_MSG(program, "%s", gw_last_error());
    const bool was_cached = gw_program_was_cached(program);
    const int value = run_kernel(device, program, "answer");
    CHECK_OK(gw_program_destroy(program));
    CHECK_MSG(was_cached == is_cached, "it was%s cached: %s", was_cached ? "" : " not", gw_compile_log());
    return value;
}
