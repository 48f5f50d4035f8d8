/* Finds, opens and lists devices. */
#include "device.h"

#include "device_name.h"
#include "fork.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Held while a backend opens a device. */
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static gw_device *_Atomic open_devices;
static pthread_mutex_t loss_lock = PTHREAD_MUTEX_INITIALIZER;

/* One spelling for each device: options in order, and no ":0" on the host. */
static void spell(const backend *owner, const device_name *name, message *spelling)
{
    gw_core_append(spelling, "%s", owner->name);
    if (owner->table->is_gpu || name->index > 0) gw_core_append(spelling, ":%u", name->index);
    for (size_t i = 0; i < name->option_count; i++)
        gw_core_append(spelling, ",%s=%s", name->options[i].name, name->options[i].value);
}

/* The planner divides by these. */
static bool has_limits(const gw_device_info *info)
{
    for (int axis = 0; axis < 3; axis++)
        if (!info->max_groups_per_dispatch[axis] || !info->max_group_size[axis]) return false;
    return info->max_items_per_dispatch && info->max_group_items && info->subgroup_size && info->processors;
}

static gw_status start_device(gw_device *device, const device_name *name)
{
    gw_device_option options[MAX_DEVICE_OPTIONS];
    size_t option_count = 0;
    profile like = {0};
    if (device->table->simulates_gpu) gw_core_find_profile("portable", &like);
    for (size_t i = 0; i < name->option_count; i++) {
        if (strcmp(name->options[i].name, "like") != 0) {
            options[option_count++] = name->options[i];
            continue;
        }
        if (device->table->is_gpu)
            return gw_fail(GW_ERROR_INVALID, "a GPU cannot stand in for another; 'like' is for the CPU");
        const gw_status status = gw_core_find_profile(name->options[i].value, &like);
        if (status != GW_OK) return status;
    }

    gw_device_info *info = &device->info;
    const gw_status status =
        device->table->open_device(name->index, options, option_count, &device->handle, info);
    if (status != GW_OK) return status;
    info->name = device->name;
    info->backend = device->backend->name;
    info->like = "";
    device->max_static_shared_bytes = info->max_shared_bytes;
    if (device->table->is_gpu) {
        device->architecture = gw_core_architecture_of(info->target);
        gw_core_correct_gpu_info(info);
    }
    if (like.name) {
        gw_core_apply_profile(&like, info);
        device->architecture = like.architecture;
        device->max_static_shared_bytes = like.max_static_shared_bytes;
    }
    if (!has_limits(info))
        return gw_fail(GW_ERROR_DRIVER, "the %s backend left a limit of the device at zero",
                       device->backend->name);
    return GW_OK;
}

gw_device *gw_core_newest_device(void)
{
    return open_devices;
}

static gw_status open_locked(backend *owner, const device_name *name, gw_device **found)
{
    message spelling = {""};
    spell(owner, name, &spelling);
    for (*found = open_devices; *found; *found = (*found)->next)
        if (strcmp((*found)->name, spelling.text) == 0) return GW_OK;

    const size_t name_bytes = strlen(spelling.text) + 1;
    gw_device *device = calloc(1, sizeof *device + name_bytes);
    if (!device) return gw_fail(GW_ERROR_MEMORY, "out of host memory while opening the device");
    memcpy(device->name, spelling.text, name_bytes);
    device->table = owner->table;
    device->backend = owner;
    device->index = name->index;
    const gw_status status = start_device(device, name);
    if (status != GW_OK) {
        free(device);
        return status;
    }
    device->next = open_devices;
    open_devices = *found = device;
    return GW_OK;
}

static gw_status open_device(backend *owner, const device_name *name, gw_device **found)
{
    pthread_mutex_lock(&open_lock);
    const gw_status status = open_locked(owner, name, found);
    pthread_mutex_unlock(&open_lock);
    return status;
}

/* A walk over the devices of all GPU backends, or of all host ones. */
typedef struct survey {
    bool skip_broken;
    size_t wanted;   /* the walk stops at the device of this rank */
    size_t passed;   /* devices before it */
    backend *owner;  /* of the wanted device; NULL where there are too few */
    message reasons; /* why backends have none */
} survey;

static gw_status walk(survey *state, bool gpus)
{
    backend *entry;
    for (size_t i = 0; !state->owner && (entry = gw_core_backend_at(i)); i++) {
        uint32_t count = 0;
        gw_status status = gw_core_backend_load(entry);
        /* A stale module on the search path must not stop programs that never asked for it. */
        const bool is_stray = status != GW_OK && entry->file;
        if (status == GW_OK && (entry->table->is_gpu != gpus || entry->table->simulates_gpu)) continue;
        if (status == GW_OK) status = gw_core_backend_count_devices(entry, &count);

        if (status == GW_OK && state->wanted - state->passed < count)
            state->owner = entry;
        else if (status == GW_OK)
            state->passed += count;
        else if (status == GW_ERROR_NO_DEVICE || is_stray || state->skip_broken)
            gw_core_append(&state->reasons, "; %s: %s", entry->name, gw_last_error());
        else
            return gw_fail(status, "%s is present but not working: %s", entry->name, gw_last_error());
    }
    return GW_OK;
}

static gw_status open_surveyed(const survey *state, device_name *name, gw_device **found)
{
    name->index = (uint32_t)(state->wanted - state->passed);
    return open_device(state->owner, name, found);
}

/* Walks to the GPU whose turn it is. Only a rank past the last needs them all counted. */
static gw_status walk_gpus_in_turn(survey *state)
{
    const gw_status status = walk(state, true);
    if (status != GW_OK || state->owner || state->passed == 0) return status;
    *state = (survey){.wanted = state->wanted % state->passed};
    return walk(state, true);
}

static gw_status find_best(uint32_t rank, gw_device **found)
{
    survey state = {.wanted = rank};
    gw_status status = walk_gpus_in_turn(&state);
    if (status == GW_OK && !state.owner) {
        state = (survey){0};
        status = walk(&state, false);
    }
    if (status == GW_OK && !state.owner)
        return gw_fail(GW_ERROR_NO_DEVICE, "no device is present%s", state.reasons.text);
    if (status == GW_OK) status = open_surveyed(&state, &(device_name){0}, found);
    return status == GW_OK ? GW_OK
                           : gw_fail(status, "%s; set GW_DEVICE to use another device", gw_last_error());
}

static gw_status find_gpu(device_name *name, uint32_t rank, gw_device **found)
{
    survey state = {.wanted = name->has_index ? name->index : rank};
    const gw_status status = name->has_index ? walk(&state, true) : walk_gpus_in_turn(&state);
    if (status != GW_OK) return status;
    if (state.owner) return open_surveyed(&state, name, found);
    if (state.passed == 0) return gw_fail(GW_ERROR_NO_DEVICE, "no GPU is present%s", state.reasons.text);
    return gw_fail(GW_ERROR_NO_DEVICE, "there is no GPU %u; the last is gpu:%zu", name->index,
                   state.passed - 1);
}

static gw_status find_named(const char *text, uint32_t rank, gw_device **found)
{
    device_name name;
    gw_status status = gw_core_parse_device_name(text, &name);
    if (status != GW_OK) return status;
    if (strcmp(name.backend, "gpu") == 0) return find_gpu(&name, rank, found);

    backend *owner;
    uint32_t count;
    status = gw_core_backend_named(name.backend, &owner);
    if (status != GW_OK) return status;
    status = gw_core_backend_count_devices(owner, &count);
    if (status != GW_OK) return status;
    if (!name.has_index) name.index = rank % count;
    if (name.index >= count)
        return gw_fail(GW_ERROR_NO_DEVICE, "there is no device %u; the last is %s:%u", name.index,
                       owner->name, count - 1);
    return open_device(owner, &name, found);
}

gw_device *gw_device_find_for_rank(const char *name, int local_rank)
{
    if (local_rank < 0) {
        gw_fail(GW_ERROR_INVALID, "gw_device_find_for_rank: the rank is %d; ranks start at 0", local_rank);
        return NULL;
    }
    const bool from_environment = !name || name[0] == '\0';
    if (from_environment) name = getenv("GW_DEVICE");

    message earlier;
    gw_core_save_error(&earlier);
    gw_device *device = NULL;
    if (!name || name[0] == '\0') {
        if (find_best((uint32_t)local_rank, &device) != GW_OK) return NULL;
    } else if (find_named(name, (uint32_t)local_rank, &device) != GW_OK) {
        gw_fail(GW_ERROR_NO_DEVICE, "%s '%.*s': %s", from_environment ? "GW_DEVICE" : "device",
                MAX_NAME_BYTES, name, gw_last_error());
        return NULL;
    }
    gw_core_restore_error(&earlier);
    return device;
}

gw_device *gw_device_find(const char *name)
{
    return gw_device_find_for_rank(name, 0);
}

static void list_devices(survey *state)
{
    message earlier;
    gw_core_save_error(&earlier);
    state->skip_broken = true;
    walk(state, true);
    walk(state, false);
    gw_core_restore_error(&earlier);
}

size_t gw_device_count(void)
{
    survey state = {.wanted = SIZE_MAX};
    list_devices(&state);
    return state.passed;
}

gw_device *gw_device_at(size_t index)
{
    survey state = {.wanted = index};
    list_devices(&state);
    gw_device *device = NULL;
    if (state.owner)
        open_surveyed(&state, &(device_name){0}, &device);
    else
        gw_fail(GW_ERROR_NO_DEVICE, "there is no device %zu; gw_device_count() is %zu", index, state.passed);
    return device;
}

gw_status gw_device_get_info_sized(const gw_device *device, gw_device_info *info, size_t info_size)
{
    if (!device) return gw_core_null("gw_device_get_info", "the device");
    if (!info) return gw_core_null("gw_device_get_info", "the result");
    gw_core_write_struct(info, info_size, &device->info, sizeof device->info);
    return GW_OK;
}

gw_status gw_device_make_current(gw_device *device)
{
    if (!device) return gw_core_null("gw_device_make_current", "the device");
    const gw_status status = gw_core_device_usable(device);
    if (status != GW_OK || !device->table->make_current) return status;
    return gw_core_device_note(device, device->table->make_current(device->handle));
}

gw_status gw_core_device_note(gw_device *device, gw_status status)
{
    if (status != GW_ERROR_DEVICE_LOST) return status;
    pthread_mutex_lock(&loss_lock);
    if (!device->lost) {
        gw_core_save_error(&device->loss);
        device->lost = true;
    }
    pthread_mutex_unlock(&loss_lock);
    return status;
}

static void renew_locks(void)
{
    pthread_mutex_init(&open_lock, NULL);
    pthread_mutex_init(&loss_lock, NULL);
}

AROUND_FORKS(NULL, NULL, renew_locks)
