#include "saxpy.gw.h" /* generated: the typed saxpy_launch() */
#include <gridwork/gridwork.h>
#include <stdio.h>

int main(void)
{
    enum { N = 1000 };
    float host_x[N], host_y[N];
    for (int i = 0; i < N; i++) host_x[i] = (float)i, host_y[i] = 1.0f;

    gw_device *device = gw_device_find(NULL); /* GW_DEVICE, else the best one present */
    gw_queue *queue = gw_queue_create(device, NULL);
    float *x = gw_alloc(device, sizeof host_x), *y = gw_alloc(device, sizeof host_y);
    gw_copy(queue, x, host_x, sizeof host_x);
    gw_copy(queue, y, host_y, sizeof host_y);
    saxpy_launch(queue, (gw_launch){.global_size = GW_DIM(N)}, 2.0f, x, y);
    gw_copy(queue, host_y, y, sizeof host_y);

    const bool ok = gw_queue_wait(queue) == GW_OK; /* one check covers every call above */
    if (ok)
        printf("y[%d] = %g\n", N - 1, host_y[N - 1]);
    else
        fprintf(stderr, "%s\n", gw_last_error());
    gw_free(x), gw_free(y), gw_queue_destroy(queue);
    return ok ? 0 : 1;
}
