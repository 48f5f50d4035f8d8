#include "backends.h"

#include "backend_list.h"
#include "error.h"
#include "fork.h"

#include <dirent.h>
#include <dlfcn.h>
#include <gridwork/internal/check_services.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYMBOL_PREFIX "gw_backend_"
#define MODULE_SUFFIX ".so"

#define DECLARE(id) extern const gw_backend gw_backend_##id;
#define SKIP(id)
GW_BACKEND_LIST(DECLARE, SKIP, SKIP)

enum { MAX_BACKENDS = 64 };

#define LINKED(id) {.name = #id, .built = true, .table = &gw_backend_##id},
#define MODULE(id) {.name = #id, .built = true},
#define NOT_BUILT(id) {.name = #id},
static backend backends[MAX_BACKENDS + 1] = {GW_BACKEND_LIST(LINKED, MODULE, NOT_BUILT)};

const fork_watcher *gw_core_fork_watchers;
static char library_folder[PATH_MAX];
static bool ignored_a_folder;

/* At load time, because the loader's name for the library may be relative to the working directory. */
__attribute__((constructor(101))) static void find_library_folder(void)
{
    Dl_info library;
    if (dladdr(backends, &library) && realpath(library.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
    else
        library_folder[0] = '\0';
}

static int is_module(const struct dirent *file)
{
    const char *suffix = strchr(file->d_name, '.');
    return strncmp(file->d_name, SYMBOL_PREFIX, strlen(SYMBOL_PREFIX)) == 0 && suffix &&
           strcmp(suffix, MODULE_SUFFIX) == 0;
}

/* A backend that was built wins over a module of the same name, and an earlier folder over a later one. */
static void add_module(const char *folder, const char *file_name)
{
    const char *stem = file_name + strlen(SYMBOL_PREFIX);
    char *name = strndup(stem, strlen(stem) - strlen(MODULE_SUFFIX));
    if (!name) return;
    backend *entry = backends;
    while (entry->name && strcmp(entry->name, name) != 0) entry++;
    char *file;
    if (entry == &backends[MAX_BACKENDS] || entry->built || asprintf(&file, "%s/%s", folder, file_name) < 0) {
        free(name);
        return;
    }
    entry->name = name;
    entry->file = file;
    entry->built = true;
}

static void add_modules_on_search_path(void)
{
    const char *variable = secure_getenv("GW_BACKEND_PATH");
    char *folders = variable ? strdup(variable) : NULL;
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        /* A relative or empty entry would load code from the working directory. */
        ignored_a_folder |= folder[0] && folder[0] != '/';
        if (folder[0] != '/') continue;
        struct dirent **files = NULL;
        const int count = scandir(folder, &files, is_module, alphasort);
        for (int i = 0; i < count; i++) {
            add_module(folder, files[i]->d_name);
            free(files[i]);
        }
        free(files);
    }
    free(folders);
}

static void discover(void)
{
    for (const fork_watcher *watcher = gw_core_fork_watchers; watcher; watcher = watcher->next)
        pthread_atfork(watcher->before, watcher->in_parent, watcher->in_child);
    add_modules_on_search_path();
}

backend *gw_core_backend_at(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return index < MAX_BACKENDS && backends[index].name ? &backends[index] : NULL;
}

const char *gw_backend_name_at(size_t index)
{
    const backend *entry = gw_core_backend_at(index);
    return entry ? entry->name : NULL;
}

gw_status gw_core_backend_named(const char *name, backend **found)
{
    message names = {""};
    for (size_t i = 0; (*found = gw_core_backend_at(i)); i++) {
        if (strcmp((*found)->name, name) == 0) return GW_OK;
        gw_core_append_entry(&names, (*found)->name);
    }
    return gw_fail(GW_ERROR_NO_DEVICE, "no backend is called '%s'; the names are %s and gpu%s", name,
                   names.text, ignored_a_folder ? "; a relative folder in GW_BACKEND_PATH was ignored" : "");
}

static gw_status check_table(const gw_backend *table, const char *file, const char *symbol)
{
    if (!table) return gw_fail(GW_ERROR_DRIVER, "the module %s does not define %s", file, symbol);
    if (table->version < 1 || table->version > GW_BACKEND_VERSION)
        return gw_fail(
            GW_ERROR_DRIVER,
            "the module %s has interface version %u, but this library reads 1 to %d; rebuild the module",
            file, table->version, GW_BACKEND_VERSION);
#define REQUIRE(field) \
    if (!table->field) return gw_fail(GW_ERROR_DRIVER, "the module %s leaves out '%s'", file, #field)
    REQUIRE(count_devices);
    REQUIRE(open_device);
    REQUIRE(allocate);
    REQUIRE(release);
    REQUIRE(load_kernel);
    REQUIRE(create_queue);
    REQUIRE(destroy_queue);
    REQUIRE(wait);
    REQUIRE(poll);
    REQUIRE(copy);
    REQUIRE(fill);
    REQUIRE(dispatch);
    REQUIRE(create_event);
    REQUIRE(destroy_event);
    REQUIRE(record_event);
    REQUIRE(wait_event);
    REQUIRE(queue_wait_event);
    REQUIRE(elapsed);
    return GW_OK;
}

/* A copy with the later entries left out, which lives as long as its module. NULL where memory ran out. */
static const gw_backend *bring_up_to_date(const gw_backend *table)
{
    if (table->version == GW_BACKEND_VERSION) return table;
    gw_backend *const whole = calloc(1, sizeof *whole);
    static const size_t ends[] = {[1] = offsetof(gw_backend, poll_event),
                                  offsetof(gw_backend, substitute),
                                  offsetof(gw_backend, unload_kernel)};
    _Static_assert(sizeof ends / sizeof *ends == GW_BACKEND_VERSION, "each earlier version has its end");
    return whole ? memcpy(whole, table, ends[table->version]) : NULL;
}

/* Needs no lock: threads that race get the same table from the loader. */
gw_status gw_core_backend_load(backend *entry)
{
    if (entry->table) return GW_OK;
    if (!entry->built)
        return gw_fail(
            GW_ERROR_NO_DEVICE,
            "the %s backend was not built: its toolchain was not found, or GW_BACKENDS left it out",
            entry->name);

    char symbol[NAME_MAX + 1];
    snprintf(symbol, sizeof symbol, SYMBOL_PREFIX "%s", entry->name);
    char beside[sizeof library_folder + sizeof "/" GW_MODULE_FOLDER "/" MODULE_SUFFIX + sizeof symbol];
    snprintf(beside, sizeof beside, "%s/" GW_MODULE_FOLDER "/%s" MODULE_SUFFIX, library_folder, symbol);
    const char *file = entry->file ? entry->file : beside;
    if (access(file, F_OK) != 0)
        return gw_fail(GW_ERROR_NO_DEVICE, "the %s backend is not installed: there is no %s", entry->name,
                       file);

    void *module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!module) return gw_fail(GW_ERROR_DRIVER, "the %s backend does not load: %s", entry->name, dlerror());
    const gw_backend *table = dlsym(module, symbol);
    gw_status status = check_table(table, file, symbol);
    if (status == GW_OK) table = bring_up_to_date(table);
    if (status == GW_OK && !table)
        status = gw_fail(GW_ERROR_MEMORY, "out of host memory while loading the %s backend", entry->name);
    if (status == GW_OK)
        entry->table = table;
    else
        dlclose(module);
    return status;
}

gw_status gw_core_backend_count_devices(backend *entry, uint32_t *count)
{
    *count = 0;
    gw_status status = gw_core_backend_load(entry);
    if (status != GW_OK) return status;
    if (entry->inherited) return gw_core_backend_refuse_inherited(entry);

    const bool was_started = atomic_exchange(&entry->started, true);
    status = entry->table->count_devices(count);
    if (status == GW_OK && *count == 0)
        status = gw_fail(GW_ERROR_NO_DEVICE, "the %s runtime found no device", entry->name);
    if (status == GW_ERROR_NO_DEVICE) entry->started = was_started;
    return status;
}

gw_status gw_impl_start_cpu_backend(const gw_backend **table)
{
    backend *entry = NULL;
    gw_status status = gw_core_backend_named("cpu", &entry);
    if (status == GW_OK) status = gw_core_backend_count_devices(entry, &(uint32_t){0});
    if (status == GW_OK) *table = entry->table;
    return status;
}

gw_status gw_core_backend_refuse_inherited(const backend *entry)
{
    return gw_fail(GW_ERROR_DEVICE_LOST,
                   "the %s driver was started before this process forked, and a child cannot use it; fork "
                   "first, or exec, or use the CPU",
                   entry->name);
}

static void note_inherited(void)
{
    for (backend *entry = backends; entry->name; entry++)
        entry->inherited = entry->started && entry->table->is_gpu;
}

AROUND_FORKS(NULL, NULL, note_inherited)
