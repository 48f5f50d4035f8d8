/* gridwork devices */
#include "commands.h"
#include "support.h"

#include <gridwork/gridwork.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: gridwork devices [NAME]...\n\n"
    "Lists the devices present with their limits, and says why each backend without a device has none.\n"
    "With names, shows those devices only.\n\n"
    "Example:\n  gridwork devices cpu cpu,like=mi300x\n";

static void print_device(const gw_device *device, bool is_default)
{
    gw_device_info info;
    if (gw_device_get_info(device, &info) != GW_OK) fail("%s", gw_last_error());
    printf("%s: %s%s\n", info.name, info.product, is_default ? " (default)" : "");
    printf("  code            %s, %s engine\n", info.target, info.engine);
    if (info.like[0]) printf("  stands in for   %s\n", info.like);
    printf("  memory          %.1f GiB\n", (double)info.memory_bytes / (1 << 30));
    printf("  processors      %u, each holding %u items and %u shared bytes\n", info.processors,
           info.max_items_per_processor, info.shared_bytes_per_processor);
    printf("  sub-group       %u items\n", info.subgroup_size);
    printf("  group           %u items, within (%u, %u, %u)\n", info.max_group_items, info.max_group_size[0],
           info.max_group_size[1], info.max_group_size[2]);
    printf("  shared memory   %u bytes a group\n", info.max_shared_bytes);
    printf("  split beyond    (%u, %u, %u) groups", info.max_groups_per_dispatch[0],
           info.max_groups_per_dispatch[1], info.max_groups_per_dispatch[2]);
    if (info.max_items_per_dispatch < INT64_MAX) printf(" or %" PRIu64 " items", info.max_items_per_dispatch);
    printf("\n\n");
}

static gw_device *find_or_fail(const char *name)
{
    gw_device *device = gw_device_find(name);
    if (!device) fail("%s", gw_last_error());
    return device;
}

static void print_all(void)
{
    /* A bad GW_DEVICE is the whole answer, but a broken GPU is best seen beside the other devices. */
    const char *chosen = getenv("GW_DEVICE");
    const gw_device *best = chosen && chosen[0] ? find_or_fail(NULL) : gw_device_find(NULL);
    bool listed_best = false;
    for (size_t i = 0, count = gw_device_count(); i < count; i++) {
        const gw_device *device = gw_device_at(i);
        if (device)
            print_device(device, device == best);
        else
            printf("unusable: %s\n\n", gw_last_error());
        listed_best |= device == best;
    }
    if (best && !listed_best) print_device(best, true);

    const gw_device *checker = gw_device_find("check"); /* which is only ever found by name */
    if (checker && checker != best) print_device(checker, false);

    for (size_t i = 0; gw_backend_name_at(i); i++)
        if (!gw_device_find(gw_backend_name_at(i))) printf("no %s\n", gw_last_error());
    if (!best) find_or_fail(NULL);
}

int devices_command(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (is_one_of(argv[i], "--help -h")) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (argv[i][0] == '-') fail("devices has no option %s; see gridwork devices --help", argv[i]);
        find_or_fail(argv[i]);
    }
    if (argc == 1) print_all();
    for (int i = 1; i < argc; i++) print_device(find_or_fail(argv[i]), false);
    return EXIT_SUCCESS;
}
