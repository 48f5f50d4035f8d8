/* Makes the text that every target compiles: the user's own, with a copy of each kernel for each variant.
 * Preprocessed text would not do, because each target needs its own expansion of the headers. */
#ifndef GWCC_REWRITE_H
#define GWCC_REWRITE_H

#include "c/sources.h"

/* Gives module.text. Where a header holds such a kernel, also writes copies of the headers to the workspace.
 */
const char *rewrite_sources(const source_set *sources, const module *scanned);

#endif
