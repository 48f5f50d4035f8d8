/* The rules of a kernel's attributes: which variants they make, and which limits make sense.
 * A combination picks one value for each GW_PARAM; those that pass GW_REQUIRE are the variants. */
#ifndef GWCC_VARIANTS_H
#define GWCC_VARIANTS_H

#include "c/scan.h"

typedef struct constant {
    int64_t is_integer_constant, value;
} constant;

/* Also checks all that can be checked of the attributes without their values. */
size_t count_combinations(const kernel *k);
/* The value of each GW_PARAM in this combination, then the values of the other attributes in order. */
token_range *combination_expressions(const kernel *k, size_t combination, size_t *count);
/* Adds a variant, given the values of combination_expressions, unless GW_REQUIRE drops it. */
void add_variant(kernel *k, const token_range *expressions, const constant *values);
void check_variant_count(const kernel *k);

#endif
