#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local message last_error;

const char *gw_last_error(void)
{
    return last_error.text;
}

gw_status gw_fail(gw_status status, const char *format, ...)
{
    message fresh;
    va_list values;
    va_start(values, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, values);
    va_end(values);
    gw_core_restore_error(&fresh);
    return status;
}

gw_status gw_fail_assert(const char *kernel_name, const char *params, const gw_cpu_fault *fault)
{
    const uint32_t *const local = fault->local_id, *const group = fault->group_id;
    message kernel = {""}, item = {""};
    gw_core_append(&kernel, *params ? "%s (%s)" : "%s%s", kernel_name, params);
    gw_core_append(&item, "item (%u, %u, %u) of group (%u, %u, %u)", local[0], local[1], local[2], group[0],
                   group[1], group[2]);
    if (fault->line == 0)
        return gw_fail(GW_ERROR_KERNEL, "%s: %s broke a rule: %s", kernel.text, item.text, fault->expression);
    return gw_fail(GW_ERROR_KERNEL, "%s: %s:%u: assert(%s) failed in %s", kernel.text, fault->file,
                   fault->line, fault->expression, item.text);
}

void gw_core_append(message *sentence, const char *format, ...)
{
    const size_t length = strlen(sentence->text);
    va_list values;
    va_start(values, format);
    vsnprintf(sentence->text + length, sizeof sentence->text - length, format, values);
    va_end(values);
}

void gw_core_append_entry(message *list, const char *entry)
{
    gw_core_append(list, "%s%s", list->text[0] ? ", " : "", entry);
}

void gw_core_save_error(message *saved)
{
    *saved = last_error;
}

void gw_core_restore_error(const message *saved)
{
    memcpy(last_error.text, saved->text, strlen(saved->text) + 1);
}

gw_status gw_fail_null(const char *call, const char *what)
{
    /* Only the root cause is kept, so that a chain of NULL objects does not bury it. */
    static const char link[] = ", after this failure: ";
    const char *const chained = strstr(last_error.text, link);
    const char *const cause = chained ? chained + strlen(link) : last_error.text;
    return gw_fail(GW_ERROR_INVALID, "%s: %s is NULL%s%s", call, what, *cause ? link : "", cause);
}

gw_status gw_read_struct(const char *type, void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    for (size_t i = our_size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i] != 0)
            return gw_fail(
                GW_ERROR_INVALID,
                "this %s sets a field (at byte %zu) that is newer than the library; upgrade Gridwork", type,
                i);
    gw_core_write_struct(ours, our_size, theirs, their_size);
    return GW_OK;
}

void gw_core_write_struct(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    memcpy(theirs, ours, their_size < our_size ? their_size : our_size);
    if (their_size > our_size) memset((char *)theirs + our_size, 0, their_size - our_size);
}

#define AS_TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) AS_TEXT(major) "." AS_TEXT(minor) "." AS_TEXT(patch)

const char *gw_version(void)
{
    return VERSION_TEXT(GW_VERSION_MAJOR, GW_VERSION_MINOR, GW_VERSION_PATCH);
}
