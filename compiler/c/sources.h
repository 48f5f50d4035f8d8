/* The files of a module as they were written, with every branch of every #if. */
#ifndef GWCC_SOURCES_H
#define GWCC_SOURCES_H

#include "c/scan.h"
#include "options.h"

typedef struct source_file {
    const char *path; /* as the compiler would spell it */
    const char *real_path;
    const char *text; /* without a byte-order mark */
    const token *tokens;
    bool is_gridwork;
} source_file;

/* The kernel file first, then the user's and Gridwork's headers that any target might read. */
typedef struct source_set {
    source_file *files;
    size_t count;
    const options *search;
} source_set;

/* Fails where the file is missing or is not text. */
const char *read_source_text(const char *path);
source_set load_sources(const options *o, const scan *scanned);
/* NULL where it is not in the set. */
const source_file *find_source(const source_set *sources, const char *path);
/* The file that a directive includes; NULL for other directives, system headers and #include MACRO. */
const char *included_path(const source_set *sources, const source_file *from, const token *directive);
/* Whether the file has an #include MACRO or a __has_include, which only a compiler can resolve. */
bool has_computed_include(const source_file *file);

void write_dependency_file(const char *path, const char *target, const source_set *sources,
                           const scan *scanned);

#endif
