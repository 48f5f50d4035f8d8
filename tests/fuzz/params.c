/* The planner picks the variant that a plain reading of `params` does, and refuses the rest. */
#include "fuzz.h"
#include "params.gw.h"

#include <ctype.h>
#include <stdbool.h>

static bool is_blank(const char *text)
{
    while (isspace((unsigned char)*text)) text++;
    return !*text;
}

static bool setting_holds(const char *setting, size_t variant)
{
    char name[8], *end;
    int equals_end = 0;
    if (sscanf(setting, " %7[A-Z] =%n", name, &equals_end) != 1 || !equals_end) return false;
    const long long wanted = strtoll(setting + equals_end, &end, 10);
    int32_t value;
    return end != setting + equals_end && is_blank(end) &&
           gw_kernel_param_value(&pick_kernel, variant, name, &value) == GW_OK && value == wanted;
}

static bool agrees(const char *params, size_t variant)
{
    char *const copy = strdup(params);
    HOLDS(copy);
    bool all_hold = true;
    for (char *rest = copy; rest;) all_hold &= setting_holds(strsep(&rest, ","), variant);
    free(copy);
    return all_hold || is_blank(params);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const params = text_of(data, size);
    const size_t count = gw_kernel_variant_count(&pick_kernel);
    size_t expected = 0;
    while (expected < count && !agrees(params, expected)) expected++;

    gw_plan plan;
    const gw_launch launch = {.global_size = GW_DIM(1), .params = params};
    const gw_status status = gw_plan_launch(&pick_kernel, gw_device_find("cpu"), launch, &plan);
    HOLDS(expected < count ? status == GW_OK && plan.variant == expected : status == GW_ERROR_INVALID);
    free(params);
    return 0;
}
