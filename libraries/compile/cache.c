/* An entry is one file, put in place by a rename: the shared library, and behind it, where the loader does
 * not look, the key, the inputs with their fingerprints, the compiler's messages and a footer. */
#include "cache.h"

#include "child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <gridwork/backend.h>
#include <gridwork/internal/input_list.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_MIB = 256, MIB_SHIFT = 20 };
enum { LIBRARY, KEY, INPUTS, MESSAGES, PART_COUNT };
#define LOCK_NAME ".lock"

typedef struct footer {
    uint64_t bytes[PART_COUNT];
    uint64_t checksum; /* of all before it */
} footer;

/* ---- The folder ---- */

static bool make_folders(char *path)
{
    if (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) return true;
    char *const slash = strrchr(path, '/');
    if (errno != ENOENT || !slash) return false;
    *slash = '\0';
    const bool has_parent = make_folders(path);
    *slash = '/';
    return has_parent && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
}

/* What lies in it gets run, so it must be the user's alone. Returns what is wrong, or NULL. */
static const char *prepare_folder(path_text *folder)
{
    const char *const base = secure_getenv("XDG_CACHE_HOME"), *const home = secure_getenv("HOME");
    if (base && *base == '/')
        *folder = gw_compile_path("%s/gridwork/programs", base);
    else if (home && *home == '/')
        *folder = gw_compile_path("%s/.cache/gridwork/programs", home);
    else
        return "neither XDG_CACHE_HOME nor HOME is an absolute path";
    struct stat status;
    if (!make_folders(folder->text) || stat(folder->text, &status) != 0) return strerror(errno);
    if (!S_ISDIR(status.st_mode)) return strerror(ENOTDIR);
    if (status.st_uid != geteuid()) return "it belongs to another user";
    if (status.st_mode & (S_IWGRP | S_IWOTH)) return "others can write to it; remove it, and it is made anew";
    return NULL;
}

gw_status gw_compile_open_slot(span key, FILE *log, cache_slot *slot)
{
    *slot = (cache_slot){.key = key, .max_bytes = (uint64_t)DEFAULT_MIB << MIB_SHIFT, .lock = -1};
    const char *const limit = getenv("GW_COMPILE_CACHE_MIB");
    if (limit && *limit) {
        const unsigned long long mib = strtoull(limit, NULL, 10);
        if (limit[strspn(limit, "0123456789")] || mib > UINT32_MAX)
            return gw_fail(GW_ERROR_INVALID,
                           "GW_COMPILE_CACHE_MIB is '%.64s'; it is a number of MiB, or 0 for no cache",
                           limit);
        slot->max_bytes = mib << MIB_SHIFT;
    }
    const char *const fault = slot->max_bytes ? prepare_folder(&slot->folder) : NULL;
    if (fault) {
        fprintf(log, "note: the cache of programs, '%s', is not used: %s\n", slot->folder.text, fault);
        slot->max_bytes = 0;
    }
    slot->entry = gw_compile_path("%s/%016" PRIx64 ".so", slot->folder.text, gw_compile_hash(key));
    return GW_OK;
}

/* Each program has a byte of one file. The lock ends with its process, and only saves work, so a file system
 * without locks will do. */
static bool set_lock(const cache_slot *slot, int command, short type)
{
    struct flock range = {.l_type = type, .l_start = (off_t)(gw_compile_hash(slot->key) >> 33), .l_len = 1};
    while (fcntl(slot->lock, command, &range) != 0)
        if (errno != EINTR) return false;
    return true;
}

void gw_compile_lock_slot(cache_slot *slot)
{
    if (!slot->max_bytes) return;
    slot->lock = open(gw_compile_path("%s/" LOCK_NAME, slot->folder.text).text, O_RDWR | O_CREAT | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
    if (slot->lock < 0 || set_lock(slot, F_OFD_SETLK, F_WRLCK)) return;
    /* If the holder leaves no entry, as after an error in the source, the rest do not fail one by one. */
    set_lock(slot, F_OFD_SETLKW, F_RDLCK);
    gw_compile_unlock_slot(slot);
}

void gw_compile_unlock_slot(cache_slot *slot)
{
    if (slot->lock < 0) return;
    set_lock(slot, F_OFD_SETLK, F_UNLCK); /* a child forked meanwhile would keep it past the close */
    close(slot->lock);
    slot->lock = -1;
}

typedef struct old_file {
    time_t seconds;
    long nanoseconds;
    uint64_t bytes;
    const char *name;
} old_file;

static int newest_first(const void *left, const void *right)
{
    const old_file *const a = left, *const b = right;
    if (a->seconds != b->seconds) return a->seconds < b->seconds ? 1 : -1;
    return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

static int is_entry(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Removes what was used longest ago, and so in time what a killed process left half written. */
static void trim(const cache_slot *slot)
{
    struct dirent **names = NULL;
    const int count = scandir(slot->folder.text, &names, is_entry, NULL);
    old_file *const files = count > 0 ? calloc((size_t)count, sizeof *files) : NULL;
    size_t found = 0;
    for (int i = 0; files && i < count; i++) {
        struct stat status;
        if (stat(gw_compile_path("%s/%s", slot->folder.text, names[i]->d_name).text, &status) == 0)
            files[found++] = (old_file){status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                        (uint64_t)status.st_size, names[i]->d_name};
    }
    if (files) qsort(files, found, sizeof *files, newest_first);
    uint64_t kept = 0;
    for (size_t i = 0; i < found; i++) {
        if (kept + files[i].bytes <= slot->max_bytes)
            kept += files[i].bytes;
        else
            unlink(gw_compile_path("%s/%s", slot->folder.text, files[i].name).text);
    }
    for (int i = 0; i < count; i++) free(names[i]);
    free(names);
    free(files);
}

/* ---- Inputs ---- */

/* 0 where the file is absent. Compilers and their headers count by size and date, which a new version
 * changes: asking for the version would mean running them. */
static uint64_t fingerprint(char kind, const char *path, struct stat *status)
{
    if (kind == GW_INPUT_SOURCE) {
        file_copy file;
        if (!gw_compile_read(path, &file)) return 0;
        const uint64_t hash = gw_compile_hash(file.content);
        *status = file.status;
        gw_compile_forget(&file);
        return hash | 1;
    }
    /* A program with no name is the gwcc that would run now, which may be of another install. */
    const path_text found = kind == GW_INPUT_PROGRAM
                                ? gw_compile_find_program(*path ? path : gw_compile_gwcc().text)
                                : gw_compile_path("%s", path);
    if (stat(found.text, status) != 0) return 0;
    const int64_t stamp[] = {status->st_size, status->st_mtim.tv_sec};
    return gw_compile_hash((span){(const char *)stamp, sizeof stamp}) | 1;
}

/* Returns the first that has changed, or NULL. */
static const char *changed_input(span inputs)
{
    for (const char *at = inputs.data; at < inputs.data + inputs.bytes;) {
        uint64_t then;
        memcpy(&then, at, sizeof then);
        const char kind = at[sizeof then], *const path = at + sizeof then + 1;
        const uint64_t now = fingerprint(kind, path, &(struct stat){0});
        if (now != then && (now != 0 || kind == GW_INPUT_SOURCE)) return path;
        at = path + strlen(path) + 1;
    }
    return NULL;
}

/* Returns a file that was written during the build, so that there is no telling what was read, or NULL. */
static const char *write_inputs(FILE *out, span list, struct timespec started)
{
    for (const char *at = list.data; at < list.data + list.bytes; at += strlen(at) + 1) {
        const char kind = *at, *const path = at + 1;
        if (*path != '/' && kind != GW_INPUT_PROGRAM) continue; /* the source, which the key holds */
        struct stat status = {0};
        const uint64_t print = fingerprint(kind, path, &status);
        const struct timespec changed = status.st_ctim;
        if (changed.tv_sec > started.tv_sec ||
            (changed.tv_sec == started.tv_sec && changed.tv_nsec > started.tv_nsec))
            return path;
        fwrite(&print, sizeof print, 1, out);
        fwrite(at, 1, strlen(at) + 1, out);
    }
    return NULL;
}

/* ---- Entries ---- */

static bool split_entry(span file, span parts[PART_COUNT])
{
    footer end;
    if (file.bytes < sizeof end) return false;
    memcpy(&end, file.data + file.bytes - sizeof end, sizeof end);
    if (end.checksum != gw_compile_hash((span){file.data, file.bytes - sizeof end.checksum})) return false;
    size_t used = 0;
    for (size_t i = 0; i < PART_COUNT; used += parts[i++].bytes) {
        if (end.bytes[i] > file.bytes - sizeof end - used) return false;
        parts[i] = (span){file.data + used, end.bytes[i]};
    }
    return used + sizeof end == file.bytes;
}

static gw_program *load_entry(const cache_slot *slot, FILE *log, bool explains, bool is_hit)
{
    file_copy file;
    if (!slot->max_bytes || !gw_compile_read(slot->entry.text, &file)) return NULL;
    span parts[PART_COUNT];
    const bool is_whole = split_entry(file.content, parts);
    if (!is_whole || parts[KEY].bytes != slot->key.bytes ||
        memcmp(parts[KEY].data, slot->key.data, slot->key.bytes) != 0 || changed_input(parts[INPUTS])) {
        if (!is_whole && explains)
            fprintf(log, "note: %s is damaged, and is built again\n", slot->entry.text);
        gw_compile_forget(&file);
        return NULL;
    }
    char *const messages = is_hit ? strndup(parts[MESSAGES].data, parts[MESSAGES].bytes) : NULL;
    file.content = parts[LIBRARY]; /* so that a saved program does not hold its source */
    const char *reason = NULL;
    gw_program *const program = gw_compile_load(slot->entry.text, &file, is_hit, &reason);
    if (program) utimensat(AT_FDCWD, slot->entry.text, NULL, 0);
    if (program && messages) fputs(messages, log);
    if (!program && explains && reason != gw_compile_no_kernel)
        fprintf(log, "note: cannot load %s: %s\n", slot->entry.text, reason);
    free(messages);
    return program;
}

gw_program *gw_compile_find(const cache_slot *slot, FILE *log, bool explains)
{
    return load_entry(slot, log, explains, true);
}

gw_program *gw_compile_store(const cache_slot *slot, const build_result *built, FILE *log)
{
    char *data = NULL;
    size_t bytes = 0;
    FILE *const out = slot->max_bytes ? open_memstream(&data, &bytes) : NULL;
    if (!out) return NULL;
    footer end = {{built->library.bytes, slot->key.bytes, 0, built->messages.bytes}, 0};
    fwrite(built->library.data, 1, built->library.bytes, out);
    fwrite(slot->key.data, 1, slot->key.bytes, out);
    write_inputs(out, (span){(const char[]){GW_INPUT_PROGRAM, '\0'}, 2}, built->started);
    const char *const unsettled = write_inputs(out, built->inputs, built->started);
    end.bytes[INPUTS] = (uint64_t)ftell(out) - end.bytes[LIBRARY] - end.bytes[KEY];
    fwrite(built->messages.data, 1, built->messages.bytes, out);
    fwrite(&end, sizeof end, 1, out);
    const bool is_whole = !ferror(out);
    bool is_stored = fclose(out) == 0 && is_whole && !unsettled;
    if (is_stored) {
        end.checksum = gw_compile_hash((span){data, bytes - sizeof end.checksum});
        memcpy(data + bytes - sizeof end, &end, sizeof end);
        is_stored = gw_compile_replace(slot->entry.text, (span){data, bytes}, S_IRUSR | S_IWUSR);
    }
    if (unsettled)
        fprintf(log, "note: the program is not cached, as %s changed while it was compiled\n", unsettled);
    else if (!is_stored)
        fprintf(log, "note: cannot write %s: %s\n", slot->entry.text, strerror(errno));
    free(data);
    gw_program *const program = is_stored ? load_entry(slot, log, true, false) : NULL;
    if (is_stored && !program) unlink(slot->entry.text);
    trim(slot);
    return program;
}
