/* What the tests of the check device share. */
#ifndef GW_TEST_CHECK_FIXTURE_H
#define GW_TEST_CHECK_FIXTURE_H

#include "test.h"

#define LAUNCH(...) ((gw_launch){__VA_ARGS__})

/* A queue of this device, and that one's memory. All are freed after the test. */
gw_queue *new_queue(const char *device_name);
int *new_array(gw_queue *queue, size_t count);
/* Each is `first` + `step` times its index. The queue has been waited for. */
int *new_series(gw_queue *queue, size_t count, int first, int step);
void free_all(void);

/* The queue's wait fails with exactly one report, which holds each of the phrases. */
#define CHECK_REPORT(queue, ...) check_report(__FILE__, __LINE__, queue, (const char *[]){__VA_ARGS__, NULL})
void check_report(const char *file, int line, gw_queue *queue, const char *const *phrases);

#endif
