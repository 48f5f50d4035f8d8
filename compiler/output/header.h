/* Writes NAME.gw.h: each kernel's descriptor and its typed launch function. */
#ifndef GWCC_HEADER_H
#define GWCC_HEADER_H

#include "c/scan.h"
#include "options.h"

/* The lines that declare the types in the signatures. Each header has its absolute path, in angle brackets if
 * it is the system's. Fails where the kernel file itself declares one. */
string_list find_type_headers(const scan *file);
/* The same lines for o->header, where they have to work after an install too. */
string_list relocatable_type_headers(const options *o, const string_list *type_headers);
void write_header(const char *path, const module *source, const string_list *type_headers,
                  const char *layout_checks, const char *prefix);

#endif
