/* Describes the values in a kernel's arguments, and those that they point to, as gw_value tables. The scan
 * gives the members' names, and the compiler the rest. */
#ifndef GWCC_VALUES_H
#define GWCC_VALUES_H

#include "c/scan.h"
#include "object.h"

/* Fills in the shape of the argument's values, and writes C that defines `table` with their figures.
 * `expression` has the argument's type. */
void write_value_probe(FILE *out, const scan *file, argument *described, const char *expression,
                       const char *table);
/* What a gw_value does not say. */
typedef struct value_shape {
    size_t dimensions;     /* of an array */
    bool is_system_struct; /* or union; Gridwork's do not count */
} value_shape;

/* Fills in only the names and parts of the argument's values, and the kinds that are no numbers. Gives a
 * shape for each. */
const value_shape *describe_shapes(const scan *file, argument *described);
void read_values(const object *probe, argument *described, const char *table);

#endif
