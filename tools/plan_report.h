/* Prints what `gridwork plan` found. */
#ifndef GW_TOOL_PLAN_REPORT_H
#define GW_TOOL_PLAN_REPORT_H

#include "kernel_file.h"

#include <gridwork/gridwork.h>

/* One kernel on one GPU. */
typedef struct plan_row {
    const char *gpu;           /* as the user named it */
    const char *target;        /* its architecture, or "portable" */
    const target_build *build; /* for "portable", a rejected one or NULL */
    const char *refusal;       /* NULL where the launch fits */
    bool is_invalid;           /* the launch is wrong for the kernel, and not just beyond a limit */
    bool has_plan;
    gw_launch nearest; /* after a refusal, where has_plan */
    gw_plan plan;      /* of the launch, or after a refusal of the nearest one */
} plan_row;

typedef struct kernel_report {
    const char *name;
    const plan_row *rows;
    size_t row_count;
} kernel_report;

static inline bool row_fits(const plan_row *row)
{
    return !row->refusal && !(row->build && row->build->outcome == REJECTED);
}

void print_plan_tables(const kernel_report *kernels, size_t count);
void print_plan_json(const char *file, const kernel_report *kernels, size_t count);

#endif
