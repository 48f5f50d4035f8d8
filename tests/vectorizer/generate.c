/* generate_kernels FIRST_SEED COUNT FILE writes random kernels whose results the language fixes to the bit:
 * in the items that run they have no races, nothing undefined and no contraction, and they store no NaN.
 * Lanes that are off, or hold no item, get no such care. A FILE that ends in .cu is written in CUDA's
 * spelling. */
#include "generate_templates.h"
#include "generated.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MAX_NESTING = 4, MAX_EXPRESSION_DEPTH = 3 };

typedef struct scope {
    company company;
    unsigned facts;
    unsigned nesting;
    unsigned label, entry_label;
    int expression_depth;
    const char *group_size; /* as declared, or NULL */
    const integer_type *type;
    uint64_t salt; /* the template's own: what must come out the same twice is drawn from it */
} scope;

static FILE *file;
static unsigned statements_left, label_count;
static uint64_t random_state;

/* SplitMix64, whose neighbouring states give unrelated numbers. */
static uint64_t draw(void)
{
    uint64_t bits = random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static unsigned below(size_t count)
{
    return (unsigned)(draw() % count);
}

#define ANY_OF(table) ((table)[below(COUNT_OF(table))])

static void grow(const char *text, scope s);

static void grow_with_new_type(const char *text, scope s)
{
    s.type = &ANY_OF(types);
    grow(text, s);
}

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
    grow_with_new_type(chosen->text, s);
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
    grow("gw_barrier();\n", s);
    grow_block(s, GROUP, WRITES_SHARED, lost);
    grow("gw_barrier();\n", s);
    grow_block(s, GROUP, READS_SHARED, lost);
    grow("gw_barrier();", s);
}

/* The first few of a table do not recurse. */
static void grow_value(const char *const *table, size_t count, size_t simple_count, scope s)
{
    s.expression_depth++;
    grow_with_new_type(table[below(s.expression_depth > MAX_EXPRESSION_DEPTH ? simple_count : count)], s);
}

static void grow_hazard(char part, scope s)
{
    const uint64_t resumed = random_state;
    random_state = s.salt;
    const hazard *const chosen = &ANY_OF(hazards);
    grow(part == '?' ? chosen->guard : part == '!' ? chosen->value : chosen->neighbour, s);
    random_state = resumed;
}

static void grow_symbol(char symbol, scope s)
{
    const unsigned unsealed = MAY_RETURN | IN_LOOP | IN_GROUP_LOOP | HAS_LABEL | MAY_WAIT;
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
    case 'Q': grow_block(s, GROUP, 0, unsealed); break;
    case 'O': grow_block(s, ALONE, 0, unsealed); break;
    case 'r': grow(ANY_OF(rows), s); break;
    case 's': grow(ANY_OF(sources), s); break;
    case 'c': grow(ANY_OF(counts), s); break;
    case 'a': grow(ANY_OF(acquisitions), s); break;
    case 'p': grow(ANY_OF(polls), s); break;
    case 'T': fputs(s.type->name, file); break;
    case '<': fputs(s.type->least, file); break;
    case '>': fputs(s.type->greatest, file); break;
    case 'b': fprintf(file, "%uu", s.type->bits); break;
    case 'I': grow(ANY_OF(ids), s); break;
    case 'A': grow(ANY_OF(small_values), s); break;
    case 'P': grow(ANY_OF(remainders), s); break;
    case 'H': grow(ANY_OF(high_values), s); break;
    case 'M': grow(ANY_OF(low_values), s); break;
    case 'Z': grow(ANY_OF(patterns), s); break;
    case 'V': grow(ANY_OF(typed_values), s); break;
    case 'F': grow(ANY_OF(reals), s); break;
    case 'N': grow_value(hazard_conditions, COUNT_OF(hazard_conditions), 1, s); break;
    case '?':
    case '!':
    case '~': grow_hazard(symbol, s); break;
    case 'x':
        if (s.group_size)
            fprintf(file, "%luu", strtoul(s.group_size, NULL, 10));
        else
            grow("gw_full_group_size(0)", s);
        break;
    case 'J':
        s.label = s.entry_label;
        grow_block(s, ALONE, HAS_LABEL, 0);
        fprintf(file, " if (job.zero) goto label%u; label%u:;", s.label, s.label);
        break;
    default: fprintf(stderr, "A template has the unknown symbol $%c\n", symbol); exit(EXIT_FAILURE);
    }
}

/* In a cooperative kernel, the barriers so far, and one more. */
static unsigned barrier_number;

/* Writes the start of `text` in the file's spelling, and returns how much of it that was. */
static size_t spell(const char *text, scope s)
{
    for (size_t i = 0; (s.facts & IS_CUDA) && i < COUNT_OF(cuda_words); i++) {
        const size_t length = strlen(cuda_words[i].gridwork);
        if (strncmp(text, cuda_words[i].gridwork, length) != 0) continue;
        fputs(cuda_words[i].cuda, file);
        return length;
    }
    static const char barrier[] = "gw_barrier()";
    const bool may_widen = barrier_number && strncmp(text, barrier, strlen(barrier)) == 0;
    if (may_widen && barrier_number++ % 3 != 0) {
        fputs("gw_sync(gw_this_grid())", file);
        return strlen(barrier);
    }
    fputc(*text, file);
    return 1;
}

static void grow(const char *text, scope s)
{
    s.salt = draw();
    while (*text) {
        if (*text != '$') {
            text += spell(text, s);
        } else if (text[1] >= '1' && text[1] <= '9') {
            const uint64_t resumed = random_state;
            random_state = s.salt + (uint64_t)text[1];
            grow_symbol(text[2], s);
            random_state = resumed;
            text += 3;
        } else {
            grow_symbol(text[1], s);
            text += 2;
        }
    }
}

static void write_kernel(uint64_t seed, unsigned spelling)
{
    static const unsigned kinds[] = {0, 0, MAY_RETURN, MAY_RETURN, HAS_COLLECTIVES};
    static const unsigned themes[] = {0,          0,          0,        RISKS,   RISKS,   RISKS,  RISKS,
                                      AGGREGATES, AGGREGATES, MAY_WAIT, STRIDES, STRIDES, STRIDES};
    static const company companies[] = {GROUP, GROUP, GROUP, SUBGROUP, SUBGROUP, ALONE};
    random_state = seed;
    label_count = 0;
    const unsigned theme = ANY_OF(themes);
    scope top = {.facts = spelling | theme | ANY_OF(kinds), .type = types};
    /* Waiting is at most risk where groups can be joined, as those of a flat kernel can. */
    top.company = theme == MAY_WAIT && below(3) ? ALONE : ANY_OF(companies);
    const bool is_single = theme == MAY_WAIT && below(3) == 0;
    if (theme == RISKS && below(2))
        top.group_size = ANY_OF(ragged_sizes);
    else if (theme == MAY_WAIT && !is_single && below(4))
        top.group_size = ANY_OF(row_sizes);
    else if (!is_single && below(3))
        top.group_size = ANY_OF(group_sizes);
    const bool is_flat = is_single || (!(top.group_size && strchr(top.group_size, ',')) && below(3));

    barrier_number = top.company == GROUP && theme != MAY_WAIT && !spelling && seed % 3 == 0;
    grow(barrier_number ? "\nGW_KERNEL GW_COOPERATIVE " : "\nGW_KERNEL ", top);
    if (top.group_size) fprintf(file, "GW_GROUP_SIZE(%s) ", top.group_size);
    fprintf(file, "void seed_%llu%s", (unsigned long long)seed,
            is_single ? SINGLE_SUFFIX
            : is_flat ? FLAT_SUFFIX
                      : "");
    grow(opening, top);
    grow(grid_facts[is_flat], top);
    grow(private_data, top);
    grow(group_facts[top.company == ALONE], top);
    if (top.company == GROUP) grow(shared_arrays, top);
    if (theme == MAY_WAIT) {
        fputs("const bool leads = ", file);
        grow(is_single ? "true" : ANY_OF(leaders), top);
        fputs(";\n", file);
    }
    /* The dearer a theme's statements are to compile, the fewer. */
    statements_left = theme == AGGREGATES ? 1 + below(4) : theme ? 4 + below(5) : 3 + below(7);
    while (statements_left > 0) grow_statement(top);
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
    const char *const extension = strrchr(argv[3], '.');
    const unsigned spelling = extension && strcmp(extension, ".cu") == 0 ? IS_CUDA : 0;
    fputs("#include \"generated_helpers.h\"\n", file);
    for (uint64_t seed = first; seed < first + count; seed++) write_kernel(seed, spelling);
    return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
