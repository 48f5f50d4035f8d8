/* The life of the process, handles, memory and modules. */
#include "objects.h"

#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

double_control gw_double_control = {.failure = DOUBLE_UNKNOWN,
                                    .resolve = resolve,
                                    .current_device = vendor_current_device,
                                    .set_current_device = vendor_set_current_device};
object *newest_object;
int faults[DOUBLE_MAX_DEVICES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t started_by;
static bool has_shut_down;

static void shut_down(void)
{
    has_shut_down = true;
}

int model_begin(const char *call)
{
    /* A real runtime may crash or hang here. */
    if (has_shut_down || (started_by != 0 && started_by != getpid())) {
        fprintf(stderr, "%s was called after %s\n", call, has_shut_down ? "the runtime shut down" : "a fork");
        abort();
    }
    pthread_mutex_lock(&lock);
    if (++gw_double_control.calls != gw_double_control.failing_call) return DOUBLE_OK;
    gw_double_control.failed_call = call;
    return gw_double_control.failure;
}

int model_end(int code)
{
    pthread_mutex_unlock(&lock);
    return code;
}

int model_device_count(void)
{
    int count = 0;
    while (count < DOUBLE_MAX_DEVICES && gw_double_control.devices[count]) count++;
    return count;
}

int model_start(void)
{
    if (gw_double_control.start_error != 0) return gw_double_control.start_error;
    if (model_device_count() == 0) return DOUBLE_NO_DEVICE;
    if (started_by == 0 && atexit(shut_down) != 0) return DOUBLE_OUT_OF_MEMORY;
    started_by = getpid();
    return DOUBLE_OK;
}

int model_check_index(int device)
{
    if (started_by == 0) return DOUBLE_NOT_INITIALIZED;
    return device >= 0 && device < model_device_count() ? DOUBLE_OK : DOUBLE_INVALID_DEVICE;
}

int model_check_device(void)
{
    if (started_by == 0) return DOUBLE_NOT_INITIALIZED;
    return vendor_current_device() < 0 ? DOUBLE_INVALID_CONTEXT : faults[vendor_current_device()];
}

/* ---- Handles ---- */

void *must_allocate(size_t bytes)
{
    void *const memory = calloc(1, bytes);
    if (!memory) abort();
    return memory;
}

void *object_create(object_kind kind, size_t bytes)
{
    object *const created = must_allocate(bytes);
    *created = (object){newest_object, kind, vendor_current_device()};
    newest_object = created;
    return created;
}

bool object_is(const void *handle, object_kind kind)
{
    for (const object *known = newest_object; known; known = known->older)
        if (known == handle) return known->kind == kind;
    return false;
}

bool object_is_here(const void *handle, object_kind kind)
{
    return object_is(handle, kind) && ((const object *)handle)->device == vendor_current_device();
}

/* ---- Memory. Device addresses are inaccessible, so host code that touches one crashes. ---- */

typedef struct allocation {
    object head;
    memory_kind kind;
    char *address, *contents;
    size_t bytes;
} allocation;

static size_t bytes_in_use;

static char *map(size_t bytes, int access)
{
    void *const pages = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) abort();
    return pages;
}

static allocation *allocation_at(const void *address)
{
    for (object *known = newest_object; known; known = known->older) {
        allocation *const candidate = (allocation *)known;
        if (known->kind == ALLOCATION &&
            (uintptr_t)address - (uintptr_t)candidate->address < candidate->bytes)
            return candidate;
    }
    return NULL;
}

bool is_allocated(const void *address)
{
    return allocation_at(address) != NULL;
}

void *resolve(const void *address, size_t bytes)
{
    const allocation *const owner = allocation_at(address);
    if (!owner) return NULL;
    const size_t offset = (size_t)((const char *)address - owner->address);
    return bytes <= owner->bytes - offset ? owner->contents + offset : NULL;
}

int model_allocate(memory_kind kind, size_t bytes, void **pointer)
{
    if (bytes == 0) return DOUBLE_INVALID_VALUE;
    if (bytes > DOUBLE_MEMORY_BYTES - bytes_in_use) return DOUBLE_OUT_OF_MEMORY;
    allocation *const created = object_create(ALLOCATION, sizeof *created);
    created->kind = kind;
    created->bytes = bytes;
    created->contents = memset(map(bytes, PROT_READ | PROT_WRITE), 0xa5, bytes);
    created->address = kind == MEMORY_DEVICE ? map(bytes, PROT_NONE) : created->contents;
    bytes_in_use += bytes;
    gw_double_control.allocations++;
    gw_double_control.live_allocations++;
    *pointer = created->address;
    return DOUBLE_OK;
}

int model_free(void *pointer, bool pinned)
{
    allocation *const freed = allocation_at(pointer);
    if (!freed || freed->address != pointer || pinned != (freed->kind == MEMORY_PINNED))
        return DOUBLE_INVALID_VALUE;
    finish_device();
    freed->head.kind = DESTROYED;
    munmap(freed->contents, freed->bytes);
    if (freed->kind == MEMORY_DEVICE) munmap(freed->address, freed->bytes);
    bytes_in_use -= freed->bytes;
    gw_double_control.live_allocations--;
    return DOUBLE_OK;
}

/* ---- Modules ---- */

typedef struct module {
    object head;
    byte_span image;
    char target[64];
} module;

/* As with the real ones, the length is whatever the image claims: an ELF file ends with one of its tables. */
static byte_span measure_image(const void *image)
{
    if (strncmp(image, ELFMAG, SELFMAG) != 0) return (byte_span){image, strlen(image)};
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    const size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    const size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return (byte_span){image, sections_end > segments_end ? sections_end : segments_end};
}

int model_load_module(const void *image, void **loaded)
{
    const byte_span whole = measure_image(image);
    char target[64] = "";
    const int code = vendor_check_image(whole, gw_double_control.devices[vendor_current_device()], target);
    if (code != DOUBLE_OK) return code;
    if (gw_double_control.refused_target && strcmp(target, gw_double_control.refused_target) == 0)
        return DOUBLE_NO_BINARY;
    module *const created = object_create(MODULE, sizeof *created);
    created->image = (byte_span){memcpy(must_allocate(whole.size + 1), image, whole.size), whole.size};
    memcpy(created->target, target, sizeof target);
    *loaded = created;
    return DOUBLE_OK;
}

int model_unload_module(void *loaded)
{
    if (!object_is_here(loaded, MODULE)) return DOUBLE_INVALID_HANDLE;
    ((object *)loaded)->kind = DESTROYED;
    return DOUBLE_OK;
}

typedef struct function {
    object head;
    const module *owner;
    model_function described;
} function;

int model_find_function(void *loaded, const char *name, void **found)
{
    if (!object_is_here(loaded, MODULE)) return DOUBLE_INVALID_HANDLE;
    const module *const owner = loaded;
    for (object *known = newest_object; known; known = known->older) {
        function *const earlier = (function *)known;
        if (known->kind != FUNCTION || earlier->owner != owner ||
            strcmp(earlier->described.entry.name, name) != 0)
            continue;
        *found = &earlier->described;
        return DOUBLE_OK;
    }
    model_function described = {.entry.max_threads = 1024};
    const int code = vendor_read_function(owner->image, name, &described);
    if (code != DOUBLE_OK) return code;
    snprintf(described.entry.name, sizeof described.entry.name, "%s", name);
    memcpy(described.entry.target, owner->target, sizeof owner->target);
    function *const created = object_create(FUNCTION, sizeof *created);
    created->owner = owner;
    created->described = described;
    *found = &created->described;
    return DOUBLE_OK;
}

int model_check_function(const void *described)
{
    const bool is_valid =
        described && object_is_here((const char *)described - offsetof(function, described), FUNCTION);
    return is_valid ? DOUBLE_OK : DOUBLE_INVALID_HANDLE;
}
