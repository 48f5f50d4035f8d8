#include "fixtures.h"

#include <stdlib.h>

TEST(spellings_of_one_name_give_one_device)
{
    gw_device *device = device_named("mock,a=1,b=2");
    CHECK(device_named("mock:0,b=2,a=1") == device);
    CHECK(device_named(" mock : 0 , a = 1 , b=2\r\n") == device);
    CHECK(device_named("mock,a=1") != device);
    CHECK_TEXT(info_of(device).name, "mock,a=1,b=2");
    CHECK_TEXT(info_of(device).backend, "mock");
    CHECK_TEXT(info_of(device).like, "");
    CHECK_TEXT(info_of(device_named("mockgpu")).name, "mockgpu:0");
}

TEST(only_a_host_device_that_is_not_being_verified_takes_host_memory)
{
    gw_device *const host = device_named("mock");
    CHECK(gw_device_takes_host_memory(host) && gw_device_takes_host_memory(like("sm_90")));
    CHECK(!gw_device_takes_host_memory(device_named("mockgpu")) && !gw_device_takes_host_memory(NULL));
    setenv("GW_SNAPSHOT_SOCKET", "unused", true);
    const bool while_verified = gw_device_takes_host_memory(host);
    unsetenv("GW_SNAPSHOT_SOCKET");
    CHECK(!while_verified);
}

TEST(a_bad_name_is_quoted_with_its_fault)
{
    static const char *const cases[][2] = {
        {"mok", "device 'mok': no backend is called 'mok'; the names are cuda, hip, cpu, check, mock, "
                "mockgpu and gpu"},
        {"../mock", "no backend is called '../mock'"},
        {":0", "no backend is called ''"},
        {"mock:", "'' is no device index"},
        {"mock:-1", "'-1' is no device index"},
        {"mock:1x", "'1x' is no device index"},
        {"mock:4294967296", "'4294967296' is no device index"},
        {"mockgpu:2", "there is no device 2; the last is mockgpu:1"},
        {"gpu:2", "there is no GPU 2; the last is gpu:1"},
        {"mock,", "the option '' is not of the form name=value"},
        {"mock,a", "the option 'a' is not of the form name=value"},
        {"mock,a=", "the option 'a' is not of the form name=value"},
        {"mock,a=1,b=1,a=2", "the option 'a' is given twice"},
        {"mock,c=1", "the mock has no option 'c'"},
        {"mock,like=sm_900", "like=sm_900 names no known GPU; the names are sm_75, "},
        {"mockgpu,target=hollow", "the mockgpu backend left a limit of the device at zero"},
        {"mockgpu,like=h100", "a GPU cannot stand in for another"},
        {"mock,a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1,j=1,k=1,l=1,m=1,n=1,o=1,p=1,q=1", "at most 16 options"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) CHECK_NULL(gw_device_find(cases[i][0]), cases[i][1]);

    char long_name[5000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    CHECK_NULL(gw_device_find(long_name), "a device name has at most 255 bytes, not 4999");
}

TEST(the_environment_picks_the_default)
{
    setenv("GW_DEVICE", "mock,a=7", true);
    CHECK(gw_device_find(NULL) == device_named("mock,a=7"));
    CHECK(gw_device_find("") == device_named("mock,a=7"));
    setenv("GW_DEVICE", "mockgpu:9", true);
    CHECK_NULL(gw_device_find(NULL), "GW_DEVICE 'mockgpu:9': there is no device 9");
    CHECK(gw_device_find("mock"));
    setenv("GW_DEVICE", "", true);
    CHECK(gw_device_find(NULL) == device_named("mockgpu:0"));
}

TEST(the_default_is_the_host_only_where_there_is_no_gpu)
{
    CHECK(gw_device_find(NULL) == device_named("mockgpu:0"));
    CHECK(gw_device_find("gpu:1") == device_named("mockgpu:1"));

    mock.gpu_start_status = GW_ERROR_NO_DEVICE;
    const char *backend = info_of(gw_device_find(NULL)).backend;
    CHECK(strcmp(backend, "cpu") == 0 || strcmp(backend, "mock") == 0);
    CHECK_NULL(gw_device_find("gpu"), "no GPU is present");
    CHECK_CONTAINS(gw_last_error(), "mockgpu: the mock's driver failed");

    mock.gpu_start_status = GW_ERROR_DRIVER;
    CHECK_NULL(gw_device_find(NULL), "mockgpu is present but not working: the mock's driver failed");
    CHECK_CONTAINS(gw_last_error(), "GW_DEVICE");
    CHECK(gw_device_find("mock"));
}

TEST(devices_are_listed_gpus_first)
{
    const size_t count = gw_device_count();
    CHECK(gw_device_at(0) == device_named("mockgpu:0"));
    CHECK(gw_device_at(1) == device_named("mockgpu:1"));
    CHECK(gw_device_at(count - 1) == device_named("mock"));
    CHECK_NULL(gw_device_at(count), "there is no device");
    CHECK_NULL(gw_device_at(SIZE_MAX), "there is no device");
    mock.gpu_start_status = GW_ERROR_DRIVER;
    CHECK_EQ(gw_device_count(), count - 2);
}

TEST(probing_leaves_the_last_error_alone)
{
    gw_fail(GW_ERROR_INVALID, "the caller's own");
    mock.gpu_start_status = GW_ERROR_NO_DEVICE;
    CHECK(gw_device_find(NULL) && gw_device_count() > 0 && gw_device_at(0));
    CHECK_TEXT(gw_last_error(), "the caller's own");
}

TEST(a_chain_of_null_objects_keeps_its_cause)
{
    gw_device *device = gw_device_find("mockgpu:5");
    gw_queue *queue = gw_queue_create(device, NULL);
    gw_event *event = gw_event_create(device);
    CHECK(!device && !queue && !event && !gw_queue_device(queue));
    for (int i = 0; i < 1000; i++) CHECK_EQ(gw_fill(queue, gw_alloc(device, 4), 0, 4), GW_ERROR_INVALID);
    CHECK_EQ(run(queue, PLAIN_KERNEL(), LAUNCH(.global_size = GW_DIM(1))), GW_ERROR_INVALID);
    CHECK_EQ(gw_event_wait(event), GW_ERROR_INVALID);
    CHECK_SAYS(
        gw_queue_wait(queue), GW_ERROR_INVALID,
        "gw_queue_wait: the queue is NULL, after this failure: device 'mockgpu:5': there is no device 5; "
        "the last is mockgpu:1");
    CHECK_OK(gw_queue_destroy(queue));
    CHECK_OK(gw_event_destroy(event));

    gw_queue *const real = queue_on(device_named("mock"));
    gw_fail(GW_ERROR_MEMORY, "the root");
    for (int i = 0; i < 2; i++) {
        gw_queue_wait_event(real, NULL);
        CHECK_SAYS(gw_queue_wait(real), GW_ERROR_INVALID,
                   "gw_queue_wait_event: the event is NULL, after this failure: the root");
    }
}

TEST(structs_of_older_and_newer_programs_work)
{
    gw_device *device = device_named("mock");
    gw_device_info older = {.memory_bytes = 7};
    CHECK_OK(gw_device_get_info_sized(device, &older, offsetof(gw_device_info, memory_bytes)));
    CHECK_TEXT(older.name, "mock");
    CHECK_EQ(older.memory_bytes, 7);

    struct {
        gw_launch launch;
        uint64_t newer;
    } in = {{.global_size = GW_DIM(64), .flags = 1 << 9}, 0};
    struct {
        gw_plan plan;
        uint64_t newer;
    } out = {.newer = 1};
    const gw_kernel *kernel = PLAIN_KERNEL();
    CHECK_OK(
        gw_plan_launch_sized(kernel, device, &in.launch, offsetof(gw_launch, flags), &out.plan, sizeof out));
    CHECK(out.plan.global_size[0] == 64 && out.newer == 0);
    CHECK_FAILS(gw_plan_launch_sized(kernel, device, &in.launch, sizeof in, &out.plan, sizeof out),
                GW_ERROR_INVALID, "flags 0x200");
    in.launch.flags = 0;
    CHECK_OK(gw_plan_launch_sized(kernel, device, &in.launch, sizeof in, &out.plan, sizeof out));
    in.newer = 1;
    CHECK_FAILS(gw_plan_launch_sized(kernel, device, &in.launch, sizeof in, &out.plan, sizeof out),
                GW_ERROR_INVALID, "newer than the library");
}

#define ENDS_WITH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member) == sizeof(type))
_Static_assert(ENDS_WITH(gw_device_info, like) && ENDS_WITH(gw_launch, work_size) &&
                   ENDS_WITH(gw_plan, max_cooperative_groups) && ENDS_WITH(gw_kernel_limits, subgroup_size) &&
                   ENDS_WITH(gw_queue_options, async),
               "a field appended into tail padding would be read from older programs as garbage");

TEST(profiles_have_their_gpus_limits)
{
    static const struct {
        const char *name, *target;
        uint32_t subgroup_size, group_z, shared_bytes, processors;
        uint64_t dispatch_items;
    } cases[] = {
        {"sm_75", "sm_75", 32, 64, 65536, 40, UINT64_MAX},
        {"a100", "sm_80", 32, 64, 166912, 108, UINT64_MAX},
        {"rtx4090", "sm_89", 32, 64, 101376, 128, UINT64_MAX},
        {"H100", "sm_90", 32, 64, 232448, 132, UINT64_MAX},
        {"b300", "sm_103", 32, 64, 232448, 148, UINT64_MAX},
        {"gb10", "sm_121", 32, 64, 101376, 48, UINT64_MAX},
        {"mi355x", "gfx950", 64, 1024, 163840, 256, UINT32_MAX},
        {"mi300x", "gfx942", 64, 1024, 65536, 304, UINT32_MAX},
        {"gfx1100", "gfx1100", 32, 1024, 65536, 48, UINT32_MAX},
        {"portable", "portable", 32, 64, 65536, 32, UINT32_MAX},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const gw_device_info info = info_of(like(cases[i].name));
        CHECK_TEXT(info.like, cases[i].target);
        CHECK_TEXT(info.product, "mock host");
        CHECK_EQ(info.subgroup_size, cases[i].subgroup_size);
        CHECK_EXTENT(info.max_group_size, 1024, 1024, cases[i].group_z);
        CHECK_EXTENT(info.max_groups_per_dispatch, INT32_MAX, 65535, 65535);
        CHECK_EQ(info.max_shared_bytes, cases[i].shared_bytes);
        CHECK_EQ(info.processors, cases[i].processors);
        CHECK_EQ(info.max_items_per_dispatch, cases[i].dispatch_items);
    }
    size_t count = 0;
    for (; gw_profile_name_at(count); count++)
        CHECK_TEXT(info_of(like(gw_profile_name_at(count))).like, gw_profile_name_at(count));
    CHECK_EQ(count, 18);
}

TEST(ranks_take_the_devices_that_a_name_covers_in_turn)
{
    static const char *const names[] = {NULL, "gpu", "mockgpu"};
    for (int rank = 0; rank < 5; rank++) {
        for (size_t i = 0; i < COUNT(names); i++)
            CHECK(gw_device_find_for_rank(names[i], rank) ==
                  device_named(rank % 2 ? "mockgpu:1" : "mockgpu:0"));
        CHECK(gw_device_find_for_rank("gpu:0", rank) == device_named("mockgpu:0"));
        CHECK(gw_device_find_for_rank("mockgpu:1", rank) == device_named("mockgpu:1"));
        CHECK(gw_device_find_for_rank("mock,a=1", rank) == device_named("mock,a=1"));
    }
    CHECK_NULL(gw_device_find_for_rank(NULL, -1), "the rank is -1; ranks start at 0");
    mock.gpu_start_status = GW_ERROR_NO_DEVICE;
    CHECK(gw_device_find_for_rank(NULL, 3) == gw_device_find(NULL));
    CHECK_NULL(gw_device_find_for_rank("gpu", 3), "no GPU is present");
}

TEST(a_host_has_only_the_default_stream)
{
    gw_device *device = device_named("mock");
    CHECK_OK(gw_device_make_current(device));
    gw_queue *queue = gw_queue_wrap(device, NULL);
    CHECK(gw_queue_device(queue) == device && !gw_queue_native(queue));
    CHECK_OK(gw_queue_destroy(queue));
    CHECK_NULL(gw_queue_wrap(device, device), "mock has no streams but NULL");
}
