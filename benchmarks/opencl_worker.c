/* Runs cases on the first OpenCL CPU device, for opencl_contender.c. Its argument is the build options. */
#define CL_TARGET_OPENCL_VERSION 120
#include "clock.h"
#include "opencl_protocol.h"

#include <CL/cl.h>
#include <error.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 8 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffers[MAX_INPUTS + 1]; /* the inputs, then the output */
static worker_request loaded;
static worker_reply reply;

static bool succeeded(cl_int status, const char *call)
{
    if (status != CL_SUCCESS && reply.result == OUTCOME_OK) {
        reply.result = OUTCOME_FAILED;
        snprintf(reply.message, sizeof reply.message, "%s returned %d", call, status);
    }
    return status == CL_SUCCESS;
}
#define TRY(function, ...) succeeded(function(__VA_ARGS__), #function)

static bool open_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (!TRY(clGetPlatformIDs, MAX_PLATFORMS, platforms, &count)) return false;
    cl_uint chosen = 0;
    while (chosen < count && chosen < MAX_PLATFORMS &&
           clGetDeviceIDs(platforms[chosen], CL_DEVICE_TYPE_CPU, 1, &device, NULL) != CL_SUCCESS)
        chosen++;
    if (!device) {
        reply.result = OUTCOME_UNSUPPORTED;
        return false;
    }
    char name[NAME_BYTES], version[NAME_BYTES];
    if (!TRY(clGetPlatformInfo, platforms[chosen], CL_PLATFORM_NAME, sizeof name, name, NULL) ||
        !TRY(clGetDeviceInfo, device, CL_DRIVER_VERSION, sizeof version, version, NULL))
        return false;
    snprintf(reply.message, sizeof reply.message, "%s\n%s", name, version);

    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!succeeded(status, "clCreateContext")) return false;
    queue = clCreateCommandQueue(context, device, 0, &status);
    return succeeded(status, "clCreateCommandQueue");
}

static void print_build_log(void)
{
    static char log[1 << 16];
    if (TRY(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
        fputs(log, stderr);
}

static bool build_kernel(const char *options)
{
    const char *const path = loaded.file;
    FILE *file = fopen(path, "r");
    char *source = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&source, &capacity, '\0', file) < 0) error(EXIT_FAILURE, 0, "cannot read %s", path);
    fclose(file);

    cl_int status;
    program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &status);
    free(source);
    if (!succeeded(status, "clCreateProgramWithSource")) return false;
    /* Platforms disagree on how to quote a folder among the options. */
    if (chdir(dirname(loaded.file)) != 0) error(EXIT_FAILURE, 0, "cannot enter %s", loaded.file);
    char all_options[NAME_BYTES];
    snprintf(all_options, sizeof all_options, "-w -I. %s", options);
    if (!TRY(clBuildProgram, program, 1, &device, all_options, NULL, NULL)) {
        print_build_log();
        return false;
    }
    kernel = clCreateKernel(program, loaded.kernel_name, &status);
    /* A source leaves its kernel out where the platform lacks an extension. */
    if (status == CL_INVALID_KERNEL_NAME) reply.result = OUTCOME_UNSUPPORTED;
    return succeeded(status, "clCreateKernel");
}

static size_t output_bytes(void)
{
    return loaded.shape.output_words * sizeof(cl_int);
}

static void create_buffer(size_t index, size_t bytes, void *contents)
{
    cl_int status;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    buffers[index] = clCreateBuffer(context, flags, bytes, contents, &status);
    succeeded(status, "clCreateBuffer");
}

static bool set_arguments(void)
{
    cl_uint index = 0;
    for (; index <= loaded.shape.input_count; index++)
        if (!TRY(clSetKernelArg, kernel, index, sizeof(cl_mem), &buffers[index])) return false;
    return TRY(clSetKernelArg, kernel, index, sizeof(cl_int), &loaded.size.n) &&
           TRY(clSetKernelArg, kernel, index + 1, sizeof(cl_int), &loaded.size.m);
}

static bool clear_output(void)
{
    const cl_int zero = 0;
    cl_mem output = buffers[loaded.shape.input_count];
    return TRY(clEnqueueFillBuffer, queue, output, &zero, sizeof zero, 0, output_bytes(), 0, NULL, NULL) &&
           TRY(clFinish, queue);
}

static bool run_once(void)
{
    const bench_shape *shape = &loaded.shape;
    const cl_uint axes = shape->items[1] > 1 ? 2 : 1;
    return TRY(clEnqueueNDRangeKernel, queue, kernel, axes, NULL, shape->items, shape->group_size, 0, NULL,
               NULL) &&
           TRY(clFinish, queue);
}

/* Returns the output, or NULL. */
static void *load(const char *options)
{
    const bench_shape *shape = &loaded.shape;
    for (size_t i = 0; i < shape->input_count; i++) {
        void *input = allocate(shape->input_bytes[i]);
        if (!receive_all(WORKER_SOCKET, input, shape->input_bytes[i])) exit(EXIT_FAILURE);
        create_buffer(i, shape->input_bytes[i], input);
        free(input);
    }
    create_buffer(shape->input_count, output_bytes(), NULL);
    if (reply.result != OUTCOME_OK || !build_kernel(options) || !set_arguments() || !clear_output() ||
        !run_once())
        return NULL;
    void *output = allocate(output_bytes());
    TRY(clEnqueueReadBuffer, queue, buffers[shape->input_count], CL_TRUE, 0, output_bytes(), output, 0, NULL,
        NULL);
    return output;
}

static void time_launches(void)
{
    if (loaded.accumulates && !clear_output()) return;
    const double start = clock_seconds();
    for (int i = 0; i < loaded.launches; i++)
        if (!run_once()) return;
    reply.seconds = (clock_seconds() - start) / loaded.launches;
}

static void unload(void)
{
    for (size_t i = 0; i <= MAX_INPUTS; i++)
        if (buffers[i]) clReleaseMemObject(buffers[i]);
    if (kernel) clReleaseKernel(kernel);
    if (program) clReleaseProgram(program);
    memset(buffers, 0, sizeof buffers);
    kernel = NULL;
    program = NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2) error(EXIT_FAILURE, 0, "this program is started by gridwork-bench");
    reply.result = OUTCOME_OK;
    const bool opened = open_device();
    if (!send_all(WORKER_SOCKET, &reply, sizeof reply) || !opened) return EXIT_FAILURE;

    worker_request request;
    while (receive_all(WORKER_SOCKET, &request, sizeof request)) {
        reply = (worker_reply){.result = OUTCOME_OK};
        void *output = NULL;
        switch (request.command) {
        case WORKER_LOAD:
            loaded = request;
            output = load(argv[1]);
            break;
        case WORKER_TIME: time_launches(); break;
        case WORKER_UNLOAD: unload(); break;
        }
        send_all(WORKER_SOCKET, &reply, sizeof reply);
        if (output && reply.result == OUTCOME_OK) send_all(WORKER_SOCKET, output, output_bytes());
        free(output);
    }
    return EXIT_SUCCESS;
}
