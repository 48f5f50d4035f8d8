/* What the writer of a Fortran module shares with that of its types. */
#ifndef GWCC_OUTPUT_FORTRAN_H
#define GWCC_OUTPUT_FORTRAN_H

#include "model.h"

enum { MAX_FORTRAN_NAME = 63 };

/* Adds to `scope`, and gives, the nearest name to `wanted` that Fortran takes and that is not yet there. */
const char *claim_name(string_list *scope, const char *wanted, size_t max_length);

typedef struct derived_type {
    const char *c_name, *components; /* together they tell one from another */
    const char *name;
    uint64_t alignment; /* in Fortran */
} derived_type;

typedef struct fortran_types {
    string_list *scope;
    const char *prefix, *suffix; /* for the names of those that depend on GW_TYPES */
    derived_type *items;         /* each comes after those that it uses */
    size_t count;
} fortran_types;

typedef struct fortran_type {
    const char *declared; /* "real(c_float)" */
    const char *derived;  /* the name, where it is one of fortran_types; else NULL */
    uint64_t alignment;
} fortran_type;

/* That of one element of a->values[index]. Adds any derived types that it needs. */
fortran_type type_in_fortran(fortran_types *types, const argument *a, size_t index);

/* One statement, continued on as many lines as it needs. It is broken at spaces, of which one after
 * a parenthesis does not show. */
char *statement(int depth, const char *text);

#endif
