/* Reads and amends the relocatable ELF objects that the host's compiler writes. */
#ifndef GWCC_OBJECT_H
#define GWCC_OBJECT_H

#include "support.h"

#include <stdint.h>

typedef struct object object;

object *object_open(const char *path);
/* Copies the first `size` bytes of a constant that holds no addresses. */
void object_read(const object *file, const char *symbol_name, void *to, size_t size);

typedef struct thread_local_variable {
    const char *section; /* holds its name, given -fdata-sections */
    uint64_t bytes;
} thread_local_variable;

/* The thread-local variables that a symbol's code and data refer to, directly or not. The object must have a
 * section for each function and variable. */
thread_local_variable *object_thread_locals(const object *file, const char *symbol_name, size_t *count);
/* Makes the global definitions whose names hold `part` weak, and saves the object. */
void object_weaken(object *file, const char *part);

#endif
