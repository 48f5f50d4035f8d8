/* A queue and memory on the default device, which are freed after each test. */
#ifndef GW_TEST_GEMM_FIXTURE_H
#define GW_TEST_GEMM_FIXTURE_H

#include "test.h"

#include <gridwork/gemm.h>

#ifdef __cplusplus
extern "C" {
#endif

gw_device *the_device(void);
bool is_on(const char *backend);
gw_queue *make_queue(bool is_async);
gw_queue *the_queue(void);
/* An allocation with a copy of the bytes. */
void *upload(const void *from, size_t bytes);
/* Waits for the queue. */
void download(void *to, const void *from, size_t bytes);
void release_all(void);

#ifdef __cplusplus
}
#endif
#endif
