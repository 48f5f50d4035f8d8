#include "support.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

/* Keeps every allocation reachable, so that leak checkers can tell these from real leaks. */
static block *volatile newest_block;

void *allocate(size_t count, size_t size)
{
    const bool fits = size == 0 || count <= (SIZE_MAX - sizeof(block)) / size;
    block *const fresh = fits ? calloc(1, sizeof(block) + count * size) : NULL;
    if (!fresh) fail("out of memory");
    fresh->previous = newest_block;
    newest_block = fresh;
    return fresh + 1;
}

void free_all_allocations(void)
{
    while (newest_block) {
        block *const freed = newest_block;
        newest_block = freed->previous;
        free(freed);
    }
}

/* An array's capacity is implied: the next power of two above its count, and a zeroed element after that. */
void *with_room(void *array, size_t count, size_t size)
{
    if (array && (count & (count - 1)) != 0) return array;
    void *const larger = allocate(2 * count + 2, size);
    if (array) memcpy(larger, array, count * size);
    return larger;
}
