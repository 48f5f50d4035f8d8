#include "spans.h"

#include "budget.h"

#include <stdlib.h>
#include <string.h>

/* The bound keeps checking linear in time. */
enum { MAX_SPANS = 128 };

void gw_check_clear(span_set **set)
{
    if (*set && --(*set)->references == 0) free(*set);
    *set = NULL;
}

static bool equals(const span_set *set, const span *spans, uint32_t count)
{
    return set && set->count == count && memcmp(set->spans, spans, count * sizeof *spans) == 0;
}

/* `b` is the spans of `other`, where that is not NULL. */
static void merge(span_set **set, const span *b, uint32_t b_count, span_set *other)
{
    span merged[2 * MAX_SPANS];
    const uint32_t a_count = *set ? (*set)->count : 0;
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a_count || j < b_count;) {
        const bool takes_a = j == b_count || (i < a_count && (*set)->spans[i].first < b[j].first);
        const span next = takes_a ? (*set)->spans[i++] : b[j++];
        if (count == 0 || next.first > merged[count - 1].end)
            merged[count++] = next;
        else if (next.end > merged[count - 1].end)
            merged[count - 1].end = next.end;
    }
    const uint32_t excess = count > MAX_SPANS ? count - MAX_SPANS : 0;
    if (excess) merged[excess].first = merged[0].first;
    count -= excess;
    if (equals(*set, merged + excess, count)) return;

    span_set *result = other;
    if (!equals(other, merged + excess, count)) {
        result = gw_check_take(sizeof *result + count * sizeof *merged);
        result->count = count;
        memcpy(result->spans, merged + excess, count * sizeof *merged);
    }
    result->references++;
    gw_check_clear(set);
    *set = result;
}

void gw_check_unite(span_set **set, span_set *other)
{
    if (!other || other == *set) return;
    if (*set) {
        merge(set, other->spans, other->count, other);
        return;
    }
    other->references++;
    *set = other;
}

void gw_check_include(span_set **set, uint32_t number)
{
    merge(set, &(span){number, number + 1}, 1, NULL);
}
