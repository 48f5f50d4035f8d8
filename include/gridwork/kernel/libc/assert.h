/* gwcc puts this folder on the include path, so that including assert.h after kernel.h does not bring back an
 * assert that ends the process. */
#pragma GCC system_header

#include_next <assert.h>

#ifdef GW_IMPL_OWNS_ASSERT
#include <gridwork/kernel/assert.h>
#endif
