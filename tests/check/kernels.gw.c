/* Correct kernels, for hosts that misuse them. */
#include "kernels.h"

#include <gridwork/kernel.h>

GW_KERNEL void set_all(int *out, int value)
{
    out[gw_global_id(0)] = value;
}

GW_KERNEL void add_one(const int *in, int *out)
{
    out[gw_global_id(0)] = in[gw_global_id(0)] + 1;
}

GW_KERNEL void add_one_apart(const int *GW_RESTRICT in, int *GW_RESTRICT out, int stride)
{
    const size_t i = gw_global_id(0) * (size_t)stride;
    out[i] = in[i] + 1;
}

GW_KERNEL void sum_apart(const int *GW_RESTRICT a, const int *GW_RESTRICT b, int *GW_RESTRICT out)
{
    out[gw_global_id(0)] += a[gw_global_id(0)] + b[gw_global_id(0)];
}

GW_KERNEL void read_both(pointers given, const pointers *stored, int *out)
{
    *out = given.first ? *given.first : *stored->first;
}

GW_KERNEL void two_strays(int *data, int count)
{
    data[count] = 1;
    data[-1 - (int)gw_global_id(0)] = 2;
}

/* The last item also writes at `again`, unless that is negative. */
GW_KERNEL void set_bytes(char *out, int again)
{
    out[gw_global_id(0)] = 1;
    if (again >= 0 && gw_global_id(0) + 1 == gw_global_size(0)) out[again] = 2;
}

GW_KERNEL void await_flag(const int *flag)
{
    while (!gw_atomic_load(flag)) continue;
}

GW_KERNEL void count_under_lock(int *lock, int *count)
{
    while (gw_atomic_cas(lock, 0, 1) != 0) continue;
    gw_fence(GW_SCOPE_DEVICE);
    ++*count;
    gw_atomic_store_release(lock, 0);
}

GW_KERNEL void poll_while_working(const int *stop, int steps, int *out)
{
    unsigned value = 1;
    for (int i = 0; i < steps && !gw_atomic_load(stop); i++) value = value * 3 + 1;
    *out = (int)value;
}

GW_KERNEL void print_text(const char *text)
{
    printf("%s", text);
}

/* Through shared memory and back, with every member written and no padding. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a statement */
#define COPY_STRUCTS(type, fill)                           \
    {                                                      \
        GW_SHARED type staged[32];                         \
        type *own = &staged[i], *const all = (type *)room; \
        fill;                                              \
        all[i] = staged[i];                                \
        own = &all[32 + i];                                \
        fill;                                              \
        staged[i] = all[32 + i];                           \
        room += 64 * sizeof(type);                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GW_KERNEL GW_GROUP_SIZE(32) void copy_padded(void *memory)
{
    const unsigned i = gw_local_id(0);
    char *room = (char *)memory;
    COPY_STRUCTS(cache_line, own->a = 1)
    COPY_STRUCTS(int_and_vector, (own->a = 1, own->b.x = own->b.y = own->b.z = own->b.w = 2))
    COPY_STRUCTS(aligned_int_char, (own->a = 1, own->b = 2))
    COPY_STRUCTS(char_double, (own->a = 1, own->b = 2))
    COPY_STRUCTS(int_char, (own->a = 1, own->b = 2))
    COPY_STRUCTS(char_int, (own->a = 1, own->b = 2))
    COPY_STRUCTS(short_char, (own->a = 1, own->b = 2))
    COPY_STRUCTS(pixel, own->r = own->g = own->b = 1)
}

/* Rounds, underflows and divides by zero; then strays, unless `last` is 3. */
GW_KERNEL void float_edges(float *values, int last)
{
    values[0] += 0x1p-30F;
    values[1] *= 0.5F;
    values[2] = 1 / values[2];
    values[last] = 0;
}

#undef NDEBUG
#define NDEBUG
#include <gridwork/kernel/assert.h>

/* Only an assert calls it, so the file links without it. */
bool is_valid(int value);

GW_KERNEL void asserts_with_what_is_missing(int *out)
{
    assert(is_valid(*out));
    *out = 0;
}

GW_KERNEL GW_COOPERATIVE void add_one_later(const int *in, int *out)
{
    out[gw_global_size(0) - 1 - gw_global_id(0)] = 1;
    gw_sync(gw_this_grid());
    out[gw_global_id(0)] += in[gw_global_id(0)];
}
