/* The launches that launch_overhead.py compares with its own. */
#include <gridwork/compile.h>

static gw_queue *queue;
static const gw_kernel *saxpy, *six;
static float element, *array = &element;

int prepare(const char *path)
{
    const gw_program *const program = gw_program_open(path);
    queue = gw_queue_create(gw_device_find("cpu"), NULL);
    saxpy = gw_program_kernel(program, "saxpy");
    six = gw_program_kernel(program, "six");
    return !queue || !saxpy || !six;
}

static void repeat(int times, const gw_kernel *kernel, void *const *arguments, size_t count)
{
    for (int i = 0; i < times; i++) {
        gw_launch_with(queue, kernel, (gw_launch){.global_size = GW_DIM(1)}, arguments, count);
        if (gw_queue_wait(queue) != GW_OK) __builtin_trap();
    }
}

void launch_saxpy(int times)
{
    repeat(times, saxpy, (void *[]){&(float){2}, &array, &array}, 3);
}

void launch_six(int times)
{
    repeat(times, six, (void *[]){&array, &array, &array, &array, &array, &array, &(int){1}, &(int){2}}, 8);
}
