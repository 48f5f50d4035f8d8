/* A way to run a case: a Gridwork device, an OpenCL platform with one setting, or OpenMP. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "workload.h"

#include <gridwork/gridwork.h>

enum { NAME_BYTES = 96, MAX_CONTENDERS = 64 };

typedef enum contender_role { ROLE_GRIDWORK, ROLE_UNDECLARED, ROLE_PEER, ROLE_OPENMP } contender_role;

/* Past OUTCOME_OK, in rising order of what a reader most needs to know. */
typedef enum outcome {
    OUTCOME_NOT_RUN,
    OUTCOME_OK,
    OUTCOME_UNSUPPORTED,
    OUTCOME_FAILED,
    OUTCOME_WRONG
} outcome;

typedef struct contender contender;
struct contender {
    char name[NAME_BYTES];
    char column[NAME_BYTES]; /* contenders that share a column show the best of their times */
    char description[MESSAGE_BYTES];
    char message[MESSAGE_BYTES]; /* the reason for the latest outcome other than OUTCOME_OK */
    contender_role role;
    /* Takes a copy of the work, runs it once and fetches the output. `work` outlives the next unload. */
    outcome (*load)(contender *self, const bench_entry *entry, const workload *work, void *output);
    /* Seconds for one more launch and wait. */
    outcome (*time)(contender *self, double *seconds);
    /* Harmless when nothing is loaded. */
    void (*unload)(contender *self);
    void (*destroy)(contender *self);
};

/* NULL where there is no such device; gw_last_error() says why. */
contender *gridwork_contender(const char *device_name, contender_role role);
/* For a Gridwork contender that is loaded, on any queue of its device. Neither waits. */
void gridwork_contender_reset(contender *base, gw_queue *queue);
void gridwork_contender_launch(contender *base, gw_queue *queue);
contender *openmp_contender(void);
/* Adds every setting of every OpenCL CPU platform, the system's and those installed in the folders of
 * `peers_folder`, up to `capacity`. Returns how many. */
size_t opencl_contenders(const char *peers_folder, contender **found, size_t capacity);
/* Oclgrind, looking for data races. `library` is its liboclgrind-rt-icd.so. */
contender *oclgrind_contender(const char *library);

/* Loads the work and compares its output with the reference. */
outcome contender_check(contender *self, const bench_entry *entry, const workload *work);

#endif
