/* Failure messages, and the checks that every entry point starts with. */
#ifndef GW_CORE_ERROR_H
#define GW_CORE_ERROR_H

#include <gridwork/library.h>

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

/* As gw_fail_null, with a result that compilers can see. */
static inline gw_status gw_core_null(const char *call, const char *what)
{
    gw_fail_null(call, what);
    return GW_ERROR_INVALID;
}

/* The reverse of gw_read_struct. It zeroes the fields that the library does not know. */
void gw_core_write_struct(void *theirs, size_t their_size, const void *ours, size_t our_size);

#endif
