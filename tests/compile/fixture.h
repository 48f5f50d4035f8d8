/* Each test runs in an empty folder of its own, which holds its cache and its TMPDIR. */
#ifndef GW_TEST_COMPILE_FIXTURE_H
#define GW_TEST_COMPILE_FIXTURE_H

#include "support.h"
#include "test.h"

#include <gridwork/compile.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTIONS(...) (&(gw_compile_options){__VA_ARGS__})
#define CACHE "cache/gridwork/programs"
/* A kernel that gives the value of an expression. */
#define ANSWER(value) "GW_KERNEL void answer(int *out) { *out = " value "; }\n"

/* Gives the device that builds quickest. */
gw_device *enter_folder(void);
void write_text(const char *path, const char *text);
/* The files in a folder, as paths, less those whose names start with a dot. */
string_list files_in(const char *folder);

/* What the program's kernel of that name writes to its one argument. */
int run_kernel(gw_device *device, const gw_program *program, const char *name);
/* Compiles, runs `answer` and destroys the program, which must have come from the cache or not. */
int answer_of(gw_device *device, const char *source, const gw_compile_options *options, bool is_cached);

#endif
