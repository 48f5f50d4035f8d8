/* The device's name and limits, and its use of memory. */
#include "fixture.h"
#include "kernels.gw.h"
#include "unchecked.gw.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TEST(bare_check_has_the_portable_limits_and_is_never_listed)
{
    gw_device_info info;
    CHECK_OK(gw_device_get_info(gw_device_find("check"), &info));
    CHECK(strcmp(info.like, "portable") == 0 && info.subgroup_size == 32 && info.max_group_size[2] == 64);
    CHECK_OK(gw_device_get_info(gw_device_find("check,like=mi300x"), &info));
    CHECK(strcmp(info.like, "gfx942") == 0 && info.subgroup_size == 64);
    for (size_t i = 0; i < gw_device_count(); i++) CHECK(gw_device_at(i) != gw_device_find("check"));
}

TEST(wrong_options_are_refused)
{
    const char *const cases[][2] = {{"check,threads=2", "the option 'threads' is unknown"},
                                    {"check,order=random", "the choices are forward and reverse"},
                                    {"check,patience=0", "is not a number from 1"},
                                    {"check,memory=1G", "is not a number from 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK(!gw_device_find(cases[i][0]));
        CHECK_CONTAINS(gw_last_error(), cases[i][1]);
    }
}

TEST(a_kernel_built_with_no_check_is_refused)
{
    gw_queue *const queue = new_queue("check");
    CHECK_FAILS(unchecked_launch(queue, LAUNCH(.global_size = GW_DIM(1))), GW_ERROR_IMAGE,
                "without --no-check");
}

static size_t resident_bytes(void)
{
    FILE *const file = fopen("/proc/self/statm", "r");
    CHECK(file);
    char text[128] = "";
    const char *const second = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    fclose(file);
    CHECK(second);
    return strtoul(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

TEST(memory_grows_with_the_data_touched)
{
    if (IS_SANITIZED) test_skip("a sanitizer pads each block");
    enum { WORDS = 1 << 20, NARROW_BYTES = 1 << 22 };
    gw_queue *queue = new_queue("check");
    int *const large = new_array(queue, 256 * (size_t)WORDS);
    set_all_launch(queue, LAUNCH(.global_size = GW_DIM(1)), large, 1);
    CHECK_OK(gw_queue_wait(queue));

    size_t before = resident_bytes();
    set_all_launch(queue, LAUNCH(.global_size = GW_DIM(WORDS)), large, 1);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_MSG(resident_bytes() - before <= 8 * sizeof(int) * WORDS, "%zu", resident_bytes() - before);

    /* The records that the first launch needed go back to the system with its allocation. */
    free_all();
    queue = new_queue("check");
    char *const narrow = (char *)new_array(queue, NARROW_BYTES / sizeof(int));
    before = resident_bytes();
    set_bytes_launch(queue, LAUNCH(.global_size = GW_DIM(NARROW_BYTES)), narrow, -1);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_MSG(resident_bytes() - before <= 8 * (size_t)NARROW_BYTES, "%zu", resident_bytes() - before);
}

TEST(records_that_have_been_packed_lose_nothing)
{
    enum { BYTES = 1 << 20, EARLY = 3 * 256 + 77 };
    gw_queue *const queue = new_queue("check");
    set_bytes_launch(queue, LAUNCH(.global_size = GW_DIM(BYTES), .group_size = GW_DIM(256)),
                     (char *)new_array(queue, BYTES / sizeof(int)), EARLY);
    CHECK_REPORT(queue, "data race", "by item (77, 0, 0) of group (3, 0, 0), and write", "at offset 845 ");
}
