/* Writes NAME.gw.h: each kernel's descriptor and its typed launch function. */
#ifndef GWCC_HEADER_H
#define GWCC_HEADER_H

#include "scan.h"

/* The headers that declare the types in the signatures, spelled for #include. Fails where the kernel file
 * itself declares one. */
string_list find_type_headers(const scan *file);
void write_header(const char *path, const module *source, const string_list *type_headers,
                  const char *prefix);

#endif
