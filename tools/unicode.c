#include "unicode.h"

#include <gridwork/internal/utf8.h>

const char *as_utf8(const char *text)
{
    char *const result = allocate(strlen(text) + 1, 2);
    for (char *end = result; *text;) end = gw_impl_put_utf8(end, &text);
    return result;
}

void print_json(FILE *out, cJSON *root)
{
    char *const text = cJSON_Print(root);
    if (!text) fail("out of memory");
    fprintf(out, "%s\n", as_utf8(text));
    cJSON_free(text);
    cJSON_Delete(root);
}
