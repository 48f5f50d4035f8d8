/* nvcc and hipcc declare names such as min and float3 in every file. In C those are the user's to define. */
#ifndef GWCC_GPU_VENDOR_NAMES_H
#define GWCC_GPU_VENDOR_NAMES_H

#include "c/scan.h"

/* Those that the user's code declares at file scope, other than as kernels. */
string_list find_vendor_names(const scan *file);

#endif
