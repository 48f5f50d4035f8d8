#include "child.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <gridwork/backend.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

path_text gw_compile_find_program(const char *name)
{
    if (strchr(name, '/')) return gw_compile_path("%s", name);
    for (const char *folder = secure_getenv("PATH"); folder && *folder; folder += strspn(folder, ":")) {
        const int length = (int)strcspn(folder, ":");
        const path_text path = gw_compile_path("%.*s/%s", length, folder, name);
        if (*folder == '/' && access(path.text, X_OK) == 0) return path;
        folder += length;
    }
    return (path_text){""};
}

/* Found at loading, as the library's name may be relative to a folder that the program then leaves. */
static path_text own_file;

__attribute__((constructor)) static void find_own_file(void)
{
    Dl_info self;
    if (!dladdr(&own_file, &self) || !realpath(self.dli_fname, own_file.text)) own_file.text[0] = '\0';
}

path_text gw_compile_gwcc(void)
{
    path_text real;
    const char *const named = secure_getenv("GW_GWCC");
    if (named && *named)
        return strchr(named, '/') && realpath(named, real.text) ? real : gw_compile_path("%s", named);
    static const char *const folders[] = {GWCC_FOLDERS};
    const char *const slash = strrchr(own_file.text, '/');
    for (size_t i = 0; slash && i < sizeof folders / sizeof *folders; i++) {
        const path_text path =
            gw_compile_path("%.*s/%s/gwcc", (int)(slash - own_file.text), own_file.text, folders[i]);
        if (realpath(path.text, real.text)) return real;
    }
    return (path_text){"gwcc"};
}

gw_status gw_compile_make_folder(path_text *folder)
{
    const char *parent = secure_getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    if (realpath(parent, folder->text)) {
        *folder = gw_compile_path("%s/gridwork-XXXXXX", folder->text);
        if (mkdtemp(folder->text)) return GW_OK;
    }
    return gw_fail(GW_ERROR_INVALID, "cannot make a temporary folder in %s: %s", parent, strerror(errno));
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void gw_compile_remove_folder(const char *folder)
{
    nftw(folder, remove_file, 2, FTW_DEPTH | FTW_PHYS);
}

static int spawn(const char *folder, const char *program, char *const *command, char *const *environment,
                 const char *output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    /* The caller may block or ignore signals, such as SIGCHLD, that compilers need. */
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    const int error = posix_spawn(child, program, &actions, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

gw_status gw_compile_run(const char *folder, span words, const char *output, int *ending)
{
    size_t word_count = 0, setting_count = 0;
    for (size_t i = 0; i < words.bytes; i++) word_count += words.data[i] == '\0';
    while (environ && environ[setting_count]) setting_count++;
    char **const command = calloc(word_count + setting_count + 3, sizeof *command);
    if (!command) return gw_fail(GW_ERROR_MEMORY, "out of host memory while starting gwcc");
    char **next = command;
    for (const char *word = words.data; word < words.data + words.bytes; word += strlen(word) + 1)
        *next++ = (char *)word;
    /* So the compilers' own files go with the folder, even where they are killed. */
    path_text temporary = gw_compile_path("TMPDIR=%s", folder);
    char **const environment = ++next;
    *next++ = temporary.text;
    for (size_t i = 0; i < setting_count; i++)
        if (strncmp(environ[i], "TMPDIR=", strlen("TMPDIR=")) != 0) *next++ = environ[i];

    pid_t child = 0;
    const int error =
        spawn(folder, gw_compile_find_program(words.data).text, command, environment, output, &child);
    free(command);
    if (error)
        return gw_fail(
            GW_ERROR_IMAGE,
            "the program is not in the cache, and %s cannot be run to build it: %s; GW_GWCC can name another",
            words.data, strerror(error));
    *ending = 0;
    while (waitpid(child, ending, 0) < 0 && errno == EINTR) continue;
    return GW_OK;
}
