#include "object.h"

#include "elf_reader.h"

#include <elf.h>
#include <string.h>

/* Kernels read their shared arrays through vectors of this many bytes. An attribute cannot say so, as it
 * would also lower the alignment of a type that has more. */
enum { SHARED_ALIGNMENT = 16 };

struct object {
    const char *path;
    elf_tables tables;
    /* The same tables, to be changed in place. */
    Elf64_Shdr *sections;
    Elf64_Sym *symbols;
    size_t symbol_count;
    const char *section_names, *symbol_names;
    /* Goes after the file's bytes when it is saved. */
    struct addition {
        const void *data;
        size_t size;
    } *additions;
    size_t addition_count, added_bytes;
};

/* The bytes are the object's own, and aligned. */
static void *in_place(byte_span part)
{
    if (!part.data) fail("the C compiler wrote a damaged object");
    return (void *)part.data;
}

object *object_open(const char *path)
{
    byte_span bytes;
    bytes.data = (const unsigned char *)read_file(path, &bytes.size);
    const elf_tables tables = elf_read_tables(bytes);
    if (tables.state == ELF_FOREIGN) fail("the C compiler must write 64-bit, little-endian ELF objects");
    if (tables.state == ELF_DAMAGED) fail("the C compiler wrote a damaged object");
    object *const file = allocate(1, sizeof *file);
    *file = (object){.path = path,
                     .tables = tables,
                     .sections = in_place(tables.sections),
                     .symbols = (Elf64_Sym *)tables.symbols.data,
                     .symbol_count = tables.symbols.size / sizeof(Elf64_Sym),
                     .section_names = in_place(tables.section_names),
                     .symbol_names = (const char *)tables.symbol_names.data};
    return file;
}

/* Zero where it is in none. */
static size_t section_of(const object *file, const Elf64_Sym *symbol)
{
    if (symbol->st_shndx == SHN_XINDEX)
        return ((const Elf64_Word *)in_place(file->tables.symbol_sections))[symbol - file->symbols];
    return symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : 0;
}

static bool is_defined(const object *file, const Elf64_Sym *symbol)
{
    return section_of(file, symbol) != 0;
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
    const Elf64_Shdr *const section = &file->sections[section_of(file, symbol)];
    if (section->sh_type == SHT_NOBITS)
        memset(to, 0, size);
    else
        memcpy(to, in_place(span_part(file->tables.file, section->sh_offset + symbol->st_value, size)), size);
}

thread_local_variable *object_thread_locals(const object *file, const char *symbol_name, size_t *count)
{
    size_t *const relocations_of = allocate(file->tables.section_count, sizeof *relocations_of);
    for (size_t i = 0; i < file->tables.section_count; i++)
        if (file->sections[i].sh_type == SHT_RELA && file->sections[i].sh_info < file->tables.section_count)
            relocations_of[file->sections[i].sh_info] = i;

    bool *const is_reached = allocate(file->tables.section_count, sizeof *is_reached);
    size_t *const pending = allocate(file->tables.section_count + 1, sizeof *pending), pending_count = 0;
    pending[pending_count++] = section_of(file, find_definition(file, symbol_name));
    while (pending_count > 0) {
        const size_t table = relocations_of[pending[--pending_count]];
        if (!table) continue;
        const Elf64_Rela *const relocations = in_place(elf_section_data(&file->tables, table));
        for (size_t i = 0; i < file->sections[table].sh_size / sizeof *relocations; i++) {
            const size_t target = section_of(file, &file->symbols[ELF64_R_SYM(relocations[i].r_info)]);
            if (!target || is_reached[target]) continue;
            is_reached[target] = true;
            pending[pending_count++] = target;
        }
    }

    thread_local_variable *found = NULL;
    *count = 0;
    for (size_t i = 0; i < file->tables.section_count; i++) {
        const Elf64_Shdr *const section = &file->sections[i];
        if (is_reached[i] && (section->sh_flags & SHF_TLS))
            *APPEND(found, *count) =
                (thread_local_variable){file->section_names + section->sh_name, i, section->sh_size};
    }
    return found;
}

static void save(const object *file)
{
    FILE *const out = create_file(file->path);
    fwrite(file->tables.file.data, 1, file->tables.file.size, out);
    for (size_t i = 0; i < file->addition_count; i++)
        fwrite(file->additions[i].data, 1, file->additions[i].size, out);
    close_file(out, file->path);
}

static void align_as_shared(Elf64_Shdr *section)
{
    if (section->sh_addralign < SHARED_ALIGNMENT) section->sh_addralign = SHARED_ALIGNMENT;
}

void object_align_thread_locals(object *file)
{
    for (size_t i = 0; i < file->tables.section_count; i++)
        if (file->sections[i].sh_flags & SHF_TLS) align_as_shared(&file->sections[i]);
    save(file);
}

void object_weaken(object *file, const char *part)
{
    for (Elf64_Sym *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (is_defined(file, symbol) && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            strstr(file->symbol_names + symbol->st_name, part))
            symbol->st_info = (unsigned char)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
    save(file);
}

string_list object_undefined_symbols(const object *file)
{
    string_list names = {0};
    for (const Elf64_Sym *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (symbol->st_shndx == SHN_UNDEF && symbol->st_name)
            list_add(&names, file->symbol_names + symbol->st_name);
    return names;
}

writable_variable *object_writable_variables(const object *file, size_t *count)
{
    writable_variable *found = NULL;
    *count = 0;
    for (size_t i = 0; i < file->symbol_count; i++) {
        const Elf64_Sym *const symbol = &file->symbols[i];
        const Elf64_Shdr *const home = &file->sections[section_of(file, symbol)];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && (home->sh_flags & SHF_WRITE) &&
            !starts_with(file->section_names + home->sh_name, ".data.rel.ro"))
            *APPEND(found, *count) = (writable_variable){file->symbol_names + symbol->st_name, i,
                                                         symbol->st_size, home->sh_type == SHT_NOBITS};
    }
    return found;
}

void object_add_margins(object *file, size_t symbol, uint64_t margin)
{
    const size_t home = section_of(file, &file->symbols[symbol]);
    align_as_shared(&file->sections[home]);
    margin += -margin % file->sections[home].sh_addralign;
    file->sections[home].sh_size += 2 * margin;
    file->symbols[symbol].st_value += margin;
    /* An assembler refers to a local variable through its section. */
    for (size_t table = 0; table < file->tables.section_count; table++) {
        if (file->sections[table].sh_type != SHT_RELA) continue;
        Elf64_Rela *const relocations = in_place(elf_section_data(&file->tables, table));
        for (size_t i = 0; i < file->sections[table].sh_size / sizeof *relocations; i++) {
            const Elf64_Sym *const target = &file->symbols[ELF64_R_SYM(relocations[i].r_info)];
            if (ELF64_ST_TYPE(target->st_info) == STT_SECTION && section_of(file, target) == home)
                relocations[i].r_addend += (int64_t)margin;
        }
    }
}

static void replace_section(object *file, Elf64_Shdr *section, const void *data, size_t size)
{
    static const char padding[sizeof(Elf64_Xword)];
    const size_t gap = -(file->tables.file.size + file->added_bytes) % sizeof padding;
    *APPEND(file->additions, file->addition_count) = (struct addition){padding, gap};
    file->added_bytes += gap;
    section->sh_offset = file->tables.file.size + file->added_bytes;
    section->sh_size = size;
    *APPEND(file->additions, file->addition_count) = (struct addition){data, size};
    file->added_bytes += size;
}

void object_replace_list(object *file, const char *list_name, const void *entries, size_t entry_bytes,
                         const size_t *symbols, size_t count)
{
    const size_t home = section_of(file, find_definition(file, list_name));
    size_t table = 0;
    while (table < file->tables.section_count &&
           (file->sections[table].sh_type != SHT_RELA || file->sections[table].sh_info != home))
        table++;
    const uint64_t type =
        ELF64_R_TYPE(((const Elf64_Rela *)in_place(elf_section_data(&file->tables, table)))->r_info);
    Elf64_Rela *const relocations = allocate(count + 1, sizeof *relocations);
    for (size_t i = 0; i < count; i++)
        relocations[i] = (Elf64_Rela){.r_offset = i * entry_bytes, .r_info = ELF64_R_INFO(symbols[i], type)};
    replace_section(file, &file->sections[table], relocations, count * sizeof *relocations);
    replace_section(file, &file->sections[home], entries, (count + 1) * entry_bytes);
}

string_list object_linked_names(const object *file)
{
    string_list names = {allocate(file->symbol_count + 1, sizeof *names.items), file->symbol_count};
    for (size_t i = 0; i < file->symbol_count; i++)
        if (is_defined(file, &file->symbols[i]) && ELF64_ST_BIND(file->symbols[i].st_info) != STB_LOCAL)
            names.items[i] = file->symbol_names + file->symbols[i].st_name;
    /* Groups of sections are matched by a symbol too, which may be local. */
    for (const Elf64_Shdr *group = file->sections; group < file->sections + file->tables.section_count;
         group++)
        if (group->sh_type == SHT_GROUP && group->sh_info < file->symbol_count)
            names.items[group->sh_info] = file->symbol_names + file->symbols[group->sh_info].st_name;
    return names;
}

static Elf64_Shdr *symbol_table(const object *file)
{
    Elf64_Shdr *table = file->sections;
    while (table->sh_type != SHT_SYMTAB) table++;
    return table;
}

void object_rename(object *file, const string_list *names)
{
    Elf64_Shdr *const table = &file->sections[symbol_table(file)->sh_link];
    size_t size = table->sh_size;
    for (size_t i = 0; i < names->count; i++) size += names->items[i] ? strlen(names->items[i]) + 1 : 0;
    char *const text = memcpy(allocate(size, 1), file->symbol_names, table->sh_size),
                *end = text + table->sh_size;
    for (size_t i = 0; i < names->count; i++) {
        if (!names->items[i]) continue;
        file->symbols[i].st_name = (Elf64_Word)(end - text);
        end = stpcpy(end, names->items[i]) + 1;
    }
    file->symbol_names = text;
    replace_section(file, table, text, size);
}

/* Global symbols come last in the table, so new ones leave all numbers as they are. */
void object_export_thread_locals(object *file, const thread_local_variable *variables,
                                 const string_list *names)
{
    if (file->tables.section_count >= SHN_LORESERVE) fail("the file has too many functions and variables");
    const size_t old_count = file->symbol_count, count = old_count + names->count;
    file->symbols = memcpy(allocate(count, sizeof(Elf64_Sym)), file->symbols, old_count * sizeof(Elf64_Sym));
    file->symbol_count = count;
    string_list renamed = {allocate(count + 1, sizeof *renamed.items), count};
    for (size_t i = 0; i < names->count; i++) {
        file->symbols[old_count + i] = (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_TLS),
                                                   .st_other = STV_HIDDEN,
                                                   .st_shndx = (Elf64_Section)variables[i].section_number,
                                                   .st_size = variables[i].bytes};
        renamed.items[old_count + i] = names->items[i];
    }
    replace_section(file, symbol_table(file), file->symbols, count * sizeof(Elf64_Sym));
    object_rename(file, &renamed);
    save(file);
}
