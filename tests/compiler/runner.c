#include "runner.h"

#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *root;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_folder(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void)
{
    rmdir(root);
}

__attribute__((constructor)) static void enter_folder(void)
{
    const char *const parent = getenv("TMPDIR");
    root = mkdtemp(format_text("%s/gwcc tést XXXXXX", parent ? parent : "/tmp"));
    if (!root || chdir(root) != 0) abort();
    test_clean_up = empty_folder;
    atexit(remove_folder);
    setenv("LC_ALL", "C", 1);
    setenv("GW_DEVICE", "cpu", 1);
}

void put(const char *path, const char *text)
{
    mkdir(directory_of(path), 0700);
    write_file(path, text, strlen(text));
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t count_files(const char *folder)
{
    glob_t found;
    const size_t count = glob(format_text("%s/*", folder), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

process *start_words(const char *const *words)
{
    string_list command = {0};
    while (*words) list_add(&command, *words++);
    return process_start(&command, NULL);
}

const char *expect_success(const char *file, int line, process_result result)
{
    if (!result.succeeded) test_fail(file, line, "the command failed:\n%s", result.output);
    return result.output;
}

const char *expect_failure(const char *file, int line, process_result result)
{
    if (result.succeeded) test_fail(file, line, "the command succeeded:\n%s", result.output);
    return result.output;
}

void link_program(const char *objects)
{
    if (ends_with(LIBRARY, ".a")) test_skip("only CMake knows what the static library needs");
    string_list command = {0};
    const string_list more = split_text(format_text("%s %s", objects, SANITIZERS), " ");
    LIST_ADD(&command, C_COMPILER, "-I", INCLUDE_FOLDER, "main.c", "-o", "program");
    list_extend(&command, &more);
    LIST_ADD(&command, LIBRARY, "-lm", format_text("-Wl,-rpath,%s", directory_of(LIBRARY)));
    expect_success(__FILE__, __LINE__, process_wait(process_start(&command, NULL)));
}

void need_program(const char *name)
{
    if (!program_exists(name)) test_skip("%s is not installed", name);
}
