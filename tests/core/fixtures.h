/* Hand-written kernel descriptors and mock devices. Linking this puts the mocks on the search path, hides
 * real GPUs, and resets the mocks after each test. */
#ifndef GW_CORE_FIXTURES_H
#define GW_CORE_FIXTURES_H

#include "mock_backend.h"
#include "test.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct fake_variant {
    gw_declared_limits limits;
    uint32_t static_shared_bytes;
    gw_resources resources; /* in the kernel's one image */
    const char *params;
    int32_t values[2]; /* of BLOCK and UNROLL */
} fake_variant;

/* A kernel called "work", with one int argument and an image for `target`, which may be NULL. It has the
 * parameters BLOCK and UNROLL where its variants have `params`. It lasts until the process ends. */
gw_kernel *make_variants(const char *target, const fake_variant *variants, uint32_t count);
#define KERNEL_FOR(target, ...) make_variants(target, &(fake_variant){__VA_ARGS__}, 1)
#define KERNEL(...) KERNEL_FOR(NULL, __VA_ARGS__)
#define PLAIN_KERNEL() KERNEL(.params = NULL)
#define LAUNCH(...) ((gw_launch){__VA_ARGS__})

/* These fail the test where the call fails. */
gw_device *device_named(const char *name);
gw_device *like(const char *profile);
gw_device_info info_of(const gw_device *device);
gw_plan plan_of(const gw_kernel *kernel, gw_device *device, gw_launch launch);
/* Destroyed when the test ends. */
gw_queue *queue_on(gw_device *device);

gw_status try_plan(const gw_kernel *kernel, gw_device *device, gw_launch launch);
/* Passes 42. */
gw_status run(gw_queue *queue, const gw_kernel *kernel, gw_launch launch);

#define CHECK_EXTENT(got, x, y, z) (CHECK_EQ((got)[0], x), CHECK_EQ((got)[1], y), CHECK_EQ((got)[2], z))
#define CHECK_TEXT(got, want) CHECK_MSG(strcmp(got, want) == 0, "\"%s\" is not \"%s\"", got, want)
/* The call fails with `status` and exactly this message. */
#define CHECK_SAYS(call, status, text) (CHECK_EQ(call, status), CHECK_TEXT(gw_last_error(), text))
#define CHECK_NULL(call, part) (CHECK((call) == NULL), CHECK_CONTAINS(gw_last_error(), part))

#endif
