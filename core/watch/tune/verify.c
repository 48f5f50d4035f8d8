/* Holds each trial's results to those of the untuned launch. */
#include "arithmetic.h"
#include "watch/tune/tuner.h"

#include <float.h>
#include <gridwork/internal/numbers.h>
#include <math.h>

static const gw_value one_byte = {.name = "", .bytes = 1, .count = 1, .kind = GW_VALUE_BYTES};

/* ---- Cutting the memory up ---- */

static gw_status add_output(tuner *t, const backup *owner, const reached_pointer *pointer)
{
    output *const larger = with_room(t->outputs, t->output_count, sizeof *larger);
    if (!larger) return gw_core_tuner_lacks_memory(t);
    t->outputs = larger;
    const gw_value *const target = pointer ? pointer->target : NULL;
    t->outputs[t->output_count++] =
        (output){.owner = owner,
                 .offset = pointer ? (size_t)(pointer->address - owner->start) : 0,
                 .name = pointer ? pointer->name : owner->name,
                 .element = target && target->bytes * target->count > 0 ? target : &one_byte,
                 .is_writable = !pointer || pointer->is_writable};
    return GW_OK;
}

/* Of two at one place, the writable one comes last, and so gets the memory. */
static int by_place(const void *left, const void *right)
{
    const output *const a = left, *const b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : a->is_writable - b->is_writable;
}

/* One allocation often holds several arrays. */
static gw_status cut_up(tuner *t, const backup *owner)
{
    const size_t first = t->output_count;
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->memory.count && status == GW_OK; i++)
        if ((uintptr_t)t->memory.pointers[i].address - (uintptr_t)owner->start < owner->bytes)
            status = add_output(t, owner, &t->memory.pointers[i]);
    if (status == GW_OK && t->output_count == first) status = add_output(t, owner, NULL);
    if (status != GW_OK) return status;
    output *const lowest = &t->outputs[first], *const end = t->outputs + t->output_count;
    qsort(lowest, t->output_count - first, sizeof *lowest, by_place);
    const size_t stride = lowest->element->bytes * lowest->element->count;
    lowest->first_index = -(int64_t)(lowest->offset / stride);
    lowest->offset %= stride;
    for (output *r = lowest; r < end; r++) r->bytes = (r + 1 < end ? r[1].offset : owner->bytes) - r->offset;
    return GW_OK;
}

static const unsigned char *original(const output *r)
{
    return r->owner->copy + r->offset;
}

static const unsigned char *at_start(const output *r)
{
    return r->disturbed ? r->disturbed : original(r);
}

static gw_status fetch(const tuner *t, const output *r, unsigned char **copy)
{
    return gw_core_reach_fetch(&t->memory, r->owner->start + r->offset, r->bytes, copy);
}

/* ---- Comparing ---- */

/* One number in each element of an output. */
typedef struct column {
    const output *of;
    const unsigned char *got;
    const gw_value *value;
    size_t offset, stride, count;
} column;

static bool are_same(const column *c, const unsigned char *a, const unsigned char *b, size_t at)
{
    const uint64_t bytes = c->value->bytes;
    return bytes <= sizeof(uint64_t) ? gw_impl_bits_at(bytes, a + at) == gw_impl_bits_at(bytes, b + at)
                                     : memcmp(a + at, b + at, bytes) == 0;
}

/* Padding is skipped. */
static void visit_columns(column c, void (*visit)(const column *, void *), void *context)
{
    const gw_value *const value = c.value;
    for (uint64_t i = 0; i < value->count; i++, c.offset += value->bytes) {
        if (value->kind != GW_VALUE_STRUCT) {
            visit(&c, context);
            continue;
        }
        for (const gw_value *member = value + 1; member <= value + value->parts; member += 1 + member->parts)
            visit_columns((column){c.of, c.got, member, c.offset + member->offset, c.stride, c.count}, visit,
                          context);
    }
}

static column whole(const output *r, const unsigned char *got)
{
    const size_t stride = r->element->bytes * r->element->count;
    return (column){r, got, r->element, 0, stride, r->bytes / stride};
}

static double magnitude(const column *c, const unsigned char *data)
{
    return fabs(gw_impl_real_at(c->value->kind, c->value->bytes, data));
}

static int by_size(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The median size of what the untuned launch wrote, from a sample. */
static double typical_size(const column *c)
{
    enum { SAMPLES = 255 };
    double sizes[SAMPLES];
    size_t found = 0;
    for (size_t i = 0; i < c->count && found < SAMPLES; i++) {
        const size_t at = i * c->stride + c->offset;
        const double size = magnitude(c, c->of->expected + at);
        if (!isfinite(size) || size == 0 || are_same(c, at_start(c->of), c->of->expected, at)) continue;
        sizes[found++] = size;
        i += c->count / SAMPLES;
    }
    qsort(sizes, found, sizeof *sizes, by_size);
    return found ? sizes[found / 2] : 0;
}

/* A sum that cancels keeps the rounding error of its terms, so a result near zero is held to the size of its
 * fellows and not to its own. `least` is what any may differ by; it starts as 0, and is found when needed. */
static bool reals_agree(const tuner *t, const column *c, size_t at, double *least)
{
    const gw_value *const value = c->value;
    const double want = gw_impl_real_at(value->kind, value->bytes, c->of->expected + at);
    const double got = gw_impl_real_at(value->kind, value->bytes, c->got + at);
    if (!isfinite(want) || !isfinite(got)) return want == got || (isnan(want) && isnan(got));
    const double share =
        t->options.tolerance > 0 ? t->options.tolerance : gw_impl_usual_tolerance(value->kind, value->bytes);
    const double error = fabs(want - got);
    if (error <= share * fabs(want) || error <= share * fabs(got)) return true;
    if (*least == 0)
        *least = t->options.abs_tolerance > 0 ? t->options.abs_tolerance : share * typical_size(c) + DBL_MIN;
    return error <= *least;
}

typedef struct judgement {
    tuner *t;
    message *difference;
} judgement;

/* Pointers count, as no allocation moves between trials. */
static void compare_column(const column *c, void *context)
{
    enum { FEWEST_SKIPPED = 4, SKIPPED_SHARE = 8 };
    const judgement *const judged = context;
    const gw_value *const value = c->value;
    const unsigned char *const start = at_start(c->of), *const expected = c->of->expected;
    const double usual = gw_impl_usual_tolerance(value->kind, value->bytes);
    double least = 0;
    size_t written = 0, wrong = 0, skipped = 0, first_wrong = 0, first_skipped = 0;
    for (size_t i = 0, at = c->offset; i < c->count && !judged->difference->text[0]; i++, at += c->stride) {
        written += !are_same(c, start, expected, at);
        if (are_same(c, expected, c->got, at)) continue;
        if (are_same(c, start, c->got, at) && skipped++ == 0) first_skipped = i;
        if (usual > 0 && reals_agree(judged->t, c, at, &least)) continue;
        if (wrong++ == 0) first_wrong = i;
        judged->t->has_gross_difference |=
            usual == 0 || !(magnitude(c, expected + at) + magnitude(c, c->got + at) < usual);
    }
    /* A small step is within the tolerance even where it is not taken. Rounding leaves only a few alone. */
    const bool skips = skipped >= FEWEST_SKIPPED && skipped > written / SKIPPED_SHARE;
    if (!skips && wrong == 0) return;
    const size_t first = skips ? first_skipped : first_wrong, at = first * c->stride + c->offset;
    message place = {""};
    gw_core_append(&place, "%s[%" PRId64 "]%s%s", c->of->name, c->of->first_index + (int64_t)first,
                   *value->name ? "." : "", value->name);
    char got[48], want[48];
    gw_impl_spell_number(value->kind, value->bytes, c->got + at, got, sizeof got);
    gw_impl_spell_number(value->kind, value->bytes, expected + at, want, sizeof want);
    if (skips)
        gw_core_append(judged->difference,
                       "it skips %zu of the %zu results of the untuned launch, from %s on", skipped, written,
                       place.text);
    else
        gw_core_append(judged->difference,
                       "%zu of %zu results differ from the untuned launch's: %s is %s, not %s", wrong,
                       c->count, place.text, got, want);
}

gw_status gw_core_compare_results(tuner *t, message *difference)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->output_count && status == GW_OK && !difference->text[0]; i++) {
        const output *const r = &t->outputs[i];
        unsigned char *got = NULL;
        status = fetch(t, r, &got);
        if (status == GW_OK && memcmp(r->expected, got, r->bytes) != 0)
            visit_columns(whole(r, got), compare_column, &(judgement){t, difference});
        free(got);
    }
    return status;
}

/* ---- Results that are there already ----
 *
 * They are after an earlier launch, and where they are zeros, so a trial that skipped them would pass. What
 * the untuned launch left all but unchanged is therefore disturbed, and stays so for the trials if the launch
 * then writes it. It may be an input, so a float moves just past its tolerance, and towards zero. */

static uint64_t disturbed_float(const gw_value *value, uint64_t bits)
{
    const bool is_half = value->kind == GW_VALUE_HALF, is_double = value->bytes == sizeof(double);
    const unsigned width = 8 * (unsigned)value->bytes;
    const unsigned fraction = is_half ? 10 : is_double ? 52 : value->kind == GW_VALUE_BFLOAT16 ? 7 : 23;
    const uint64_t step = UINT64_C(1) << (is_double ? 32 : value->kind == GW_VALUE_FLOAT ? 13 : 4);
    const uint64_t size = bits & (UINT64_MAX >> (65 - width)), exponents = UINT64_C(1)
                                                                           << (width - 1 - fraction);
    if (size >> fraction == exponents - 1) return bits;
    /* About 2^-40, which is not yet slow to multiply. */
    return size >= step ? bits - step : is_half ? step : (exponents / 2 - 41) << fraction;
}

typedef struct disturbance {
    const tuner *t;
    bool clears_integers;
    size_t count;
} disturbance;

static void disturb_column(const column *c, void *context)
{
    disturbance *const made = context;
    const gw_value *const value = c->value;
    const bool is_float = gw_impl_usual_tolerance(value->kind, value->bytes) > 0;
    const bool is_integer = value->kind == GW_VALUE_SIGNED || value->kind == GW_VALUE_UNSIGNED;
    if (!is_float && !(is_integer && made->clears_integers)) return;
    double least = 0;
    for (size_t i = 0, at = c->offset; i < c->count; i++, at += c->stride) {
        if (!are_same(c, c->got, c->of->expected, at) && !(is_float && reals_agree(made->t, c, at, &least)))
            continue;
        const uint64_t bits =
            is_float ? disturbed_float(value, gw_impl_bits_at(value->bytes, c->got + at)) : 0;
        memcpy(c->of->disturbed + at, &bits, value->bytes);
        made->count++;
    }
}

static void settle(output *r)
{
    free(r->disturbed);
    r->disturbed = NULL;
}

static gw_status disturb(const tuner *t, output *r, bool clears_integers)
{
    r->disturbed = malloc(r->bytes + 1);
    if (!r->disturbed) return gw_core_tuner_lacks_memory(t);
    memcpy(r->disturbed, original(r), r->bytes);
    disturbance made = {t, clears_integers, 0};
    visit_columns(whole(r, original(r)), disturb_column, &made);
    if (made.count == 0) settle(r);
    return GW_OK;
}

static void count_rewritten(const column *c, void *count)
{
    for (size_t i = 0, at = c->offset; i < c->count; i++, at += c->stride)
        *(size_t *)count +=
            !are_same(c, original(c->of), c->of->disturbed, at) && !are_same(c, c->got, c->of->disturbed, at);
}

gw_status gw_core_prepare_results(const tuner *t)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++) {
        const output *const r = &t->outputs[i];
        if (r->disturbed)
            status = t->asked.device->table->copy(t->memory.queue, r->owner->start + r->offset, r->disturbed,
                                                  r->bytes);
    }
    return status;
}

static bool any_is_disturbed(const tuner *t)
{
    for (size_t i = 0; i < t->output_count; i++)
        if (t->outputs[i].disturbed) return true;
    return false;
}

/* A kernel that asserts on the disturbance gets none. */
static gw_status rerun(const tuner *t, const attempt *untuned)
{
    gw_status status = gw_core_restore(t);
    if (status == GW_OK) status = gw_core_prepare_results(t);
    if (status == GW_OK) status = gw_core_run_trial(t, untuned, &(double){0});
    if (status != GW_ERROR_KERNEL) return status;
    for (size_t i = 0; i < t->output_count; i++) settle(&t->outputs[i]);
    return GW_OK;
}

static gw_status fetch_expected(const tuner *t, bool *has_changes)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++) {
        output *const r = &t->outputs[i];
        free(r->expected);
        status = fetch(t, r, &r->expected);
        *has_changes |= status == GW_OK && memcmp(r->expected, at_start(r), r->bytes) != 0;
    }
    return status;
}

static gw_status uncover_results(const tuner *t, const attempt *untuned, bool *has_changes)
{
    size_t writable = 0;
    for (size_t i = 0; i < t->output_count; i++) writable += t->outputs[i].is_writable;
    gw_status status = GW_OK;
    /* Integers may be links or keys, which no other value is safe for, unless nothing else can be the output.
     */
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++)
        if (t->outputs[i].is_writable) status = disturb(t, &t->outputs[i], writable == 1 && !*has_changes);
    if (status == GW_OK && any_is_disturbed(t)) status = rerun(t, untuned);
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++) {
        output *const r = &t->outputs[i];
        unsigned char *got = NULL;
        size_t rewritten = 0;
        if (r->disturbed) status = fetch(t, r, &got);
        if (r->disturbed && status == GW_OK) visit_columns(whole(r, got), count_rewritten, &rewritten);
        if (rewritten == 0) settle(r);
        free(got);
    }
    if (status == GW_OK && any_is_disturbed(t)) status = rerun(t, untuned);
    return status == GW_OK && any_is_disturbed(t) ? fetch_expected(t, has_changes) : status;
}

gw_status gw_core_expect_results(tuner *t, const attempt *untuned)
{
    if (untuned != &t->candidates->plan)
        gw_core_tuner_note(t, untuned, "verify takes this for the untuned launch, as those before it failed");
    t->outputs = with_room(NULL, 0, sizeof *t->outputs);
    gw_status status = t->outputs ? GW_OK : gw_core_tuner_lacks_memory(t);
    for (size_t i = 0; i < t->backup_count && status == GW_OK; i++) status = cut_up(t, &t->backups[i]);
    bool has_changes = false;
    if (status == GW_OK) status = fetch_expected(t, &has_changes);
    if (status != GW_OK || t->count == 1 || volume(untuned->total) == 0) return status;
    status = uncover_results(t, untuned, &has_changes);
    t->is_in_doubt |= !has_changes;
    if (status == GW_OK && !has_changes)
        gw_core_tuner_note(
            t, NULL,
            "the untuned launch changes no memory, so verify cannot tell a launch that skips work; "
            "tune on outputs that do not hold the results yet");
    return status;
}
