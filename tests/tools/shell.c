#include "shell.h"

#include "process.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *folder;
static cJSON *documents;

static void run_quietly(const char *script, const char *argument)
{
    string_list command = {0};
    LIST_ADD(&command, "sh", "-c", script, argument);
    process_finish(process_start(&command, NULL));
}

static void clean_up(void)
{
    cJSON_Delete(documents);
    documents = NULL;
    if (folder && chdir("/") == 0) run_quietly("rm -rf \"$0\"", folder);
    folder = NULL;
}

static void enter_folder(void)
{
    if (folder) return;
    test_clean_up = clean_up;
    folder = mkdtemp(format_text("%s/scratch-XXXXXX", SCRATCH));
    CHECK(folder && chdir(folder) == 0 && mkdir("tmp", 0777) == 0 && mkdir("bin", 0777) == 0);
    CHECK(symlink(TOOL, "bin/gridwork") == 0 && symlink(SUBJECT, "bin/subject") == 0);
}

const char *shell(const char *format, ...)
{
    enter_folder();
    char script[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(script, sizeof script, format, values);
    va_end(values);
    string_list command = {0}, environment = {0};
    LIST_ADD(&command, "sh", "-c", format_text("%s\necho status $?", script));
    /* With one thread a launch does not wait for a busy machine to schedule a team. */
    LIST_ADD(&environment, format_text("PATH=%s/bin:%s", folder, getenv("PATH")),
             format_text("TMPDIR=%s/tmp", folder), "GW_DEVICE=cpu", "OMP_NUM_THREADS=1",
             "NO_COLOR=", "TERM=xterm");
    return process_wait(process_start(&command, &environment)).output;
}

void check_parts(const char *file, int line, const char *output, const char *const *parts)
{
    for (; *parts; parts++) test_check_contains(file, line, output, *parts);
}

const cJSON *read_json(const char *path)
{
    CHECK_MSG(access(path, R_OK) == 0, "there is no %s", path);
    size_t size;
    const char *const text = read_file(path, &size);
    cJSON *const root = strlen(text) == size ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    CHECK_MSG(root, "%s is not JSON: %.300s", path, text);
    if (!documents) documents = cJSON_CreateArray();
    cJSON_AddItemToArray(documents, root);
    return root;
}

const cJSON *json_at(const cJSON *root, const char *path)
{
    const string_list steps = split_text(path, ".");
    for (size_t i = 0; i < steps.count; i++) {
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(steps.items[i], NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, steps.items[i]);
        CHECK_MSG(root, "there is no '%s' on the way to %s", steps.items[i], path);
    }
    return root;
}

const char *text_at(const cJSON *root, const char *path)
{
    CHECK_MSG(cJSON_IsString(json_at(root, path)), "%s is no text", path);
    return json_at(root, path)->valuestring;
}

double number_at(const cJSON *root, const char *path)
{
    CHECK_MSG(cJSON_IsNumber(json_at(root, path)), "%s is no number", path);
    return json_at(root, path)->valuedouble;
}

size_t count_where(const cJSON *list, const char *name, const char *text, const cJSON **found)
{
    size_t count = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        const char *const value = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, name));
        if (!value || strcmp(value, text) != 0) continue;
        count++;
        if (found) *found = item;
    }
    return count;
}
