/* The libraries that can take the kernel's place. */
#ifndef GW_GEMM_LIBRARIES_H
#define GW_GEMM_LIBRARIES_H

#include "product.h"

#include <dlfcn.h>
#include <gridwork/library.h>

static inline bool find_symbol(void *library, void **function, const char *name)
{
    *function = dlsym(library, name);
    return *function != NULL;
}
#define FIND(library, function, name) find_symbol(library, (void **)&(function), name)

typedef struct gemm_library {
    const char *name;
    gw_substitute substitute; /* its argument is a gemm_product */
} gemm_library;

/* Each loads its library on the first call, and gives NULL where there is none. */
const gemm_library *gw_gemm_cublas(void);
const gemm_library *gw_gemm_rocblas(void);
/* Fails where the user has named a library that cannot serve. */
gw_status gw_gemm_cblas(const gemm_library **found);

#endif
