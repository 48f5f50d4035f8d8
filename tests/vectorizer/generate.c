/* generate_kernels FIRST_SEED COUNT FILE writes random kernels whose results the language fixes to the bit:
 * they have no races, no overflow of signed integers, no NaNs and no contraction. Each is grown from the
 * templates below, in which a $ and a letter stand for something to grow in turn. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Who is sure to be running together. */
typedef enum company { GROUP, SUBGROUP, ALONE } company;

/* What a statement needs of its kernel and its place. */
enum {
    MAY_RETURN = 1,      /* a kernel has either early returns */
    HAS_COLLECTIVES = 2, /* or collectives, which need every member */
    WRITES_SHARED = 4,
    READS_SHARED = 8,
    IN_LOOP = 16,       /* whose trips may differ from item to item */
    IN_GROUP_LOOP = 32, /* whose body this is */
    HAS_LABEL = 64,
    NESTS = 128
};

enum { MAX_NESTING = 4, MAX_EXPRESSION_DEPTH = 3 };

typedef struct scope {
    company company;
    unsigned facts;
    unsigned nesting;
    unsigned label, entry_label;
    int expression_depth;
} scope;

typedef struct statement {
    company needs_company;
    unsigned needs;
    unsigned weight;
    const char *text;
} statement;

static FILE *file;
static unsigned statements_left, label_count;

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
                                             "(uint32_t)gw_max((int)$R - 3, 0)",
                                             "($R & ((1u << $U % 12u) - 1u))",
                                             "($C ? $R : $R)"};

static const char *const leaves[] = {
    "$v", "$v", "$v", "$R", "$U", "$k", "$n", "(uint32_t)(wide >> 20)", "narrow", "(uint32_t)flag"};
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
                                          "mixed.bytes[$E % 8u]",
                                          "swap(pair).first"};
static const char *const conditions[] = {
    "$E < $E",  "($E & 1u)",   "($E % 5u == 0u)",   "$R < $U % 200u", "$R >= $n",
    "$R == $n", "$R != $R",    "(int)$R < (int)$R", "i < (int)$n",    "(size_t)$R + 5u > $U % 99u",
    "y < $n",   "(y & 1u)",    "($C && $C)",        "($C || $C)",     "!($C)",
    "flag",     "real > 9.0f", "(($C) != ($C))"};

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
    {ALONE, 0, 1, "gw_atomic_max(&job.counters[32], $E);"},
    {ALONE, 0, 1, "$v += gw_atomic_cas(&out[item], $v, $E);"},
    {ALONE, 0, 1, "gw_atomic_xor(&job.counters[33], gw_atomic_add(&job.counters[34], 3u) * 0x9e3779b9u);"},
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
};

static const char *const group_sizes[] = {"64",    "256",  "96",    "33",      "7",     "16, 16",  "8, 8",
                                          "32, 3", "5, 7", "16, 3", "4, 4, 4", "1, 40", "24, 2, 2"};

static const char preamble[] =
    "#include \"generated.h\"\n"
    "#include <gridwork/kernel.h>\n"
    "#ifdef __clang__\n#pragma clang fp contract(off)\n#endif\n"
    "typedef struct two { uint32_t first, second; float third; } two;\n"
    "GW_CONSTANT uint32_t table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    "GW_FUNC two swap(two t) { const two r = {t.second, t.first, -t.third}; return r; }\n"
    "GW_FUNC uint32_t guarded(const uint32_t *in, uint32_t i) { return i < INPUT_WORDS ? in[i] : 9u; }\n"
    "GW_FUNC uint32_t guarded_signed(const uint32_t *in, int i) { return i >= -9 && i < 500 ? (in + 9)[i] : "
    "8u; }\n";

static const char prologue[] =
    "(generated_job job)\n{\n"
    "const uint32_t *const in = job.in;\nuint32_t *const out = job.out;\n"
    "const uint32_t x = gw_group_id(0) * gw_full_group_size(0) + gw_local_id(0), y = "
    "(uint32_t)gw_global_id(1);\n"
    "const int i = (int)gw_global_id(0);\n"
    "const uint32_t width = (uint32_t)gw_global_size(0), height = (uint32_t)gw_global_size(1);\n"
    "const uint32_t items = width * height * (uint32_t)gw_global_size(2);\n"
    "const uint32_t item = ((uint32_t)gw_global_id(2) * height + y) * width + x;\n"
    "uint32_t a = in[item % INPUT_WORDS], b = x, c = job.knob, uniform = 1, walker = x, k0 = 0, k1 = 0, k2 = "
    "0, k3 = 0;\n"
    "uint32_t own[6] = {1, 2, 3, 4, 5, 6};\n"
    "union { uint32_t words[2]; uint8_t bytes[8]; } mixed = {{a, b}};\n"
    "uint64_t wide = a;\nuint8_t narrow = 0;\nbool flag = false;\nfloat real = 1.0f;\ndouble precise = 2.0;\n"
    "two pair = {a, b, 0.5f};\n"
    "GW_SHARED uint32_t tile[SHARED_WORDS];\nuint32_t *const extra = (uint32_t *)gw_dynamic_shared();\n";

/* A kernel with the second cannot tell its groups apart along x. */
static const char *const group_facts[] = {
    "const uint32_t rank = gw_rank(gw_this_group()), size = gw_size(gw_this_group());\n"
    "const uint32_t group = (uint32_t)gw_index_in_parent(gw_this_group());\n"
    "const uint32_t group_x = gw_group_id(0), extent_x = gw_group_size(0), local_x = gw_local_id(0);\n",
    "const uint32_t rank = item & 255u, size = 256u, group = gw_group_id(1);\n"
    "const uint32_t group_x = gw_group_id(2), extent_x = gw_group_size(1), local_x = x + gw_local_id(1);\n"};

static const char epilogue[] =
    "out[7u * items + item] = a ^ b * 3u ^ c * 5u ^ walker * 7u ^ uniform;\n"
    "out[8u * items + item] = (uint32_t)(wide ^ wide >> 32) + narrow + flag + k0 + k1 * 8u + k2 * 64u + k3 * "
    "512u;\n"
    "((float *)out)[9u * items + item] = real + (float)precise + pair.third;\n"
    "out[10u * items + item] = own[0] ^ own[3] * 3u ^ own[5] * 5u ^ mixed.words[1] ^ pair.first ^ "
    "pair.second * 3u;\n"
    "}\n";

static unsigned below(size_t count)
{
    return (unsigned)((size_t)lrand48() / 256 % count);
}

#define ANY_OF(table) ((table)[below(COUNT_OF(table))])

static void grow(const char *text, scope s);

static bool is_allowed(const statement *candidate, scope s)
{
    const unsigned facts = s.facts | (s.nesting < MAX_NESTING && statements_left > 0 ? NESTS : 0);
    return s.company <= candidate->needs_company && (candidate->needs & ~facts) == 0;
}

static void grow_statement(scope s)
{
    const statement *chosen = statements;
    unsigned total = 0;
    for (const statement *candidate = statements; candidate < statements + COUNT_OF(statements);
         candidate++) {
        if (!is_allowed(candidate, s)) continue;
        total += candidate->weight;
        if (below(total) < candidate->weight) chosen = candidate;
    }
    if (statements_left > 0) statements_left--;
    s.entry_label = ++label_count;
    grow(chosen->text, s);
    fputc('\n', file);
}

static void grow_block(scope s, company least, unsigned gained, unsigned lost)
{
    if (least > s.company) s.company = least;
    s.facts = (s.facts & ~lost) | gained;
    s.nesting++;
    fputs("{\n", file);
    for (unsigned count = 1 + below(3); count > 0; count--) grow_statement(s);
    fputs("}", file);
}

/* Items write their own shared words, then read anyone's. */
static void grow_exchange(scope s)
{
    const unsigned lost = WRITES_SHARED | READS_SHARED | IN_GROUP_LOOP;
    fputs("gw_barrier();\n", file);
    grow_block(s, GROUP, WRITES_SHARED, lost);
    fputs("gw_barrier();\n", file);
    grow_block(s, GROUP, READS_SHARED, lost);
    fputs("gw_barrier();", file);
}

/* The first few of a table do not recurse. */
static void grow_value(const char *const *table, size_t count, size_t simple_count, scope s)
{
    s.expression_depth++;
    grow(table[below(s.expression_depth > MAX_EXPRESSION_DEPTH ? simple_count : count)], s);
}

static void grow_symbol(char symbol, scope s)
{
    const bool is_leaf = s.expression_depth >= MAX_EXPRESSION_DEPTH - 1 || below(3) == 0;
    switch (symbol) {
    case 'v': fputs(ANY_OF(variables), file); break;
    case 'n': fputs(ANY_OF(constants), file); break;
    case 'w': fputs(ANY_OF(wrap_points), file); break;
    case 'k': fprintf(file, "k%u", below(MAX_NESTING)); break;
    case 'K': fprintf(file, "k%u", s.nesting); break;
    case 'l': fprintf(file, "label%u", s.entry_label); break;
    case 'g': fprintf(file, "label%u", s.label); break;
    case 'U': grow_value(group_values, COUNT_OF(group_values), 3, s); break;
    case 'S': grow(ANY_OF(subgroup_values), s); break;
    case 'R': grow_value(regular_values, COUNT_OF(regular_values), 10, s); break;
    case 'C': grow_value(conditions, COUNT_OF(conditions), 12, s); break;
    case 'E': is_leaf ? grow(ANY_OF(leaves), s) : grow_value(expressions, COUNT_OF(expressions), 1, s); break;
    case 'B': grow_block(s, GROUP, 0, 0); break;
    case 'W': grow_block(s, SUBGROUP, 0, 0); break;
    case 'D': grow_block(s, ALONE, 0, 0); break;
    case 'L': grow_block(s, ALONE, IN_LOOP, 0); break;
    case 'G': grow_block(s, GROUP, IN_GROUP_LOOP, 0); break;
    case 'X': grow_exchange(s); break;
    default:
        s.label = s.entry_label;
        grow_block(s, ALONE, HAS_LABEL, 0);
        fprintf(file, " if (job.zero) goto label%u; label%u:;", s.label, s.label);
    }
}

static void grow(const char *text, scope s)
{
    for (; *text; text++) {
        if (*text == '$')
            grow_symbol(*++text, s);
        else
            fputc(*text, file);
    }
}

static void write_kernel(uint64_t seed)
{
    static const unsigned kinds[] = {0, 0, MAY_RETURN, MAY_RETURN, HAS_COLLECTIVES};
    srand48((long)(seed * 0x9e3779b1u));
    label_count = 0;
    scope top = {.facts = ANY_OF(kinds)};
    static const company companies[] = {GROUP, GROUP, GROUP, GROUP, SUBGROUP, ALONE};
    top.company = ANY_OF(companies);
    fputs("\nGW_KERNEL ", file);
    if (below(3)) fprintf(file, "GW_GROUP_SIZE(%s) ", ANY_OF(group_sizes));
    fprintf(file, "void seed_%llu%s%s", (unsigned long long)seed, prologue,
            group_facts[top.company == ALONE]);
    if (top.company == GROUP) fputs("tile[rank] = a;\nextra[rank] = b;\n", file);
    for (statements_left = 4 + below(10); statements_left > 0;) grow_statement(top);
    fputs(epilogue, file);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: generate_kernels FIRST_SEED COUNT FILE\n", stderr);
        return EXIT_FAILURE;
    }
    file = fopen(argv[3], "w");
    if (!file) {
        perror(argv[3]);
        return EXIT_FAILURE;
    }
    const uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    fputs(preamble, file);
    for (uint64_t seed = first; seed < first + count; seed++) write_kernel(seed);
    return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
