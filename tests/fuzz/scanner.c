/* gwcc's readers, on text that stands for a preprocessor's output. Each accepts it or calls fail. */
#include "fuzz.h"

#include "c/reader.h"
#include "port/port.h"

#include <setjmp.h>

static jmp_buf refusal;

void fail(const char *format, ...)
{
    (void)format;
    longjmp(refusal, 1);
}

void fail_at(location where, const char *format, ...)
{
    HOLDS(where.file && *format);
    longjmp(refusal, 1);
}

static void read_as_source(const char *text)
{
    const char *const settled = without_dead_branches(text, "k.gw.c");
    HOLDS(strlen(settled) == strlen(text));
    for (size_t i = 0; text[i]; i++) HOLDS(settled[i] == text[i] || (settled[i] == ' ' && text[i] != '\n'));
}

static void read_as_gridwork(const char *text)
{
    const scan file = scan_preprocessed(text, "k.gw.c", "/include");
    HOLDS(strlen(file.declarations) == strlen(text));
    check_device_rules(&file);
    find_type_headers(&file);
}

static void read_as_cuda(const char *text)
{
    static FILE *nowhere;
    if (!nowhere) nowhere = create_file("/dev/null");
    const scan tokens = split_preprocessed(text, "k.cu", "/include");
    outline file = read_outline(&tokens);
    size_t count = 0;
    const instance *const instances = find_instances(&file, &count);
    string_list names = {0};
    for (size_t i = 0; i < count; i++) list_add(&names, instances[i].function_name->text);
    select_device_code(&file, &names);
    write_device_code(nowhere, &file);
    refuse_vendor_features(&file);
    report_host_code(&file, "");
}

static void try_reader(void (*reader)(const char *), const char *text)
{
    if (setjmp(refusal) == 0) reader(text);
    free_all_allocations();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's name
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
/* Like gwcc, this never frees a tree of symbols. */
int __lsan_is_turned_off(void)
{
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = text_of(data, size);
    try_reader(read_as_source, text);
    try_reader(read_as_gridwork, text);
    try_reader(read_as_cuda, text);
    free(text);
    return 0;
}
