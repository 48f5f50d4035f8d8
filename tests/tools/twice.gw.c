/* Built twice, with two prefixes. */
#include "twice_kernel.h"
