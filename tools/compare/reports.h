/* The results, for people and for programs. */
#ifndef GW_COMPARE_REPORTS_H
#define GW_COMPARE_REPORTS_H

#include "results.h"

/* Fields may be added within a version, but none changes or goes. */
#define RESULTS_FORMAT "gridwork-compare"
enum { RESULTS_VERSION = 1 };

void write_table(FILE *out, const results *all);
void write_json(FILE *out, const results *all);
void write_csv(FILE *out, const results *all);
void write_html(FILE *out, const results *all);

#endif
