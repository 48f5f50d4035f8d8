/* Reads 64-bit ELF files, and the MessagePack metadata in AMD's. Whatever is absent or runs past the end of
 * its file comes back as zeros, and zeros may be passed on. */
#ifndef GWCC_CODE_OBJECT_H
#define GWCC_CODE_OBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct byte_span {
    const unsigned char *data;
    size_t size;
} byte_span;

typedef struct elf_symbol {
    bool found;
    uint64_t address, size;
} elf_symbol;

/* One that takes no room in the file has a size and no data. */
byte_span elf_section(byte_span file, const char *name);
elf_symbol elf_find_symbol(byte_span file, const char *name);
/* Gives the name of each function in turn, from an `*index` of 0. */
byte_span elf_next_function(byte_span file, size_t *index, elf_symbol *function);
/* Whether a symbol whose name starts with `prefix` lies inside `function`. */
bool elf_has_label(byte_span file, const char *prefix, elf_symbol function);

/* A metadata value is the span that starts with it. */
byte_span code_object_metadata(byte_span file);
byte_span code_object_kernel(byte_span file, const char *name);
byte_span metadata_member(byte_span map, const char *key);
byte_span metadata_element(byte_span array, size_t index);
uint32_t metadata_number(byte_span value);
byte_span metadata_text(byte_span value);
bool span_is(byte_span text, const char *expected);

#endif
