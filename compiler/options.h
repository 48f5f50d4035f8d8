/* gwcc's command line. */
#ifndef GWCC_OPTIONS_H
#define GWCC_OPTIONS_H

#include "cpu/vectorizer/vectorizer.h"
#include "support/support.h"

#include <stdint.h>

/* A file in either vendor's spelling is called ported. */
typedef enum spelling { SPELLING_GRIDWORK, SPELLING_CUDA, SPELLING_HIP } spelling;

/* How the path of each folder of stand-ins ends; see port/StandIns.cmake. */
#define STAND_IN_FOLDER "/gridwork/port/include"

typedef struct options {
    const char *source;
    spelling spelling;
    const char *stem;            /* "blur" for src/blur.gw.c */
    const char *object, *header; /* with no header, a signature's types may be declared anywhere */
    const char *fortran_module;  /* the path of its source, or NULL */
    const char *dependency_file, *dependency_target; /* NULL where none is wanted */
    const char *input_list;                          /* likewise; see internal/input_list.h */
    bool links_library;                              /* `object` is then a shared library */
    /* The source need not include kernel.h, and lies in a working folder that will soon be gone. */
    bool is_of_string;
    const char *prefix;
    string_list exported_modules; /* names for the one module */
    const char *temps_folder;     /* or NULL */
    const char *cc, *nvcc, *hipcc;
    const char *cxx, *clang;      /* NULL where absent */
    const char *unit_compiler;    /* of the scalar engine's code: `cc`, unless that lacks the C++ it needs */
    const char *include_folder;   /* holds gridwork/ */
    string_list stand_in_folders; /* of Gridwork's stand-ins for the vendors' headers, for a ported file */
    string_list definitions;      /* -D and -U flags */
    string_list include_folders, system_folders;
    string_list host_flags;            /* for the scalar engine's code */
    string_list machine_flags;         /* those of them that every run of the C compiler needs */
    string_list cuda_archs, hip_archs; /* empty where the backend is not a target */
    string_list nvcc_flags, hipcc_flags;
    uint32_t isa_mask;
    lowering lowering;
    bool forbids_contraction; /* host_flags says so too */
    bool builds_scalar, builds_vector, requires_vector, builds_check;
    bool skips_unknown_targets, skips_host_code;
    bool debug_info, prints_remarks;
} options;

/* Exits for --help, --version and mistakes. */
options parse_options(int argc, char **argv);

#endif
