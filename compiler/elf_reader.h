/* Reads 64-bit, little-endian ELF files: the host's objects and both vendors' images. Whatever is absent or
 * runs past the end of its file comes back as zeros, and zeros may be passed on. */
#ifndef GWCC_ELF_READER_H
#define GWCC_ELF_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct byte_span {
    const unsigned char *data;
    size_t size;
} byte_span;

byte_span span_part(byte_span whole, uint64_t offset, uint64_t size);
byte_span span_after(byte_span whole, uint64_t offset);
bool span_read(byte_span from, uint64_t offset, void *to, size_t size);
bool span_is(byte_span text, const char *expected);

typedef struct elf_tables {
    byte_span file, sections, section_names, symbols, symbol_names;
    byte_span symbol_sections; /* where st_shndx is too narrow */
    size_t section_count;
    enum { ELF_DAMAGED, ELF_FOREIGN, ELF_SOUND } state;
} elf_tables;

typedef struct elf_symbol {
    byte_span name;
    uint64_t address, size;
    unsigned type; /* STT_FUNC and kin */
    bool found;
} elf_symbol;

elf_tables elf_read_tables(byte_span file);
byte_span elf_section_data(const elf_tables *tables, size_t index);
elf_symbol elf_symbol_at(const elf_tables *tables, size_t index);
/* One that takes no room in the file has a size and no data. */
byte_span elf_section(byte_span file, const char *name);
elf_symbol elf_find_symbol(byte_span file, const char *name);

#endif
