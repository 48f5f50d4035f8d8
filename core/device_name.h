/* Reads backend[:index][,option=value]... */
#ifndef GW_CORE_DEVICE_NAME_H
#define GW_CORE_DEVICE_NAME_H

#include <gridwork/backend.h>

enum { MAX_NAME_BYTES = 256, MAX_DEVICE_OPTIONS = 16 };

typedef struct device_name {
    const char *backend;
    uint32_t index;
    bool has_index;
    size_t option_count;
    gw_device_option options[MAX_DEVICE_OPTIONS]; /* sorted by name */
    char storage[MAX_NAME_BYTES];
} device_name;

gw_status gw_core_parse_device_name(const char *text, device_name *name);

#endif
