/* Compiles kernels while the program runs, and loads those built earlier. Link Gridwork::compile, or use
 * pkg-config's gridwork-compile. Launch the kernels with gw_launch_with.
 *
 * gwcc does the work, as a child process and with no shell. Its results are kept in
 * $XDG_CACHE_HOME/gridwork/programs, or ~/.cache/gridwork/programs, which any number of processes may share.
 * A program found there needs no compiler. Source is code: compile and open only what you would run. */
#ifndef GRIDWORK_COMPILE_H
#define GRIDWORK_COMPILE_H

#include <gridwork/gridwork.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_program gw_program;

typedef enum gw_spelling {
    /* By the ending of `name`. Without one, source that has __global__ and no GW_KERNEL is CUDA's, or HIP's
     * where it names a hip/ header. */
    GW_SPELLING_DETECT = 0,
    GW_SPELLING_GRIDWORK = 1, /* that of a .gw.c file, which need not include gridwork/kernel.h */
    GW_SPELLING_CUDA = 2,
    GW_SPELLING_HIP = 3
} gw_spelling;

/* Each list ends with a NULL. */
typedef struct gw_compile_options {
    const char *const *definitions; /* "NAME" or "NAME=VALUE" */
    const char *const *include_folders;
    /* More words for gwcc, such as "--fp-contract=off". A path among them, or in CPATH, is absolute. */
    const char *const *flags;
    gw_spelling spelling;
    const char *name; /* what errors and reports call the source, with no slash. Unset: "source" */
} gw_compile_options;

GW_API gw_program *gw_program_compile_sized(gw_device *device, const char *source,
                                            const gw_compile_options *options, size_t options_size);
/* Builds the code that `device` runs, and no other. `options` may be NULL. After a failure gw_last_error()
 * has the compiler's first messages, with the source's lines. */
static inline gw_program *gw_program_compile(gw_device *device, const char *source,
                                             const gw_compile_options *options)
{
    return gw_program_compile_sized(device, source, options, sizeof *options);
}

GW_API gw_program *gw_program_compile_file_sized(gw_device *device, const char *path,
                                                 const gw_compile_options *options, size_t options_size);
/* The same for a .gw.c, .cu or .hip file, which gives the name and the spelling, and finds headers beside
 * itself. */
static inline gw_program *gw_program_compile_file(gw_device *device, const char *path,
                                                  const gw_compile_options *options)
{
    return gw_program_compile_file_sized(device, path, options, sizeof *options);
}

/* All that the calling thread's latest compile had to say, or "": the compiler's errors and warnings, and why
 * the cache could not be used. Valid until that thread's next compile. */
GW_API const char *gw_compile_log(void);

/* Loads a shared library that holds kernels: one from `gwcc --shared`, from gridwork_add_kernels or from
 * gw_program_save. No compiler is needed. Kernels of descriptor version 1 cannot be found this way. */
GW_API gw_program *gw_program_open(const char *path);
/* Writes a file for gw_program_open. */
GW_API gw_status gw_program_save(const gw_program *program, const char *path);
/* Waits for the queues that may be running its kernels, then unloads it. Takes NULL. Destroy the graphs that
 * launch its kernels first. */
GW_API gw_status gw_program_destroy(gw_program *program);

/* Whether it came from the cache, so that no compiler ran. */
GW_API bool gw_program_was_cached(const gw_program *program);

/* Kernels live as long as their program. Where none has the name, the error lists those that there are. */
GW_API const gw_kernel *gw_program_kernel(const gw_program *program, const char *name);
/* 0 for a NULL program. */
GW_API size_t gw_program_kernel_count(const gw_program *program);
GW_API const gw_kernel *gw_program_kernel_at(const gw_program *program, size_t index);

#ifdef __cplusplus
}
#endif
#endif
