#include "gpu/code_object.h"

#include <elf.h>
#include <string.h>

static const byte_span nothing;

static byte_span part(byte_span whole, uint64_t offset, uint64_t size)
{
    if (!whole.data || offset > whole.size || size > whole.size - offset) return nothing;
    return (byte_span){whole.data + offset, (size_t)size};
}

static byte_span after(byte_span whole, uint64_t offset)
{
    return part(whole, offset, whole.size - offset);
}

static bool read_at(byte_span from, uint64_t offset, void *to, size_t size)
{
    const byte_span source = part(from, offset, size);
    if (source.data) memcpy(to, source.data, size);
    return source.data != NULL;
}

bool span_is(byte_span text, const char *expected)
{
    return text.data && text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

/* ---- ELF ---- */

static byte_span string_at(byte_span table, uint32_t offset)
{
    const byte_span rest = after(table, offset);
    return rest.data ? part(rest, 0, strnlen((const char *)rest.data, rest.size)) : nothing;
}

byte_span elf_section(byte_span file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!read_at(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_at(file, header.e_shoff + header.e_shstrndx * sizeof section, &section, sizeof section))
        return nothing;
    const byte_span names = part(file, section.sh_offset, section.sh_size);
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_at(file, header.e_shoff + i * sizeof section, &section, sizeof section) &&
            span_is(string_at(names, section.sh_name), name))
            return section.sh_type == SHT_NOBITS ? (byte_span){NULL, section.sh_size}
                                                 : part(file, section.sh_offset, section.sh_size);
    return nothing;
}

elf_symbol elf_find_symbol(byte_span file, const char *name)
{
    const byte_span symbols = elf_section(file, ".symtab"), names = elf_section(file, ".strtab");
    Elf64_Sym symbol;
    for (size_t offset = 0; read_at(symbols, offset, &symbol, sizeof symbol); offset += sizeof symbol)
        if (span_is(string_at(names, symbol.st_name), name))
            return (elf_symbol){true, symbol.st_value, symbol.st_size};
    return (elf_symbol){0};
}

byte_span elf_next_function(byte_span file, size_t *index, elf_symbol *function)
{
    const byte_span symbols = elf_section(file, ".symtab"), names = elf_section(file, ".strtab");
    for (Elf64_Sym symbol; read_at(symbols, (*index)++ * sizeof symbol, &symbol, sizeof symbol);) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
        *function = (elf_symbol){true, symbol.st_value, symbol.st_size};
        return string_at(names, symbol.st_name);
    }
    return nothing;
}

bool elf_has_label(byte_span file, const char *prefix, elf_symbol function)
{
    const byte_span symbols = elf_section(file, ".symtab"), names = elf_section(file, ".strtab");
    Elf64_Sym symbol;
    for (size_t offset = 0; read_at(symbols, offset, &symbol, sizeof symbol); offset += sizeof symbol)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_NOTYPE &&
            symbol.st_value - function.address < function.size &&
            span_is(part(names, symbol.st_name, strlen(prefix)), prefix))
            return true;
    return false;
}

/* ---- MessagePack, as far as the metadata uses it ---- */

typedef enum value_kind { INVALID, NUMBER, TEXT, ARRAY, MAP } value_kind;

typedef struct value_head {
    value_kind kind;
    uint64_t number; /* the value, or the count of bytes, elements or pairs */
    byte_span rest;
} value_head;

static value_head wide_head(byte_span rest, value_kind kind, size_t bytes)
{
    const byte_span digits = part(rest, 0, bytes);
    if (!digits.data) return (value_head){0};
    uint64_t number = 0;
    for (size_t i = 0; i < bytes; i++) number = number << 8 | digits.data[i];
    return (value_head){kind, number, after(rest, bytes)};
}

static value_head head_of(byte_span value)
{
    unsigned char tag = 0;
    if (!read_at(value, 0, &tag, 1)) return (value_head){0};
    const byte_span rest = after(value, 1);
    if (tag < 0x80 || tag >= 0xe0) return (value_head){NUMBER, tag, rest};
    if (tag < 0x90) return (value_head){MAP, tag - 0x80U, rest};
    if (tag < 0xa0) return (value_head){ARRAY, tag - 0x90U, rest};
    if (tag < 0xc0) return (value_head){TEXT, tag - 0xa0U, rest};
    if (tag < 0xc4) return (value_head){NUMBER, tag == 0xc3, rest}; /* nil, false and true */
    if (tag >= 0xcc && tag <= 0xd3) return wide_head(rest, NUMBER, (size_t)1 << (tag & 3));
    if (tag >= 0xd9 && tag <= 0xdb) return wide_head(rest, TEXT, (size_t)1 << (tag - 0xd9));
    if (tag >= 0xdc) return wide_head(rest, tag < 0xde ? ARRAY : MAP, (size_t)2 << (tag & 1));
    return (value_head){0};
}

static byte_span skip(byte_span values, uint64_t count)
{
    for (; count > 0 && values.data; count--) {
        const value_head head = head_of(values);
        values = head.kind == TEXT ? after(head.rest, head.number) : head.rest;
        if (head.kind == ARRAY) count += head.number;
        if (head.kind == MAP) count += 2 * head.number;
    }
    return values;
}

uint32_t metadata_number(byte_span value)
{
    const value_head head = head_of(value);
    return head.kind == NUMBER ? (uint32_t)head.number : 0;
}

byte_span metadata_text(byte_span value)
{
    const value_head head = head_of(value);
    return head.kind == TEXT ? part(head.rest, 0, head.number) : nothing;
}

byte_span metadata_element(byte_span array, size_t index)
{
    const value_head head = head_of(array);
    return head.kind == ARRAY && index < head.number ? skip(head.rest, index) : nothing;
}

byte_span metadata_member(byte_span map, const char *key)
{
    const value_head head = head_of(map);
    byte_span pair = head.rest;
    for (uint64_t i = 0; head.kind == MAP && i < head.number && pair.data; i++, pair = skip(pair, 2))
        if (span_is(metadata_text(pair), key)) return skip(pair, 1);
    return nothing;
}

/* ---- AMD's metadata ---- */

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

byte_span code_object_metadata(byte_span file)
{
    enum { NOTE_AMDGPU_METADATA = 32 };
    Elf64_Nhdr note;
    for (byte_span notes = elf_section(file, ".note"); read_at(notes, 0, &note, sizeof note);) {
        notes = after(notes, sizeof note + padded(note.n_namesz));
        if (note.n_type == NOTE_AMDGPU_METADATA) return part(notes, 0, note.n_descsz);
        notes = after(notes, padded(note.n_descsz));
    }
    return nothing;
}

byte_span code_object_kernel(byte_span file, const char *name)
{
    const value_head kernels = head_of(metadata_member(code_object_metadata(file), "amdhsa.kernels"));
    byte_span kernel = kernels.rest;
    for (uint64_t i = 0; kernels.kind == ARRAY && i < kernels.number && kernel.data;
         i++, kernel = skip(kernel, 1))
        if (span_is(metadata_text(metadata_member(kernel, ".name")), name)) return kernel;
    return nothing;
}
