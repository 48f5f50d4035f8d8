/* What the fuzz targets share. A target must end on any input, and crash only where it has found a fault. */
#ifndef GW_TEST_FUZZ_H
#define GW_TEST_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define HOLDS(condition) \
    ((condition)         \
         ? (void)0       \
         : (printf("%s:%d: %s is false\n", __FILE__, __LINE__, #condition), fflush(stdout), abort()))

/* The input up to its first zero, with nothing readable after its end. The caller frees it. */
static inline char *text_of(const uint8_t *data, size_t size)
{
    char *const text = strndup((const char *)data, size);
    HOLDS(text);
    return text;
}

#endif
