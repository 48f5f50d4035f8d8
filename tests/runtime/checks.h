/* What the tests of the runtime API share. */
#ifndef RUNTIME_CHECKS_H
#define RUNTIME_CHECKS_H

#include "fixture.h"
#include "test.h"

#include <string.h>

#define OK(call) CHECK_EQ(call, cudaSuccess)
/* It is also the last error, once. */
#define REFUSED(call, error) \
    (CHECK_EQ(call, error), CHECK_EQ(cudaGetLastError(), error), OK(cudaGetLastError()))

static inline int last_of(const int *data)
{
    int value = -1;
    OK(cudaMemcpy(&value, data + ITEMS - 1, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static inline cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static inline int *new_pinned(void)
{
    void *memory = NULL;
    OK(cudaMallocHost(&memory, BYTES));
    memset(memory, 0, BYTES);
    return memory;
}

#endif
