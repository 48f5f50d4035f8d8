/* What every conformance test uses: the device under test, and arrays between guard bands.
 *
 * The suite runs once for each device in GW_CONFORMANCE_DEVICES (names, separated by spaces), else on
 * GW_DEVICE, else on every device present. It uses only the public API, and reaches device memory only by
 * copying. */
#ifndef GW_CONFORMANCE_SUITE_H
#define GW_CONFORMANCE_SUITE_H

#include "test.h"

#include <inttypes.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LAUNCH(...) ((gw_launch){__VA_ARGS__})

/* Around the sub-group widths, and both extremes. */
static const size_t awkward_sizes[] = {1, 31, 33, 64, 65, 100, 1024};

extern gw_device *device;
extern gw_device_info device_info;
extern gw_queue *queue;

/* Whether the device runs on the host's processors, where the language promises more than on a GPU. */
bool on_host(void);
/* Whether it is a test double of a GPU, which runs about as fast as the scalar engine at best. */
bool on_double(void);
/* Moves the rest of this test to the same host device, standing in for the GPU `profile`. */
void stand_in_for(const char *profile);
/* Skips the test where a call was refused because the backend lacks an optional entry. */
void skip_if_unsupported(gw_status status);

/* All that follows lives until the test ends or calls release_all(). */

/* Fills guard bands, and arrays that were given no contents. */
enum { UNWRITTEN_BYTE = 0xa5 };

void *host_zeros(size_t bytes);
void *host_unwritten(size_t bytes);
uint32_t *host_random(size_t words, uint64_t seed);

void *pinned_zeros(size_t bytes);

void *device_copy_of(const void *contents, size_t bytes);
void *device_zeros(size_t bytes);
void *device_unwritten(size_t bytes);
/* Waits for the queue, checks the array's guard bands, and gives a host copy. */
void *download(const void *array);

gw_queue *new_queue(bool async);
gw_event *new_event(void);
gw_graph *end_graph(gw_queue *recording);
void release_all(void);
/* Releases only what was made after the mark was taken. */
size_t resource_mark(void);
void release_since(size_t mark);

/* Describes the case at hand, for the message of a failure. */
__attribute__((format(printf, 1, 2))) void set_case(const char *format, ...);
const char *this_case(void);

/* The whole device array has the same bytes as the host array `want`, of integers or floats. */
#define CHECK_ARRAY(array, want) check_array(__FILE__, __LINE__, #array, array, want, sizeof *(want))
void check_array(const char *file, int line, const char *name, const void *array, const void *want,
                 size_t element_bytes);

/* gw_last_error() holds this as a whole number. */
#define CHECK_NAMES_NUMBER(number)                                                             \
    CHECK_MSG(error_names_number((int64_t)(number)), "%s: \"%s\" lacks %" PRId64, this_case(), \
              gw_last_error(), (int64_t)(number))
bool error_names_number(int64_t number);

/* The call is refused at once with a message that holds `part`, and the queue hands over the same failure. */
#define CHECK_REFUSED(call, status, part) \
    (CHECK_FAILS(call, status, part), CHECK_FAILS(gw_queue_wait(queue), status, part))

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

/* Uniform enough in [low, high]. */
static inline uint32_t random_between(uint64_t *state, size_t low, size_t high)
{
    return (uint32_t)(low + test_random(state) % (high - low + 1));
}

#endif
