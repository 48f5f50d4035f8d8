/* Output that has to be valid UTF-8, whatever bytes a path or a name holds. */
#ifndef GW_TOOL_UNICODE_H
#define GW_TOOL_UNICODE_H

#include "support.h"

#include <cjson/cJSON.h>

/* Spelled as a trace would. Valid text is unchanged. */
const char *as_utf8(const char *text);
/* Deletes `root` too. */
void print_json(FILE *out, cJSON *root);

#endif
