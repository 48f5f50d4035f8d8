/* Runs gwcc and other programs. Each test starts in an empty folder, whose name has a space and an accent. */
#ifndef GW_TEST_COMPILER_RUNNER_H
#define GW_TEST_COMPILER_RUNNER_H

#include "process.h"
#include "test.h"

#define KERNEL_H "#include <gridwork/kernel.h>\n"

/* Writes a file, and the folder that it is in. */
void put(const char *path, const char *text);
bool exists(const char *path);
size_t count_files(const char *folder);
size_t count_in(const char *text, const char *part);

process *start_words(const char *const *words);
#define START(...) start_words((const char *[]){__VA_ARGS__, NULL})
#define RUN(...) process_wait(START(__VA_ARGS__))
/* Builds for the scalar engine only, which is quickest. */
#define GWCC_SCALAR GWCC, "--backends", "cpu", "--no-vector"

/* Each returns what the program printed. */
const char *expect_success(const char *file, int line, process_result result);
const char *expect_failure(const char *file, int line, process_result result);
#define SUCCEEDS(...) expect_success(__FILE__, __LINE__, RUN(__VA_ARGS__))
#define FAILS(...) expect_failure(__FILE__, __LINE__, RUN(__VA_ARGS__))

/* Links main.c and the objects into ./program. Skips the test where the library is static. */
void link_program(const char *objects);
void need_program(const char *name);

#endif
