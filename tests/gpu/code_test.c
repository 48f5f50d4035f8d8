/* Reads what the vendors' compilers made of kernels.gw.c. */
#include "code_object.h"
#include "kernels.gw.h"
#include "test.h"

#include <gridwork/descriptor.h>
#include <gridwork/kernel/gpu_abi.h>
#include <stdio.h>

static const char *const suffixes[] = {GW_IMPL_WHOLE_SUFFIX, GW_IMPL_GENERAL_SUFFIX};

static uint32_t image_index(const char *target)
{
    const gw_module *const module = plain_kernel.module;
    for (uint32_t i = 0; i < module->image_count; i++)
        if (strcmp(module->images[i].target, target) == 0) return i;
    test_skip("this build has no %s code", target);
}

static byte_span image_of(const char *target)
{
    const gw_image *const image = &plain_kernel.module->images[image_index(target)];
    return (byte_span){image->data, image->bytes};
}

static gw_resources resources_of(const gw_variant *variant, const char *target)
{
    return variant->image_resources[image_index(target)];
}

/* Valid until the next call. */
static const char *entry_name(const gw_variant *variant, const char *suffix)
{
    static char name[256];
    snprintf(name, sizeof name, "%s%s", variant->entry, suffix);
    return name;
}

static bool ptx_has(const gw_variant *variant, const char *suffix, const char *text)
{
    char opening[300];
    snprintf(opening, sizeof opening, ".entry %s(", entry_name(variant, suffix));
    const char *const start = strstr((const char *)image_of("compute_80").data, opening);
    CHECK_MSG(start, "no %s", opening);
    const char *const end = strstr(start + 1, ".entry "), *const found = strstr(start, text);
    return found && (!end || found < end);
}

static uint32_t amd_figure(const char *target, const gw_variant *variant, const char *suffix, const char *key)
{
    const byte_span value =
        metadata_member(code_object_kernel(image_of(target), entry_name(variant, suffix)), key);
    CHECK_MSG(value.data, "no %s", key);
    return metadata_number(value);
}

/* The first word of an instruction on gfx9, and the bits that name it. */
typedef struct opcode {
    uint32_t bits, mask;
} opcode;
static const opcode s_barrier = {0xbf8a0000, 0xffffffff}, s_trap = {0xbf920000, 0xffff0000};
static const opcode ds_bpermute = {0xd87e0000, 0xfdfe0000};

static bool gfx90a_has(const gw_variant *variant, const char *suffix, opcode wanted)
{
    const byte_span image = image_of("gfx90a"), text = elf_section(image, ".text");
    const elf_symbol function = elf_find_symbol(image, entry_name(variant, suffix));
    /* The file's first entry starts the section. */
    const uint64_t start =
        function.address -
        elf_find_symbol(image, entry_name(plain_kernel.variants, GW_IMPL_WHOLE_SUFFIX)).address;
    CHECK(function.found && start + function.size <= text.size);
    for (uint64_t at = start; at < start + function.size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, text.data + at, sizeof word);
        if ((word & wanted.mask) == (wanted.bits & wanted.mask)) return true;
    }
    return false;
}

TEST(declared_limits_reach_ptx)
{
    for (int i = 0; i < 2; i++) {
        CHECK(!ptx_has(plain_kernel.variants, suffixes[i], ".maxntid"));
        CHECK(ptx_has(shaped_kernel.variants, suffixes[i], ".maxntid 64"));
        CHECK(ptx_has(per_axis_kernel.variants, suffixes[i], ".maxntid 192"));
        CHECK(ptx_has(product_kernel.variants, suffixes[i], ".maxntid 96"));
        CHECK(ptx_has(&resident_kernel.variants[1], suffixes[i], ".minnctapersm 8"));
    }
    CHECK(!ptx_has(shaped_kernel.variants, GW_IMPL_WHOLE_SUFFIX, "%ntid"));
    CHECK_EQ(resources_of(per_axis_kernel.variants, "sm_90").max_group_items, 192);
}

TEST(declared_limits_reach_the_code_object)
{
    for (int i = 0; i < 4; i++) {
        const char *const target = i < 2 ? "gfx90a" : "gfx1030", *const key = ".max_flat_workgroup_size";
        CHECK_EQ(amd_figure(target, plain_kernel.variants, suffixes[i % 2], key), 1024);
        CHECK_EQ(amd_figure(target, shaped_kernel.variants, suffixes[i % 2], key), 64);
        CHECK_EQ(amd_figure(target, per_axis_kernel.variants, suffixes[i % 2], key), 192);
        CHECK_EQ(amd_figure(target, product_kernel.variants, suffixes[i % 2], key), 96);
        CHECK_EQ(resources_of(product_kernel.variants, target).max_group_items, 96);
    }
}

static void check_residency(const char *target, uint32_t budget)
{
    const gw_resources one = resources_of(&resident_kernel.variants[0], target);
    const gw_resources eight = resources_of(&resident_kernel.variants[1], target);
    CHECK(one.registers >= 96 && one.spill_bytes == 0 && one.private_bytes == 0);
    CHECK_MSG(eight.registers <= budget && eight.registers > budget - 8, "%u registers", eight.registers);
    CHECK(eight.spill_bytes > 0 && eight.private_bytes > 0);
}

TEST(resident_groups_set_the_register_budget_on_nvidia)
{
    check_residency("sm_80", 65536 / (8 * 256));
}

/* Eight groups of 256 are 8 waves of 64 on each of four SIMDs, or 16 waves of 32. */
TEST(resident_groups_become_waves_on_amd)
{
    check_residency("gfx90a", 512 / 8);
    check_residency("gfx1030", 1024 / 16);
}

TEST(the_whole_group_entry_has_no_guard_and_no_hidden_argument)
{
    CHECK(!ptx_has(plain_kernel.variants, GW_IMPL_WHOLE_SUFFIX, "setp"));
    CHECK(!ptx_has(plain_kernel.variants, GW_IMPL_WHOLE_SUFFIX, "param_1"));
    CHECK(ptx_has(plain_kernel.variants, GW_IMPL_GENERAL_SUFFIX, "setp"));
    CHECK(ptx_has(plain_kernel.variants, GW_IMPL_GENERAL_SUFFIX, "param_1"));
}

TEST(subgroup_operations_are_native_on_nvidia)
{
    for (int i = 0; i < 2; i++) {
        const gw_variant *const variant = in_subgroups_kernel.variants;
        CHECK(ptx_has(variant, suffixes[i], "shfl.sync") &&
              ptx_has(variant, suffixes[i], "vote.sync.ballot"));
        CHECK(ptx_has(variant, suffixes[i], "bar.warp.sync"));
        CHECK(!ptx_has(variant, suffixes[i], "bar.sync") && !ptx_has(variant, suffixes[i], ".shared"));
        CHECK(ptx_has(in_groups_kernel.variants, suffixes[i], "bar.sync"));
    }
    CHECK_EQ(resources_of(in_subgroups_kernel.variants, "sm_90").static_shared_bytes, 0);
    CHECK_EQ(resources_of(in_groups_kernel.variants, "sm_90").static_shared_bytes, 256);
}

TEST(subgroup_operations_are_native_on_amd)
{
    for (int i = 0; i < 2; i++) {
        CHECK(gfx90a_has(in_subgroups_kernel.variants, suffixes[i], ds_bpermute));
        CHECK(!gfx90a_has(in_subgroups_kernel.variants, suffixes[i], s_barrier));
        CHECK(gfx90a_has(in_groups_kernel.variants, suffixes[i], s_barrier));
        const char *const target = i == 0 ? "gfx90a" : "gfx1030";
        CHECK_EQ(resources_of(in_subgroups_kernel.variants, target).static_shared_bytes, 0);
        CHECK_EQ(resources_of(in_groups_kernel.variants, target).static_shared_bytes, 256);
    }
}

TEST(atomics_and_fences_have_device_scope)
{
    const gw_variant *const variant = publishes_kernel.variants;
    CHECK(ptx_has(variant, GW_IMPL_WHOLE_SUFFIX, "ld.acquire.gpu") &&
          ptx_has(variant, GW_IMPL_WHOLE_SUFFIX, "st.release.gpu"));
    CHECK(ptx_has(variant, GW_IMPL_WHOLE_SUFFIX, "atom.global.add") &&
          !ptx_has(variant, GW_IMPL_WHOLE_SUFFIX, ".sys"));
}

TEST(restricted_arguments_still_help_on_nvidia)
{
    CHECK(ptx_has(restricted_kernel.variants, GW_IMPL_WHOLE_SUFFIX, "ld.global.nc.f32"));
    CHECK(!ptx_has(restricted_kernel.variants, GW_IMPL_WHOLE_SUFFIX, "ld.global.f32"));
}

TEST(only_a_kernel_that_keeps_an_assert_or_is_cooperative_is_marked)
{
    const gw_module *const module = plain_kernel.module;
    CHECK(module->image_count > 0);
    for (uint32_t k = 0; k < module->kernel_count; k++)
        for (uint32_t i = 0; i < module->image_count; i++)
            CHECK_EQ(module->kernels[k]->variants->image_resources[i].can_assert,
                     module->kernels[k] == &asserts_kernel || module->kernels[k] == &meets_kernel);
}

TEST(an_assert_does_not_trap_on_nvidia)
{
    CHECK(ptx_has(asserts_kernel.variants, GW_IMPL_GENERAL_SUFFIX, "exit;"));
    CHECK(!ptx_has(asserts_kernel.variants, GW_IMPL_GENERAL_SUFFIX, "trap;"));
    CHECK(!ptx_has(asserts_kernel.variants, GW_IMPL_GENERAL_SUFFIX, "__assertfail"));
}

TEST(an_assert_does_not_trap_on_amd)
{
    CHECK(!gfx90a_has(asserts_kernel.variants, GW_IMPL_GENERAL_SUFFIX, s_trap));
}
