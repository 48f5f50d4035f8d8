/* Runs a launch on the CPU, with a fiber for each thread. A thread runs alone until it needs others of its
 * warp or block. Blocks run one after another, or in a cooperative launch take turns. So this shows what code
 * computes, and nothing about races or speed. */
#ifndef GW_TEST_DOUBLE_LANES_H
#define GW_TEST_DOUBLE_LANES_H

#include "objects.h"

enum { MAX_LANES = 64, RUNNING_MEMORY_BYTES = 1 << 30 };
/* So few that every thread of a full grid can have a stack. */
enum { RUNNING_PROCESSORS = 8 };

typedef struct thread_ids {
    unsigned thread[3], block[3], lane, width;
    const double_launch *launch;
} thread_ids;

/* Of the thread that is running. */
extern const thread_ids *here;

/* Calls `body` as every thread, in warps of `width`. Gives the code of a fault, or 0. */
int run_lanes(const double_launch *launch, unsigned width, void (*body)(void));
/* Ends the launch, and prints why. */
__attribute__((noreturn, format(printf, 2, 3))) void raise_fault(double_error code, const char *format, ...);

/* ---- Meeting other lanes ---- */

/* It lasts until the caller next waits. */
typedef struct meeting {
    uint64_t present;
    uint64_t values[MAX_LANES];
} meeting;

/* NVIDIA's rule: waits for each of `members` that has not ended to bring the same `operation` and `members`.
 */
const meeting *meet_members(unsigned operation, uint64_t members, uint64_t value);
/* Waits for every thread of the block that has not ended. */
void meet_block(void);

/* AMD's rule: the lanes at the lowest `place` in the code go on together, and the others wait for them. */
const meeting *meet_at(unsigned place, uint64_t value);
/* These two act on the whole wave, whichever of its lanes are active. */
void meet_waves_at(unsigned place);
__attribute__((noreturn)) void end_wave_at(unsigned place);

__attribute__((noreturn)) void end_thread(void);

/* ---- Memory ---- */

/* Where the bytes at an address are kept. Faults unless the thread may touch them. */
void *device_access(uint64_t address, size_t bytes);
/* Comes before an atomic or volatile read, on which the thread may be spinning: in a cooperative launch, the
 * others get a turn. */
void poll_memory(uint64_t address, size_t bytes);
/* Each of these gives an address. Shared ones lie less than 2^32 above the dynamic block's. */
uint64_t parameter_space(void);
uint64_t dynamic_shared(void);
uint64_t add_shared_variable(size_t bytes, size_t alignment);

/* A device's printf. NVIDIA passes arguments at their own alignment; AMD in 8 bytes each, with strings in
 * place. */
void print_for_device(const char *format, const char *arguments, bool is_amd);

#endif
