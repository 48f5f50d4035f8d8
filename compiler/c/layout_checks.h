/* Makes the generated header check that the host lays out what the arguments hold, and point to, as the
 * kernels do. */
#ifndef GWCC_LAYOUTS_H
#define GWCC_LAYOUTS_H

#include "model.h"
#include "options.h"

/* C and C++ for the end of the header. `type_headers` are its lines for the types in the signatures. */
const char *layout_checks(const options *o, const module *source, const string_list *type_headers);

#endif
