/* Modules that the core must refuse. */
#include <gridwork/backend.h>

GW_DEFINE_BACKEND(newer) = {.version = GW_BACKEND_VERSION + 1};
GW_DEFINE_BACKEND(partial) = {.version = GW_BACKEND_VERSION};
