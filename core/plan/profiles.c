#include "plan/profiles.h"

#include "arithmetic.h"
#include "error.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { KIB = 1024, NVIDIA_MAX_STATIC_SHARED_BYTES = 48 * KIB, NVIDIA_MAX_GROUP_Z = 64 };
static const char portable[] = "portable";

/* From libcu++'s arch_traits.h and cuda_occupancy.h, and from LLVM's AMDGPU target. */
// clang-format off
static const architecture architectures[] = {
    /*                  sub-groups  group  shared memory           registers
     *                  size slots  slots  KiB group step reserved file  step item scalar */
    {"sm_75",   NVIDIA, 32,  32,    16,    64,  64,  256, 0,       512,  8,   255, 0},
    {"sm_80",   NVIDIA, 32,  64,    32,    164, 163, 128, 1024,    512,  8,   255, 0},
    {"sm_86",   NVIDIA, 32,  48,    16,    100, 99,  128, 1024,    512,  8,   255, 0},
    {"sm_89",   NVIDIA, 32,  48,    24,    100, 99,  128, 1024,    512,  8,   255, 0},
    {"sm_90",   NVIDIA, 32,  64,    32,    228, 227, 128, 1024,    512,  8,   255, 0},
    {"sm_100",  NVIDIA, 32,  64,    32,    228, 227, 128, 1024,    512,  8,   255, 0},
    {"sm_103",  NVIDIA, 32,  64,    32,    228, 227, 128, 1024,    512,  8,   255, 0},
    {"sm_120",  NVIDIA, 32,  48,    24,    100, 99,  128, 1024,    512,  8,   255, 0},
    {"sm_121",  NVIDIA, 32,  48,    24,    100, 99,  128, 1024,    512,  8,   255, 0},
    {"gfx906",  AMD,    64,  40,    16,    64,  64,  512, 0,       256,  4,   256, 800},
    {"gfx908",  AMD,    64,  40,    16,    64,  64,  512, 0,       256,  4,   256, 800},
    {"gfx90a",  AMD,    64,  32,    16,    64,  64,  512, 0,       512,  8,   512, 800},
    {"gfx942",  AMD,    64,  32,    16,    64,  64,  512, 0,       512,  8,   512, 800},
    {"gfx950",  AMD,    64,  32,    16,    160, 160, 1280, 0,      512,  8,   512, 800},
    {"gfx1030", AMD,    32,  64,    32,    128, 64,  512, 0,       1024, 16,  256, 0},
    {"gfx1100", AMD,    32,  64,    32,    128, 64,  512, 0,       1536, 24,  256, 0},
    {"gfx1201", AMD,    32,  64,    32,    128, 64,  512, 0,       1536, 24,  256, 0},
};

/* A bare target has the processors of its first product. An MI250X is two devices of 110. */
static const struct product {
    const char *name;
    const char *target;
    uint32_t processors;
} products[] = {
    {"t4", "sm_75", 40},
    {"a100", "sm_80", 108},
    {"a10", "sm_86", 72},      {"rtx3090", "sm_86", 82},
    {"l40s", "sm_89", 142},    {"l4", "sm_89", 58},       {"rtx4090", "sm_89", 128},
    {"h100", "sm_90", 132},    {"h200", "sm_90", 132},
    {"b200", "sm_100", 148},
    {"b300", "sm_103", 148},
    {"rtx5090", "sm_120", 170},
    {"gb10", "sm_121", 48},
    {"mi50", "gfx906", 60},
    {"mi100", "gfx908", 120},
    {"mi250x", "gfx90a", 110}, {"mi210", "gfx90a", 104},
    {"mi300x", "gfx942", 304}, {"mi300a", "gfx942", 228},
    {"mi355x", "gfx950", 256}, {"mi350x", "gfx950", 256},
    {"rx6900xt", "gfx1030", 40},
    {"rx7900xtx", "gfx1100", 48},
    {"rx9070xt", "gfx1201", 32},
};
// clang-format on

const char *gw_profile_name_at(size_t index)
{
    if (index < COUNT(architectures)) return architectures[index].target;
    return index == COUNT(architectures) ? portable : NULL;
}

const architecture *gw_core_architecture_of(const char *target)
{
    for (size_t i = 0; i < COUNT(architectures); i++) {
        const size_t length = strlen(architectures[i].target);
        if (strncmp(target, architectures[i].target, length) == 0 && !isdigit((unsigned char)target[length]))
            return &architectures[i];
    }
    return NULL;
}

/* RDNA is gfx10 to gfx120x. HIP counts its processors in WGPs, but most releases give the shared memory of
 * one of a WGP's two CUs. */
void gw_core_correct_gpu_info(gw_device_info *info)
{
    enum { WGP_SHARED_BYTES = 128 * KIB };
    static const char *const rdna[] = {"gfx10", "gfx11", "gfx120"};
    for (size_t i = 0; i < COUNT(rdna); i++)
        if (strncmp(info->target, rdna[i], strlen(rdna[i])) == 0)
            info->shared_bytes_per_processor = WGP_SHARED_BYTES;
}

static profile profile_of(const struct product *product)
{
    const architecture *gpu = gw_core_architecture_of(product->target);
    const uint32_t static_bytes =
        gpu->vendor == NVIDIA ? NVIDIA_MAX_STATIC_SHARED_BYTES : gpu->shared_kib_per_group * KIB;
    return (profile){gpu->target, gpu, product->processors, static_bytes};
}

gw_status gw_core_find_profile(const char *name, profile *found)
{
    profile tightest = {portable, NULL, UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < COUNT(products); i++) {
        *found = profile_of(&products[i]);
        if (strcasecmp(name, products[i].name) == 0 || strcasecmp(name, products[i].target) == 0)
            return GW_OK;
        tightest.processors = min32(tightest.processors, found->processors);
        tightest.max_static_shared_bytes =
            min32(tightest.max_static_shared_bytes, found->max_static_shared_bytes);
    }
    *found = tightest;
    if (strcasecmp(name, portable) == 0) return GW_OK;

    message names = {""};
    for (size_t i = 0; gw_profile_name_at(i); i++) gw_core_append_entry(&names, gw_profile_name_at(i));
    for (size_t i = 0; i < COUNT(products); i++) gw_core_append_entry(&names, products[i].name);
    return gw_fail(GW_ERROR_INVALID, "like=%s names no known GPU; the names are %s", name, names.text);
}

static void tighten(uint32_t *limit, uint32_t value)
{
    *limit = min32(*limit, value);
}

void gw_core_apply_profile(const profile *like, gw_device_info *info)
{
    gw_device_info limits = {
        .name = info->name,
        .backend = info->backend,
        .product = info->product,
        .target = info->target,
        .engine = info->engine,
        .memory_bytes = info->memory_bytes,
        .max_items_per_dispatch = UINT64_MAX,
        .max_groups_per_dispatch = {INT32_MAX, UINT16_MAX, UINT16_MAX},
        .max_group_size = {GW_IMPL_MAX_GROUP_ITEMS, GW_IMPL_MAX_GROUP_ITEMS, GW_IMPL_MAX_GROUP_ITEMS},
        .max_group_items = GW_IMPL_MAX_GROUP_ITEMS,
        .max_shared_bytes = UINT32_MAX,
        .subgroup_size = UINT32_MAX,
        .processors = like->processors,
        .max_items_per_processor = UINT32_MAX,
        .shared_bytes_per_processor = UINT32_MAX,
        .like = like->name,
    };
    for (const architecture *gpu = architectures; gpu < architectures + COUNT(architectures); gpu++) {
        if (like->architecture && like->architecture != gpu) continue;
        /* An AMD dispatch packet counts items, in 32 bits. */
        if (gpu->vendor == AMD) limits.max_items_per_dispatch = UINT32_MAX;
        if (gpu->vendor == NVIDIA) limits.max_group_size[2] = NVIDIA_MAX_GROUP_Z;
        tighten(&limits.max_shared_bytes, gpu->shared_kib_per_group * KIB);
        tighten(&limits.subgroup_size, gpu->subgroup_size);
        tighten(&limits.max_items_per_processor, gpu->subgroup_slots * gpu->subgroup_size);
        tighten(&limits.shared_bytes_per_processor, gpu->shared_kib * KIB);
    }
    *info = limits;
}
