/* Writes the object, the header and any dependency file. */
#ifndef GWCC_OUTPUT_OUTPUT_H
#define GWCC_OUTPUT_OUTPUT_H

#include "cpu/cpu.h"
#include "gpu/images.h"

/* A file makes one, or one for each of its GW_TYPES. */
typedef struct built_module {
    module source;
    cpu_code cpu;
    gpu_images images;
    const char *layout_checks; /* for the end of the header, or NULL */
} built_module;

typedef struct built_file {
    built_module *modules;
    size_t count;
} built_file;

void write_output(const options *o, const built_file *file);

/* ---- Its steps ---- */

/* module.type_headers for o->header, where they have to work after an install too. */
string_list relocatable_type_headers(const options *o, const string_list *type_headers);
void write_header(const char *path, const built_file *file, const string_list *type_headers,
                  const char *prefix);
/* Only the descriptors' names, which need none of the signatures' types. */
void write_bare_header(const char *path, const built_file *file, const char *prefix);
/* `header` is the name of the generated header in the workspace. Returns the object's path there. */
const char *link_file(const options *o, const built_file *file, const char *header);
/* For --shared. */
const char *link_library(const options *o, const char *linked);

void write_fortran_module(const char *path, const options *o, const built_file *file);
/* The C function that gives that module a kernel, by its place in gw_module.kernels. */
const char *kernel_finder(const built_file *file);

/* The kernels that GW_TYPES made of one. */
typedef struct family {
    const kernel **members;
    size_t count;
} family;

/* Whether no two of them have the same signature. */
bool can_pick(const family *f);
/* What write_picker's macros need, once. */
void write_picker_definitions(FILE *out);
void write_picker(FILE *out, const family *f, const char *prefix);

#endif
