/* Puts memory back as it was before a rehearsal. */
#include "memory.h"

#include <stdlib.h>

typedef struct backup {
    struct backup *next;
    region *memory;
    bool was_all_written;
    unsigned char bytes[]; /* and then their marks */
} backup;

void gw_check_back_up(address_space *space, region *memory)
{
    if (memory->backup || is_shared(memory)) return;
    const size_t marks = memory->is_all_written ? 0 : marks_bytes(memory->bytes);
    if (marks) gw_check_add_marks(space, memory);
    backup *const kept = gw_check_take(space->order, sizeof *kept + memory->bytes + marks);
    *kept = (backup){space->backups, memory, memory->is_all_written};
    memcpy(kept->bytes, memory->start, memory->bytes);
    if (marks) memcpy(kept->bytes + memory->bytes, memory->written, marks);
    space->backups = memory->backup = kept;
}

void gw_check_restore_backups(address_space *space)
{
    for (backup *kept; (kept = space->backups); free(kept)) {
        region *const memory = kept->memory;
        memcpy(memory->start, kept->bytes, memory->bytes);
        memory->is_all_written = kept->was_all_written;
        if (!kept->was_all_written)
            memcpy(memory->written, kept->bytes + memory->bytes, marks_bytes(memory->bytes));
        memory->written_start = 0;
        memory->backup = NULL;
        space->backups = kept->next;
    }
}
