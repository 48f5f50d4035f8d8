#include "elements.h"

#include "samples.h"

#include <gridwork/internal/numbers.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The way from a value back to its element. */
typedef struct path {
    const struct path *outer;
    const gw_snapshot_value *value;
    uint64_t index;
} path;

typedef struct comparer {
    const block_pair *block;
    tolerance allowed;
    size_t stride;
    mismatch *found[2]; /* untouched, written */
    bool is_counted[2]; /* for this element */
    uint64_t element;
    /* What typical_size gave for some of the type's values. */
    struct {
        const gw_snapshot_value *value;
        double size;
    } typical[32];
} comparer;

bool is_sound_type(const gw_snapshot_value *type, size_t count)
{
    if (type->parts >= count || type->bytes > UINT32_MAX || type->count > UINT32_MAX) return false;
    if (type->kind != GW_VALUE_STRUCT) return type->kind == GW_VALUE_BYTES || type->bytes <= sizeof(uint64_t);
    const gw_snapshot_value *const end = type + 1 + type->parts;
    for (const gw_snapshot_value *member = type + 1; member < end; member += 1 + member->parts)
        if (!is_sound_type(member, (size_t)(end - member)) || member->offset > type->bytes ||
            member->bytes * member->count > type->bytes - member->offset)
            return false;
    return true;
}

/* ---- Numbers ---- */

double relative_tolerance(tolerance allowed, uint32_t kind, uint64_t bytes)
{
    const double usual = gw_impl_usual_tolerance(kind, bytes);
    return usual > 0 && allowed.relative >= 0 ? allowed.relative : usual;
}

static double real_at(const gw_snapshot_value *value, const unsigned char *data)
{
    return gw_impl_real_at(value->kind, value->bytes, data);
}

const char *type_text(const mismatch *found)
{
    switch (found->kind) {
    case GW_VALUE_SIGNED: return format_text("int%" PRIu64 "_t", 8 * found->bytes);
    case GW_VALUE_UNSIGNED: return format_text("uint%" PRIu64 "_t", 8 * found->bytes);
    case GW_VALUE_FLOAT: return found->bytes == sizeof(float) ? "float" : "double";
    case GW_VALUE_HALF: return "gw_half";
    case GW_VALUE_BFLOAT16: return "gw_bfloat16";
    default: return "bytes";
    }
}

/* ---- Comparing ---- */

static bool was_changed(const block_pair *block, size_t at, size_t bytes)
{
    for (size_t i = at; block->changed[0] && i < at + bytes; i++)
        if ((block->changed[0][i / 8] | block->changed[1][i / 8]) >> i % 8 & 1) return true;
    return false;
}

/* The median size of this value over the block's elements, from a sample. Zeros are mostly memory not in use.
 */
static double typical_size(comparer *c, const gw_snapshot_value *value, size_t at)
{
    enum { SAMPLES = 255 };
    const size_t slot = (size_t)(value - c->block->type) % COUNT_OF(c->typical);
    if (c->typical[slot].value == value) return c->typical[slot].size;
    double sizes[SAMPLES];
    size_t count = 0;
    for (uint64_t i = 0; i < c->block->count; i += c->block->count / SAMPLES + 1) {
        const size_t place = i * c->stride + at % c->stride;
        const double size = fmin(fabs(real_at(value, c->block->data[0] + place)),
                                 fabs(real_at(value, c->block->data[1] + place)));
        if (isfinite(size) && size > 0) sizes[count++] = size;
    }
    c->typical[slot].value = value;
    return c->typical[slot].size = count ? quantile_of(sizes, count, 0.5) : 0;
}

/* A sum that cancels keeps the rounding error of its terms, so a result near zero is held to the size of its
 * neighbours and not to its own. */
static bool reals_agree(comparer *c, const gw_snapshot_value *value, size_t at)
{
    const double a = real_at(value, c->block->data[0] + at), b = real_at(value, c->block->data[1] + at);
    if (!isfinite(a) || !isfinite(b)) return a == b || (isnan(a) && isnan(b));
    const double share = relative_tolerance(c->allowed, value->kind, value->bytes), error = fabs(a - b);
    if (error <= share * fmax(fabs(a), fabs(b))) return true;
    return error <=
           (c->allowed.absolute >= 0 ? c->allowed.absolute : share * typical_size(c, value, at) / 10);
}

static void spell_path(const path *way, char *text, size_t size)
{
    if (way->outer) spell_path(way->outer, text, size);
    size_t length = strlen(text);
    if (way->outer)
        snprintf(text + length, size - length, ".%.*s", (int)sizeof way->value->name, way->value->name);
    length = strlen(text);
    if (way->value->count > 1) snprintf(text + length, size - length, "[%" PRIu64 "]", way->index);
}

static void note(comparer *c, const path *way, size_t at)
{
    const gw_snapshot_value *const value = way->value;
    const bool is_written = was_changed(c->block, at, value->bytes);
    mismatch *const found = c->found[is_written];
    if (c->is_counted[is_written]) return;
    c->is_counted[is_written] = true;
    if (found->count++ > 0) return;
    found->index = c->block->first_index + (int64_t)c->element;
    found->kind = value->kind;
    found->bytes = value->bytes;
    spell_path(way, found->member, sizeof found->member);
    for (int side = 0; side < 2; side++)
        gw_impl_spell_number(value->kind, value->bytes, c->block->data[side] + at, found->values[side],
                             sizeof found->values[side]);
}

/* Pointers and padding differ from run to run, and mean nothing. */
static void compare_value(comparer *c, const gw_snapshot_value *value, size_t at, const path *outer)
{
    for (uint64_t i = 0; value->kind != GW_VALUE_POINTER && i < value->count; i++, at += value->bytes) {
        if (memcmp(c->block->data[0] + at, c->block->data[1] + at, value->bytes) == 0) continue;
        const path way = {outer, value, i};
        if (value->kind == GW_VALUE_STRUCT)
            for (const gw_snapshot_value *member = value + 1; member <= value + value->parts;
                 member += 1 + member->parts)
                compare_value(c, member, at + member->offset, &way);
        else if (gw_impl_usual_tolerance(value->kind, value->bytes) == 0 || !reals_agree(c, value, at))
            note(c, &way, at);
    }
}

void compare_block(const block_pair *block, tolerance allowed, mismatch *written, mismatch *untouched)
{
    comparer c = {block, allowed, block->type->bytes * block->type->count, .found = {untouched, written}};
    if (memcmp(block->data[0], block->data[1], block->count * c.stride) == 0) return;
    for (; c.element < block->count; c.element++) {
        c.is_counted[0] = c.is_counted[1] = false;
        compare_value(&c, block->type, c.element * c.stride, NULL);
    }
}
