#include "object.h"

#include <elf.h>
#include <string.h>

struct object {
    const char *path;
    char *data;
    size_t size;
    const Elf64_Shdr *sections;
    size_t section_count;
    const char *section_names;
    Elf64_Sym *symbols;
    size_t symbol_count;
    const char *symbol_names;
};

static void *bytes_at(const object *file, uint64_t offset, uint64_t size)
{
    if (offset > file->size || size > file->size - offset) fail("the C compiler wrote a damaged object");
    return file->data + offset;
}

static void *section_data(const object *file, size_t index)
{
    if (index >= file->section_count) fail("the C compiler wrote a damaged object");
    return bytes_at(file, file->sections[index].sh_offset, file->sections[index].sh_size);
}

object *object_open(const char *path)
{
    object *const file = allocate(1, sizeof *file);
    file->path = path;
    file->data = read_file(path, &file->size);
    const Elf64_Ehdr *const header = bytes_at(file, 0, sizeof *header);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        fail("the C compiler must write 64-bit, little-endian ELF objects");
    if (header->e_shnum == 0) fail("the kernel file makes too many functions for one object; split it");
    file->section_count = header->e_shnum;
    file->sections = bytes_at(file, header->e_shoff, file->section_count * sizeof *file->sections);
    file->section_names = section_data(file, header->e_shstrndx);
    for (size_t i = 0; i < file->section_count; i++) {
        if (file->sections[i].sh_type != SHT_SYMTAB) continue;
        file->symbols = section_data(file, i);
        file->symbol_count = file->sections[i].sh_size / sizeof *file->symbols;
        file->symbol_names = section_data(file, file->sections[i].sh_link);
    }
    return file;
}

static bool is_defined(const object *file, const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < file->section_count;
}

static const Elf64_Sym *find_definition(const object *file, const char *name)
{
    for (const Elf64_Sym *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (is_defined(file, symbol) && strcmp(file->symbol_names + symbol->st_name, name) == 0)
            return symbol;
    fail("the C compiler did not define %s", name);
}

void object_read(const object *file, const char *symbol_name, void *to, size_t size)
{
    const Elf64_Sym *const symbol = find_definition(file, symbol_name);
    const Elf64_Shdr *const section = &file->sections[symbol->st_shndx];
    if (section->sh_type == SHT_NOBITS)
        memset(to, 0, size);
    else
        memcpy(to, bytes_at(file, section->sh_offset + symbol->st_value, size), size);
}

thread_local_variable *object_thread_locals(const object *file, const char *symbol_name, size_t *count)
{
    size_t *const relocations_of = allocate(file->section_count, sizeof *relocations_of);
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].sh_type == SHT_RELA && file->sections[i].sh_info < file->section_count)
            relocations_of[file->sections[i].sh_info] = i;

    bool *const is_reached = allocate(file->section_count, sizeof *is_reached);
    size_t *const pending = allocate(file->section_count + 1, sizeof *pending), pending_count = 0;
    pending[pending_count++] = find_definition(file, symbol_name)->st_shndx;
    while (pending_count > 0) {
        const size_t table = relocations_of[pending[--pending_count]];
        if (!table) continue;
        const Elf64_Rela *const relocations = section_data(file, table);
        for (size_t i = 0; i < file->sections[table].sh_size / sizeof *relocations; i++) {
            const Elf64_Sym *const target = &file->symbols[ELF64_R_SYM(relocations[i].r_info)];
            if (!is_defined(file, target) || is_reached[target->st_shndx]) continue;
            is_reached[target->st_shndx] = true;
            pending[pending_count++] = target->st_shndx;
        }
    }

    thread_local_variable *found = NULL;
    *count = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *const section = &file->sections[i];
        if (is_reached[i] && (section->sh_flags & SHF_TLS))
            *APPEND(found, *count) =
                (thread_local_variable){file->section_names + section->sh_name, section->sh_size};
    }
    return found;
}

void object_weaken(object *file, const char *part)
{
    for (Elf64_Sym *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (is_defined(file, symbol) && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            strstr(file->symbol_names + symbol->st_name, part))
            symbol->st_info = (unsigned char)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
    write_file(file->path, file->data, file->size);
}
