/* What the tests of an install build. */
#include <gridwork/compile.h>
#include <stdio.h>

int main(void)
{
    gw_device *const device = gw_device_find(NULL);
    gw_queue *const queue = gw_queue_create(device, NULL);
    gw_program *const program =
        gw_program_compile(device, "GW_KERNEL void answer(int *out) { *out = 42; }", NULL);
    int *out = gw_alloc_managed(device, sizeof *out);
    gw_launch_with(queue, gw_program_kernel(program, "answer"), (gw_launch){.global_size = GW_DIM(1)},
                   (void *[]){&out}, 1);
    if (gw_queue_destroy(queue) != GW_OK) return puts(gw_last_error()) >= 0;
    printf("compiled %d\n", *out);
    gw_free(out);
    return gw_program_destroy(program);
}
