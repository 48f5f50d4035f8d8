/* The functions of one type, GW_IMPL_TYPE, which has GW_IMPL_BITS bits. GW_IMPL_SIGNED marks a signed
 * integer; GW_IMPL_REAL marks float and double, and names a math.h function of that precision. */

#if GW_IMPL_BITS == 32
#define GW_IMPL_WORD unsigned
#define GW_IMPL_SIGNED_WORD int
#else
#define GW_IMPL_WORD unsigned long long
#define GW_IMPL_SIGNED_WORD long long
#endif

#include <gridwork/kernel/typed_arithmetic.h>
#include <gridwork/kernel/typed_atomics.h>
#include <gridwork/kernel/typed_collectives.h>

#undef GW_IMPL_TYPE
#undef GW_IMPL_SUFFIX
#undef GW_IMPL_BITS
#undef GW_IMPL_SIGNED
#undef GW_IMPL_REAL
#undef GW_IMPL_WORD
#undef GW_IMPL_SIGNED_WORD
#undef GW_IMPL_FROM_WORD
#undef GW_IMPL_GREATEST
#undef GW_IMPL_ENFORCE_OPERATOR
#undef GW_IMPL_IDENTITY
#undef GW_IMPL_PADDING
