/* Device addresses are inaccessible, so host code that touches one crashes. */
#include "objects.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *regions; /* a tsearch tree */
static size_t bytes_in_use;

static int compare_regions(const void *left, const void *right)
{
    const region *const a = left, *const b = right;
    if ((uintptr_t)a->address + a->bytes <= (uintptr_t)b->address) return -1;
    return (uintptr_t)b->address + b->bytes <= (uintptr_t)a->address;
}

region *add_region(region wanted)
{
    region *const added = memcpy(must_allocate(sizeof wanted), &wanted, sizeof wanted);
    region *const *const node = tsearch(added, &regions, compare_regions);
    if (!node || *node != added) abort();
    return added;
}

region *region_at(uintptr_t address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): kernels compute addresses as integers */
    const region key = {.address = (char *)address, .bytes = 1};
    region *const *const node = tfind(&key, &regions, compare_regions);
    return node ? *node : NULL;
}

void *resolve(const void *address, size_t bytes)
{
    const region *const owner = region_at((uintptr_t)address);
    if (!owner) return NULL;
    const size_t offset = (size_t)((const char *)address - owner->address);
    return bytes <= owner->bytes - offset ? owner->contents + offset : NULL;
}

static char *map(size_t bytes, int access)
{
    void *const pages = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) abort();
    return pages;
}

static char *add_memory(memory_kind kind, size_t bytes, unsigned char byte)
{
    char *const contents = memset(map(bytes, PROT_READ | PROT_WRITE), byte, bytes);
    char *const address = kind == MEMORY_PINNED || kind == MEMORY_MANAGED ? contents : map(bytes, PROT_NONE);
    return add_region((region){address, contents, bytes, kind, vendor_current_device(), 0})->address;
}

void *zeroed_variable(model_module *module, const char *name)
{
    const elf_symbol symbol = elf_find_symbol(module->image, name);
    return symbol.size > 0 ? add_memory(MEMORY_MODULE, symbol.size, 0) : NULL;
}

int model_allocate(memory_kind kind, size_t bytes, void **pointer)
{
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    if (bytes == 0) return DOUBLE_INVALID_VALUE;
    if (bytes > gw_double_control.memory_bytes - bytes_in_use) return DOUBLE_OUT_OF_MEMORY;
    *pointer = add_memory(kind, bytes, 0xa5);
    bytes_in_use += bytes;
    gw_double_control.allocations++;
    gw_double_control.live_allocations++;
    return DOUBLE_OK;
}

int model_free(void *pointer, bool pinned)
{
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    region *const freed = region_at((uintptr_t)pointer);
    if (!freed || freed->address != pointer || freed->kind > MEMORY_MANAGED ||
        pinned != (freed->kind == MEMORY_PINNED))
        return DOUBLE_INVALID_VALUE;
    finish_device();
    tdelete(freed, &regions, compare_regions);
    munmap(freed->contents, freed->bytes);
    if (freed->kind == MEMORY_DEVICE) munmap(freed->address, freed->bytes);
    bytes_in_use -= freed->bytes;
    gw_double_control.live_allocations--;
    free(freed);
    return DOUBLE_OK;
}
