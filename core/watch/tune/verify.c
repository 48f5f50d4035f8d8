/* Holds each trial's results to those of the untuned launch. */
#include "arithmetic.h"
#include "watch/tune/tuner.h"

#include <gridwork/internal/numbers.h>
#include <math.h>

static const gw_value one_byte = {.name = "", .bytes = 1, .count = 1, .kind = GW_VALUE_BYTES};
static const unsigned char zeros[sizeof(double)];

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
        const unsigned char *const before = c->of->starts_cleared ? zeros : original(c->of) + at;
        const double size = magnitude(c, c->of->expected + at);
        if (!isfinite(size) || size == 0 || memcmp(before, c->of->expected + at, c->value->bytes) == 0)
            continue;
        sizes[found++] = size;
        i += c->count / SAMPLES;
    }
    qsort(sizes, found, sizeof *sizes, by_size);
    return found ? sizes[found / 2] : 0;
}

/* A sum that cancels keeps the rounding error of its terms, so a result near zero is held to the size of its
 * fellows and not to its own. `typical` is negative until it is needed. */
static bool reals_agree(const column *c, size_t at, double share, double *typical)
{
    const double want = gw_impl_real_at(c->value->kind, c->value->bytes, c->of->expected + at);
    const double got = gw_impl_real_at(c->value->kind, c->value->bytes, c->got + at);
    if (!isfinite(want) || !isfinite(got)) return want == got || (isnan(want) && isnan(got));
    const double error = fabs(want - got);
    if (error <= share * fabs(want) || error <= share * fabs(got)) return true;
    if (*typical < 0) *typical = typical_size(c);
    return error <= share * *typical;
}

static void compare_column(const tuner *t, const column *c, const char *member, message *difference)
{
    const gw_value *const value = c->value;
    const double usual = gw_impl_usual_tolerance(value->kind, value->bytes);
    const double share = t->options.tolerance > 0 ? t->options.tolerance : usual;
    double typical = -1;
    size_t wrong = 0, first = 0;
    for (size_t i = 0, at = c->offset; i < c->count; i++, at += c->stride) {
        if (value->bytes <= sizeof(uint64_t) ? gw_impl_bits_at(value->bytes, c->of->expected + at) ==
                                                   gw_impl_bits_at(value->bytes, c->got + at)
                                             : memcmp(c->of->expected + at, c->got + at, value->bytes) == 0)
            continue;
        if ((usual == 0 || !reals_agree(c, at, share, &typical)) && wrong++ == 0) first = i;
    }
    if (wrong == 0) return;
    char got[48], want[48];
    const size_t at = first * c->stride + c->offset;
    gw_impl_spell_number(value->kind, value->bytes, c->got + at, got, sizeof got);
    gw_impl_spell_number(value->kind, value->bytes, c->of->expected + at, want, sizeof want);
    gw_core_append(difference,
                   "%zu of %zu results differ from the untuned launch's: %s[%" PRId64 "]%s%s is %s, not %s",
                   wrong, c->count, c->of->name, c->of->first_index + (int64_t)first, *member ? "." : "",
                   member, got, want);
}

/* Padding is skipped. Pointers count, as no allocation moves between trials. */
static void compare_value(const tuner *t, column c, message *difference)
{
    const gw_value *const value = c.value;
    for (uint64_t i = 0; i < value->count && !difference->text[0]; i++, c.offset += value->bytes) {
        if (value->kind != GW_VALUE_STRUCT) {
            compare_column(t, &c, value->name, difference);
            continue;
        }
        for (const gw_value *member = value + 1; member <= value + value->parts; member += 1 + member->parts)
            compare_value(t, (column){c.of, c.got, member, c.offset + member->offset, c.stride, c.count},
                          difference);
    }
}

static void compare_output(const tuner *t, const output *r, const unsigned char *got, message *difference)
{
    if (memcmp(r->expected, got, r->bytes) == 0) return;
    const size_t stride = r->element->bytes * r->element->count;
    compare_value(t, (column){r, got, r->element, 0, stride, r->bytes / stride}, difference);
}

gw_status gw_core_compare_results(const tuner *t, message *difference)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->output_count && status == GW_OK && !difference->text[0]; i++) {
        unsigned char *got = NULL;
        status = fetch(t, &t->outputs[i], &got);
        if (status == GW_OK) compare_output(t, &t->outputs[i], got, difference);
        free(got);
    }
    return status;
}

/* ---- Outputs that are already right ----
 *
 * After an earlier launch they are, and a trial that skipped its work would pass. Such an array is found by
 * clearing it and seeing the launch put it back; trials then start with it cleared. */

gw_status gw_core_prepare_results(const tuner *t)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++) {
        const output *const r = &t->outputs[i];
        if (r->starts_cleared)
            status = t->asked.device->table->fill(t->memory.queue, r->owner->start + r->offset, 0, r->bytes);
    }
    return status;
}

static bool is_zero(const unsigned char *data, size_t bytes)
{
    return bytes == 0 || (data[0] == 0 && memcmp(data, data + 1, bytes - 1) == 0);
}

/* Zeros could mislead a kernel that reads them as links or keys, but hardly as floats. */
static bool holds_only(const gw_value *element, bool allows_integers)
{
    for (const gw_value *part = element; part <= element + element->parts; part++) {
        const bool is_integer = part->kind == GW_VALUE_SIGNED || part->kind == GW_VALUE_UNSIGNED;
        if (part->kind != GW_VALUE_STRUCT && gw_impl_usual_tolerance(part->kind, part->bytes) == 0 &&
            !(is_integer && allows_integers))
            return false;
    }
    return true;
}

/* What the launch did not write stays zero, and is expected so from now on. */
static bool is_put_back(const output *r, const unsigned char *got)
{
    for (size_t i = 0; i < r->bytes; i++)
        if (got[i] != 0 && got[i] != r->expected[i]) return false;
    return !is_zero(got, r->bytes);
}

static gw_status try_clearing(tuner *t, output *r, const attempt *untuned)
{
    r->starts_cleared = true;
    unsigned char *got = NULL;
    gw_status status = gw_core_restore(t);
    if (status == GW_OK) status = gw_core_prepare_results(t);
    if (status == GW_OK) status = gw_core_run_trial(t, untuned, &(double){0});
    if (status == GW_OK) status = fetch(t, r, &got);
    r->starts_cleared = status == GW_OK && is_put_back(r, got);
    if (r->starts_cleared) memcpy(r->expected, got, r->bytes);
    free(got);
    return status == GW_ERROR_KERNEL ? GW_OK : status;
}

gw_status gw_core_expect_results(tuner *t, const attempt *untuned)
{
    if (untuned != &t->candidates->plan)
        gw_core_tuner_note(t, untuned, "verify takes this for the untuned launch, as those before it failed");
    t->outputs = with_room(NULL, 0, sizeof *t->outputs);
    gw_status status = t->outputs ? GW_OK : gw_core_tuner_lacks_memory(t);
    for (size_t i = 0; i < t->backup_count && status == GW_OK; i++) status = cut_up(t, &t->backups[i]);
    bool has_changes = false;
    for (size_t i = 0; i < t->output_count && status == GW_OK; i++) {
        output *const r = &t->outputs[i];
        status = fetch(t, r, &r->expected);
        has_changes |= status == GW_OK && memcmp(r->expected, original(r), r->bytes) != 0;
    }
    if (status != GW_OK || has_changes || volume(untuned->total) == 0) return status;

    size_t writable = 0;
    for (size_t i = 0; i < t->output_count; i++) writable += t->outputs[i].is_writable;
    for (output *r = t->outputs; r < t->outputs + t->output_count && status == GW_OK; r++) {
        if (!r->is_writable || !holds_only(r->element, writable == 1) || is_zero(original(r), r->bytes))
            continue;
        status = try_clearing(t, r, untuned);
        has_changes |= r->starts_cleared;
    }
    if (status == GW_OK && !has_changes)
        gw_core_tuner_note(
            t, NULL,
            "the untuned launch changes no memory, so verify cannot tell a launch that skips work; "
            "tune on real inputs, and on outputs that do not hold the results yet");
    return status;
}
