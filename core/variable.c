/* A kernel file's variables, by name. */
#include "kernel.h"
#include "loaded.h"
#include "queue.h"

#include <inttypes.h>
#include <string.h>

static gw_status refuse_name(const char *call, const gw_module *module, const char *name)
{
    message names = {""};
    for (uint64_t i = 0; i < module->variable_count; i++)
        gw_core_append_entry(&names, module->variables[i].name);
    return gw_fail(GW_ERROR_INVALID, "%s: %s has no variable '%s' that the host can reach; it has %s", call,
                   module->file, name, module->variable_count ? names.text : "none");
}

/* `bytes` is how many the caller needs, and becomes how many there are. */
static gw_status locate(const char *call, gw_device *device, const gw_kernel *kernel, const char *name,
                        size_t *bytes, void **address)
{
    if (!device) return gw_core_null(call, "the device");
    if (!name) return gw_core_null(call, "the name");
    const gw_status status = gw_core_check_kernel(call, kernel);
    if (status != GW_OK) return status;
    const gw_module *const module = kernel->module;
    for (uint64_t i = 0; i < module->variable_count; i++) {
        const gw_variable *const variable = &module->variables[i];
        if (strcmp(variable->name, name) != 0) continue;
        if (*bytes > variable->bytes)
            return gw_fail(GW_ERROR_INVALID, "%s: %zu bytes run past the end of '%s', which has %" PRIu64,
                           call, *bytes, name, variable->bytes);
        *bytes = variable->bytes;
        return gw_core_locate_variable(device, module, variable, address);
    }
    return refuse_name(call, module, name);
}

static gw_status locate_for_copy(const char *call, gw_queue *queue, const gw_kernel *kernel, const char *name,
                                 size_t bytes, void **address)
{
    if (!queue) return gw_core_null(call, "the queue");
    const gw_status status = locate(call, queue->device, kernel, name, &bytes, address);
    return status == GW_OK ? GW_OK : gw_core_queue_refuse(queue, status);
}

gw_status gw_write_variable(gw_queue *queue, const gw_kernel *kernel, const char *name, const void *from,
                            size_t bytes)
{
    void *address = NULL;
    const gw_status status = locate_for_copy("gw_write_variable", queue, kernel, name, bytes, &address);
    return status == GW_OK ? gw_copy(queue, address, from, bytes) : status;
}

gw_status gw_read_variable(gw_queue *queue, const gw_kernel *kernel, const char *name, void *to, size_t bytes)
{
    void *address = NULL;
    const gw_status status = locate_for_copy("gw_read_variable", queue, kernel, name, bytes, &address);
    return status == GW_OK ? gw_copy(queue, to, address, bytes) : status;
}

void *gw_variable_address(gw_device *device, const gw_kernel *kernel, const char *name, size_t *bytes)
{
    void *address = NULL;
    size_t size = 0;
    if (locate("gw_variable_address", device, kernel, name, &size, &address) != GW_OK) return NULL;
    if (bytes) *bytes = size;
    return address;
}
