/* Reads the ELF notes that gwcc leaves in a program; see descriptor.h. */
#ifndef GRIDWORK_INTERNAL_NOTES_H
#define GRIDWORK_INTERNAL_NOTES_H

#include <gridwork/descriptor.h>
#include <link.h>
#include <string.h>

typedef void gw_impl_note_reader(void *context, const char *data, const char *end);

static inline void gw_impl_read_notes(const struct dl_phdr_info *object, uint32_t type,
                                      gw_impl_note_reader *read_note, void *context)
{
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_NOTE || segment->p_align != 4) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        const char *next = (const char *)(object->dlpi_addr + segment->p_vaddr);
        for (const char *const end = next + segment->p_memsz; next + sizeof(ElfW(Nhdr)) <= end;) {
            ElfW(Nhdr) head;
            memcpy(&head, next, sizeof head);
            const char *const owner = next + sizeof head;
            const char *const data = owner + (head.n_namesz + 3) / 4 * (size_t)4;
            if (head.n_type == type && head.n_namesz == sizeof GW_NOTE_OWNER &&
                strcmp(owner, GW_NOTE_OWNER) == 0)
                read_note(context, data, data + head.n_descsz);
            next = data + (head.n_descsz + 3) / 4 * (size_t)4;
        }
    }
}

#endif
