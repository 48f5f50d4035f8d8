/* The programs that were compiled earlier, by any process of this user. The cache never fails a compile:
 * what is wrong with it goes to the log. */
#ifndef GW_COMPILE_CACHE_H
#define GW_COMPILE_CACHE_H

#include "program.h"

#include <stdio.h>
#include <time.h>

/* The place of one program. */
typedef struct cache_slot {
    span key; /* all that is known of a build before it runs */
    path_text folder, entry;
    uint64_t max_bytes; /* of the folder; 0 where there is no cache */
    int lock;
} cache_slot;

/* What gwcc made. */
typedef struct build_result {
    span library, inputs, messages;
    struct timespec started;
} build_result;

/* Fails only for a setting that makes no sense. */
gw_status gw_compile_open_slot(span key, FILE *log, cache_slot *slot);
/* NULL for a miss. A hit adds the compiler's messages to `log`, and a miss its reason if `explains`. */
gw_program *gw_compile_find(const cache_slot *slot, FILE *log, bool explains);
/* Claims the building of this program, or else waits for the thread or process that has. */
void gw_compile_lock_slot(cache_slot *slot);
void gw_compile_unlock_slot(cache_slot *slot);
/* Gives the program as loaded from its new entry, or NULL where it could not be kept. */
gw_program *gw_compile_store(const cache_slot *slot, const build_result *built, FILE *log);

#endif
