/* The contenders whose memory is a Gridwork device's. OpenMP is one, so that it gets the same kind of pages
 * as the kernels do and only the code differs. */
#include "clock.h"
#include "contender.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct device_contender {
    contender base;
    gw_device *device;
    gw_queue *queue;
    bench_entry entry;
    const gw_kernel *kernel;
    bench_job job;
    size_t output_bytes;
    gw_launch launch;
    unsigned char arguments[GW_MAX_ARGUMENT_BYTES];
} device_contender;

/* Pointers are the inputs and then the output; integers go by name. */
static void pack_arguments(device_contender *self, size_t input_count)
{
    for (uint32_t i = 0; i < self->kernel->argument_count; i++) {
        const gw_argument *argument = &self->kernel->arguments[i];
        const void *value = strcmp(argument->name, "m") == 0 ? &self->job.m : &self->job.n;
        if (i < input_count) value = &self->job.input[i];
        if (i == input_count) value = &self->job.output;
        memcpy(self->arguments + argument->offset, value, argument->bytes);
    }
}

void gridwork_contender_reset(contender *base, gw_queue *queue)
{
    const device_contender *self = (device_contender *)base;
    if (self->entry.spec->accumulates) gw_fill(queue, self->job.output, 0, self->output_bytes);
}

void gridwork_contender_launch(contender *base, gw_queue *queue)
{
    const device_contender *self = (device_contender *)base;
    gw_launch_kernel_sized(queue, self->kernel, &self->launch, sizeof self->launch, self->arguments,
                           self->kernel->argument_bytes);
}

static gw_status run_once(device_contender *self)
{
    if (self->base.role == ROLE_OPENMP) {
        self->entry.openmp(&self->job);
        return GW_OK;
    }
    if (self->entry.spec->plan_only) {
        gw_plan plan;
        return gw_plan_launch(self->kernel, self->device, self->launch, &plan);
    }
    gridwork_contender_launch(&self->base, self->queue);
    return gw_queue_wait(self->queue);
}

static gw_status clear_output(device_contender *self)
{
    gw_fill(self->queue, self->job.output, 0, self->output_bytes);
    return gw_queue_wait(self->queue);
}

static outcome failure(contender *base)
{
    snprintf(base->message, sizeof base->message, "%s", gw_last_error());
    return OUTCOME_FAILED;
}

static outcome load(contender *base, const bench_entry *entry, const workload *work, void *output)
{
    device_contender *self = (device_contender *)base;
    const bench_shape *shape = &work->shape;
    self->entry = *entry;
    self->kernel = base->role == ROLE_UNDECLARED ? entry->undeclared : entry->declared;
    if (base->role == ROLE_OPENMP ? entry->spec->plan_only || !entry->openmp : !self->kernel)
        return OUTCOME_UNSUPPORTED;
    self->launch = (gw_launch){.global_size = GW_DIM(shape->items[0], shape->items[1]),
                               .group_size = GW_DIM(shape->group_size[0], shape->group_size[1])};
    self->output_bytes = shape->output_words * sizeof(int32_t);
    self->job =
        (bench_job){.output = gw_alloc(self->device, self->output_bytes), .n = work->job.n, .m = work->job.m};
    for (size_t i = 0; i < shape->input_count; i++) {
        void *input = gw_alloc(self->device, shape->input_bytes[i]);
        gw_copy(self->queue, input, work->job.input[i], shape->input_bytes[i]);
        self->job.input[i] = input;
    }
    pack_arguments(self, shape->input_count);
    if (clear_output(self) != GW_OK || run_once(self) != GW_OK) return failure(base);
    gw_copy(self->queue, output, self->job.output, self->output_bytes);
    return gw_queue_wait(self->queue) == GW_OK ? OUTCOME_OK : failure(base);
}

static outcome time_launch(contender *base, double *seconds)
{
    device_contender *self = (device_contender *)base;
    const bench_case *spec = self->entry.spec;
    if (spec->accumulates && clear_output(self) != GW_OK) return failure(base);
    const int launches = spec->batch ? spec->batch : 1;
    const double start = clock_seconds();
    for (int i = 0; i < launches; i++)
        if (run_once(self) != GW_OK) return failure(base);
    *seconds = (clock_seconds() - start) / launches;
    return OUTCOME_OK;
}

static void unload(contender *base)
{
    device_contender *self = (device_contender *)base;
    for (size_t i = 0; i < MAX_INPUTS; i++) gw_free((void *)self->job.input[i]);
    gw_free(self->job.output);
    self->job = (bench_job){0};
}

static void destroy(contender *base)
{
    unload(base);
    gw_queue_destroy(((device_contender *)base)->queue);
    free(base);
}

contender *gridwork_contender(const char *device_name, contender_role role)
{
    gw_device *device = gw_device_find(device_name);
    gw_device_info info;
    if (gw_device_get_info(device, &info) != GW_OK) return NULL;
    gw_queue *queue = gw_queue_create(device, NULL);
    if (!queue) return NULL;

    device_contender *self = allocate(sizeof *self);
    self->device = device;
    self->queue = queue;
    contender *base = &self->base;
    *base =
        (contender){.role = role, .load = load, .time = time_launch, .unload = unload, .destroy = destroy};
    const bool undeclared = role == ROLE_UNDECLARED;
    snprintf(base->name, sizeof base->name, "%s%s", device_name, undeclared ? "-undeclared" : "");
    memcpy(base->column, base->name, sizeof base->column);
    snprintf(base->description, sizeof base->description, "Gridwork on %s, %s, %s engine, %u processors%s",
             info.product, info.target, info.engine, info.processors, undeclared ? ", no GW_GROUP_SIZE" : "");
    return base;
}

contender *openmp_contender(void)
{
    contender *base = gridwork_contender("cpu", ROLE_OPENMP);
    if (!base) return NULL;
    snprintf(base->name, sizeof base->name, "openmp");
    memcpy(base->column, base->name, sizeof base->column);
    snprintf(base->description, sizeof base->description, "written for the CPU; " BENCH_OPENMP_BUILD);
    return base;
}
