/* A piece of a queue's work, and the one way to the backend for it. */
#ifndef GW_CORE_COMMAND_H
#define GW_CORE_COMMAND_H

#include "queue.h"
#include "transfer.h"

struct gw_event {
    gw_device *device;
    gw_backend_event *handle;
    atomic_bool recorded;
    _Atomic gw_status failure;   /* of the latest attempt to record it */
    _Atomic uint64_t trace_mark; /* 0 unless traced */
    /* Where it was last recorded in a graph, that recording's number, and its mark there. */
    _Atomic uint64_t recording;
    uint32_t mark;
};

static inline gw_status gw_core_refuse_graphs_event(const char *call)
{
    return gw_fail(GW_ERROR_INVALID,
                   "%s: the event was last recorded in a graph, and orders only that graph's work", call);
}

/* Its maker has checked it, and what it points to lasts until it has been submitted. */
typedef struct command {
    enum {
        COMMAND_LAUNCH,
        COMMAND_COPY,
        COMMAND_FILL,
        COMMAND_CALL,
        COMMAND_RECORD,
        COMMAND_WAIT,
        COMMAND_ENTER, /* these two lie around a routine's commands, and do nothing on the device */
        COMMAND_LEAVE
    } kind;
    union {
        struct {
            const launch_plan *plan;
            const void *arguments;
            const gw_substitute *substitute; /* or NULL */
        } launch;
        const box *copy;
        struct {
            void *pointer;
            unsigned char byte;
            size_t bytes;
        } fill;
        struct {
            void (*function)(void *context);
            void *context;
        } call;
        struct {
            const gw_routine *routine;
            scratch *block; /* or NULL */
        } enter;
        gw_event *event; /* to record, or a recorded one to wait for */
    };
} command;

/* Between gw_core_queue_begin and gw_core_queue_end. Recordings, traces and snapshots see the command here.
 */
gw_status gw_core_submit(gw_queue *queue, const command *work);
/* Just the backend's calls, for work that is not the program's own. It stays within that backend. */
gw_status gw_core_issue(const gw_device *device, gw_backend_queue *queue, const command *work);
/* The calling thread waits for a recorded event. */
gw_status gw_core_wait_on_host(gw_event *event);

#endif
