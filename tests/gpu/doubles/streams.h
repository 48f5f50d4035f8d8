/* Work, and the streams and captures that hold it. */
#ifndef GW_TEST_DOUBLE_STREAMS_H
#define GW_TEST_DOUBLE_STREAMS_H

#include "objects.h"

typedef enum work_kind { COPY, FILL, LAUNCH, CALL, MARK, WAIT } work_kind;

typedef struct work {
    struct work *next, *kept_before;
    work_kind kind;
    bool is_done;
    struct stream *owner;
    gw_rows rows; /* a fill has one */
    unsigned char byte;
    const double_entry *entry;
    launch_shape shape;
    unsigned char *parameters;
    void (*call)(void *context);
    void *context;
    struct work *awaited;
    size_t time; /* of a mark: one millisecond passes with each copy, fill or launch */
    bool was_polled;
    /* Of a node, which is work that was captured. `kept_before` is then the node before it. */
    struct capture *capture;
    struct work *replica; /* in the latest replay */
    bool is_joined;
} work;

typedef struct stream {
    object head;
    work *last, *pending;
    struct capture *capture; /* that it is taking part in */
    struct stream *replica;  /* that stands for it in the replay that is being submitted */
    bool is_joined;
} stream;

typedef struct capture {
    object head;
    stream *origin;
    work *first, *last;
    enum { CAPTURE_ACTIVE, CAPTURE_INVALIDATED, CAPTURE_ENDED } state;
} capture;

/* NULL unless the handle is a stream of the calling thread's device. The default stream's handle is NULL. */
stream *stream_of(void *handle);
/* One that no handle reaches, and that runs only as far as other work waits for it. */
stream *hidden_stream(void);
bool is_in_capture(const stream *queue);
/* Submits a copy of `wanted` to run, whether or not the stream captures. */
work *submit_to_run(stream *queue, const work *wanted);

#endif
