/* What generate.c grows kernels from. In a template, a $ and a symbol stand for something to grow in turn.
 * With a digit between them, as in $1A, it is the same text throughout the template.
 *
 *   $v $n $w  a variable, a constant, and a constant that is about to wrap
 *   $E $C $R  any uint32_t, any condition, and a value that is regular along x
 *   $U $S $x  a value common to the group, one common to the sub-group, and a full group's extent along x
 *   $T $b     the template's integer type, and its bits
 *   $< $>     that type's least and greatest values; $M and $H are near them
 *   $V $Z $F  any value of that type, a constant one, and a float or a double
 *   $I $A $P  one of the ids, the small_values or the remainders
 *   $? $! $~  the guard, value and neighbour of the template's hazard; $N is a condition on another
 *   $B $W $D  a block for the same items, for a sub-group, and for any items
 *   $Q $O     as $B and $D, but with no early way out and no waiting
 *   $L $G     the body of an item's loop, and of a group's; $K is its counter, and $k any loop's
 *   $J $g $l  a block to jump out of, the label after it, and a new label
 *   $r $s $c  the item's own row, and a pointer to at least ROW_WORDS to read, which may overlap it; a count
 *   $X $a $p  an exchange through shared memory, taking the lock, and polling for a turn
 */
#ifndef GW_TEST_GENERATE_TEMPLATES_H
#define GW_TEST_GENERATE_TEMPLATES_H

#include <stddef.h>

/* Who is sure to be running together. */
typedef enum company { GROUP, SUBGROUP, ALONE } company;

/* What a statement needs of its kernel and its place. */
enum {
    MAY_RETURN = 1 << 0,      /* a kernel has either early returns */
    HAS_COLLECTIVES = 1 << 1, /* or collectives, which need every member */
    WRITES_SHARED = 1 << 2,
    READS_SHARED = 1 << 3,
    IN_LOOP = 1 << 4,       /* whose trips may differ from item to item */
    IN_GROUP_LOOP = 1 << 5, /* whose body this is */
    HAS_LABEL = 1 << 6,
    NESTS = 1 << 7,
    IS_CUDA = 1 << 8,
    /* Themes. Their statements are heavy, and so make up most of a kernel that allows them. */
    RISKS = 1 << 9,
    AGGREGATES = 1 << 10,
    MAY_WAIT = 1 << 11,
    STRIDES = 1 << 12
};

typedef struct statement {
    company needs_company;
    unsigned needs;
    unsigned weight;
    const char *text;
} statement;

typedef struct integer_type {
    const char *name, *least, *greatest;
    unsigned bits;
} integer_type;

typedef struct hazard {
    const char *guard, *value;
    const char *neighbour; /* worth comparing the value with */
} hazard;

/* ---- Values of the type uint32_t ---- */

static const char *const variables[] = {"a", "b", "c"};
static const char *const constants[] = {"1u",  "2u",  "3u",  "5u",  "7u",  "8u",
                                        "16u", "31u", "32u", "33u", "64u", "100u"};
static const char *const wrap_points[] = {"0xfffffff0u", "0x7ffffff5u", "0xffffffffu",
                                          "240u",        "120u",        "65530u"};

static const char *const group_values[] = {
    "job.knob",        "group_x",      "extent_x", "(job.knob >> $n % 16u)",      "$n",
    "in[group % 64u]", "(group + $n)", "uniform",  "(job.knob + (a & job.zero))", "($U ^ $U)"};
static const char *const subgroup_values[] = {"gw_subgroup_id()", "(gw_subgroup_id() + $U)",
                                              "(uint32_t)gw_any(gw_this_subgroup(), $C)"};

/* Values that rise or fall evenly along x, or nearly do. */
static const char *const regular_values[] = {"x",
                                             "x",
                                             "y",
                                             "item",
                                             "item",
                                             "rank",
                                             "walker",
                                             "local_x",
                                             "(uint32_t)gw_global_id(0)",
                                             "(uint32_t)(i + 40)",
                                             "(uint32_t)(i * 3 - (int)(job.knob & 63u))",
                                             "($R + $U)",
                                             "($R + $R)",
                                             "($U - $R)",
                                             "($R * 2u)",
                                             "($R * $n)",
                                             "($R << 2)",
                                             "($R + $w)",
                                             "($R + $k)",
                                             "($R / ($U % 70u + 1u))",
                                             "($R % ($U % 70u + 1u))",
                                             "($R >> 5)",
                                             "($R & 63u)",
                                             "($R / 32u)",
                                             "(uint32_t)((i - 20) / ((int)($U % 90u) - 45 | 1))",
                                             "(uint32_t)((i - 20) % 48)",
                                             "(uint32_t)(uint8_t)$R",
                                             "(uint32_t)(int16_t)$R",
                                             "gw_min($R, $U % 300u)",
                                             "(uint32_t)gw_max((int)($R - 3u), 0)",
                                             "(uint32_t)gw_max(i - (int)$n, 0)",
                                             "($R & ((1u << $U % 12u) - 1u))",
                                             "($C ? $R : $R)"};

static const char *const leaves[] = {
    "$v", "$v", "$v", "$R", "$U", "$k", "$n", "(uint32_t)(wide >> 20)", "(uint32_t)narrow", "(uint32_t)flag"};
static const char *const expressions[] = {"($E + $E)",
                                          "($E - $E)",
                                          "($E * $E)",
                                          "($E ^ $E)",
                                          "($E & $E)",
                                          "($E | $E)",
                                          "($E >> ($E & 31u))",
                                          "($E << ($E & 31u))",
                                          "($E / ($E | 1u))",
                                          "($E % ($E % 9u + 1u))",
                                          "(uint32_t)((int)($E >> 1) / ((int)($E % 14u) * 2 - 13))",
                                          "($C ? $E : $E)",
                                          "gw_min($E, $E)",
                                          "gw_popcount($E)",
                                          "(uint32_t)(int8_t)$E",
                                          "(uint32_t)(wide % ($E | 1u))",
                                          "(uint32_t)fminf(fabsf(real), 1e6f)",
                                          "(uint32_t)(int)fmax(fmin(precise, 1e6), -1e6)",
                                          "in[$E % INPUT_WORDS]",
                                          "in[$R % INPUT_WORDS]",
                                          "in[(uint8_t)$R]",
                                          "(in + 128)[(int8_t)$R]",
                                          "in[item % 1000u * 3u + 2u]",
                                          "guarded(in, $R)",
                                          "guarded(in, $R)",
                                          "guarded_signed(in, (int)$R)",
                                          "in[(y + $U) % INPUT_WORDS]",
                                          "(uint32_t)((const uint8_t *)in)[$R & 1023u]",
                                          "(uint32_t)((const uint16_t *)in)[(uint8_t)$R]",
                                          "in[((const uint8_t *)in)[$E & 1023u]]",
                                          "(in + item % 999u)[((const uint8_t *)in)[$v & 1023u]]",
                                          "table[$E % 8u]",
                                          "own[$E % 6u]",
                                          "own[$k % 6u]",
                                          "out[item]",
                                          "(uint32_t)mixed.bytes[$E % 8u]",
                                          "swap(pair).first",
                                          "fold($V)",
                                          "fold(gw_max($V, $V))",
                                          "fold($V >> $n % $b)",
                                          "fold((uint64_t)$V * $V)",
                                          "($? ? fold($!) : $E)",
                                          "($? ? fold($!) : $n)"};
static const char *const conditions[] = {
    "$E < $E",  "($E & 1u)",   "($E % 5u == 0u)",   "$R < $U % 200u", "$R >= $n",
    "$R == $n", "$R != $R",    "(int)$R < (int)$R", "i < (int)$n",    "(size_t)$R + 5u > $U % 99u",
    "y < $n",   "(y & 1u)",    "($C && $C)",        "($C || $C)",     "!($C)",
    "flag",     "real > 9.0f", "(($C) != ($C))",    "$V < $V",        "$A > 0",
    "$N",       "$N"};

/* ---- Values of the type $T ---- */

static const integer_type types[] = {
    {"int", "INT_MIN", "INT_MAX", 32},         {"int", "INT_MIN", "INT_MAX", 32},
    {"int64_t", "INT64_MIN", "INT64_MAX", 64}, {"long long", "LLONG_MIN", "LLONG_MAX", 64},
    {"unsigned", "0u", "UINT_MAX", 32},        {"unsigned", "0u", "UINT_MAX", 32},
    {"size_t", "(size_t)0", "SIZE_MAX", 64},   {"uint64_t", "(uint64_t)0", "UINT64_MAX", 64},
    {"int", "INT_MIN", "INT_MAX", 32},         {"ptrdiff_t", "PTRDIFF_MIN", "PTRDIFF_MAX", 64},
    {"int8_t", "INT8_MIN", "INT8_MAX", 8},     {"uint8_t", "0", "UINT8_MAX", 8},
    {"int16_t", "INT16_MIN", "INT16_MAX", 16}, {"uint16_t", "0", "UINT16_MAX", 16}};

/* Unmixed with data, so that the compiler may know each lane's value. Only a narrow type makes one negative.
 */
static const char *const ids[] = {"($T)gw_global_id(0)",
                                  "($T)gw_global_id(0)",
                                  "($T)local_x",
                                  "($T)local_x",
                                  "($T)rank",
                                  "($T)i",
                                  "($T)item",
                                  "($T)local_y"};

/* Zero in some item, or in a lane just past the last. */
static const char *const small_values[] = {"$I",
                                           "$I",
                                           "$I",
                                           "($T)($I - ($T)$n)",
                                           "($T)(($T)$n - $I)",
                                           "($T)(($T)$x - $I)",
                                           "($T)($I - ($T)gap)",
                                           "($T)($I % ($T)$n)",
                                           "($T)($I & ($T)$n)",
                                           "($T)($I * 2 - $I)"};

/* Positive in every item, and in no lane past the last. */
static const char *const remainders[] = {"($x - local_x)",
                                         "($x - local_x)",
                                         "(extent_x - local_x)",
                                         "(size - rank)",
                                         "(gw_global_size(0) - gw_global_id(0))",
                                         "(gw_group_size(1) - local_y)"};

static const char *const high_values[] = {"($T)($> - gap)", "($T)($> ^ gap)", "($T)($> - ($T)($n % 17u))"};
static const char *const low_values[] = {"($T)($< + gap)", "($T)($< | gap)", "($T)($< + ($T)($n % 17u))"};
static const char *const patterns[] = {"($T)0x6b5ad6a5e9abcdefu", "($T)0xd5555555aaaaaaaau", "($T)$w"};
static const char *const typed_values[] = {
    "($T)$v", "($T)$v", "$Z", "$Z", "$A", "$H", "$M", "($T)given.big", "($T)(wide * 0x9e3779b97f4a7c15u)",
    "($T)$E"};

/* Out of every integer's range in some lanes, and perhaps infinite or NaN. */
static const char *const reals[] = {"((float)$A * ((float)$> / 20.0f))",
                                    "((double)$> - 9.5 + (double)$A)",
                                    "((float)$A - 7.5f)",
                                    "(900.0f / (float)$A)",
                                    "gw_bits_to_float($v)",
                                    "((double)$V * 1.5)"};

/* Operations that are undefined where the guard fails, or in lanes that hold no item. */
static const hazard hazards[] = {
    {"$1A > 0", "($V / $1A)", "$V"},
    {"$1A > 0", "($V % $1A)", "($T)2"},
    {"$1I", "(($T)$v / $1I)", "$V"},
    {"$1I", "(wide % $1I)", "1u"},
    {"($1A && $1A != -1)", "($M / $1A)", "$V"},
    {"($1A != 0 && ($2V != $< || $1A != -1))", "($2V / $1A)", "$V"},
    {"x < $1U % 3u", "($V / ($T)($1U % 3u))", "$V"},
    {"true", "($V / $P)", "$V"},
    {"true", "($V % (int)$P)", "($T)2"},
    {"(uint64_t)$1A < $b", "($V >> $1A)", "$V"},
    {"((uint64_t)$1A < $b && $2V >= 0 && $2V <= $> >> $1A)", "($2V << $1A)", "$H"},
    {"$x <= 32u", "($Z >> ($x - 1u - local_x))", "$Z / 64"},
    {"$1P < 32u", "($Z >> $1P)", "$Z / 64"},
    {"size <= 32u", "($V >> (size - 1u - rank))", "$V"},
    {"$x <= 64u", "((uint64_t)$Z << (extent_x - 1u - local_x) >> 30)", "$w"},
    {"$1I <= $> - $2H", "($2H + $1I)", "$H"},
    {"$1I <= $> - $2H", "($1I + $2H)", "($> - 2)"},
    {"$1I < $> - $2H", "($2H + $1I + 1)", "($2H + ($> - $2H) / 2)"},
    {"$1I <= $2M - $<", "($2M - $1I)", "$M"},
    {"$x <= 100u", "($> - ($T)($x - 1u) + ($T)local_x)", "$H"},
    {"($1I >= 0 && $1I <= ($T)$2n)", "($1I * ($> / ($T)$2n))", "($> / 2)"},
    {"($1A > 0 && $2V >= 0 && $2V <= $> / $1A)", "($2V * $1A)", "$V"},
    {"($1I >= 0 && $1I <= $> - $2H)", "in[(uint64_t)($2H + $1I) - (uint64_t)$2H]", "$v"},
    {"$1V != $<", "(-$1V)", "$H"},
    {"(unsigned)$1A", "__builtin_ctz((unsigned)$1A)", "1"},
    {"($1F >= $< && $1F < $>)", "($T)$1F", "$V"},

    {"(uint64_t)$1A < INPUT_WORDS", "in[$1A]", "$v"},
    {"(uint64_t)$1A < 6u", "own[$1A]", "3u"},
    {"$1P <= INPUT_WORDS", "in[INPUT_WORDS - $1P]", "$v"}};

static const char *const hazard_conditions[] = {"($? && $! > $~)",    "($? && $! <= $~)",
                                                "(!($?) || $! < $~)", "($? && $~ < $!)",
                                                "($? && ($! & 1))",   "($? ? $! % 3 == 0 : $C)"};

/* ---- Records and rows. Some end just before a guard page ---- */

static const char *const rows[] = {"(out + 12u * items + item * ROW_WORDS)",
                                   "(out + 12u * items + (size_t)item * (ROW_WORDS + job.zero))",
                                   "(out + 12u * items + (int)item * (int)ROW_WORDS)"};
static const char *const sources[] = {"(in + (int)(item & 127u) * ROW_WORDS)",
                                      "(in + (size_t)(item & 63u) * ($U % 20u * 2u))",
                                      "(in + $E % 2000u * 2u)",
                                      "(in + INPUT_WORDS - ROW_WORDS - (item & 127u) * $n % 32u * 2u)",
                                      "(in + local_x * 2u)",
                                      "(in + (local_x & 511u) * 6u)",
                                      "(job.out + job.zero + ($r - out))",
                                      "$r"};
static const char *const counts[] = {"2", "3", "4", "6", "8", "11", "(int)($U % 12u)", "(int)($U % 12u)"};

/* ---- Waiting ---- */

static const char *const acquisitions[] = {
    "while (gw_atomic_cas(&job.counters[LOCK], 0u, 1u) != 0u) {}",
    "while (gw_atomic_exchange(&job.counters[LOCK], 1u)) {}",
    "do { while (gw_atomic_load(&job.counters[LOCK])) {} } while (gw_atomic_or(&job.counters[LOCK], 1u));"};
static const char *const polls[] = {"gw_atomic_load_acquire(&job.counters[NOW_SERVING])",
                                    "gw_atomic_load(&job.counters[NOW_SERVING])",
                                    "gw_atomic_add(&job.counters[NOW_SERVING], 0u)"};

#define TAKE_TICKET "const uint32_t ticket = leads ? gw_atomic_add(&job.counters[NEXT_TICKET], 1u) : 0u; "
#define SERVE_TICKET                                                          \
    "if (leads) { while ($p != ticket) {} gw_fence(GW_SCOPE_DEVICE); "        \
    "job.counters[TICKET_CHAIN] = job.counters[TICKET_CHAIN] * 3u + ticket; " \
    "gw_atomic_store_release(&job.counters[NOW_SERVING], ticket + 1u); }"

/* ---- Statements ---- */

static const statement statements[] = {
    {ALONE, 0, 12, "$v = $E;"},
    {ALONE, 0, 6, "$v += $E;"},
    {ALONE, 0, 2, "wide = wide * 3u + $E;"},
    {ALONE, 0, 2, "narrow = (uint8_t)(narrow + $E);"},
    {ALONE, 0, 2, "flag = $C;"},
    {ALONE, 0, 2, "walker += $U;"},
    {ALONE, 0, 1, "walker = $R;"},
    {ALONE, 0, 2, "real = real * 0.5f + (float)($E & 255u) / 7.0f;"},
    {ALONE, 0, 1, "precise = sqrt(fabs(precise)) - (double)real;"},
    {ALONE, 0, 2, "own[$E % 6u] += $E;"},
    {ALONE, 0, 1, "own[$k % 6u] = $E;"},
    {ALONE, 0, 1, "mixed.words[$E % 2u] ^= $E;"},
    {ALONE, 0, 1, "pair = swap(pair); pair.second += $E;"},
    {ALONE, 0, 3, "out[item] += $E;"},
    {ALONE, 0, 2, "out[2u * items - 1u - item] = $E;"},
    {ALONE, 0, 2, "out[2u * items + item * 3u + $E % 3u] = $E;"},
    {ALONE, 0, 1, "out[2u * items + item * 3u + 1u] ^= $E;"},
    {ALONE, 0, 2, "{ const two t = {$E, $E, real}; ((two *)(out + 2u * items))[item] = t; }"},
    {ALONE, 0, 1,
     "{ const uint16_t v = (uint16_t)$E; uint16_t *const p = (uint16_t *)(out + 11u * items + item); p[0] = "
     "v, p[1] = narrow; }"},
    {ALONE, 0, 1,
     "{ const uint32_t v = $E; uint8_t *const p = (uint8_t *)(out + 11u * items + item); for (int n = 0; n < "
     "4; n++) p[n] = (uint8_t)(v >> n); }"},
    {ALONE, 0, 2, "out[gw_min(item, items - 1u) + ($C ? 0u : 6u * items)] -= $E;"},
    {ALONE, 0, 1, "((uint8_t *)(out + 5u * items))[item] = (uint8_t)$E;"},
    {ALONE, 0, 1, "*($C ? out + item : out + 6u * items + item) += $E;"},
    {ALONE, 0, 1, "gw_atomic_add(&job.counters[$E % 32u], $E);"},
    {ALONE, 0, 1, "gw_atomic_add(&out[6u * items + item], $E);"},
    {ALONE, 0, 1, "gw_atomic_add(&job.counters[gw_min(local_x + ($U & 4u), 31u)], $E);"},
    {ALONE, 0, 1, "gw_atomic_max(&job.counters[32], $E);"},
    {ALONE, 0, 1, "$v += gw_atomic_cas(&out[item], $v, $E);"},
    {ALONE, 0, 1, "gw_atomic_xor(&job.counters[33], gw_atomic_add(&job.counters[34], 3u) * 0x9e3779b9u);"},
    {ALONE, STRIDES, 25,
     "{ const $T *const p = (const $T *)$s; for (int n = 0; n < $c; n++) $v = $v * 3u + fold(p[n]); }"},
    {ALONE, STRIDES, 25,
     "{ $T *const p = ($T *)$r; const uint32_t v = $E; for (int n = 0; n < $c; n++) p[n] = ($T)(v + n * $v); "
     "}"},
    {ALONE, STRIDES, 40,
     "{ const $T *const from = (const $T *)$s + $U % 2u; $T *const to = ($T *)$r + $U % 2u; "
     "for (int n = 0; n < $c; n++) to[n] = ($T)(fold(from[n]) * 5u + $v); }"},
    {ALONE, STRIDES, 20,
     "{ const uint32_t *const from = $s; uint32_t *const to = $r + $U % 20u; "
     "for (int n = 0, end = (int)($U % 25u); n < end; n++) { if ($C) $v ^= n; *to += from[n]; } }"},
    {ALONE, STRIDES, 20,
     "{ const $T *const p = (const $T *)(in + INPUT_WORDS - (item & 15u) * 2u * (job.knob % 50u)) - 90; "
     "for (size_t n = $U % 91u; n < 90u; n++) a = a * 7u + fold(p[n]); }"},
    {ALONE, STRIDES, 15,
     "{ const uint32_t *const p = $s; uint32_t *const q = $r; $v += p[3]; q[1] = a; b ^= p[0]; q[0] = b; "
     "c += p[1] + ((const uint8_t *)p)[9]; ((uint16_t *)q)[5] = (uint16_t)c; q[3] = p[2]; ((uint16_t *)q)[4] "
     "= narrow; }"},
    {ALONE, STRIDES, 10,
     "{ const record r = stir(*(const record *)$s, $E); ((record *)$r)->inner.first = digest(r); }"},
    {ALONE, STRIDES, 10,
     "{ $T *const p = ($T *)(out + 2u * items) + item * 3u; if (sizeof *p == 4u) p[2] = ($T)$E, p[0] = "
     "($T)a, p[1] = ($T)b; }"},
    {ALONE, STRIDES | READS_SHARED, 30,
     "for (int n = 0; n < $c; n++) $v += tile[(rank * $n + $v % 2u) % size] * n;"},
    {ALONE, STRIDES, 15, "for (uint32_t n = $E % 40u; n % 8u; n++) $v += in[in[n + $v % 9u] % INPUT_WORDS];"},
    {ALONE, WRITES_SHARED, 12, "tile[rank] = $E;"},
    {ALONE, WRITES_SHARED, 3, "tile[gw_min(rank, size - 1u)] ^= $E;"},
    {ALONE, WRITES_SHARED, 6, "extra[size - 1u - rank] += $E;"},
    {ALONE, READS_SHARED, 10, "$v += tile[$R % size];"},
    {ALONE, READS_SHARED, 8, "if (rank >= $n) $v ^= tile[rank - 1u] + extra[rank];"},
    {ALONE, READS_SHARED, 4, "$v += extra[$U % size];"},
    {ALONE, NESTS, 8, "if ($C) $D"},
    {ALONE, NESTS, 6, "if ($C) $D else $D"},
    {ALONE, NESTS, 4, "if ($U & 1u) $B else $B"},
    {ALONE, NESTS, 2, "switch ($E % 5u) { case 0: $D case 1: $D break; case 3: break; default: $D }"},
    {ALONE, NESTS, 4, "for ($K = 0; $K < 5u && $K < $E % 6u; $K++) $L"},
    {ALONE, NESTS, 3, "for ($K = 0; $K < job.knob % 4u; $K++) $L"},
    {ALONE, NESTS, 2, "for ($K = x; $K < 90u; $K += 37u) $L"},
    {ALONE, NESTS, 5, "for ($K = x; $K < width * 3u + $U % 300u && $K < width * 5u; $K += width) $L"},
    {ALONE, NESTS, 3,
     "for ($K = item; $K < items * 3u - ($U & items - 1u); $K += items) { $v += in[$K % INPUT_WORDS]; $L }"},
    {ALONE, 0, 2,
     "for (uint32_t n = item; n < INPUT_WORDS / 4u; n += gw_global_size(0) * height) $v = $v * 3u + in[n];"},
    {ALONE, NESTS, 2, "$K = 0; do $L while (++$K < 4u && $C);"},
    {ALONE, NESTS, 2, "$J"},
    {ALONE, NESTS, 1, "$K = 0; if ($C) goto $l; do { $D $l:; $D } while (++$K < 3u);"},
    {ALONE, IN_LOOP, 8, "if ($C) break;"},
    {ALONE, IN_LOOP, 5, "if ($C) continue;"},
    {ALONE, IN_LOOP, 2, "if ($U % 3u == 0u) break;"},
    {ALONE, IN_LOOP, 3, "if ($C) { $v ^= $E; break; }"},
    {ALONE, HAS_LABEL, 8, "if ($C) goto $g;"},
    {ALONE, MAY_RETURN, 3, "if ($C && ($E & 3u) == 0u) { out[item] = $E; return; }"},
    {ALONE, MAY_RETURN, 1, "if (x >= 40u + $n) return;"},
    {GROUP, 0, 8, "gw_barrier();"},
    {GROUP, 0, 3, "uniform = uniform * 5u + $U;"},
    {GROUP, NESTS, 10, "$X"},
    {GROUP, NESTS, 8, "for ($K = 0; $K < job.knob % 3u + 1u; $K++) $G"},
    {GROUP, NESTS, 3, "for ($K = a & job.zero; $K < 2u; $K++) $G"},
    {GROUP, IN_GROUP_LOOP, 4, "if ($U % 3u == 0u) break;"},
    {GROUP, IN_GROUP_LOOP, 4, "if ($U % 3u == 0u) continue;"},
    {GROUP, HAS_COLLECTIVES, 2, "$v = gw_reduce(gw_this_group(), $E, GW_ADD);"},
    {GROUP, HAS_COLLECTIVES, 1, "$v = gw_scan_exclusive(gw_this_group(), $E, GW_MAX);"},
    {SUBGROUP, HAS_COLLECTIVES | NESTS, 5, "if ($S & 1u) $W"},
    {SUBGROUP, HAS_COLLECTIVES, 4, "$v = gw_shuffle(gw_this_subgroup(), $E, $E % 99u);"},
    {SUBGROUP, HAS_COLLECTIVES, 3, "$v += gw_shuffle_down(gw_fixed_size_group(8), $E, 3);"},
    {SUBGROUP, HAS_COLLECTIVES, 3, "wide ^= gw_ballot(gw_this_subgroup(), $C);"},
    {SUBGROUP, HAS_COLLECTIVES, 2, "$v = gw_broadcast(gw_this_subgroup(), $E, $U % 99u);"},
    {SUBGROUP, HAS_COLLECTIVES, 2, "real = gw_reduce(gw_this_subgroup(), real, GW_ADD) / 64.0f;"},
    {SUBGROUP, HAS_COLLECTIVES, 2,
     "if (rank / 4u % 3u) $v = gw_scan_inclusive(gw_fixed_size_group(4), $E, GW_XOR);"},
    {SUBGROUP, HAS_COLLECTIVES, 2,
     "{ const bool side = $C; const gw_group set = gw_ballot_group(side); if (side) $v = gw_reduce(set, $E, "
     "GW_MIN); }"},

    {ALONE, RISKS, 60, "if ($?) $v += fold($!);"},
    {ALONE, RISKS, 60, "if ($?) out[item] ^= fold($!);"},
    {ALONE, RISKS, 20, "wide += $? ? (uint64_t)$! : $n;"},
    {ALONE, RISKS, 140, "if ($N) out[item] += $n;"},
    {ALONE, RISKS, 140, "if ($N) out[item] += $v; else out[6u * items + item] += $n;"},
    {ALONE, RISKS | NESTS, 20, "if ($N) $D else $D"},
    {ALONE, RISKS | NESTS, 10, "if ($?) { wide ^= (uint64_t)$!; $D }"},
    {ALONE, RISKS | IN_LOOP, 40, "if (!($?)) break; $v ^= fold($!);"},
    {ALONE, RISKS | MAY_RETURN, 20, "if (!($?)) return; out[item] += fold($!);"},
    {ALONE, RISKS, 8, "for ($T n = ($T)($H - ($I & 7)); n < $>; n++) wide = wide * 3u + (uint64_t)n;"},
    {ALONE, RISKS, 8, "for ($T n = ($T)($< + ($I & 7)); n > $<; n--) if ($N) $v += fold(n - 1);"},
    {ALONE, RISKS, 8,
     "for (int n = i; n < (int)gap * 9; n += (int)gw_global_size(0)) if (n) wide += $V % n;"},
    {ALONE, RISKS, 5,
     "if ($?) gw_atomic_add((unsigned long long *)&job.counters[36], (unsigned long long)$!);"},
    {SUBGROUP, RISKS | HAS_COLLECTIVES, 30, "wide ^= gw_ballot(gw_this_subgroup(), $N);"},
    {GROUP, RISKS, 15, "{ const uint32_t kept = $? ? fold($!) : 1u; gw_barrier(); $v += kept; }"},

    {ALONE, AGGREGATES, 14, "given = stir(given, $E); $v += digest(given);"},
    {ALONE, AGGREGATES, 10, "$v ^= stir(given, $E).halves[$E % 3u];"},
    {ALONE, AGGREGATES, 10, "given.halves[$E % 3u] ^= (uint16_t)$E; $v += digest(given);"},
    {ALONE, AGGREGATES, 10, "$v += given.halves[$E % 3u] + (uint32_t)given.tiny;"},
    {ALONE, AGGREGATES, 10, "pair = $C ? given.inner : swap(pair);"},
    {ALONE, AGGREGATES, 8,
     "{ record both[2] = {given, given}; both[$E & 1u].inner = pair; $v += digest(both[$E & 1u]); }"},
    {ALONE, AGGREGATES, 8,
     "{ two *const mine = (two *)(out + 2u * items) + item; const two was = *mine; *mine = swap(pair); if "
     "($C) pair.first += was.second; }"},
    {ALONE, AGGREGATES, 10, "wide += (uint64_t)((const $T *)in)[$R % 2048u];"},
    {ALONE, AGGREGATES, 10, "(($T *)own)[$E % (sizeof own / sizeof($T))] = $V;"},
    {ALONE, AGGREGATES, 10, "wide ^= (uint64_t)((const $T *)own)[$E % (sizeof own / sizeof($T))];"},
    {ALONE, AGGREGATES, 6, "((uint8_t *)&wide)[$E % 8u] = (uint8_t)$E;"},
    {ALONE, AGGREGATES, 6, "$v ^= *(const uint32_t *)&real + ((const uint16_t *)&pair)[$E % 4u];"},
    {ALONE, AGGREGATES, 8,
     "{ const gw_uint4 quad = ((const gw_uint4 *)in)[$R % 1024u]; $v += quad.x ^ quad.w; }"},
    {ALONE, AGGREGATES, 6, "$v += *(const uint32_t *)((uintptr_t)in + $R % INPUT_WORDS * sizeof *in);"},
    {ALONE, AGGREGATES, 6,
     "{ const uint32_t *p = in + $R % 99u; while (p < in + 103 && *p & 3u) p++; $v += (uint32_t)(p - in); }"},
    {ALONE, AGGREGATES, 8,
     "{ const uint32_t *const p = $C ? own + $E % 6u : $C ? in + x % 64u : NULL; if (p) $v += *p; }"},
    {ALONE, AGGREGATES, 8, "exchange(&$v, $C ? &own[$E % 6u] : &out[item]);"},
    {ALONE, AGGREGATES, 10, "$v = ranked($E, $E, $E);"},
    {ALONE, AGGREGATES, 12, "$v += digit($E, $E) + digit($v, $R) * 32u;"},
    {ALONE, AGGREGATES | NESTS, 30,
     "{ $T inner[3] = {$V, $V}; inner[$E % 3u] = $V; $B wide += (uint64_t)inner[$E % 3u]; }"},
    {ALONE, AGGREGATES, 10,
     "{ $T grid[2][3] = {{$V}, {1, $V}}; grid[$R & 1u][$E % 3u] ^= $V; $v += fold(grid[$E & 1u][$R % 3u]); "
     "}"},
    {ALONE, AGGREGATES | WRITES_SHARED, 20, "((uint8_t *)(tile + rank))[$E % 4u] = (uint8_t)$E;"},
    {ALONE, AGGREGATES | READS_SHARED, 20, "$v += ((const uint16_t *)extra)[$R % (size * 2u)];"},

    {ALONE, MAY_WAIT, 30,
     "if (leads) { $a gw_fence(GW_SCOPE_DEVICE); job.counters[LOCKED_SUM] += $E; "
     "gw_atomic_store_release(&job.counters[LOCK], 0u); }"},
    {ALONE, MAY_WAIT | NESTS, 15,
     "if (leads) { $a gw_fence(GW_SCOPE_DEVICE); job.counters[LOCKED_SUM] += $E; $O "
     "gw_fence(GW_SCOPE_DEVICE); gw_atomic_exchange(&job.counters[LOCK], 0u); }"},
    {ALONE, MAY_WAIT, 10,
     "for (bool done = !leads; !done;) if (gw_atomic_cas(&job.counters[LOCK], 0u, 1u) == 0u) { "
     "gw_fence(GW_SCOPE_DEVICE); job.counters[LOCKED_SUM] += $E; "
     "gw_atomic_store_release(&job.counters[LOCK], 0u); done = true; }"},
    {ALONE, MAY_WAIT | NESTS, 25, "{ " TAKE_TICKET "$Q " SERVE_TICKET " }"},
    {ALONE, MAY_WAIT, 30,
     "{ " TAKE_TICKET "for (size_t n = gw_global_id(0); n < width * 2u + $U % width; n += gw_global_size(0)) "
     "$v += in[n % INPUT_WORDS]; " SERVE_TICKET " }"},

    {ALONE, IS_CUDA, 6, "$v = min($E, $E) + __umulhi($E, $E) + (uint32_t)__clz((int)$E);"},
    {ALONE, IS_CUDA, 4,
     "{ const auto add = [&](auto step) { $v += fold(step); }; add($V); if ($C) add($E); }"},
    {ALONE, IS_CUDA, 4, "{ uint32_t &either = $C ? $v : own[$E % 6u]; either ^= $E; }"},
    {ALONE, IS_CUDA, 2, "for (uint32_t &word : own) word += $v;"},
    {ALONE, IS_CUDA, 2, "atomicInc(&job.counters[35], 1000u);"},
    {GROUP, IS_CUDA | HAS_COLLECTIVES, 8, "$v += (uint32_t)__syncthreads_count($C);"},
    {SUBGROUP, IS_CUDA | HAS_COLLECTIVES, 8, "$v ^= __ballot_sync(~0u, $C);"},
    {SUBGROUP, IS_CUDA | HAS_COLLECTIVES, 8,
     "{ const uint32_t next = __shfl_down_sync(~0u, $E, 3); if (rank + 3u < size) $v += next; }"},
};

/* ---- Kernels ---- */

static const char *const group_sizes[] = {"64",   "256",   "256",     "96",    "33",      "100",
                                          "1",    "7",     "16, 16",  "8, 8",  "32, 3",   "5, 7",
                                          "6, 3", "16, 3", "4, 4, 4", "1, 40", "24, 2, 2"};
static const char *const row_sizes[] = {NULL, "256", "64", "7"};
/* Where a group is less than one vector, its ids are constants and some lanes hold no item. */
static const char *const ragged_sizes[] = {"3", "6", "12", "13", "20", "24", "27", "31", "48"};

static const char opening[] =
    "(generated_job job, uint8_t gap, record given)\n{\n"
    "#pragma clang fp contract(off)\n"
    "const uint32_t *const in = job.in;\nuint32_t *const out = job.out;\n"
    "const uint32_t x = gw_group_id(0) * gw_full_group_size(0) + gw_local_id(0);\n"
    "const uint32_t width = (uint32_t)gw_global_size(0);\nconst int i = (int)gw_global_id(0);\n";

/* A kernel with the second never asks about y, and is laid out differently for that. */
static const char *const grid_facts[] = {
    "const uint32_t y = (uint32_t)gw_global_id(1), height = (uint32_t)gw_global_size(1);\n"
    "const uint32_t local_y = gw_local_id(1), local_z = gw_local_id(2);\n"
    "const uint32_t items = width * height * (uint32_t)gw_global_size(2);\n"
    "const uint32_t item = ((uint32_t)gw_global_id(2) * height + y) * width + x;\n",
    "const uint32_t y = x / 16u, height = 1, local_y = 0, local_z = 0, items = width, item = x;\n"};

static const char private_data[] =
    "uint32_t a = in[item % INPUT_WORDS], b = x, c = job.knob, uniform = 1, walker = x;\n"
    "uint32_t k0 = 0, k1 = 0, k2 = 0, k3 = 0;\n"
    "GW_ALIGN(8) uint32_t own[6] = {1, 2, 3, 4, 5, 6};\n"
    "union { uint32_t words[2]; uint8_t bytes[8]; } mixed = {{a, b}};\n"
    "uint64_t wide = a;\nuint8_t narrow = 0;\nbool flag = false;\nfloat real = 1.0f;\ndouble precise = 2.0;\n"
    "two pair = {a, b, 0.5f};\n";

static const char shared_arrays[] =
    "GW_SHARED uint32_t tile[SHARED_WORDS];\nuint32_t *const extra = (uint32_t *)gw_dynamic_shared();\n"
    "tile[rank] = a;\nextra[rank] = b;\n";

/* A kernel with the second cannot tell its groups apart along x. */
static const char *const group_facts[] = {
    "const uint32_t rank = gw_rank(gw_this_group()), size = gw_size(gw_this_group());\n"
    "const uint32_t group = (uint32_t)gw_index_in_parent(gw_this_group());\n"
    "const uint32_t group_x = gw_group_id(0), extent_x = gw_group_size(0), local_x = gw_local_id(0);\n",
    "const uint32_t rank = item & 255u, size = 256u, group = gw_group_id(1) + gw_group_size(1);\n"
    "const uint32_t group_x = gw_group_id(2), extent_x = gw_full_group_size(0), local_x = x % $x;\n"};

/* Each picks one item of a group, as no item may wait for another of its own. */
static const char *const leaders[] = {"(int)x % (int)$x == 0 && local_y + local_z == 0",
                                      "gw_global_id(0) % $x == 0 && local_y + local_z == 0",
                                      "x % $x == $x - 1u && local_y == gw_group_size(1) - 1u && local_z == 0",
                                      "gw_local_id(0) + local_y + local_z == 0"};

static const char epilogue[] =
    "out[7u * items + item] = a ^ b * 3u ^ c * 5u ^ walker * 7u ^ uniform;\n"
    "out[8u * items + item] = (uint32_t)(wide ^ wide >> 32) + narrow + flag + k0 + k1 * 8u + k2 * 64u + k3 * "
    "512u;\n"
    "((float *)out)[9u * items + item] = real + (float)precise + pair.third;\n"
    "out[10u * items + item] = own[0] ^ own[3] * 3u ^ own[5] * 5u ^ mixed.words[1] ^ pair.first ^ "
    "pair.second * 3u;\n"
    "}\n";

/* What a .cu file says instead. */
static const struct {
    const char *gridwork, *cuda;
} cuda_words[] = {
    {"GW_KERNEL", "__global__"},
    {"GW_SHARED", "__shared__"},
    {"GW_ALIGN", "__align__"},
    {"uint32_t *const extra = (uint32_t *)gw_dynamic_shared()", "extern __shared__ uint32_t extra[]"},
    {"gw_global_id(0)", "(blockIdx.x * blockDim.x + threadIdx.x)"},
    {"gw_global_id(1)", "(blockIdx.y * blockDim.y + threadIdx.y)"},
    {"gw_local_id(0)", "threadIdx.x"},
    {"gw_local_id(1)", "threadIdx.y"},
    {"gw_local_id(2)", "threadIdx.z"},
    {"gw_group_id(0)", "blockIdx.x"},
    {"gw_group_id(1)", "blockIdx.y"},
    {"gw_full_group_size(0)", "blockDim.x"},
    {"gw_barrier", "__syncthreads"},
    {"gw_fence(GW_SCOPE_DEVICE)", "__threadfence()"},
    {"gw_atomic_add", "atomicAdd"},
    {"gw_atomic_max", "atomicMax"},
    {"gw_atomic_or", "atomicOr"},
    {"gw_atomic_xor", "atomicXor"},
    {"gw_atomic_cas", "atomicCAS"},
    {"gw_atomic_exchange", "atomicExch"},
    {"gw_popcount", "(uint32_t)__popc"},
    {"gw_bits_to_float", "__uint_as_float"},
    {"gw_uint4", "uint4"}};

#endif
