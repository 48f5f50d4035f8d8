/* The kernels to build: each plain one, and each instance of a template that the file names. */
#ifndef GWCC_PORT_INSTANCES_H
#define GWCC_PORT_INSTANCES_H

#include "port/outline.h"

typedef struct instance {
    const char *name;              /* of NAME_launch */
    const declaration *definition; /* of the kernel or its template */
    const declaration *request;    /* what asks for it; its `function` is valid in that scope */
    token_range function;          /* such as ns::sum<float, 256> */
    const token *function_name;    /* within that */
    const token *parameters;       /* the ( of types that pick an overload, or NULL */
} instance;

/* Warns of the templates and overloads that nothing names. */
instance *find_instances(const outline *file, size_t *count);
/* "sum_float_256" for ns::sum<float, 256>. */
const char *instance_name(token_range function);
/* What is inside the parentheses at `open`, without default values. */
const char *parameter_text(const token *open);

#endif
