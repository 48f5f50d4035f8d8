#include "elf_reader.h"

#include <elf.h>
#include <string.h>

static const byte_span nothing;

byte_span span_part(byte_span whole, uint64_t offset, uint64_t size)
{
    if (!whole.data || offset > whole.size || size > whole.size - offset) return nothing;
    return (byte_span){whole.data + offset, (size_t)size};
}

byte_span span_after(byte_span whole, uint64_t offset)
{
    return span_part(whole, offset, whole.size - offset);
}

bool span_read(byte_span from, uint64_t offset, void *to, size_t size)
{
    const byte_span source = span_part(from, offset, size);
    if (source.data) memcpy(to, source.data, size);
    return source.data != NULL;
}

bool span_is(byte_span text, const char *expected)
{
    return text.data && text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

/* An image in memory may lie at any address, so entries are copied out. */
static Elf64_Shdr section_at(const elf_tables *tables, size_t index)
{
    Elf64_Shdr section = {.sh_offset = UINT64_MAX};
    span_read(tables->sections, index * sizeof section, &section, sizeof section);
    return section;
}

byte_span elf_section_data(const elf_tables *tables, size_t index)
{
    const Elf64_Shdr section = section_at(tables, index);
    return span_part(tables->file, section.sh_offset, section.sh_size);
}

elf_tables elf_read_tables(byte_span file)
{
    elf_tables tables = {.file = file, .state = ELF_DAMAGED};
    Elf64_Ehdr header;
    Elf64_Shdr overflow; /* the first section holds the figures that are too wide for the header */
    if (!span_read(file, 0, &header, sizeof header)) return tables;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return (elf_tables){.state = ELF_FOREIGN};
    if (!span_read(file, header.e_shoff, &overflow, sizeof overflow)) return tables;
    tables.sections = span_part(file, header.e_shoff,
                                (header.e_shnum ? header.e_shnum : overflow.sh_size) * sizeof overflow);
    tables.section_count = tables.sections.size / sizeof overflow;
    tables.section_names =
        elf_section_data(&tables, header.e_shstrndx == SHN_XINDEX ? overflow.sh_link : header.e_shstrndx);
    if (!tables.section_names.data) return tables;
    for (size_t i = 0; i < tables.section_count; i++) {
        const Elf64_Shdr section = section_at(&tables, i);
        if (section.sh_type == SHT_SYMTAB_SHNDX) {
            tables.symbol_sections = elf_section_data(&tables, i);
            if (!tables.symbol_sections.data) return tables;
        } else if (section.sh_type == SHT_SYMTAB) {
            tables.symbols = elf_section_data(&tables, i);
            tables.symbol_names = elf_section_data(&tables, section.sh_link);
            if (!tables.symbols.data || !tables.symbol_names.data) return tables;
        }
    }
    tables.state = ELF_SOUND;
    return tables;
}

static byte_span string_at(byte_span table, uint32_t offset)
{
    const byte_span rest = span_after(table, offset);
    return rest.data ? span_part(rest, 0, strnlen((const char *)rest.data, rest.size)) : nothing;
}

byte_span elf_section(byte_span file, const char *name)
{
    const elf_tables tables = elf_read_tables(file);
    for (size_t i = 0; i < tables.section_count; i++) {
        const Elf64_Shdr section = section_at(&tables, i);
        if (span_is(string_at(tables.section_names, section.sh_name), name))
            return section.sh_type == SHT_NOBITS ? (byte_span){NULL, section.sh_size}
                                                 : elf_section_data(&tables, i);
    }
    return nothing;
}

elf_symbol elf_symbol_at(const elf_tables *tables, size_t index)
{
    Elf64_Sym symbol;
    if (!span_read(tables->symbols, index * sizeof symbol, &symbol, sizeof symbol)) return (elf_symbol){0};
    return (elf_symbol){string_at(tables->symbol_names, symbol.st_name), symbol.st_value, symbol.st_size,
                        ELF64_ST_TYPE(symbol.st_info), .found = true};
}

elf_symbol elf_find_symbol(byte_span file, const char *name)
{
    const elf_tables tables = elf_read_tables(file);
    for (size_t i = 0;; i++) {
        const elf_symbol symbol = elf_symbol_at(&tables, i);
        if (!symbol.found || span_is(symbol.name, name)) return symbol;
    }
}
