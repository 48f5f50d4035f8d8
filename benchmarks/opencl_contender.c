/* Finds the OpenCL CPU platforms, and drives a worker process for each of their settings. */
#include "opencl_protocol.h"

#include <ctype.h>
#include <errno.h>
#include <error.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct peer_setting {
    const char *suffix; /* "" for the default; the rest share a column */
    const char *only_for;
    const char *options;
    const char *environment;
} peer_setting;

/* SG is the sub-group size. PoCL 7.1 needs ALL_SUB_GROUPS to shuffle correctly; see cases/subgroup.cl. */
#define WIDTH_16 "CL_CONFIG_CPU_VECTORIZER_MODE=16"
static const peer_setting settings[] = {
    {"", NULL, "-DSG=32", NULL},
    {"-relaxed", NULL, "-DSG=32 -DALL_SUB_GROUPS -cl-fast-relaxed-math", NULL},
    {"-wide", "intel", "-DSG=16", WIDTH_16},
    {"-wide-relaxed", "intel", "-DSG=16 -cl-fast-relaxed-math", WIDTH_16},
};

typedef struct peer {
    contender base;
    const peer_setting *setting;
    char icd_file[PATH_MAX];
    pid_t worker; /* 0 when not running */
    int socket;
} peer;

static void stop_worker(peer *self)
{
    if (!self->worker) return;
    close(self->socket);
    int status = 0;
    waitpid(self->worker, &status, 0);
    self->worker = 0;
    snprintf(self->base.message, sizeof self->base.message, "its process ended: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
}

static outcome lost(peer *self)
{
    stop_worker(self);
    return OUTCOME_FAILED;
}

static outcome receive_reply(peer *self, double *seconds)
{
    worker_reply reply;
    if (!receive_all(self->socket, &reply, sizeof reply)) return lost(self);
    memcpy(self->base.message, reply.message, sizeof reply.message);
    if (seconds) *seconds = reply.seconds;
    return reply.result;
}

static outcome start_worker(peer *self)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        error(EXIT_FAILURE, errno, "socketpair");
    char vendors[PATH_MAX + NAME_BYTES];
    snprintf(vendors, sizeof vendors, "OCL_ICD_VENDORS=%s", self->icd_file);
    const char *arguments[6] = {"env", vendors};
    size_t count = 2;
    if (self->setting->environment) arguments[count++] = self->setting->environment;
    arguments[count++] = BENCH_OPENCL_WORKER;
    arguments[count] = self->setting->options;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], WORKER_SOCKET);
    const int failure = posix_spawnp(&self->worker, "env", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) error(EXIT_FAILURE, failure, "cannot start %s", BENCH_OPENCL_WORKER);
    close(sockets[1]);
    self->socket = sockets[0];
    return receive_reply(self, NULL);
}

static outcome load(contender *base, const bench_entry *entry, const workload *work, void *output)
{
    peer *self = (peer *)base;
    const bench_case *spec = entry->spec;
    if (spec->plan_only) return OUTCOME_UNSUPPORTED;
    if (!self->worker && start_worker(self) != OUTCOME_OK) return lost(self);

    worker_request request = {.command = WORKER_LOAD,
                              .shape = work->shape,
                              .size = {work->job.n, work->job.m},
                              .launches = spec->batch ? spec->batch : 1,
                              .accumulates = spec->accumulates};
    snprintf(request.kernel_name, sizeof request.kernel_name, "%s", entry->kernel_name);
    snprintf(request.file, sizeof request.file, "%s", entry->opencl_file);
    if (!send_all(self->socket, &request, sizeof request)) return lost(self);
    for (size_t i = 0; i < work->shape.input_count; i++)
        if (!send_all(self->socket, work->job.input[i], work->shape.input_bytes[i])) return lost(self);
    const outcome result = receive_reply(self, NULL);
    if (result != OUTCOME_OK) return result;
    return receive_all(self->socket, output, work->shape.output_words * sizeof(int32_t)) ? result
                                                                                         : lost(self);
}

static outcome ask(peer *self, worker_command command, double *seconds)
{
    const worker_request request = {.command = command};
    if (!self->worker || !send_all(self->socket, &request, sizeof request)) return lost(self);
    return receive_reply(self, seconds);
}

static outcome time_launch(contender *base, double *seconds)
{
    return ask((peer *)base, WORKER_TIME, seconds);
}

static void unload(contender *base)
{
    ask((peer *)base, WORKER_UNLOAD, NULL);
}

static void destroy(contender *base)
{
    stop_worker((peer *)base);
    free(base);
}

static peer *create_peer(const char *icd_file, const peer_setting *setting)
{
    peer *self = allocate(sizeof *self);
    self->base = (contender){
        .role = ROLE_PEER, .load = load, .time = time_launch, .unload = unload, .destroy = destroy};
    self->setting = setting;
    snprintf(self->icd_file, sizeof self->icd_file, "%s", icd_file);
    return self;
}

contender *oclgrind_contender(const char *library)
{
    /* The variable is all that `oclgrind --data-races` sets. */
    static const peer_setting races = {"", NULL, "-DSG=32", "OCLGRIND_DATA_RACES=1"};
    return &create_peer(library, &races)->base;
}

typedef struct platform {
    char name[NAME_BYTES], version[NAME_BYTES];
    char label[NAME_BYTES / 2]; /* "pocl-3.1" */
} platform;

static void label_platform(platform *found)
{
    char vendor[16] = "pocl", major[8] = "", minor[8] = "";
    if (strcmp(found->name, "Portable Computing Language") != 0) sscanf(found->name, "%15[A-Za-z]", vendor);
    for (char *letter = vendor; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    sscanf(found->version, "%7[0-9].%7[0-9]", major, minor);
    snprintf(found->label, sizeof found->label, "%s-%s.%s", vendor, major, minor);
}

static bool probe(const char *icd_file, platform *found)
{
    peer *self = create_peer(icd_file, &settings[0]);
    const outcome result = start_worker(self);
    if (result == OUTCOME_OK) {
        sscanf(self->base.message, "%95[^\n]\n%95[^\n]", found->name, found->version);
        label_platform(found);
    } else if (result == OUTCOME_FAILED) {
        error(0, 0, "leaving out %s: %s", icd_file, self->base.message);
    }
    destroy(&self->base);
    return result == OUTCOME_OK;
}

static size_t add_settings(const char *icd_file, const platform *source, contender **found, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof settings / sizeof *settings && count < capacity; i++) {
        const peer_setting *setting = &settings[i];
        if (setting->only_for && !strstr(source->label, setting->only_for)) continue;
        contender *base = found[count++] = &create_peer(icd_file, setting)->base;
        snprintf(base->name, sizeof base->name, "%s%s", source->label, setting->suffix);
        snprintf(base->column, sizeof base->column, "%s%s", source->label, *setting->suffix ? " tuned" : "");
        snprintf(base->description, sizeof base->description, "%s %s; %s %s", source->name, source->version,
                 setting->options, setting->environment ? setting->environment : "");
    }
    return count;
}

size_t opencl_contenders(const char *peers_folder, contender **found, size_t capacity)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*/etc/OpenCL/vendors/*.icd", peers_folder);
    glob_t files = {0};
    glob("/etc/OpenCL/vendors/*.icd", 0, NULL, &files);
    glob(pattern, GLOB_APPEND, NULL, &files);

    size_t count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        platform source = {0};
        bool is_new = probe(files.gl_pathv[i], &source);
        /* A conda environment links to the system's platforms. */
        for (size_t j = 0; j < count; j++) is_new = is_new && strcmp(found[j]->name, source.label) != 0;
        if (is_new) count += add_settings(files.gl_pathv[i], &source, found + count, capacity - count);
    }
    globfree(&files);
    return count;
}
