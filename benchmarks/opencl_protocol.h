/* How the benchmark talks to an OpenCL worker, over the worker's descriptor WORKER_SOCKET.
 *
 * Each platform and setting has a process of its own: two versions of PoCL cannot share one, Intel's settings
 * are read once from the environment, and a peer that crashes should lose only its own results. */
#ifndef BENCH_OPENCL_PROTOCOL_H
#define BENCH_OPENCL_PROTOCOL_H

#include "contender.h"

#include <limits.h>
#include <sys/socket.h>

enum { WORKER_SOCKET = 3 };

typedef enum worker_command { WORKER_LOAD, WORKER_TIME, WORKER_UNLOAD } worker_command;

/* WORKER_LOAD is followed by the inputs, and its reply, when OUTCOME_OK, by the output. */
typedef struct worker_request {
    worker_command command;
    char kernel_name[NAME_BYTES], file[PATH_MAX];
    bench_shape shape;
    bench_size size;
    int launches;
    bool accumulates;
} worker_request;

/* A worker starts by sending one, with its platform's name and version as the message. */
typedef struct worker_reply {
    outcome result;
    double seconds;
    char message[MESSAGE_BYTES];
} worker_reply;

static inline bool send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent <= 0) return false;
        done += (size_t)sent;
    }
    return true;
}

static inline bool receive_all(int socket, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t received = recv(socket, (char *)data + done, bytes - done, 0);
        if (received <= 0) return false;
        done += (size_t)received;
    }
    return true;
}

#endif
