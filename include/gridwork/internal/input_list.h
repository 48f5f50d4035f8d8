/* What `gwcc --list-inputs` tells the cache of gridwork/compile.h: all that a build depended on. Each entry
 * is one of these letters, a path and a zero. */
#ifndef GRIDWORK_INTERNAL_INPUT_LIST_H
#define GRIDWORK_INTERNAL_INPUT_LIST_H

enum {
    GW_INPUT_SOURCE = 's', /* or a place where one would be found, if it existed */
    /* A machine that only runs programs may lack these two. */
    GW_INPUT_INSTALLED_HEADER = 'h',
    GW_INPUT_PROGRAM = 'p' /* with no slash, it is found in PATH */
};

#endif
