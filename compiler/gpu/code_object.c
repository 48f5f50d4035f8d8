#include "gpu/code_object.h"

#include <elf.h>

static const byte_span nothing;

/* ---- MessagePack, as far as the metadata uses it ---- */

typedef enum value_kind { INVALID, NUMBER, TEXT, ARRAY, MAP } value_kind;

typedef struct value_head {
    value_kind kind;
    uint64_t number; /* the value, or the count of bytes, elements or pairs */
    byte_span rest;
} value_head;

static value_head wide_head(byte_span rest, value_kind kind, size_t bytes)
{
    const byte_span digits = span_part(rest, 0, bytes);
    if (!digits.data) return (value_head){0};
    uint64_t number = 0;
    for (size_t i = 0; i < bytes; i++) number = number << 8 | digits.data[i];
    return (value_head){kind, number, span_after(rest, bytes)};
}

static value_head head_of(byte_span value)
{
    unsigned char tag = 0;
    if (!span_read(value, 0, &tag, 1)) return (value_head){0};
    const byte_span rest = span_after(value, 1);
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
        values = head.kind == TEXT ? span_after(head.rest, head.number) : head.rest;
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
    return head.kind == TEXT ? span_part(head.rest, 0, head.number) : nothing;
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
    for (byte_span notes = elf_section(file, ".note"); span_read(notes, 0, &note, sizeof note);) {
        notes = span_after(notes, sizeof note + padded(note.n_namesz));
        if (note.n_type == NOTE_AMDGPU_METADATA) return span_part(notes, 0, note.n_descsz);
        notes = span_after(notes, padded(note.n_descsz));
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
