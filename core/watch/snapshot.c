#include "watch/snapshot.h"

#include "arithmetic.h"
#include "fork.h"
#include "watch/rank.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%s", from)

typedef struct view {
    gw_snapshot_view head;
    gw_value element;
    const gw_value *parts; /* of the element */
    const char *start;
    unsigned char *before, *after;
} view;

/* One launch at a time, so that a change is that launch's own. */
static pthread_mutex_t launch_lock = PTHREAD_MUTEX_INITIALIZER;
static const gw_value one_byte = {.name = "", .bytes = 1, .count = 1, .kind = GW_VALUE_BYTES};

static const char *socket_path(void)
{
    const char *const path = secure_getenv("GW_SNAPSHOT_SOCKET");
    return path && *path ? path : NULL;
}

bool gw_core_takes_snapshots(void)
{
    return socket_path() != NULL;
}

/* A device that fails here fails the program's next call too. */
void gw_core_snapshot_clear(gw_device *device, void *pointer, size_t bytes)
{
    gw_backend_queue *queue;
    if (device->table->create_queue(device->handle, &(gw_queue_options){0}, &queue) != GW_OK) return;
    if (device->table->fill(queue, pointer, 0, bytes) == GW_OK) device->table->wait(queue);
    device->table->destroy_queue(queue);
}

/* ---- Choosing the views ---- */

static size_t element_bytes(const view *v)
{
    return v->element.bytes * v->element.count;
}

static view *add_view(snapshot *shot, const char *name, gw_view_kind kind, const gw_value *element)
{
    if (!element || element->bytes * element->count == 0) element = &one_byte;
    view *const v = &shot->views[shot->head.view_count++];
    *v = (view){
        .head = {.kind = kind, .value_count = 1 + element->parts}, .element = *element, .parts = element + 1};
    COPY_TEXT(v->head.name, name);
    return v;
}

/* The writable pointers into one allocation divide it: each has what lies up to the next, and the lowest also
 * what lies before it. Only arguments, the first `rivals` pointers at most, ever share an allocation. */
static void add_written_view(snapshot *shot, const reached_pointer *pointer, size_t rivals)
{
    const char *low = pointer->region->start, *high = low + pointer->region->bytes;
    for (const reached_pointer *other = shot->memory.pointers; other < shot->memory.pointers + rivals;
         other++) {
        if (other == pointer || other->region != pointer->region || !other->is_writable) continue;
        if (other->address == pointer->address && other < pointer) return;
        if (other->address < pointer->address) low = pointer->address;
        if (other->address > pointer->address && other->address < high) high = other->address;
    }
    view *const v = add_view(shot, pointer->name, GW_VIEW_WRITTEN, pointer->target);
    const size_t earlier = (size_t)(pointer->address - low) / element_bytes(v);
    v->start = pointer->address - earlier * element_bytes(v);
    v->head.first_index = -(int64_t)earlier;
    v->head.count = (size_t)(high - v->start) / element_bytes(v);
}

static void add_read_view(snapshot *shot, const reached_pointer *pointer)
{
    view *const v = add_view(shot, pointer->name, GW_VIEW_READ, pointer->target);
    const size_t bytes = (size_t)(pointer->region->start + pointer->region->bytes - pointer->address);
    v->start = pointer->address;
    v->head.count = min64(bytes / element_bytes(v), gw_snapshot_block_count(element_bytes(v)));
}

static gw_status choose_views(snapshot *shot, const gw_kernel *kernel, const void *arguments)
{
    shot->views = calloc(kernel->argument_count + shot->memory.count + 1, sizeof *shot->views);
    if (!shot->views) return gw_fail(GW_ERROR_MEMORY, "out of host memory");
    for (const gw_argument *a = kernel->arguments; a < kernel->arguments + kernel->argument_count; a++) {
        if (a->flags & GW_ARGUMENT_POINTER || !a->values || a->bytes == 0) continue;
        view *const v = add_view(shot, a->name, GW_VIEW_VALUE, a->values);
        v->start = (const char *)arguments + a->offset;
        v->head.count = 1;
    }
    const size_t rivals = min64(shot->memory.count, GW_MAX_ARGUMENT_BYTES / sizeof(void *));
    for (size_t i = 0; i < shot->memory.count; i++) {
        const reached_pointer *const pointer = &shot->memory.pointers[i];
        if (!pointer->region) {
            if (pointer->is_writable) add_view(shot, pointer->name, GW_VIEW_FOREIGN, NULL);
        } else if (pointer->is_writable) {
            add_written_view(shot, pointer, rivals);
        } else {
            add_read_view(shot, pointer);
        }
    }
    return GW_OK;
}

static gw_status view_operands(snapshot *shot, const gw_routine *routine)
{
    shot->views = calloc(GW_MAX_OPERANDS, sizeof *shot->views);
    if (!shot->views) return gw_fail(GW_ERROR_MEMORY, "out of host memory");
    for (size_t i = 0; i < gw_core_operand_count(routine); i++) {
        const gw_operand *const operand = &routine->operands[i];
        const bool is_written = operand->flags & GW_OPERAND_WRITTEN;
        const gw_value element = {"", .bytes = operand->element_bytes, .count = 1, .kind = operand->kind};
        view *const v = add_view(shot, operand->name, is_written ? GW_VIEW_WRITTEN : GW_VIEW_READ, &element);
        v->parts = NULL;
        v->start = operand->start;
        v->head.count =
            min64(operand->count, is_written ? UINT64_MAX : gw_snapshot_block_count(element.bytes));
    }
    return GW_OK;
}

/* ---- Around the launch ---- */

/* 64-bit FNV-1a of the numbers in `count` values. Pointers and padding differ from run to run. */
static uint64_t hash_values(uint64_t hash, const gw_value *value, const gw_value *parts,
                            const unsigned char *data, uint64_t count)
{
    for (uint64_t i = 0; value->kind != GW_VALUE_POINTER && i < count; i++, data += value->bytes) {
        if (value->kind != GW_VALUE_STRUCT)
            hash = gw_impl_fnv1a(hash, GW_IMPL_FNV64_PRIME, data, value->bytes);
        for (uint32_t k = 0; k < value->parts; k += 1 + parts[k].parts)
            hash = hash_values(hash, &parts[k], &parts[k + 1], data + parts[k].offset, parts[k].count);
    }
    return hash;
}

static const unsigned char *input_of(const view *v)
{
    return v->head.kind == GW_VIEW_VALUE ? (const unsigned char *)v->start : v->before;
}

static gw_status look_before(snapshot *shot, bool is_first)
{
    shot->head.fingerprint = GW_IMPL_FNV64_BASIS;
    for (view *v = shot->views; v < shot->views + shot->head.view_count; v++) {
        shot->head.view_bytes += sizeof v->head + v->head.value_count * sizeof(gw_snapshot_value) +
                                 gw_snapshot_data_bytes(&v->head, element_bytes(v));
        const gw_status status =
            v->head.kind == GW_VIEW_VALUE
                ? GW_OK
                : gw_core_reach_fetch(&shot->memory, v->start, v->head.count * element_bytes(v), &v->before);
        if (status != GW_OK) return status;
        const uint64_t count =
            min64(v->head.count, gw_snapshot_block_count(element_bytes(v))) * v->element.count;
        if (is_first)
            shot->head.fingerprint =
                hash_values(shot->head.fingerprint, &v->element, v->parts, input_of(v), count);
    }
    return GW_OK;
}

static gw_status look_after(snapshot *shot)
{
    gw_status status = GW_OK;
    for (view *v = shot->views; v < shot->views + shot->head.view_count && status == GW_OK; v++)
        if (v->head.kind == GW_VIEW_WRITTEN)
            status =
                gw_core_reach_fetch(&shot->memory, v->start, v->head.count * element_bytes(v), &v->after);
    return status;
}

/* ---- Sending ---- */

/* A plain write would end the program with SIGPIPE once the listener has seen enough. */
static ssize_t send_all(void *cookie, const char *data, size_t bytes)
{
    const snapshot_link *const link = cookie;
    for (size_t left = bytes; left > 0;) {
        const ssize_t sent = send(link->socket, data + (bytes - left), left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return 0;
        if (sent > 0) left -= (size_t)sent;
    }
    return (ssize_t)bytes;
}

static void send_value(FILE *out, const gw_value *value)
{
    gw_snapshot_value sent = {.offset = value->offset,
                              .bytes = value->bytes,
                              .count = value->count,
                              .parts = value->parts,
                              .kind = value->kind};
    COPY_TEXT(sent.name, value->name);
    fwrite(&sent, sizeof sent, 1, out);
}

/* Overwrites `before` with the bits, and gives their size. */
static size_t mark_changes(unsigned char *before, const unsigned char *after, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 8) {
        uint64_t old = 0, new = 0;
        if (at + 8 <= bytes) {
            memcpy(&old, before + at, 8);
            memcpy(&new, after + at, 8);
        } else {
            memcpy(&old, before + at, bytes - at);
            memcpy(&new, after + at, bytes - at);
        }
        /* Sets the top bit of each byte that differs; the product gathers those in its own top byte. */
        const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f), changes = old ^ new;
        const uint64_t tops = (((changes & low_bits) + low_bits) | changes) & ~low_bits;
        before[at / 8] = (unsigned char)((tops >> 7) * UINT64_C(0x0102040810204080) >> 56);
    }
    return divide_up(bytes, 8);
}

static void send_view(FILE *out, const view *v)
{
    fwrite(&v->head, sizeof v->head, 1, out);
    send_value(out, &v->element);
    for (uint32_t i = 0; i < v->element.parts; i++) send_value(out, &v->parts[i]);
    const size_t total = v->head.count * element_bytes(v);
    const size_t block = gw_snapshot_block_count(element_bytes(v)) * element_bytes(v);
    for (size_t at = 0; at < total && !ferror(out); at += block) {
        const size_t bytes = min64(block, total - at);
        fwrite((v->after ? v->after : input_of(v)) + at, 1, bytes, out);
        if (v->after) fwrite(v->before + at, 1, mark_changes(v->before + at, v->after + at, bytes), out);
    }
}

static bool send_snapshot(snapshot_link *link, const snapshot *shot)
{
    FILE *const out = fopencookie(link, "w", (cookie_io_functions_t){.write = send_all});
    if (!out) return false;
    char buffer[32 * 1024]; /* each send wakes the listener */
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    gw_snapshot head = shot->head;
    if (head.failure[0]) head.view_count = head.view_bytes = 0;
    fwrite(&head, sizeof head, 1, out);
    for (size_t i = 0; i < head.view_count; i++) send_view(out, &shot->views[i]);
    const bool failed = ferror(out) != 0;
    char answer;
    return fclose(out) == 0 && !failed && TEMP_FAILURE_RETRY(read(link->socket, &answer, 1)) == 1;
}

/* The child of a fork gets a connection of its own. */
static bool connect_anew(snapshot_link *link)
{
    gw_core_snapshot_hang_up(link);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    COPY_TEXT(address.sun_path, socket_path() ? socket_path() : "");
    link->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link->socket < 0) return false;
    link->process = getpid();
    return TEMP_FAILURE_RETRY(connect(link->socket, (const struct sockaddr *)&address, sizeof address)) == 0;
}

void gw_core_snapshot_hang_up(snapshot_link *link)
{
    if (link->process) close(link->socket);
    link->process = 0;
}

/* False where the listener has gone. */
static bool start(snapshot *shot, snapshot_link *link, const gw_device *device, bool *is_first)
{
    *is_first = link->process != getpid();
    if (*is_first && !connect_anew(link)) return link->is_wanted = false;
    *shot = (snapshot){.head = {.version = GW_SNAPSHOT_VERSION,
                                .rank = gw_core_job_rank(),
                                .subgroup_size = device->info.subgroup_size}};
    pthread_mutex_lock(&launch_lock);
    return true;
}

static void describe(gw_snapshot *head, const launch_plan *plan)
{
    const gw_kernel *const kernel = plan->kernel;
    memcpy(head->global_size, plan->geometry.global_size, sizeof head->global_size);
    memcpy(head->group_size, plan->geometry.group_size, sizeof head->group_size);
    const origin from = gw_core_origin_of(kernel);
    snprintf(head->kernel, sizeof head->kernel, "%s%c%s", kernel->name, '\0', from.prefix);
    COPY_TEXT(head->variant, plan->variant->params);
    const size_t length = strlen(from.file), room = sizeof head->file - 16;
    snprintf(head->file, sizeof head->file, "%s:%u", from.file + (length > room ? length - room : 0),
             kernel->line);
}

bool gw_core_snapshot_before(snapshot *shot, snapshot_link *link, gw_device *device, const launch_plan *plan,
                             const void *arguments)
{
    bool is_first;
    if (!start(shot, link, device, &is_first)) return false;
    describe(&shot->head, plan);
    gw_status status = gw_core_reach(device, plan->kernel, arguments, &shot->memory);
    if (status == GW_OK) status = choose_views(shot, plan->kernel, arguments);
    if (status == GW_OK) status = look_before(shot, is_first);
    if (status != GW_OK) COPY_TEXT(shot->head.failure, gw_last_error());
    return true;
}

bool gw_core_snapshot_before_routine(snapshot *shot, snapshot_link *link, gw_device *device,
                                     const gw_routine *routine)
{
    bool is_first;
    if (!start(shot, link, device, &is_first)) return false;
    COPY_TEXT(shot->head.kernel, routine->name);
    gw_status status = gw_core_reach(device, &(gw_kernel){0}, NULL, &shot->memory);
    if (status == GW_OK) status = view_operands(shot, routine);
    if (status == GW_OK) status = look_before(shot, is_first);
    if (status != GW_OK) COPY_TEXT(shot->head.failure, gw_last_error());
    return true;
}

void gw_core_snapshot_after(snapshot *shot, snapshot_link *link, gw_status outcome)
{
    if (!shot->head.failure[0] && (outcome != GW_OK || look_after(shot) != GW_OK))
        COPY_TEXT(shot->head.failure, gw_last_error());
    pthread_mutex_unlock(&launch_lock);

    link->is_wanted = send_snapshot(link, shot);
    if (!link->is_wanted) gw_core_snapshot_hang_up(link);
    for (size_t i = 0; i < shot->head.view_count; i++) {
        free(shot->views[i].before);
        free(shot->views[i].after);
    }
    free(shot->views);
    gw_core_reach_end(&shot->memory);
}

static void renew_lock(void)
{
    pthread_mutex_init(&launch_lock, NULL);
}

AROUND_FORKS(NULL, NULL, renew_lock)
