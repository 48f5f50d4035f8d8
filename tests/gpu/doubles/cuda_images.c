/* What the double of libcuda reads from cubins and PTX. */
#include "model.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10 };

static bool is_cubin(byte_span image)
{
    return image.size >= sizeof(Elf64_Ehdr) && memcmp(image.data, ELFMAG, SELFMAG) == 0;
}

/* 0 where the file is for no NVIDIA GPU. */
static unsigned cubin_capability(byte_span image)
{
    Elf64_Ehdr header;
    memcpy(&header, image.data, sizeof header);
    if (header.e_machine != EM_CUDA) return 0;
    return (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xff;
}

/* The number that follows `label` before `end`, or 0. */
static unsigned number_after(const char *text, const char *end, const char *label)
{
    const char *const found = strstr(text, label);
    return found && found < end ? (unsigned)strtoul(found + strlen(label), NULL, 10) : 0;
}

int vendor_check_image(byte_span image, const char *device, char target[64])
{
    const char *const text = (const char *)image.data;
    const unsigned present = number_after(device, device + 1, "sm_");
    const unsigned built =
        is_cubin(image) ? cubin_capability(image) : number_after(text, text + image.size, ".target sm_");
    if (built == 0) return DOUBLE_INVALID_IMAGE;
    snprintf(target, 64, "%s_%u", is_cubin(image) ? "sm" : "compute", built);
    return built > present || (is_cubin(image) && built / 10 != present / 10) ? DOUBLE_NO_BINARY : DOUBLE_OK;
}

static byte_span section_of(byte_span image, const char *kind, const char *name)
{
    char section[512];
    snprintf(section, sizeof section, "%s.%s", kind, name);
    return elf_section(image, section);
}

/* An entry's attributes are records of a format, a kind and 16 bits, which in one format count more bytes. */
static int read_cubin_entry(byte_span image, const char *name, double_entry *entry)
{
    enum { HEAD_BYTES = 4, FORMAT_SIZED = 4, MAX_THREADS = 0x05, PARAMETER = 0x17, RESERVED_SHARED = 1024 };
    const byte_span records = section_of(image, ".nv.info", name);
    if (!records.data) return DOUBLE_NOT_FOUND;
    for (size_t at = 0; at + HEAD_BYTES <= records.size;) {
        const unsigned char *const head = records.data + at;
        const size_t bytes = head[0] == FORMAT_SIZED ? head[2] + 256U * head[3] : 0;
        at += HEAD_BYTES + bytes;
        uint32_t words[3];
        if (bytes != sizeof words || at > records.size) continue;
        memcpy(words, head + HEAD_BYTES, sizeof words);
        if (head[1] == MAX_THREADS) entry->max_threads = words[0] * words[1] * words[2];
        const uint32_t ordinal = words[1] & 0xffff;
        if (head[1] != PARAMETER || ordinal >= DOUBLE_MAX_PARAMETERS) continue;
        entry->offsets[ordinal] = words[1] >> 16;
        entry->sizes[ordinal] = words[2] >> 18;
        entry->parameter_count++;
    }
    /* From sm_90 the section also holds what the driver reserves. */
    const uint32_t shared = (uint32_t)section_of(image, ".nv.shared", name).size;
    entry->static_shared_bytes =
        cubin_capability(image) >= 90 && shared >= RESERVED_SHARED ? shared - RESERVED_SHARED : shared;
    return DOUBLE_OK;
}

/* Adds up each ".shared .align 4 .b8 name[64];" and ".shared .align 4 .u32 name;" that the entry's body
 * names. */
static uint32_t ptx_shared_bytes(const char *text, const char *body)
{
    const char *const end = strstr(body, "\n}\n");
    uint32_t total = 0;
    for (const char *line = text; (line = strstr(line, ".shared .align ")) && line < end; line++) {
        char *rest = NULL;
        const uint32_t alignment = (uint32_t)strtoul(line + strlen(".shared .align "), &rest, 10);
        const uint32_t element = (uint32_t)strtoul(rest + strlen(" .b"), &rest, 10) / 8;
        const size_t length = strcspn(++rest, "[;");
        if (!memmem(body, (size_t)(end - body), rest, length)) continue;
        const uint32_t count = rest[length] == '[' ? (uint32_t)strtoul(rest + length + 1, NULL, 10) : 1;
        total = (total + alignment - 1) / alignment * alignment + element * count;
    }
    return total;
}

/* A parameter is ".param .u32 name" or ".param .align 8 .b8 name[24]". */
static int read_ptx_entry(const char *text, const char *name, double_entry *entry)
{
    char opening[512];
    snprintf(opening, sizeof opening, ".entry %s(", name);
    const char *line = strstr(text, opening);
    if (!line) return DOUBLE_NOT_FOUND;
    const char *const body = strchr(line, '{');
    if (number_after(line, body, ".maxntid ") != 0)
        entry->max_threads = number_after(line, body, ".maxntid ");
    entry->static_shared_bytes = ptx_shared_bytes(text, body);

    uint32_t offset = 0;
    while ((line = strstr(line, ".param .")) && line < body &&
           entry->parameter_count < DOUBLE_MAX_PARAMETERS) {
        line += strlen(".param .");
        const char *const end = strchr(line, '\n');
        const bool is_array = strncmp(line, "align", strlen("align")) == 0;
        const uint32_t size =
            is_array ? number_after(line, end, "[") : (uint32_t)strtoul(line + 1, NULL, 10) / 8;
        const uint32_t alignment = is_array ? number_after(line, end, "align ") : size;
        if (alignment == 0) return DOUBLE_INVALID_IMAGE;
        offset = (offset + alignment - 1) / alignment * alignment;
        entry->offsets[entry->parameter_count] = offset;
        entry->sizes[entry->parameter_count++] = size;
        offset += size;
    }
    return DOUBLE_OK;
}

int vendor_read_function(byte_span image, const char *name, model_function *function)
{
    const int code = is_cubin(image) ? read_cubin_entry(image, name, &function->entry)
                                     : read_ptx_entry((const char *)image.data, name, &function->entry);
    function->max_dynamic_shared_bytes = DEFAULT_SHARED_BYTES - function->entry.static_shared_bytes;
    return code;
}
