/* The version of these headers, for hosts and kernels alike.
 *
 * Programs and compiled kernels keep working with every later release. Names that start with gw_impl_ or
 * GW_IMPL_ are no part of that. */
#ifndef GRIDWORK_VERSION_H
#define GRIDWORK_VERSION_H

#define GW_VERSION_MAJOR 0
#define GW_VERSION_MINOR 1
#define GW_VERSION_PATCH 0

#endif
