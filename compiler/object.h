/* Reads and amends the relocatable ELF objects that the host's compiler writes. */
#ifndef GWCC_OBJECT_H
#define GWCC_OBJECT_H

#include "support/support.h"

#include <stdint.h>

typedef struct object object;

object *object_open(const char *path);
/* Copies the first `size` bytes of a constant that holds no addresses. */
void object_read(const object *file, const char *symbol_name, void *to, size_t size);

typedef struct thread_local_variable {
    const char *section; /* holds its name, given -fdata-sections */
    size_t section_number;
    uint64_t bytes;
} thread_local_variable;

/* The thread-local variables that a symbol's code and data refer to, directly or not. The object must have a
 * section for each function and variable. */
thread_local_variable *object_thread_locals(const object *file, const char *symbol_name, size_t *count);
/* Gives each a further, hidden name that other objects can use, and saves the object. */
void object_export_thread_locals(object *file, const thread_local_variable *variables,
                                 const string_list *names);
/* Aligns each thread-local variable to 16 bytes or more, and saves the object. */
void object_align_thread_locals(object *file);
/* Makes the global definitions whose names hold `part` weak, and saves the object. */
void object_weaken(object *file, const char *part);
/* Those that it uses but lacks. */
string_list object_undefined_symbols(const object *file);

/* For each symbol, its name where it is a definition that a linker would match with another object's, else
 * NULL. */
string_list object_linked_names(const object *file);
/* Gives the symbols these names, but for NULLs. Saves nothing. */
void object_rename(object *file, const string_list *names);

typedef struct writable_variable {
    const char *name;
    size_t symbol; /* its number */
    uint64_t bytes;
    bool is_zeroed;
} writable_variable;

/* Those that are not thread-local. */
writable_variable *object_writable_variables(const object *file, size_t *count);

/* These two need a section for each variable, and save nothing. */
/* Aligns a variable to 16 bytes or more. A zeroed one also gets at least `margin` unused bytes on each side.
 */
void object_add_margins(object *file, size_t symbol, uint64_t margin);
/* Replaces a list whose one entry starts with an address, and has no other. The new list has `count` entries,
 * each starting with the address of its symbol, and then one more. */
void object_replace_list(object *file, const char *list_name, const void *entries, size_t entry_bytes,
                         const size_t *symbols, size_t count);

#endif
