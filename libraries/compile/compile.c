/* Turns a source and a device into gwcc's command line, which is also the key of the cache. */
#include "cache.h"
#include "child.h"

#include <errno.h>
#include <gridwork/library.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* In the private folder. Their names end as no source's does. */
#define LIBRARY_FILE "program.so"
#define INPUTS_FILE "inputs.txt"
#define MESSAGES_FILE "messages.txt"

enum { UNKNOWN_TARGET_STATUS = 3 }; /* gwcc's */

typedef struct job {
    gw_device_info device;
    gw_compile_options options;
    const char *source; /* NULL for a file */
    path_text name;     /* of the file that gwcc is given */
    FILE *log;
} job;

/* ---- The log ---- */

static pthread_key_t log_key;
static pthread_once_t log_once = PTHREAD_ONCE_INIT;

static void make_log_key(void)
{
    pthread_key_create(&log_key, free);
}

const char *gw_compile_log(void)
{
    pthread_once(&log_once, make_log_key);
    const char *const text = pthread_getspecific(log_key);
    return text ? text : "";
}

static void set_log(char *text)
{
    pthread_once(&log_once, make_log_key);
    free(pthread_getspecific(log_key));
    pthread_setspecific(log_key, text);
}

/* Compilers quote the line that they speak of. gwcc only names it, and nobody can open a string to look. */
static void quote_line(FILE *out, const job *j, const char *message)
{
    const size_t length = strlen(j->name.text);
    if (strncmp(message, "./", 2) == 0) message += 2;
    if (!j->source || strncmp(message, j->name.text, length) != 0 || message[length] != ':') return;
    char *rest = NULL;
    const unsigned long number = strtoul(message + length + 1, &rest, 10);
    if (number == 0 || strncmp(rest, ": ", 2) != 0) return;
    const char *line = j->source;
    for (unsigned long i = 1; i < number && *line; i++) line = strchrnul(line, '\n'), line += *line != '\0';
    fprintf(out, "%5lu | %.*s\n", number, (int)strcspn(line, "\r\n"), line);
}

/* The caller frees the result. */
static char *read_messages(const job *j, const char *folder)
{
    char *text = NULL, *line = NULL;
    size_t bytes = 0, room = 0;
    FILE *const out = open_memstream(&text, &bytes);
    if (!out) return NULL;
    FILE *const in = fopen(gw_compile_path("%s/" MESSAGES_FILE, folder).text, "re");
    while (in && getline(&line, &room, in) > 0) {
        /* The way from gwcc's own files to the source is of no interest. */
        if (strstr(line, " from ") && strstr(line, folder)) continue;
        fputs(line, out);
        quote_line(out, j, line);
    }
    free(line);
    if (in) fclose(in);
    fclose(out);
    return text;
}

/* ---- The command ---- */

static void add_word(FILE *words, const char *start, const char *rest)
{
    fprintf(words, "%s%s%c", start, rest, '\0');
}

static path_text absolute(const char *path)
{
    path_text real;
    if (realpath(path, real.text)) return real;
    return *path != '/' && getcwd(real.text, sizeof real.text) ? gw_compile_path("%s/%s", real.text, path)
                                                               : gw_compile_path("%s", path);
}

static void add_target(FILE *words, const gw_device_info *device)
{
    if (strcmp(device->backend, "cuda") == 0 || strcmp(device->backend, "hip") == 0) {
        add_word(words, "--backends=", device->backend);
        add_word(words, *device->backend == 'c' ? "--cuda-arch=" : "--hip-arch=", device->target);
        return;
    }
    add_word(words, "--backends=", "cpu");
    gw_device_info cpu = *device;
    /* The check device leaves the groups that it does not look at to the CPU. */
    if (strcmp(device->backend, "check") == 0)
        gw_device_get_info(gw_device_find("cpu"), &cpu);
    else
        add_word(words, "--no-check", "");
    if (strcmp(cpu.engine, "vector") == 0)
        add_word(words, "--isa=",
                 strncmp(cpu.target, "x86-64-v", strlen("x86-64-v")) == 0 ? cpu.target : "baseline");
    else
        add_word(words, "--no-vector", "");
}

static void add_arguments(FILE *words, const job *j)
{
    add_word(words, *j->name.text == '-' ? "./" : "", j->name.text);
    if (j->source) add_word(words, "--from-string", "");
    add_word(words, "--shared", "");
    add_word(words, "--skip-host-code", "");
    add_word(words, "-o", LIBRARY_FILE);
    add_word(words, "--list-inputs=", INPUTS_FILE);
    add_target(words, &j->device);
    for (const char *const *item = j->options.definitions; item && *item; item++)
        add_word(words, "-D", *item);
    for (const char *const *item = j->options.include_folders; item && *item; item++)
        add_word(words, "-I", absolute(*item).text);
    for (const char *const *item = j->options.flags; item && *item; item++) add_word(words, *item, "");
}

static void add_key(FILE *words, const job *j)
{
    /* Those that change what a compiler reads or makes. */
    static const char *const settings[] = {"CPATH",
                                           "C_INCLUDE_PATH",
                                           "CPLUS_INCLUDE_PATH",
                                           "NVCC_CCBIN",
                                           "NVCC_PREPEND_FLAGS",
                                           "NVCC_APPEND_FLAGS",
                                           "HIPCC_COMPILE_FLAGS_APPEND"};
    struct utsname machine = {0};
    uname(&machine);
    add_word(words, "cache 1 of Gridwork ", gw_version());
    add_word(words, machine.machine, "");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *const value = getenv(settings[i]);
        add_word(words, "=", value ? value : "");
    }
    add_word(words, j->source ? j->source : "", "");
    add_arguments(words, j);
}

static void add_command(FILE *words, const job *j)
{
    add_word(words, gw_compile_gwcc().text, "");
    add_arguments(words, j);
}

/* An nvcc that is older than the GPU can still give PTX, which the driver compiles. */
static void add_command_for_ptx(FILE *words, const job *j)
{
    add_word(words, gw_compile_gwcc().text, "");
    add_word(words, "--skip-unknown-targets", "");
    add_word(words, "--cuda-arch=", "compute_80");
    add_arguments(words, j);
}

static bool runs_that_ptx(const gw_device_info *device)
{
    return strcmp(device->backend, "cuda") == 0 && strtol(device->target + strlen("sm_"), NULL, 10) > 80;
}

/* The caller frees the data, which is NULL after a failure. */
static span gather(void (*add)(FILE *, const job *), const job *j)
{
    char *data = NULL;
    size_t bytes = 0;
    FILE *const words = open_memstream(&data, &bytes);
    if (words) {
        add(words, j);
        const bool is_whole = !ferror(words);
        if (fclose(words) == 0 && is_whole) return (span){data, bytes};
    }
    free(data);
    gw_fail(GW_ERROR_MEMORY, "out of host memory while compiling %s", j->name.text);
    return (span){NULL, 0};
}

/* ---- Building ---- */

static gw_status write_source(const job *j, const char *folder)
{
    if (!j->source || gw_compile_write(gw_compile_path("%s/%s", folder, j->name.text).text,
                                       (span){j->source, strlen(j->source)}))
        return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "cannot write %s in %s: %s", j->name.text, folder, strerror(errno));
}

static gw_status run(void (*add)(FILE *, const job *), const job *j, const char *folder, int *ending)
{
    const span words = gather(add, j);
    const gw_status status =
        words.data ? gw_compile_run(folder, words, MESSAGES_FILE, ending) : GW_ERROR_MEMORY;
    free((void *)words.data);
    return status;
}

static gw_program *take_result(const job *j, const cache_slot *slot, const char *folder, int ending,
                               build_result built)
{
    const path_text path = gw_compile_path("%s/" LIBRARY_FILE, folder);
    const char *const shown = built.messages.data;
    const int length = (int)built.messages.bytes - (built.messages.bytes > 0); /* less the last line break */
    file_copy library, inputs;
    /* gwcc puts the library in place last. */
    if (ending != 0 || !gw_compile_read(path.text, &library)) {
        if (WIFSIGNALED(ending))
            gw_fail(GW_ERROR_IMAGE, "cannot compile %s: gwcc was ended by a signal: %s", j->name.text,
                    strsignal(WTERMSIG(ending)));
        else
            gw_fail(GW_ERROR_INVALID, "cannot compile %s for %s:\n%.*s", j->name.text, j->device.name, length,
                    shown);
        return NULL;
    }
    gw_program *program = NULL;
    if (gw_compile_read(gw_compile_path("%s/" INPUTS_FILE, folder).text, &inputs)) {
        built.library = library.content;
        built.inputs = inputs.content;
        program = gw_compile_store(slot, &built, j->log);
        gw_compile_forget(&inputs);
    }
    if (program) {
        gw_compile_forget(&library);
        return program;
    }
    const char *reason = NULL;
    program = gw_compile_load(path.text, &library, false, &reason);
    if (!program)
        gw_fail(GW_ERROR_IMAGE, "cannot make a program of %s: %s%s%.*s", j->name.text, reason,
                *shown ? "\n" : "", length, shown);
    return program;
}

static gw_program *build(const job *j, const cache_slot *slot)
{
    path_text folder;
    if (gw_compile_make_folder(&folder) != GW_OK) return NULL;
    build_result built = {0};
    clock_gettime(CLOCK_REALTIME, &built.started);
    int ending = 0;
    gw_status status = write_source(j, folder.text);
    if (status == GW_OK) status = run(add_command, j, folder.text, &ending);
    if (status == GW_OK && WEXITSTATUS(ending) == UNKNOWN_TARGET_STATUS && runs_that_ptx(&j->device))
        status = run(add_command_for_ptx, j, folder.text, &ending);
    char *const messages = read_messages(j, folder.text);
    built.messages = messages ? (span){messages, strlen(messages)} : (span){"", 0};
    fputs(built.messages.data, j->log);
    gw_program *const program = status == GW_OK ? take_result(j, slot, folder.text, ending, built) : NULL;
    free(messages);
    gw_compile_remove_folder(folder.text);
    return program;
}

static gw_program *find_or_build(const job *j, span key)
{
    cache_slot slot;
    if (gw_compile_open_slot(key, j->log, &slot) != GW_OK) return NULL;
    gw_program *program = gw_compile_find(&slot, j->log, false);
    if (program) return program;
    /* Of many ranks, one builds and the rest then find it. */
    gw_compile_lock_slot(&slot);
    program = gw_compile_find(&slot, j->log, true);
    if (!program) program = build(j, &slot);
    gw_compile_unlock_slot(&slot);
    return program;
}

static gw_program *compile(job *j)
{
    char *log = NULL;
    size_t log_bytes = 0;
    const span key = gather(add_key, j);
    j->log = key.data ? open_memstream(&log, &log_bytes) : NULL;
    gw_program *const program = j->log ? find_or_build(j, key) : NULL;
    if (j->log)
        fclose(j->log);
    else
        gw_fail(GW_ERROR_MEMORY, "out of host memory while compiling %s", j->name.text);
    free((void *)key.data);
    set_log(log);
    return program;
}

/* ---- Requests ---- */

static gw_status read_request(const char *call, gw_device *device, const gw_compile_options *options,
                              size_t options_size, job *j)
{
    set_log(NULL);
    if (!device) return gw_fail_null(call, "the device");
    if (options &&
        gw_read_struct("gw_compile_options", &j->options, sizeof j->options, options, options_size) != GW_OK)
        return GW_ERROR_INVALID;
    /* A bare -D or -I would take the next word for its own. */
    for (const char *const *item = j->options.definitions; item && *item; item++)
        if (!**item) return gw_fail(GW_ERROR_INVALID, "%s: one of the definitions is empty", call);
    if ((unsigned)j->options.spelling > GW_SPELLING_HIP)
        return gw_fail(GW_ERROR_INVALID, "%s: spelling is %d, which is no gw_spelling", call,
                       j->options.spelling);
    return gw_device_get_info(device, &j->device);
}

static const char *const endings[] = {
    [GW_SPELLING_GRIDWORK] = ".c", [GW_SPELLING_CUDA] = ".cu", [GW_SPELLING_HIP] = ".hip"};

static gw_spelling spelling_of_name(const char *name)
{
    const char *const dot = strrchr(name, '.');
    gw_spelling spelling = GW_SPELLING_HIP;
    while (spelling != GW_SPELLING_DETECT && (!dot || strcmp(dot, endings[spelling]) != 0)) spelling--;
    return spelling;
}

static gw_spelling spelling_of_source(const char *source)
{
    if (!strstr(source, "__global__") || strstr(source, "GW_KERNEL")) return GW_SPELLING_GRIDWORK;
    return strstr(source, "<hip/") || strstr(source, "\"hip/") ? GW_SPELLING_HIP : GW_SPELLING_CUDA;
}

static gw_status name_source(job *j)
{
    enum { MAX_NAME_BYTES = 200 };
    const char *const name = j->options.name && *j->options.name ? j->options.name : "source";
    if (strpbrk(name, "/\"\\\r\n") || strlen(name) > MAX_NAME_BYTES)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_program_compile: name is '%.256s'; it has at most %d bytes, and no slash, quote "
                       "or line break",
                       name, MAX_NAME_BYTES);
    const gw_spelling named = spelling_of_name(name);
    gw_spelling spelling = j->options.spelling ? j->options.spelling : named;
    if (!spelling) spelling = spelling_of_source(j->source);
    const bool is_gridwork = spelling == GW_SPELLING_GRIDWORK;
    j->name = spelling == named
                  ? gw_compile_path("%s", name)
                  : gw_compile_path("%s%s%s", name, is_gridwork ? ".gw" : "", endings[spelling]);
    return GW_OK;
}

gw_program *gw_program_compile_sized(gw_device *device, const char *source, const gw_compile_options *options,
                                     size_t options_size)
{
    job j = {.source = source};
    if (read_request("gw_program_compile", device, options, options_size, &j) != GW_OK) return NULL;
    if (source) return name_source(&j) == GW_OK ? compile(&j) : NULL;
    gw_fail_null("gw_program_compile", "the source");
    return NULL;
}

gw_program *gw_program_compile_file_sized(gw_device *device, const char *path,
                                          const gw_compile_options *options, size_t options_size)
{
    job j = {0};
    if (read_request("gw_program_compile_file", device, options, options_size, &j) != GW_OK) return NULL;
    if (!path) {
        gw_fail_null("gw_program_compile_file", "the path");
        return NULL;
    }
    /* A link's own name gives the spelling, and its own folder the headers. */
    const char *const slash = strrchr(path, '/');
    const path_text folder = gw_compile_path("%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    j.name = gw_compile_path("%s/%s", absolute(folder.text).text, slash ? slash + 1 : path);
    return compile(&j);
}
