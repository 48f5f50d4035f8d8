/* The life of the process, handles and modules. */
#include "objects.h"

#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double_control gw_double_control = {.memory_bytes = DOUBLE_MEMORY_BYTES,
                                    .processors = 108,
                                    .failure = DOUBLE_UNKNOWN,
                                    .find_variable = zeroed_variable,
                                    .resolve = resolve,
                                    .current_device = vendor_current_device,
                                    .set_current_device = vendor_set_current_device,
                                    .enqueue = enqueue};
int faults[DOUBLE_MAX_DEVICES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_started;
static const char *ended_by;

static void shut_down(void)
{
    ended_by = "the runtime shut down";
}

static void leave_behind(void)
{
    ended_by = "a fork";
}

/* A real driver has no single lock. ThreadSanitizer is told to look away, or this one would hide races. */
typedef void annotation(const char *file, int line);
__attribute__((weak)) annotation AnnotateIgnoreSyncBegin, AnnotateIgnoreWritesBegin;
__attribute__((weak)) annotation AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesEnd;

static void annotate(annotation *synchronisation, annotation *accesses)
{
    if (!synchronisation) return;
    synchronisation(__FILE__, __LINE__);
    accesses(__FILE__, __LINE__);
}

int model_begin(const char *call)
{
    /* A real runtime may crash or hang here. */
    if (ended_by) {
        fprintf(stderr, "%s was called after %s\n", call, ended_by);
        abort();
    }
    annotate(AnnotateIgnoreSyncBegin, AnnotateIgnoreWritesBegin);
    pthread_mutex_lock(&lock);
    if (++gw_double_control.calls != gw_double_control.failing_call) return DOUBLE_OK;
    gw_double_control.failed_call = call;
    return gw_double_control.failure;
}

int model_end(int code)
{
    pthread_mutex_unlock(&lock);
    annotate(AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesEnd);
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
    if (!has_started && (atexit(shut_down) != 0 || pthread_atfork(NULL, NULL, leave_behind) != 0))
        return DOUBLE_OUT_OF_MEMORY;
    has_started = true;
    return DOUBLE_OK;
}

int model_check_index(int device)
{
    if (!has_started) return DOUBLE_NOT_INITIALIZED;
    return device >= 0 && device < model_device_count() ? DOUBLE_OK : DOUBLE_INVALID_DEVICE;
}

int model_check_device(void)
{
    if (!has_started) return DOUBLE_NOT_INITIALIZED;
    return vendor_current_device() < 0 ? DOUBLE_INVALID_CONTEXT : faults[vendor_current_device()];
}

static _Thread_local unsigned capture_mode = CAPTURE_GLOBAL;

int model_exchange_capture_mode(unsigned *mode)
{
    const unsigned wanted = *mode;
    if (wanted > CAPTURE_RELAXED) return DOUBLE_INVALID_VALUE;
    *mode = capture_mode;
    capture_mode = wanted;
    return DOUBLE_OK;
}

bool is_barred_by_capture(void)
{
    return gw_double_control.is_capturing && capture_mode != CAPTURE_RELAXED;
}

/* ---- Handles ---- */

void *must_allocate(size_t bytes)
{
    void *const memory = calloc(1, bytes);
    if (!memory) abort();
    return memory;
}

void *object_create(object_kind kind, size_t bytes, object **newest)
{
    object *const created = must_allocate(bytes);
    *created = (object){kind, vendor_current_device(), *newest};
    *newest = created;
    return created;
}

bool object_is(const void *handle, object_kind kind)
{
    return handle && ((const object *)handle)->kind == kind;
}

bool object_is_here(const void *handle, object_kind kind)
{
    return object_is(handle, kind) && ((const object *)handle)->device == vendor_current_device();
}

/* ---- Modules ---- */

typedef struct module {
    object head;
    model_module described;
    object *newest_function;
} module;

static object *newest_module;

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
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    const byte_span whole = measure_image(image);
    char target[64] = "";
    const int code = vendor_check_image(whole, gw_double_control.devices[vendor_current_device()], target);
    if (code != DOUBLE_OK) return code;
    const char *const refused = gw_double_control.refused_target;
    if (refused && strncmp(target, refused, strlen(refused)) == 0) return DOUBLE_NO_BINARY;
    module *const created = object_create(MODULE, sizeof *created, &newest_module);
    created->described.device = created->head.device;
    created->described.image = whole; /* HIP takes no copy */
    memcpy(created->described.target, target, sizeof target);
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
    model_function described;
} function;

int model_find_function(void *loaded, const char *name, void **found)
{
    if (!object_is_here(loaded, MODULE)) return DOUBLE_INVALID_HANDLE;
    module *const owner = loaded;
    for (object *known = owner->newest_function; known; known = known->older) {
        function *const earlier = (function *)known;
        if (strcmp(earlier->described.entry.name, name) != 0) continue;
        *found = &earlier->described;
        return DOUBLE_OK;
    }
    model_function described = {.entry = {.module = &owner->described, .max_threads = 1024}};
    const int code = vendor_read_function(owner->described.image, name, &described);
    if (code != DOUBLE_OK) return code;
    snprintf(described.entry.name, sizeof described.entry.name, "%s", name);
    memcpy(described.entry.target, owner->described.target, sizeof described.entry.target);
    function *const created = object_create(FUNCTION, sizeof *created, &owner->newest_function);
    created->described = described;
    *found = &created->described;
    return DOUBLE_OK;
}

int model_find_variable(void *loaded, const char *name, void **address, size_t *bytes)
{
    if (!object_is_here(loaded, MODULE)) return DOUBLE_INVALID_HANDLE;
    void *const found = gw_double_control.find_variable(&((module *)loaded)->described, name);
    if (!found) return DOUBLE_NOT_FOUND;
    if (address) *address = found;
    if (bytes) *bytes = region_at((uintptr_t)found)->bytes;
    return DOUBLE_OK;
}

int model_check_function(const void *described)
{
    const bool is_valid =
        described && object_is_here((const char *)described - offsetof(function, described), FUNCTION);
    return is_valid ? DOUBLE_OK : DOUBLE_INVALID_HANDLE;
}
