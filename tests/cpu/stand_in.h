/* A kernel whose vector code is C functions of the test's own, which shows what the backend calls and how. */
#ifndef GW_CPU_TEST_STAND_IN_H
#define GW_CPU_TEST_STAND_IN_H

#include "probes.gw.h"

#include <gridwork/descriptor.h>

/* Make it static: the library keeps what it loads. */
typedef struct stand_in {
    gw_kernel kernel;
    gw_variant variant;
    void *cache;
} stand_in;

/* Takes the arguments of count_items, and has its scalar code. */
static inline const gw_kernel *stand_in_with(stand_in *self, const gw_vector_code *vector)
{
    self->kernel = count_items_kernel;
    self->variant = count_items_kernel.variants[0];
    self->kernel.variants = &self->variant;
    self->variant.vector = vector;
    self->variant.cache = &self->cache;
    return &self->kernel;
}

static inline gw_status stand_in_launch(gw_queue *queue, const gw_kernel *kernel, gw_launch launch,
                                        void *data)
{
    return gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, &data, sizeof data);
}

/* Defines a gw_vector_function whose body sees `data`, the pointer that the launch passed. */
#define VECTOR_FUNCTION(name, type)                                                                    \
    static void name##_body(type data, const vector_call *call);                                       \
    static void name(const void *arguments, const gw_geometry *geometry, uint64_t first, uint64_t end, \
                     void *scratch, void *dynamic_shared, gw_cpu_fault *fault, uint32_t thread_items)  \
    {                                                                                                  \
        (void)fault, (void)thread_items;                                                               \
        name##_body(*(void *const *)arguments,                                                         \
                    &(vector_call){geometry, first, end, scratch, dynamic_shared});                    \
    }                                                                                                  \
    static void name##_body(type data, __attribute__((unused)) const vector_call *call)

typedef struct vector_call {
    const gw_geometry *geometry;
    uint64_t first, end;
    unsigned char *scratch, *dynamic_shared;
} vector_call;

#endif
