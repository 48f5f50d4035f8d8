/* Two lines overlap where the distance between their starts lies in a small range. That distance is a sum of
 * multiples of the pitches, so this searches for the multiples, longest pitch first. */
#include "overlap.h"

#include <stdint.h>

/* `pitch` times any number from `least` to `most`. */
typedef struct term {
    int64_t pitch, least, most;
} term;

typedef struct sum {
    term terms[4]; /* by falling pitch; all are positive and differ */
    size_t count;
} sum;

static void add(sum *self, size_t pitch, int64_t least, int64_t most)
{
    if (pitch == 0 || (least == 0 && most == 0)) return;
    size_t at = 0;
    while (at < self->count && self->terms[at].pitch > (int64_t)pitch) at++;
    if (at == self->count || self->terms[at].pitch != (int64_t)pitch) {
        for (size_t i = self->count++; i > at; i--) self->terms[i] = self->terms[i - 1];
        self->terms[at] = (term){.pitch = (int64_t)pitch};
    }
    self->terms[at].least += least;
    self->terms[at].most += most;
}

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Whether the terms from `first` on can add up to a value from `low` to `high`. */
static bool can_reach(const sum *self, size_t first, int64_t low, int64_t high)
{
    if (first == self->count || first == sizeof self->terms / sizeof *self->terms)
        return low <= 0 && high >= 0;
    int64_t rest_least = 0, rest_most = 0;
    for (const term *each = self->terms + first + 1; each < self->terms + self->count; each++) {
        rest_least += each->pitch * each->least;
        rest_most += each->pitch * each->most;
    }
    const term *const own = &self->terms[first];
    const int64_t from = -divide_down(rest_most - low, own->pitch);
    const int64_t to = divide_down(high - rest_least, own->pitch);
    for (int64_t times = from > own->least ? from : own->least; times <= to && times <= own->most; times++)
        if (can_reach(self, first + 1, low - times * own->pitch, high - times * own->pitch)) return true;
    return false;
}

bool gw_gemm_overlap(const gemm_footprint *one, const gemm_footprint *other)
{
    const int64_t apart = (int64_t)((uintptr_t)other->start - (uintptr_t)one->start);
    if (apart > (int64_t)GEMM_MOST_BYTES || apart < -(int64_t)GEMM_MOST_BYTES) return false;
    sum distance = {0};
    add(&distance, one->line_pitch, 0, (int64_t)one->lines - 1);
    add(&distance, one->matrix_pitch, 0, (int64_t)one->matrices - 1);
    add(&distance, other->line_pitch, 1 - (int64_t)other->lines, 0);
    add(&distance, other->matrix_pitch, 1 - (int64_t)other->matrices, 0);
    return can_reach(&distance, 0, apart - (int64_t)one->line_bytes + 1,
                     apart + (int64_t)other->line_bytes - 1);
}

bool gw_gemm_overlaps_itself(const gemm_footprint *self)
{
    if (self->matrices == 1) return false;
    sum distance = {0};
    add(&distance, self->line_pitch, 1 - (int64_t)self->lines, (int64_t)self->lines - 1);
    add(&distance, self->matrix_pitch, 1, (int64_t)self->matrices - 1);
    return can_reach(&distance, 0, 1 - (int64_t)self->line_bytes, (int64_t)self->line_bytes - 1);
}
