/* The timing pass. */
#ifndef GW_COMPARE_MEASURE_H
#define GW_COMPARE_MEASURE_H

#include "program.h"
#include "results.h"

/* Runs the program on each column's device in turn, `runs` times over, and fills the columns in. A device
 * gets no further run once one has failed. */
void measure(const program *user, column *columns, size_t column_count, size_t runs);

#endif
