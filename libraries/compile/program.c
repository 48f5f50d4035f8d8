/* Loads a shared library, and finds the kernels in it. */
#include "program.h"

#include <dlfcn.h>
#include <errno.h>
#include <gridwork/internal/notes.h>
#include <gridwork/library.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

/* The loader maps a file once, so its programs share this. */
typedef struct library {
    LIST_ENTRY(library) among_all;
    void *handle;
    file_copy file; /* for gw_program_save, as the cache may drop it */
    size_t programs;
    bool is_borrowed; /* the process had it already */
    const gw_kernel **kernels;
    size_t kernel_count;
    const char *fault;
    char name[]; /* that the loader knows it by */
} library;

struct gw_program {
    library *code;
    bool was_cached;
};

const char gw_compile_no_kernel[] = "it holds no kernel";

static LIST_HEAD(, library) libraries;
static pthread_mutex_t libraries_lock = PTHREAD_MUTEX_INITIALIZER;

static void renew_lock(void)
{
    pthread_mutex_init(&libraries_lock, NULL);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, renew_lock);
}

/* ---- Loading ---- */

/* The loader would map what is missing, and crash on reading it. */
static bool is_cut_short(span file)
{
    ElfW(Ehdr) head;
    if (file.bytes < sizeof head) return false;
    memcpy(&head, file.data, sizeof head);
    return memcmp(head.e_ident, ELFMAG, SELFMAG) == 0 && head.e_ident[EI_CLASS] == ELFCLASS64 &&
           head.e_shoff + (uint64_t)head.e_shnum * head.e_shentsize > file.bytes;
}

/* The loader answers a name that it knows with the file that had it then, so a rebuilt one needs another. */
static path_text unused_name(const char *path)
{
    path_text name = gw_compile_path("%s", path);
    const library *other = LIST_FIRST(&libraries);
    for (unsigned tries = 1; other;) {
        if (strcmp(other->name, name.text) != 0) {
            other = LIST_NEXT(other, among_all);
            continue;
        }
        char detour[3 * sizeof tries * CHAR_BIT] = "", *end = detour;
        for (unsigned bits = tries++; bits; bits /= 2) end = stpcpy(end, bits % 2 ? "/." : "//.");
        name = gw_compile_path("%s%s", detour, path);
        other = LIST_FIRST(&libraries);
    }
    return name;
}

static void add_module(void *context, const char *data, const char *end)
{
    library *const code = context;
    int32_t distance = 0;
    if (end - data < (ptrdiff_t)sizeof distance) return;
    memcpy(&distance, data, sizeof distance);
    const gw_module *const module = (const void *)(data + distance);
    const gw_kernel **const larger =
        reallocarray(code->kernels, code->kernel_count + module->kernel_count + 1, sizeof(gw_kernel *));
    if (!larger) {
        code->fault = "out of host memory";
        return;
    }
    code->kernels = larger;
    for (uint32_t i = 0; i < module->kernel_count; i++) {
        const gw_kernel *const kernel = module->kernels[i];
        if (kernel->version > GW_DESCRIPTOR_VERSION)
            code->fault = "it was built by a later release of Gridwork";
        /* One file may have been built into two parts of the library. */
        size_t known = 0;
        while (known < code->kernel_count && code->kernels[known] != kernel) known++;
        if (known == code->kernel_count) code->kernels[code->kernel_count++] = kernel;
    }
}

static int add_modules(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    library *const code = context;
    const struct link_map *wanted = NULL;
    dlinfo(code->handle, RTLD_DI_LINKMAP, &wanted);
    if (wanted && object->dlpi_addr == wanted->l_addr)
        gw_impl_read_notes(object, GW_NOTE_MODULE, add_module, code);
    return 0;
}

static void close_library(library *code)
{
    if (code->handle) dlclose(code->handle);
    gw_compile_forget(&code->file);
    free(code->kernels);
    free(code);
}

static library *open_library(const char *path, const file_copy *file, const char **reason)
{
    const path_text name = unused_name(path);
    library *const code = calloc(1, sizeof *code + strlen(name.text) + 1);
    if (!code) {
        gw_compile_forget(file);
        return NULL;
    }
    code->file = *file;
    memcpy(code->name, name.text, strlen(name.text));
    struct stat now;
    if (is_cut_short(file->content)) {
        code->fault = "the file is cut short";
    } else {
        code->handle = dlopen(code->name, RTLD_NOW | RTLD_NOLOAD);
        code->is_borrowed = code->handle != NULL;
        if (!code->handle) code->handle = dlopen(code->name, RTLD_NOW | RTLD_LOCAL);
        if (!code->handle)
            code->fault = dlerror();
        else if (stat(path, &now) != 0 || !is_same_file(&now, &file->status))
            code->fault = "the file was replaced meanwhile";
        else
            dl_iterate_phdr(add_modules, code);
    }
    if (!code->fault && code->kernel_count == 0) code->fault = gw_compile_no_kernel;
    if (code->fault) {
        *reason = code->fault;
        close_library(code);
        return NULL;
    }
    LIST_INSERT_HEAD(&libraries, code, among_all);
    return code;
}

gw_program *gw_compile_load(const char *path, const file_copy *file, bool was_cached, const char **reason)
{
    *reason = "out of host memory";
    gw_program *const program = malloc(sizeof *program);
    pthread_mutex_lock(&libraries_lock);
    library *code = LIST_FIRST(&libraries);
    while (code && !is_same_file(&code->file.status, &file->status)) code = LIST_NEXT(code, among_all);
    if (program && !code)
        code = open_library(path, file, reason);
    else
        gw_compile_forget(file);
    if (program && code) code->programs++;
    pthread_mutex_unlock(&libraries_lock);
    if (!program || !code) {
        free(program);
        return NULL;
    }
    *program = (gw_program){code, was_cached};
    return program;
}

gw_program *gw_program_open(const char *path)
{
    if (!path) {
        gw_fail_null("gw_program_open", "the path");
        return NULL;
    }
    path_text real;
    file_copy file;
    const bool is_read = realpath(path, real.text) && gw_compile_read(real.text, &file);
    const char *reason = strerror(errno);
    gw_program *const program = is_read ? gw_compile_load(real.text, &file, false, &reason) : NULL;
    if (!program) gw_fail(GW_ERROR_IMAGE, "cannot open the program %s: %s", path, reason);
    return program;
}

gw_status gw_program_save(const gw_program *program, const char *path)
{
    if (!program || !path) return gw_fail_null("gw_program_save", program ? "the path" : "the program");
    const mode_t all = S_IRWXU | S_IRWXG | S_IRWXO;
    if (gw_compile_replace(path, program->code->file.content, all)) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "cannot save the program as %s: %s", path, strerror(errno));
}

static bool unload_kernels(const library *code)
{
    for (size_t i = 0; i < code->kernel_count; i++)
        if ((i == 0 || code->kernels[i]->module->kernels != code->kernels[i - 1]->module->kernels) &&
            !gw_module_unload(code->kernels[i]->module))
            return false;
    return true;
}

static int has_name(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strcmp(object->dlpi_name, name) == 0;
}

gw_status gw_program_destroy(gw_program *program)
{
    if (!program) return GW_OK;
    library *const code = program->code;
    free(program);
    pthread_mutex_lock(&libraries_lock);
    if (--code->programs == 0 && !code->is_borrowed && unload_kernels(code)) {
        dlclose(code->handle);
        /* Where the loader keeps it, its name stays taken. */
        code->handle =
            dl_iterate_phdr(has_name, code->name) ? dlopen(code->name, RTLD_NOW | RTLD_NOLOAD) : NULL;
        if (!code->handle) {
            LIST_REMOVE(code, among_all);
            close_library(code);
        }
    }
    pthread_mutex_unlock(&libraries_lock);
    return GW_OK;
}

/* ---- Listing ---- */

bool gw_program_was_cached(const gw_program *program)
{
    return program && program->was_cached;
}

size_t gw_program_kernel_count(const gw_program *program)
{
    return program ? program->code->kernel_count : 0;
}

const gw_kernel *gw_program_kernel_at(const gw_program *program, size_t index)
{
    if (!program)
        gw_fail_null("gw_program_kernel_at", "the program");
    else if (index < program->code->kernel_count)
        return program->code->kernels[index];
    else
        gw_fail(GW_ERROR_INVALID, "the program has no kernel %zu; the last is %zu", index,
                program->code->kernel_count - 1);
    return NULL;
}

const gw_kernel *gw_program_kernel(const gw_program *program, const char *name)
{
    if (!program || !name) {
        gw_fail_null("gw_program_kernel", program ? "the name" : "the program");
        return NULL;
    }
    const library *const code = program->code;
    const gw_kernel *found = NULL;
    for (size_t i = 0; i < code->kernel_count; i++) {
        if (strcmp(code->kernels[i]->name, name) != 0) continue;
        if (found) {
            gw_fail(GW_ERROR_INVALID, "the program has several kernels named '%s'; use gw_program_kernel_at",
                    name);
            return NULL;
        }
        found = code->kernels[i];
    }
    if (found) return found;
    gw_fail(GW_ERROR_INVALID, "the program has no kernel '%.256s'; it has %s", name, code->kernels[0]->name);
    for (size_t i = 1; i < code->kernel_count; i++)
        gw_fail(GW_ERROR_INVALID, "%s, %s", gw_last_error(), code->kernels[i]->name);
    return NULL;
}
