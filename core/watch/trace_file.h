/* The file that GW_TRACE names. It is a JSON array with an event on each line, written through a mapping into
 * the blanks before the closing bracket, so it is whole however the process ends. The caller makes one call
 * at a time. */
#ifndef GW_CORE_TRACE_FILE_H
#define GW_CORE_TRACE_FILE_H

#include "error.h"

enum { MAX_EVENT_BYTES = 4096 };

gw_status gw_core_trace_file_open(const char *setting);
/* Gives room for an event, and its position in the file; NULL once the file has had to stop growing. */
char *gw_core_trace_file_reserve(uint64_t *position);
/* The event ends before `end`. */
void gw_core_trace_file_commit(const char *end);
void gw_core_trace_file_overwrite(uint64_t position, const char *text, size_t bytes);
/* Cuts off the blanks. Events may still follow, at a higher cost. */
void gw_core_trace_file_trim(void);
/* In the child of a fork, lets go of the parent's file. */
void gw_core_trace_file_abandon(void);

#endif
