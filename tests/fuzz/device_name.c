/* A name is refused with a reason, or gives a device whose own name gives it again. */
#include "fuzz.h"

#include <gridwork/gridwork.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const name = text_of(data, size);
    gw_device *const device = gw_device_find(*name ? name : "cpu");
    gw_device_info info;
    if (device)
        HOLDS(gw_device_get_info(device, &info) == GW_OK && gw_device_find(info.name) == device);
    else
        HOLDS(strncmp(gw_last_error(), "device '", strlen("device '")) == 0);
    free(name);
    return 0;
}
