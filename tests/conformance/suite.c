#include "suite.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

/* A multiple of 256, so that an array is as aligned as its allocation. */
enum { GUARD_BYTES = 512, MAX_RESOURCES = 256, MAX_TEXT = 256 };

typedef struct resource {
    enum resource_kind { HOST_ARRAY, DEVICE_ARRAY, QUEUE, EVENT, GRAPH, PINNED_ARRAY } kind;
    void *handle;
    size_t bytes;
} resource;

gw_device *device;
gw_device_info device_info;
gw_queue *queue;

static gw_device *round_device;
static resource resources[MAX_RESOURCES];
static size_t resource_count;
static char case_text[MAX_TEXT];

/* ---- Devices ---- */

/* Without its device no test can run, so this ends the program. */
static void use_device(gw_device *chosen)
{
    (void)gw_queue_destroy(queue);
    device = chosen;
    queue = gw_queue_create(device, NULL);
    if (queue && gw_device_get_info(device, &device_info) == GW_OK) return;
    printf("FAIL %s\n", gw_last_error());
    exit(EXIT_FAILURE);
}

static bool next_device(size_t round, const char **label)
{
    const char *names = getenv("GW_CONFORMANCE_DEVICES");
    if (!names || !*names) names = getenv("GW_DEVICE");
    if (names && *names) {
        char name[MAX_TEXT];
        int used = 0;
        for (size_t i = 0; i <= round; i++, names += used)
            if (sscanf(names, "%255s%n", name, &used) != 1) return false;
        round_device = gw_device_find(name);
    } else {
        if (round > 0 && round == gw_device_count()) return false;
        round_device = gw_device_at(round);
    }
    use_device(round_device);
    printf("%s: %s, %s, %s engine, sub-groups of %" PRIu32 "\n", device_info.name, device_info.product,
           device_info.target, device_info.engine, device_info.subgroup_size);
    *label = device_info.name;
    return true;
}

static void clean_up(void)
{
    release_all();
    if (device != round_device) use_device(round_device);
    case_text[0] = '\0';
}

__attribute__((constructor)) static void join_harness(void)
{
    test_next_round = next_device;
    test_clean_up = clean_up;
}

bool on_host(void)
{
    return strcmp(device_info.engine, "native") != 0;
}

bool on_double(void)
{
    return strstr(device_info.product, "test double") != NULL;
}

void stand_in_for(const char *profile)
{
    const char *const old_name = device_info.name;
    const char *const like = strstr(old_name, ",like=");
    const size_t before = like ? (size_t)(like - old_name) : strlen(old_name);
    const char *const after = like ? strchr(like + 1, ',') : NULL;
    char name[MAX_TEXT];
    (void)snprintf(name, sizeof name, "%.*s%s,like=%s", (int)before, old_name, after ? after : "", profile);
    gw_device *const found = gw_device_find(name);
    CHECK_MSG(found, "%s", gw_last_error());
    release_all();
    use_device(found);
}

void skip_if_unsupported(gw_status status)
{
    if (status == GW_ERROR_LIMIT && strstr(gw_last_error(), "does not support"))
        test_skip("%s", gw_last_error());
}

/* ---- Resources ---- */

static void *keep(enum resource_kind kind, void *handle, size_t bytes)
{
    CHECK_MSG(handle, "%s", kind == HOST_ARRAY ? "out of host memory" : gw_last_error());
    CHECK(resource_count < MAX_RESOURCES);
    resources[resource_count++] = (resource){kind, handle, bytes};
    return handle;
}

size_t resource_mark(void)
{
    return resource_count;
}

void release_since(size_t mark)
{
    /* Queues first: a test that failed may have left them work that uses the arrays. */
    (void)gw_graph_destroy(gw_queue_status(queue) == GW_ERROR_INVALID ? gw_graph_end(queue) : NULL);
    (void)gw_queue_wait(queue);
    for (size_t i = mark; i < resource_count; i++)
        if (resources[i].kind == QUEUE) (void)gw_queue_destroy(resources[i].handle);
    for (size_t i = mark; i < resource_count; i++) {
        if (resources[i].kind == HOST_ARRAY) free(resources[i].handle);
        if (resources[i].kind == DEVICE_ARRAY || resources[i].kind == PINNED_ARRAY)
            (void)gw_free(resources[i].handle);
        if (resources[i].kind == GRAPH) (void)gw_graph_destroy(resources[i].handle);
        if (resources[i].kind == EVENT) (void)gw_event_destroy(resources[i].handle);
    }
    resource_count = mark;
}

void release_all(void)
{
    release_since(0);
}

gw_queue *new_queue(bool async)
{
    return keep(QUEUE, gw_queue_create(device, &(gw_queue_options){.async = async}), 0);
}

gw_graph *end_graph(gw_queue *recording)
{
    return keep(GRAPH, gw_graph_end(recording), 0);
}

void *pinned_zeros(size_t bytes)
{
    return memset(keep(PINNED_ARRAY, gw_alloc_host(device, bytes), bytes), 0, bytes);
}

gw_event *new_event(void)
{
    return keep(EVENT, gw_event_create(device), 0);
}

/* ---- Arrays ---- */

void *host_zeros(size_t bytes)
{
    return keep(HOST_ARRAY, calloc(bytes ? bytes : 1, 1), bytes);
}

void *host_unwritten(size_t bytes)
{
    return memset(host_zeros(bytes), UNWRITTEN_BYTE, bytes);
}

uint32_t *host_random(size_t words, uint64_t seed)
{
    uint32_t *const array = host_zeros(words * sizeof *array);
    for (size_t i = 0; i < words; i++) array[i] = (uint32_t)test_random(&seed);
    return array;
}

void *device_unwritten(size_t bytes)
{
    const size_t whole = GUARD_BYTES + bytes + GUARD_BYTES;
    unsigned char *const allocation = keep(DEVICE_ARRAY, gw_alloc(device, whole), bytes);
    CHECK_OK(gw_fill(queue, allocation, UNWRITTEN_BYTE, whole));
    CHECK_OK(gw_queue_wait(queue));
    return allocation + GUARD_BYTES;
}

void *device_copy_of(const void *contents, size_t bytes)
{
    void *const array = device_unwritten(bytes);
    CHECK_OK(gw_copy(queue, array, contents, bytes));
    CHECK_OK(gw_queue_wait(queue));
    return array;
}

void *device_zeros(size_t bytes)
{
    return device_copy_of(host_zeros(bytes), bytes);
}

static resource find_array(const void *array)
{
    for (size_t i = 0; i < resource_count; i++)
        if (resources[i].kind == DEVICE_ARRAY && (char *)resources[i].handle + GUARD_BYTES == array)
            return resources[i];
    test_fail(__FILE__, __LINE__, "%p is no device array of this test", array);
}

void *download(const void *array)
{
    const resource found = find_array(array);
    const size_t whole = GUARD_BYTES + found.bytes + GUARD_BYTES;
    unsigned char *const copy = host_zeros(whole);
    (void)gw_copy(queue, copy, found.handle, whole);
    CHECK_MSG(gw_queue_wait(queue) == GW_OK, "%s: %s", case_text, gw_last_error());
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        CHECK_MSG(copy[GUARD_BYTES - 1 - i] == UNWRITTEN_BYTE, "%s: byte -%zu of an array was written",
                  case_text, i + 1);
        CHECK_MSG(copy[GUARD_BYTES + found.bytes + i] == UNWRITTEN_BYTE,
                  "%s: byte %zu of an array of %zu was written", case_text, found.bytes + i, found.bytes);
    }
    return copy + GUARD_BYTES;
}

void check_array(const char *file, int line, const char *name, const void *array, const void *want,
                 size_t element_bytes)
{
    const size_t bytes = find_array(array).bytes;
    const char *const got = download(array);
    if (memcmp(got, want, bytes) == 0) return;
    size_t at = 0;
    while (memcmp(got + at, (const char *)want + at, element_bytes) == 0) at += element_bytes;
    uint64_t got_bits = 0, want_bits = 0;
    memcpy(&got_bits, got + at, element_bytes);
    memcpy(&want_bits, (const char *)want + at, element_bytes);
    test_fail(file, line, "%s: %s[%zu] is 0x%" PRIx64 ", not 0x%" PRIx64, case_text, name, at / element_bytes,
              got_bits, want_bits);
}

/* ---- Messages ---- */

void set_case(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(case_text, sizeof case_text, format, values);
    va_end(values);
}

const char *this_case(void)
{
    return case_text;
}

bool error_names_number(int64_t number)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, number);
    const char *const text = gw_last_error();
    for (const char *at = strstr(text, digits); at; at = strstr(at + 1, digits))
        if ((at == text || !isdigit((unsigned char)at[-1])) && !isdigit((unsigned char)at[length]))
            return true;
    return false;
}
