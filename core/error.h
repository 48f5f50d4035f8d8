/* Failure messages, and the checks that every entry point starts with. */
#ifndef GW_CORE_ERROR_H
#define GW_CORE_ERROR_H

#include <gridwork/backend.h>

enum { MESSAGE_BYTES = 2048 };

/* A sentence that is built in pieces or kept for later. What does not fit is cut off. */
typedef struct message {
    char text[MESSAGE_BYTES];
} message;

__attribute__((format(printf, 2, 3))) void gw_core_append(message *sentence, const char *format, ...);
/* Appends one entry of a list, after a comma unless it is the first. */
void gw_core_append_entry(message *list, const char *entry);

/* For probing, whose failures are none of the caller's. */
void gw_core_save_error(message *saved);
void gw_core_restore_error(const message *saved);

/* Keeps the earlier message as the cause. */
void gw_core_report_null(const char *call, const char *what);
static inline gw_status gw_core_null(const char *call, const char *what)
{
    gw_core_report_null(call, what);
    return GW_ERROR_INVALID;
}

/* Structs grow by appending. Reading takes missing fields as zero and refuses unknown ones that are set;
 * writing zeroes the unknown ones. */
gw_status gw_core_read_struct(const char *type, void *ours, size_t our_size, const void *theirs,
                              size_t their_size);
void gw_core_write_struct(void *theirs, size_t their_size, const void *ours, size_t our_size);

#endif
