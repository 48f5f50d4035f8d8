/* Writes the object, the header and any dependency file. */
#ifndef GWCC_OUTPUT_OUTPUT_H
#define GWCC_OUTPUT_OUTPUT_H

#include "cpu/cpu.h"
#include "gpu/images.h"

/* `layout_checks` ends the header. */
void write_output(const options *o, const module *source, const cpu_code *cpu, const gpu_images *images,
                  const char *layout_checks);

/* ---- Its steps ---- */

/* module.type_headers for o->header, where they have to work after an install too. */
string_list relocatable_type_headers(const options *o, const string_list *type_headers);
void write_header(const char *path, const module *source, const string_list *type_headers,
                  const char *layout_checks, const char *prefix);
/* `header` is the name of the generated header in the workspace. Returns the object's path there. */
const char *link_module(const options *o, const module *source, const char *header, const cpu_code *cpu,
                        const gpu_images *images);

#endif
