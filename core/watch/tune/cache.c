/* The file of winners. It is text: a heading with the version, then a line for each winner, oldest first:
 *
 *     CHECKSUM <tab> MODULE ID <tab> KERNEL <tab> DEVICE <tab> LAUNCH <tab> PARAMS <tab> X Y Z
 *
 * Writers take turns, and replace it by a rename, so readers need no lock. */
#include "watch/tune/tuner.h"

#include <errno.h>
#include <fcntl.h>
#include <gridwork/internal/numbers.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "gridwork-tune-cache "
enum { FORMAT_VERSION = 1, MAX_WINNERS = 4096, MAX_FILE_BYTES = 64 << 20, CHECKSUM_DIGITS = 8 };

/* The file's intact lines, less their checksums. */
typedef struct winners {
    char *text;
    char **lines;
    size_t count, damaged;
} winners;

static const char *cache_path(const tuner *t)
{
    const char *const path = t->options.cache ? t->options.cache : secure_getenv("GW_TUNE_CACHE");
    return path && *path ? path : NULL;
}

/* ---- Keys ---- */

static void add_dim(message *key, const char *name, gw_dim dim)
{
    if (dim.mark) gw_core_append(key, "%s=%" PRId64 "x%" PRId64 "x%" PRId64 " ", name, dim.x, dim.y, dim.z);
}

/* They are mostly sizes, which decide both what is fastest and what is right. */
static uint64_t hash_integers(uint64_t hash, const gw_value *value, const unsigned char *data)
{
    if (value->kind == GW_VALUE_SIGNED || value->kind == GW_VALUE_UNSIGNED)
        return gw_impl_fnv1a(hash, GW_IMPL_FNV64_PRIME, data, value->bytes * value->count);
    for (uint64_t i = 0; value->kind == GW_VALUE_STRUCT && i < value->count; i++)
        for (const gw_value *member = value + 1; member <= value + value->parts; member += 1 + member->parts)
            hash = hash_integers(hash, member, data + i * value->bytes + member->offset);
    return hash;
}

/* A line up to its PARAMS, or "" where the kernel can have none. */
static message key_of(const tuner *t)
{
    const gw_kernel *const kernel = t->asked.kernel;
    const gw_device_info *const info = &t->asked.device->info;
    const gw_launch *const launch = &t->launch;
    message key = {""};
    if (kernel->version < 2 || !kernel->module->id) return key;
    /* GPUs of one product share their winners. */
    const char *const options = strchr(info->name, ',');
    gw_core_append(&key, "%s\t%.512s\t%s%.128s %.256s %s %s %u\t", kernel->module->id, kernel->name,
                   info->backend, options ? options : "", info->product, info->target, info->engine,
                   info->processors);
    add_dim(&key, "num_groups", launch->num_groups);
    add_dim(&key, "global_size", launch->global_size);
    add_dim(&key, "min_global_size", launch->min_global_size);
    add_dim(&key, "work_size", launch->work_size);
    add_dim(&key, "group_size", launch->group_size);
    uint64_t integers = GW_IMPL_FNV64_BASIS;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const gw_argument *const a = &kernel->arguments[i];
        if (a->values)
            integers = hash_integers(integers, a->values, (const unsigned char *)t->arguments + a->offset);
    }
    gw_core_append(&key, "shared=%zu+%zu flags=%" PRIx64 " variants=%" PRIx64 " integers=%016" PRIx64,
                   launch->shared_bytes, launch->shared_bytes_per_item, launch->flags, t->asked.variants,
                   integers);
    if (t->options.verify)
        gw_core_append(&key, " verified=%g/%g", t->options.tolerance, t->options.abs_tolerance);
    if (t->options.max_seconds > 0) gw_core_append(&key, " max_seconds=%g", t->options.max_seconds);
    gw_core_append(&key, "\t");
    return key;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* ---- Reading ---- */

static uint32_t checksum_of(const char *line)
{
    return gw_image_checksum(line, strlen(line));
}

static bool is_intact(const char *line)
{
    return strspn(line, "0123456789abcdef") == CHECKSUM_DIGITS && line[CHECKSUM_DIGITS] == '\t' &&
           strtoul(line, NULL, 16) == checksum_of(line + CHECKSUM_DIGITS + 1);
}

/* Returns why the file has to be left alone, or NULL. What a crash leaves of one, and a file with any intact
 * line, count as a cache. */
static const char *split_lines(winners *all, size_t bytes)
{
    char *next = all->text + (starts_with(all->text, "\xef\xbb\xbf") ? 3 : 0), *const end = all->text + bytes;
    const bool has_heading = starts_with(next, HEADING);
    bool is_remnant = starts_with(HEADING, next);
    for (const char *rest = next + strlen(next); rest < end; rest++) is_remnant &= *rest == '\0';
    if (has_heading && strtoul(next + strlen(HEADING), NULL, 10) > FORMAT_VERSION)
        return "a later release of Gridwork wrote it";
    for (bool is_first = true; next < end; is_first = false) {
        char *const line = next, *stop = memchr(line, '\n', (size_t)(end - line));
        if (!stop) stop = end;
        next = stop + 1;
        while (stop > line && (stop[-1] == '\r' || stop[-1] == ' ')) stop--;
        *stop = '\0';
        if (is_intact(line))
            all->lines[all->count++] = line + CHECKSUM_DIGITS + 1;
        else
            all->damaged += stop > line && !(is_first && has_heading);
    }
    return has_heading || is_remnant || all->count
               ? NULL
               : "it is not a tuning cache; remove it, or name another file";
}

/* Likewise. Call forget even then. */
static const char *read_winners(int file, winners *all)
{
    struct stat status;
    if (fstat(file, &status) != 0) return strerror(errno);
    if (!S_ISREG(status.st_mode)) return "it is not a regular file";
    if (status.st_size > MAX_FILE_BYTES) return "it is too large to be a tuning cache";
    const size_t bytes = (size_t)status.st_size;
    all->text = calloc(bytes + 1, 1);
    all->lines = calloc(bytes / (CHECKSUM_DIGITS + 1) + 1, sizeof *all->lines);
    if (!all->text || !all->lines) return "out of host memory";
    return pread(file, all->text, bytes, 0) == (ssize_t)bytes ? split_lines(all, bytes) : "it cannot be read";
}

static void forget(const winners *all)
{
    free(all->lines);
    free(all->text);
}

/* `text` is a line from its PARAMS on. */
static bool plan_winner(const tuner *t, const char *text, attempt *winner)
{
    char *rest = strchr(text, '\t');
    if (!rest) return false;
    const size_t length = (size_t)(rest - text);
    request sized = t->asked;
    sized.has_size = true;
    for (int axis = 0; axis < 3; axis++) sized.size[axis] = strtoull(rest, &rest, 10);
    for (uint64_t variants = sized.variants; variants;) {
        const gw_variant *const variant = gw_core_take_variant(sized.kernel, &variants);
        if (strlen(variant->params) == length && starts_with(text, variant->params))
            return gw_core_try_variant(&sized, variant, winner) == ACCEPTED;
    }
    return false;
}

static bool find_winner(tuner *t, const char *path, const winners *all, const char *key, attempt *winner)
{
    if (all->damaged)
        gw_core_tuner_note(t, NULL, "the cache %s has %zu damaged line%s, which %s ignored", path,
                           all->damaged, all->damaged == 1 ? "" : "s", all->damaged == 1 ? "is" : "are");
    const char *staleness = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const char *const after_id = strchr(all->lines[i], '\t');
        if (starts_with(all->lines[i], key)) {
            if (plan_winner(t, all->lines[i] + strlen(key), winner)) return true;
            staleness = "the device no longer accepts it";
        } else if (!staleness && after_id && starts_with(after_id, strchr(key, '\t'))) {
            staleness = "it was found for other source or options";
        }
    }
    if (staleness)
        gw_core_tuner_note(t, NULL, "the winner in the cache %s is stale, or not this build's: %s", path,
                           staleness);
    return false;
}

bool gw_core_recall_winner(tuner *t, attempt *winner)
{
    const char *const path = cache_path(t);
    if (!path) return false;
    const message key = key_of(t);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    winners all = {0};
    const char *const fault = !key.text[0]      ? "an earlier release built the kernel; build it again"
                              : file >= 0       ? read_winners(file, &all)
                              : errno == ENOENT ? NULL
                                                : strerror(errno);
    if (file >= 0) close(file);
    if (fault) {
        gw_core_tuner_note(t, NULL, "the cache %s is not used: %s", path, fault);
        t->options.cache = "";
    }
    const bool is_found = !fault && find_winner(t, path, &all, key.text, winner);
    forget(&all);
    return is_found;
}

/* ---- Writing ---- */

/* Gives the file that has the name while the lock is held, or -1. Where a file system has no locks, one
 * writer's winner may be lost, and no more. */
static int open_locked(const char *path, struct stat *status)
{
    for (;;) {
        const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0) return -1;
        while (flock(file, LOCK_EX) != 0 && errno == EINTR) continue;
        struct stat named;
        const bool is_known = fstat(file, status) == 0;
        if (is_known && stat(path, &named) == 0 && named.st_ino == status->st_ino) return file;
        close(file);
        if (!is_known) return -1;
    }
}

static void write_line(FILE *out, const char *line)
{
    fprintf(out, "%0*" PRIx32 "\t%s\n", CHECKSUM_DIGITS, checksum_of(line), line);
}

/* Sets errno where it fails. */
static bool rewrite(const char *path, mode_t mode, const winners *all, const char *key, const char *line)
{
    char real[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
    if (!realpath(path, real)) return false;
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", real);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return false;
    fchmod(file, mode & ALLPERMS);
    FILE *const out = fdopen(file, "w");
    if (out) {
        fprintf(out, HEADING "%d\n", FORMAT_VERSION);
        for (size_t i = all->count < MAX_WINNERS ? 0 : all->count - MAX_WINNERS + 1; i < all->count; i++)
            if (!starts_with(all->lines[i], key)) write_line(out, all->lines[i]);
        write_line(out, line);
        const bool is_written = !ferror(out);
        if (fclose(out) == 0 && is_written && rename(temporary, real) == 0) return true;
    }
    const int error = errno;
    if (!out) close(file);
    unlink(temporary);
    errno = error;
    return false;
}

void gw_core_keep_winner(tuner *t, const attempt *winner)
{
    const char *const path = cache_path(t);
    if (!path) return;
    const message key = key_of(t);
    message line = key;
    gw_core_append(&line, "%s\t%" PRIu64 " %" PRIu64 " %" PRIu64, winner->variant->params, winner->size[0],
                   winner->size[1], winner->size[2]);
    struct stat status = {0};
    winners all = {0};
    const int file = open_locked(path, &status);
    const char *fault = file < 0 ? strerror(errno) : read_winners(file, &all);
    if (!fault && !rewrite(path, status.st_mode, &all, key.text, line.text)) fault = strerror(errno);
    if (fault) gw_core_tuner_note(t, NULL, "the winner cannot be kept in %s: %s", path, fault);
    forget(&all);
    if (file < 0) return;
    flock(file, LOCK_UN); /* a child forked meanwhile would keep it past the close */
    close(file);
}
