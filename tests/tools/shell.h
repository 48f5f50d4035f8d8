/* Runs commands as a user would, each test in an empty folder of its own. */
#ifndef GW_TEST_SHELL_H
#define GW_TEST_SHELL_H

#include "support.h"
#include "test.h"

#include <cjson/cJSON.h>

/* Latin-1, a valid character of each length, an overlong one, a surrogate, one past U+10FFFF, and one cut
 * short. */
#define ANY_BYTES "\xe9-\xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82-\xc0\xaf-\xed\xa0\x80-\xf4\x90\x80\x80-\xe2\x82"
#define ANY_BYTES_AS_UTF8                                                                      \
    "\xc3\xa9-\xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82-\xc3\x80\xc2\xaf-\xc3\xad\xc2\xa0\xc2\x80-" \
    "\xc3\xb4\xc2\x90\xc2\x80\xc2\x80-\xc3\xa2\xc2\x82"

/* Gives both output streams, and then "status N". PATH has `gridwork` and `subject`, and TMPDIR is ./tmp. */
PRINTF_LIKE(1) const char *shell(const char *format, ...);
/* The output has each of the parts. */
#define CHECK_OUTPUT(output, ...) check_parts(__FILE__, __LINE__, output, (const char *[]){__VA_ARGS__, NULL})
void check_parts(const char *file, int line, const char *output, const char *const *parts);

/* The whole file must be JSON. The result lasts until the test ends. */
const cJSON *read_json(const char *path);
/* Follows names and indices between dots, as in "devices.0.label", and fails where one is missing. */
const cJSON *json_at(const cJSON *root, const char *path);
const char *text_at(const cJSON *root, const char *path);
double number_at(const cJSON *root, const char *path);
/* The objects of `list` whose member `name` is `text`: their count, and the last in `found` unless that is
 * NULL. */
size_t count_where(const cJSON *list, const char *name, const char *text, const cJSON **found);

#endif
