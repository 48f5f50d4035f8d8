#include "device_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *trim(char *text)
{
    while (isspace((unsigned char)*text)) text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);) *--end = '\0';
    return text;
}

static gw_status parse_index(const char *text, uint32_t *index)
{
    char *end;
    const unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || value > UINT32_MAX)
        return gw_fail(GW_ERROR_INVALID, "'%s' is no device index; write backend:0, backend:1 and so on",
                       text);
    *index = (uint32_t)value;
    return GW_OK;
}

static gw_status add_option(device_name *name, char *text)
{
    char *rest = text + strcspn(text, "=");
    if (*rest) *rest++ = '\0';
    const char *key = trim(text), *value = trim(rest);
    if (key[0] == '\0' || value[0] == '\0')
        return gw_fail(GW_ERROR_INVALID, "the option '%s' is not of the form name=value", key);
    if (name->option_count == MAX_DEVICE_OPTIONS)
        return gw_fail(GW_ERROR_INVALID, "a device name takes at most %d options", MAX_DEVICE_OPTIONS);

    size_t at = name->option_count++;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): each earlier option has its name */
    for (; at > 0 && strcmp(name->options[at - 1].name, key) >= 0; at--) {
        if (strcmp(name->options[at - 1].name, key) == 0)
            return gw_fail(GW_ERROR_INVALID, "the option '%s' is given twice", key);
        name->options[at] = name->options[at - 1];
    }
    name->options[at] = (gw_device_option){key, value};
    return GW_OK;
}

gw_status gw_core_parse_device_name(const char *text, device_name *name)
{
    *name = (device_name){.backend = ""};
    const size_t length = strlen(text);
    if (length >= sizeof name->storage)
        return gw_fail(GW_ERROR_INVALID, "a device name has at most %d bytes, not %zu", MAX_NAME_BYTES - 1,
                       length);
    char *rest = memcpy(name->storage, text, length + 1);

    char *index = strsep(&rest, ",");
    name->backend = trim(strsep(&index, ":"));
    name->has_index = index != NULL;
    gw_status status = index ? parse_index(trim(index), &name->index) : GW_OK;
    while (status == GW_OK && rest) status = add_option(name, strsep(&rest, ","));
    return status;
}
