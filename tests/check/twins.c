/* Runs every twin against what its source says of it; see twins.h. */
#include "twins.h"
#include "fixture.h"
#include "support.h"

#include <gridwork/descriptor.h>
#include <stdlib.h>

extern const gw_module *const races_twins, *const fences_twins, *const memory_twins, *const meetings_twins,
                                                                                         *const grids_twins;

extern const gw_module *const values_twins, *const planted_twins;

static const char *const devices[] = {"check,patience=1,warnings=fail",
                                      "check,like=gfx942,order=reverse,patience=1,warnings=fail"};

typedef struct expectation {
    string_list phrases, places;
    bool spares_nvidia, spares_amd;
} expectation;

/* From the end of the twin before, so that a helper's lines count, to this one's end. */
static expectation expectation_of(const gw_kernel *kernel)
{
    expectation wanted = {0};
    const char *comment = "", *text = read_file(kernel->module->file, NULL);
    bool is_in_twin = false;
    for (unsigned number = 1;; number++) {
        const char *const line = copy_text(text, strcspn(text, "\n"));
        text += strlen(line) + 1;
        if (starts_with(line, "/* ")) comment = line;
        if (ends_with(line, "// here"))
            list_add(&wanted.places, format_text(" at %s:%u ", kernel->module->file, number));
        is_in_twin |= starts_with(line, "TWIN ");
        if (!is_in_twin || strcmp(line, "}") != 0) continue;
        if (number > kernel->line) break;
        wanted.places = (string_list){0};
        is_in_twin = false;
    }
    for (const char *phrase = comment + strlen("/* "); *phrase;) {
        const char *const bar = strstr(phrase, " | "), *const end = bar ? bar : strstr(phrase, " */");
        const char *const words = copy_text(phrase, (size_t)(end - phrase));
        if (strcmp(words, "on AMD") == 0)
            wanted.spares_nvidia = true;
        else if (strcmp(words, "on NVIDIA") == 0)
            wanted.spares_amd = true;
        else
            list_add(&wanted.phrases, words);
        phrase = end + strlen(" | ");
    }
    return wanted;
}

/* Gives the report, or "". */
static const char *run(const gw_kernel *kernel, const char *device, const char *params)
{
    gw_queue *const queue = new_queue(device);
    int *const arrays[] = {new_series(queue, ITEMS, 0, 1), new_series(queue, ITEMS, 0, 0),
                           new_array(queue, ITEMS)};
    gw_launch launch = {.num_groups = GW_DIM(GROUPS), .shared_bytes = GROUP * sizeof(int), .params = params};
    if (!kernel->variants->limits.group_size[0]) launch.group_size = GW_DIM(GROUP);
    CHECK_OK(gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, arrays, sizeof arrays));
    const char *const report = gw_queue_wait(queue) == GW_OK ? "" : format_text("%s", gw_last_error());
    free_all();
    return report;
}

/* Each run allocates afresh, so the allocation's number differs. */
static const char *before_allocation(const char *report)
{
    const char *const allocation = strstr(report, "of allocation");
    return allocation ? copy_text(report, (size_t)(allocation - report)) : report;
}

static bool check_twin(const gw_kernel *kernel, const expectation *wanted, const char *device, bool is_spared)
{
    const char *const of_twin = run(kernel, device, "FAULTY=0"), *const report =
                                                                     run(kernel, device, "FAULTY=1");
    bool is_right =
        !*of_twin &&
        (is_spared ? !*report : starts_with(report, format_text("%s (FAULTY=1): ", kernel->name)));
    if (!is_spared) {
        is_right &= !strchr(report, '\n') && wanted->places.count > 0;
        for (size_t i = 0; i < wanted->phrases.count; i++)
            is_right &= strstr(report, wanted->phrases.items[i]) != NULL;
        for (size_t i = 0; i < wanted->places.count; i++)
            is_right &= strstr(report, wanted->places.items[i]) != NULL;
        for (const char *at = report;
             (at = strstr(at + (*at != '\0'), format_text(" at %s:", kernel->module->file)));)
            is_right &= list_contains(
                &wanted->places,
                copy_text(
                    at, (size_t)(strchr(at + strlen(" at ") + strlen(kernel->module->file), ' ') + 1 - at)));
        is_right &=
            strcmp(before_allocation(report), before_allocation(run(kernel, device, "FAULTY=1"))) == 0;
    }
    if (!is_right) printf("%s on %s\n  faulty: %s\n  corrected: %s\n", kernel->name, device, report, of_twin);
    return is_right;
}

static void check_module(const gw_module *module, size_t least_count)
{
    CHECK(module->kernel_count >= least_count);
    size_t wrong = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const gw_kernel *const kernel = module->kernels[i];
        const expectation wanted = expectation_of(kernel);
        wrong += !check_twin(kernel, &wanted, devices[0], wanted.spares_nvidia);
        wrong += !check_twin(kernel, &wanted, devices[1], wanted.spares_amd);
    }
    CHECK_EQ(wrong, 0);
}

TEST(races_are_reported_and_their_twins_are_silent)
{
    check_module(races_twins, 25);
}

TEST(missing_fences_are_reported_and_their_twins_are_silent)
{
    check_module(fences_twins, 15);
}

TEST(bad_accesses_are_reported_and_their_twins_are_silent)
{
    check_module(memory_twins, 30);
}

TEST(bad_meetings_and_waits_are_reported_and_their_twins_are_silent)
{
    check_module(meetings_twins, 20);
}

TEST(faults_of_grids_are_reported_and_their_twins_are_silent)
{
    check_module(grids_twins, 7);
}

#if IS_INSTRUMENTED
TEST(undefined_values_and_idioms_are_reported_and_their_twins_are_silent)
{
    check_module(values_twins, 20);
}

/* One fault may have several consequences; see plant.c. */
TEST(every_planted_fault_is_reported_and_nothing_else)
{
    CHECK(planted_twins->kernel_count >= 30);
    size_t wrong = 0;
    for (size_t i = 0; i < 2 * (size_t)planted_twins->kernel_count; i++) {
        const gw_kernel *const kernel = planted_twins->kernels[i / 2];
        const char *const clean = run(kernel, devices[i % 2], "FAULTY=0");
        const char *const report = run(kernel, devices[i % 2], "FAULTY=1");
        const char *const wanted = ends_with(kernel->name, "barrier") ? "data race"
                                   : ends_with(kernel->name, "index") ? "out-of-bounds"
                                                                      : "uninitialised";
        if (!*clean && strstr(report, wanted)) continue;
        printf("%s on %s\n  planted: %s\n  unplanted: %s\n", kernel->name, devices[i % 2], report, clean);
        wrong++;
    }
    CHECK_EQ(wrong, 0);
}
#endif
