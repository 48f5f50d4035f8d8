/* The rules of a kernel's attributes: which variants they make, and which limits make sense.
 * A combination picks one value for each GW_PARAM; those that pass GW_REQUIRE are the variants. */
#include "c/reader.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_COMBINATIONS = 4096, MAX_RESIDENT_GROUPS = 64 };

static const attribute *find_attribute(const kernel *k, const char *name)
{
    for (size_t i = 0; i < k->syntax->attribute_count; i++)
        if (token_is(k->syntax->attributes[i].name, name)) return &k->syntax->attributes[i];
    return NULL;
}

static bool is_param(const attribute *a)
{
    return token_is(a->name, "GW_PARAM");
}

static bool is_work(const attribute *a)
{
    return token_in(a->name, "GW_WORK_PER_ITEM GW_WORK_PER_GROUP");
}

static void check_shape(const kernel *k, const attribute *a)
{
    const char *const name = a->name->text;
    const location where = a->name->where;
    const bool has_axes = is_work(a) || is_one_of(name, "GW_GROUP_SIZE GW_MAX_GROUP_SIZE");
    if (!is_param(a) && (a->value_count < 1 || a->value_count > (has_axes ? 3U : 1U)))
        fail_at(where, "%s takes %s, not %zu", name, has_axes ? "one to three values" : "one value",
                a->value_count);
    if (!is_one_of(name, "GW_PARAM GW_REQUIRE") && find_attribute(k, name) != a)
        fail_at(where, "kernel '%s' has %s twice", k->name, name);
    if (token_is(a->name, "GW_WORK_PER_GROUP") && find_attribute(k, "GW_WORK_PER_ITEM"))
        fail_at(where, "kernel '%s' has both GW_WORK_PER_ITEM and GW_WORK_PER_GROUP; keep one", k->name);
    for (size_t i = 0; i < a->value_count; i++) {
        if (a->values[i].first == a->values[i].end) fail_at(where, "%s has an empty value", name);
        for (const token *t = a->values[i].first; t < a->values[i].end; t++)
            for (size_t j = 0; j < k->argument_count; j++)
                if (token_is(t, k->arguments[j].name) && !token_in(t - 1, ". -> struct union enum"))
                    fail_at(t->where, "%s needs an integer constant, but '%s' is an argument", name, t->text);
    }
}

size_t count_combinations(const kernel *k)
{
    size_t count = 1;
    for (size_t i = 0; i < k->syntax->attribute_count; i++) {
        const attribute *const a = &k->syntax->attributes[i];
        check_shape(k, a);
        if (is_param(a)) count *= a->value_count - 1;
        if (count > MAX_COMBINATIONS)
            fail_at(a->name->where,
                    "the parameters of '%s' make over %d combinations, the most that GW_REQUIRE can "
                    "choose from; a kernel may have %d variants",
                    k->name, MAX_COMBINATIONS, GW_MAX_VARIANTS);
    }
    return count;
}

token_range *combination_expressions(const kernel *k, size_t combination, size_t *count)
{
    const attribute *const first = k->syntax->attributes;
    token_range *expressions = NULL;
    size_t stride = 1;
    *count = 0;
    for (size_t i = 0; i < k->syntax->attribute_count; i++)
        if (is_param(&first[i])) stride *= first[i].value_count - 1;
    for (size_t i = 0; i < k->syntax->attribute_count; i++) {
        if (!is_param(&first[i])) continue;
        const size_t choices = first[i].value_count - 1;
        stride /= choices;
        *APPEND(expressions, *count) = first[i].values[1 + combination / stride % choices];
    }
    for (size_t i = 0; i < k->syntax->attribute_count; i++)
        for (size_t j = 0; !is_param(&first[i]) && j < first[i].value_count; j++)
            *APPEND(expressions, *count) = first[i].values[j];
    return expressions;
}

static const char *in_variant(const variant *v)
{
    return *v->params ? format_text(" where %s", v->params) : "";
}

static int64_t integer_in_range(const char *name, token_range expression, constant c, int64_t least,
                                int64_t most, const char *context)
{
    if (!c.is_integer_constant)
        fail_at(expression.first->where, "%s needs an integer constant, which '%s' is not%s", name,
                range_text(expression), context);
    if (c.value < least || c.value > most)
        fail_at(expression.first->where,
                "%s has the value %" PRId64 "%s; it must be from %" PRId64 " to %" PRId64, name, c.value,
                context, least, most);
    return c.value;
}

static void read_limit(variant *v, const attribute *a, const constant *values)
{
    const char *const name = a->name->text;
    const bool is_width = token_is(a->name, "GW_SUBGROUP_SIZE");
    const bool is_residency = token_is(a->name, "GW_MIN_RESIDENT_GROUPS");
    if (is_width && values->is_integer_constant && values->value != 32 && values->value != 64)
        fail_at(a->name->where, "%s has the value %" PRId64 "%s; it must be 32 or 64", name, values->value,
                in_variant(v));
    const int64_t most = is_work(a)     ? INT32_MAX
                         : is_residency ? MAX_RESIDENT_GROUPS
                                        : GW_IMPL_MAX_GROUP_ITEMS;
    uint32_t axes[3] = {1, 1, 1};
    for (size_t i = 0; i < a->value_count; i++)
        axes[i] = (uint32_t)integer_in_range(name, a->values[i], values[i], 1, most, in_variant(v));
    if (is_width)
        v->limits.subgroup_size = axes[0];
    else if (is_residency)
        v->limits.min_resident_groups = axes[0];
    else if (token_is(a->name, "GW_MAX_GROUP_ITEMS"))
        v->limits.max_group_items = axes[0];
    else if (is_work(a))
        memcpy(token_is(a->name, "GW_WORK_PER_ITEM") ? v->work.per_item : v->work.per_group, axes,
               sizeof axes);
    else
        memcpy(token_is(a->name, "GW_GROUP_SIZE") ? v->limits.group_size : v->limits.max_group_size, axes,
               sizeof axes);
}

static void check_required_shape(const variant *v, const attribute *required)
{
    const uint32_t *const size = v->limits.group_size, *const most = v->limits.max_group_size;
    const uint32_t items = size[0] * size[1] * size[2];
    const location where = required->name->where;
    const char *const shape = format_text("GW_GROUP_SIZE(%u, %u, %u)", size[0], size[1], size[2]);
    for (size_t axis = 0; axis < 3; axis++)
        if (most[axis] && size[axis] > most[axis])
            fail_at(where, "%s exceeds GW_MAX_GROUP_SIZE(%u, %u, %u) on axis %c%s", shape, most[0], most[1],
                    most[2], "xyz"[axis], in_variant(v));
    if (v->limits.max_group_items && items > v->limits.max_group_items)
        fail_at(where, "%s has %u items, which exceeds GW_MAX_GROUP_ITEMS(%u)%s", shape, items,
                v->limits.max_group_items, in_variant(v));
    if (items > GW_IMPL_MAX_GROUP_ITEMS)
        fail_at(where, "%s has %u items%s; no device allows more than %d", shape, items, in_variant(v),
                GW_IMPL_MAX_GROUP_ITEMS);
}

static bool meets_requirements(const kernel *k, const variant *v, const constant *values)
{
    for (size_t i = 0; i < k->syntax->attribute_count; i++) {
        const attribute *const a = &k->syntax->attributes[i];
        if (token_is(a->name, "GW_REQUIRE") &&
            !integer_in_range("GW_REQUIRE", a->values[0], *values, INT64_MIN, INT64_MAX, in_variant(v)))
            return false;
        if (!is_param(a)) values += a->value_count;
    }
    return true;
}

void add_variant(kernel *k, const token_range *expressions, const constant *values)
{
    int32_t *const param_values = allocate(k->param_names.count, sizeof *param_values);
    string_list params = {0};
    for (size_t i = 0; i < k->param_names.count; i++) {
        param_values[i] =
            (int32_t)integer_in_range("GW_PARAM", expressions[i], *values++, INT32_MIN, INT32_MAX, "");
        list_add(&params, format_text("%s=%" PRId32, k->param_names.items[i], param_values[i]));
    }
    variant v = {.params = join_list(&params, ","), .param_values = param_values};
    if (!meets_requirements(k, &v, values)) return;
    for (size_t i = 0; i < k->variant_count && i < GW_MAX_VARIANTS; i++)
        if (strcmp(k->variants[i].params, v.params) == 0)
            fail_at(expressions->first->where, "GW_PARAM repeats a value, so kernel '%s' has %s twice",
                    k->name, v.params);

    for (size_t i = 0; i < k->syntax->attribute_count; i++) {
        const attribute *const a = &k->syntax->attributes[i];
        if (is_param(a)) continue;
        if (!token_is(a->name, "GW_REQUIRE")) read_limit(&v, a, values);
        values += a->value_count;
    }
    const attribute *const required = find_attribute(k, "GW_GROUP_SIZE");
    if (required) check_required_shape(&v, required);

    /* The first keeps the kernel's name, for prototypes, debuggers and the compilers' messages. */
    const bool keeps_name = k->variant_count == 0 && !k->syntax->name_is_taken;
    v.function = keeps_name ? k->name : format_text("gw_impl_%s_variant_%zu", k->name, k->variant_count);
    v.entry = entry_name(k, k->variant_count);
    *APPEND(k->variants, k->variant_count) = v;
}

void check_variant_count(const kernel *k)
{
    if (k->variant_count == 0)
        fail_at(find_attribute(k, "GW_REQUIRE")->name->where, "GW_REQUIRE leaves kernel '%s' with no variant",
                k->name);
    if (k->variant_count > GW_MAX_VARIANTS)
        fail_at(find_attribute(k, "GW_PARAM")->name->where,
                "kernel '%s' has %zu variants; the limit is %d, so list fewer values or add a GW_REQUIRE",
                k->name, k->variant_count, GW_MAX_VARIANTS);
}
