/* Changes to an outline's tokens, which take effect as they are written out. */
#ifndef GWCC_PORT_EDITS_H
#define GWCC_PORT_EDITS_H

#include "port/outline.h"

/* What is written for one token. NULL parts change nothing. */
typedef struct edit {
    const char *before, *instead, *after;
    bool is_left_out;
} edit;

typedef struct editor {
    const outline *file;
    edit *edits;
    string_list dynamic_arrays; /* extern __shared__ ones at namespace scope, which become functions */
    string_list scoped_arrays;  /* the same, with their namespaces */
    string_list askers;         /* the functions that ask for the active lanes, directly or not */
    bool has_static_local;
} editor;

static inline edit *edit_of(const editor *e, const token *t)
{
    return &e->edits[t - e->file->tokens];
}

/* Each of these goes outside what was added earlier. */
static inline void add_before(const editor *e, const token *t, const char *text)
{
    edit *const change = edit_of(e, t);
    change->before = format_text("%s %s", text, change->before ? change->before : "");
}

static inline void add_after(const editor *e, const token *t, const char *text)
{
    edit *const change = edit_of(e, t);
    change->after = format_text("%s %s ", change->after ? change->after : "", text);
}

void mark_places(editor *e);
void turn_variables_into_calls(const editor *e, const declaration *d);

#endif
