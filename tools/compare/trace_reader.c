#include "trace_reader.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The last args that came with a name, which later events may leave out. */
typedef struct latest {
    char *name;
    const trace_topic *topic;
    double bytes;
} latest;

/* A line up to its times. A long trace repeats a few of these, so each is parsed once. */
typedef struct head {
    char text[512];
    size_t length;
    latest *named;
    int process, track;
} head;

enum { REMEMBERED_HEADS = 16 };

static void *topics, *names; /* tsearch trees */
static size_t topic_count;

static const char *text_in(const cJSON *object, const char *name)
{
    const char *const text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

static double number_in(const cJSON *object, const char *name)
{
    const cJSON *const item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNumber(item) ? item->valuedouble : 0;
}

static int compare_topics(const void *left, const void *right)
{
    const trace_topic *const a = left, *const b = right;
    const char *const ours[] = {a->name, a->category, a->device, a->file, a->prefix, a->variant};
    const char *const theirs[] = {b->name, b->category, b->device, b->file, b->prefix, b->variant};
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(ours) && order == 0; i++) order = strcmp(ours[i], theirs[i]);
    return order;
}

static const char *extent_text(const cJSON *extent)
{
    string_list axes = {0};
    const cJSON *axis;
    cJSON_ArrayForEach(axis, extent) list_add(&axes, format_text("%d", axis->valueint));
    while (axes.count > 1 && strcmp(axes.items[axes.count - 1], "1") == 0) axes.count--;
    return join_list(&axes, "x");
}

static const trace_topic *topic_of(const cJSON *event, const cJSON *args)
{
    const trace_topic wanted = {text_in(event, "name"),           text_in(event, "cat"),
                                text_in(args, "device"),          text_in(args, "file"),
                                text_in(args, "prefix"),          text_in(args, "variant"),
                                .engine = text_in(args, "engine")};
    trace_topic *const *const known = tfind(&wanted, &topics, compare_topics);
    if (known) return *known;
    trace_topic *const fresh = allocate(1, sizeof *fresh);
    *fresh = wanted;
    const char **const texts[] = {&fresh->name,   &fresh->category, &fresh->device, &fresh->file,
                                  &fresh->prefix, &fresh->variant,  &fresh->engine};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = format_text("%s", *texts[i]);
    fresh->group_size = extent_text(cJSON_GetObjectItemCaseSensitive(args, "group_size"));
    fresh->number = topic_count++;
    if (!tsearch(fresh, &topics, compare_topics)) fail("out of memory");
    return fresh;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const latest *)left)->name, ((const latest *)right)->name);
}

static latest *latest_named(const char *name)
{
    latest *const *const known = tfind(&(latest){.name = (char *)name}, &names, compare_names);
    if (known) return *known;
    latest *const fresh = allocate(1, sizeof *fresh);
    fresh->name = format_text("%s", name);
    if (!tsearch(fresh, &names, compare_names)) fail("out of memory");
    return fresh;
}

typedef struct reader {
    trace_listener *listener;
    void *context;
    head heads[REMEMBERED_HEADS];
    size_t heads_seen;
    int stopped;
} reader;

static void announce(const reader *r, const head *start, const cJSON *times, const char *message)
{
    if (!start->named->topic) return;
    r->listener(r->context, &(trace_event){.topic = start->named->topic,
                                           .start = number_in(times, "ts") * 1e-6,
                                           .seconds = number_in(times, "dur") * 1e-6,
                                           .bytes = start->named->bytes,
                                           .has_ended = strcmp(text_in(times, "ph"), "B") != 0,
                                           .process = start->process,
                                           .track = start->track,
                                           .message = message});
}

static void read_whole(reader *r, const char *line, size_t head_length)
{
    cJSON *const event = cJSON_Parse(line);
    const cJSON *const args = cJSON_GetObjectItemCaseSensitive(event, "args");
    if (*text_in(event, "cat")) {
        head start = {.length = head_length,
                      .named = latest_named(text_in(event, "name")),
                      .process = (int)number_in(event, "pid"),
                      .track = (int)number_in(event, "tid")};
        if (args) {
            start.named->topic = topic_of(event, args);
            start.named->bytes = number_in(args, "bytes");
        } else if (head_length <= sizeof start.text) {
            memcpy(start.text, line, head_length);
            r->heads[r->heads_seen++ % REMEMBERED_HEADS] = start;
        }
        announce(r, &start, event, text_in(args, "message"));
    } else if (strcmp(text_in(event, "name"), "trace stopped") == 0) {
        r->stopped = (int)number_in(args, "errno");
    }
    cJSON_Delete(event);
}

/* The brackets, and a line that a crash cut short, hold no event. */
static void read_line(reader *r, char *line)
{
    char *const times = strstr(line, ",\"ph\":");
    if (!times) return;
    const size_t length = (size_t)(times - line);
    for (const head *known = r->heads; known < r->heads + REMEMBERED_HEADS; known++) {
        if (!known->named || known->length != length || memcmp(known->text, line, length) != 0) continue;
        *times = '{';
        cJSON *const parsed = cJSON_Parse(times);
        if (parsed) announce(r, known, parsed, "");
        cJSON_Delete(parsed);
        return;
    }
    read_whole(r, line, length);
}

int read_trace(const char *path, trace_listener *listener, void *context)
{
    FILE *const file = fopen(path, "re");
    if (!file) fail("cannot read %s: %s", path, strerror(errno));
    reader r = {listener, context, .stopped = 0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) read_line(&r, line);
    free(line);
    fclose(file);
    return r.stopped;
}
