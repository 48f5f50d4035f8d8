/* A radix sort's kernels for a CPU. One item goes through each part in order, which keeps the sort stable. */
#include "../jobs.h"

#include <gridwork/kernel.h>
#include <string.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

/* Digits are worked out for a batch of keys at a time, since that much can be vectorised. */
enum { BATCH = 256, LINE_BYTES = 64, ROW_BYTES = 128 };

GW_FUNC size_t read_digits(uint8_t *digits, const word *keys, uint64_t left, sort_pass pass)
{
    const size_t count = gw_min(left, (uint64_t)BATCH);
    for (size_t i = 0; left / 2 >= BATCH && i < BATCH; i += LINE_BYTES / sizeof *keys)
        __builtin_prefetch(keys + BATCH + i, 0, 2);
    for (size_t i = 0; i < count; i++) digits[i] = (uint8_t)digit_of(keys[i], pass);
    return count;
}

GW_KERNEL GW_GROUP_SIZE(1) void cpu_find_range(sort_job job)
{
    word least = ALL_ONES, greatest = 0;
    for (uint64_t i = part_start(job.part_size); i < part_end(job.part_size, job.count); i++) {
        const word key = key_of(((const word *)job.keys)[i], job.code);
        least = gw_min(least, key), greatest = gw_max(greatest, key);
    }
    note_range(job, least, greatest);
}

GW_KERNEL GW_GROUP_SIZE(1) void cpu_count_digits(sort_job job)
{
    const sort_pass pass = pass_of(job);
    /* Neighbours with one digit would each wait for the last one's store. */
    enum { WAYS = 4 };
    uint64_t counts[WAYS][DIGITS] = {{0}};
    const uint64_t end = pass.sorts ? part_end(job.part_size, job.count) : 0;
    for (uint64_t first = part_start(job.part_size); first < end; first += BATCH) {
        uint8_t digits[BATCH];
        const size_t count = read_digits(digits, (const word *)job.keys + first, end - first, pass);
        size_t i = 0;
        for (; i + WAYS <= count; i += WAYS)
            for (size_t way = 0; way < WAYS; way++) counts[way][digits[i + way]]++;
        for (; i < count; i++) counts[0][digits[i]]++;
    }
    for (size_t digit = 0; digit < DIGITS; digit++)
        job.table[digit * gw_num_groups(0) + gw_group_id(0)] =
            counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

/* Writes a whole row, and asks for the lines that the digit's next one will go to. */
GW_FUNC void write_row(char *to, const char *row, size_t bytes)
{
    memcpy(to, row, bytes);
    for (size_t line = 0; line < bytes; line += LINE_BYTES)
        __builtin_prefetch(to + bytes + line + LINE_BYTES - 1, 0, 2);
}

/* Each digit's keys gather in a row before they go out. Written one by one to 256 places, keys that count
 * upwards would all meet in a few of the cache's sets. */
GW_KERNEL GW_GROUP_SIZE(1) GW_PARAM(VALUE_BYTES, 0, 4, 8) void cpu_scatter(sort_job job)
{
    const sort_pass pass = pass_of(job);
    const uint64_t start = part_start(job.part_size), end = part_end(job.part_size, job.count);
    const word *const keys = (const word *)job.keys;
    const char *const values = (const char *)job.values;
    word *const to_keys = (word *)job.to_keys;
    char *const to_values = (char *)job.to_values;
    if (pass.copies) memcpy(to_keys + start, keys + start, (end - start) * sizeof *keys);
    if (pass.copies && VALUE_BYTES > 0)
        memcpy(to_values + start * VALUE_BYTES, values + start * VALUE_BYTES, (end - start) * VALUE_BYTES);
    if (!pass.sorts) return;

    enum { ROW = ROW_BYTES / (VALUE_BYTES > sizeof(word) ? VALUE_BYTES : sizeof(word)) };
    GW_ALIGN(LINE_BYTES) word key_rows[DIGITS * ROW];
    GW_ALIGN(LINE_BYTES) char value_rows[DIGITS * ROW * VALUE_BYTES + 1];
    uint64_t next[DIGITS];
    uint32_t slots[DIGITS];
    for (uint32_t digit = 0; digit < DIGITS; digit++) {
        next[digit] = job.table[(size_t)digit * gw_num_groups(0) + gw_group_id(0)];
        slots[digit] = digit * ROW;
    }
    for (uint64_t first = start; first < end; first += BATCH) {
        uint8_t digits[BATCH];
        const size_t count = read_digits(digits, keys + first, end - first, pass);
        for (size_t i = 0; i < count; i++) {
            const size_t digit = digits[i], slot = slots[digit]++;
            key_rows[slot] = keys[first + i];
            if (VALUE_BYTES)
                memcpy(value_rows + slot * VALUE_BYTES, values + (first + i) * VALUE_BYTES, VALUE_BYTES);
            if (__builtin_expect((slot + 1) % ROW != 0, 1)) continue;
            const size_t row = slots[digit] -= ROW, place = next[digit];
            next[digit] += ROW;
            write_row((char *)(to_keys + place), (const char *)(key_rows + row), ROW * sizeof *keys);
            if (VALUE_BYTES)
                write_row(to_values + place * VALUE_BYTES, value_rows + row * VALUE_BYTES,
                          (size_t)ROW * VALUE_BYTES);
        }
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const size_t row = digit * ROW, count = slots[digit] - row;
        memcpy(to_keys + next[digit], key_rows + row, count * sizeof *keys);
        if (VALUE_BYTES)
            memcpy(to_values + next[digit] * VALUE_BYTES, value_rows + row * VALUE_BYTES,
                   count * VALUE_BYTES);
    }
}

GW_FUNC bool ties_with_previous(sort_job job, uint64_t index, sort_pass top)
{
    if (index == 0 || index == job.count) return false;
    const word *const keys = (const word *)job.keys;
    return (key_of(keys[index - 1], top.code) - top.least) >> top.shift ==
           (key_of(keys[index], top.code) - top.least) >> top.shift;
}

/* Copies the keys back, and sorts by insertion each run that ties in its top digits. A part has the runs that
 * start in it. Equal keys keep their order even where it gives up. */
GW_KERNEL GW_GROUP_SIZE(1) void cpu_settle_ties(sort_job job)
{
    enum { FARTHEST = 32 };
    const sort_pass top = pass_of(job);
    if (!top.sorts) return;
    uint64_t start = part_start(job.part_size), end = part_end(job.part_size, job.count);
    while (start < end && ties_with_previous(job, start, top)) start++;
    while (start < end && ties_with_previous(job, end, top)) end++;

    word *const to_keys = (word *)job.to_keys, greatest = 0;
    uint64_t reach = FARTHEST;
    for (uint64_t i = start; i < end; i++) {
        const word bits = ((const word *)job.keys)[i], key = key_of(bits, job.code);
        uint64_t place = i;
        if (key < greatest) {
            for (; place > start && i - place < reach && key < key_of(to_keys[place - 1], job.code);
                 place--) {
                to_keys[place] = to_keys[place - 1];
                move_value(job.to_values, place, job.to_values, place - 1, job.value_bytes);
            }
            if (i - place == reach) reach = 0;
        }
        greatest = gw_max(greatest, key);
        to_keys[place] = bits;
        move_value(job.to_values, place, job.values, i, job.value_bytes);
    }
    if (reach == 0) gw_atomic_store(&job.found->is_unsettled, 1);
}
