/* Marks the code that asks which lanes are active, for the scalar engine; see gridwork/port/places.h. */
#include "port/edits.h"
#include "port/port.h"

#define ACTIVE_LANE_FUNCTIONS                                                                      \
    "__activemask __shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot coalesced_threads " \
    "__ballot64 __lanemask_lt __lanemask_gt __hip_ds_bpermute __hip_ds_bpermutef"
#define STATEMENT_WORDS "if switch for while do"

bool asks_for_active_lanes(const outline *file)
{
    size_t count = 0;
    const token_range *const ranges = kept_ranges(file, &count);
    for (size_t i = 0; i < count; i++)
        for (const token *t = ranges[i].first; t < ranges[i].end; t++)
            if (token_in(t, ACTIVE_LANE_FUNCTIONS)) return true;
    return false;
}

static bool is_asker(const editor *e, const token *t)
{
    return t->kind == TOKEN_WORD && list_contains(&e->askers, t->text);
}

static bool names_asker(const editor *e, const token *first, const token *end)
{
    while (first < end && !is_asker(e, first)) first++;
    return first < end;
}

static const char *mark(const char *kind, const declaration *function, const token *at)
{
    return format_text("GW_IMPL_PLACE_%s(%td)", kind, at - function->body);
}

/* ---- Calls ---- */

/* The token after the brackets or template arguments at `open`. NULL where those may be two comparisons, as
 * in a < b && c > (d). */
static const token *skip_surely(const token *open)
{
    const token *const end = skip_cxx_item(open);
    for (const token *t = open + 1; token_is(open, "<") && t < end; t = skip_item(t))
        if (token_in(t, "& | ^ ? = and or")) return NULL;
    return end;
}

/* The bracket that `close` closes, or NULL. */
static const token *opener_of(const token *close)
{
    const token *t = close;
    while (!token_is(--t, ";"))
        if (token_in(t, "( [ <") && skip_surely(t) == close + 1) return t;
    return NULL;
}

/* The start of what is called, such as rows[i].counter->next. NULL where that is in doubt. */
static const token *start_of_callee(const token *t)
{
    for (;;) {
        t -= token_is(t - 1, "template");
        const bool is_member = token_in(t - 1, ". ->");
        if (!is_member && !(token_is(t - 1, ":") && is_scope_operator(t - 2))) return t;
        t -= is_member ? 1 : 2;
        if (!is_member && !ends_type(t - 1) && !token_is(t - 1, ">")) return t;
        while (t && token_in(t - 1, ") ] >")) t = opener_of(t - 1);
        if (!t) return NULL;
        if (!ends_type(t - 1)) return token_is(t, "(") && !token_is(t - 1, "}") ? t : NULL;
        if (token_in(--t, STATEMENT_WORDS " constexpr")) return NULL;
    }
}

/* Whether it only looks like a call, as in `float sum(0), count(0);`. */
static bool is_declarator(const token *start, const token *name)
{
    if (ends_type(start - 1) || token_is(name, "operator")) return true;
    if (token_is(start - 1, "~")) return token_in(start - 2, ". -> : ; { }");
    if (!token_in(start - 1, ", * & >") || token_is(start - 2, "&") || token_in(name, ACTIVE_LANE_FUNCTIONS))
        return false;
    token_range statement = statement_around(name);
    if (token_is(statement.first, "for")) statement.first += 2;
    const token_list names = declared_names(statement);
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i] == name) return !token_is(statement.first, "return");
    return false;
}

/* Returns whether `name` was that of a call. */
static bool mark_call(const editor *e, const declaration *function, const token *name)
{
    const token *const open = token_is(name + 1, "<") ? skip_surely(name + 1) : name + 1;
    const token *const start = open && token_is(open, "(") ? start_of_callee(name) : NULL;
    if (!start || is_declarator(start, name)) return false;
    const token *const close = skip_brackets(open) - 1;
    add_before(e, start, format_text("(%s", mark("SITE", function, close)));
    add_after(e, close, ")");
    return true;
}

/* The { of the lambda that starts at `t`, where there is one and it asks; or NULL. */
static const token *asking_lambda(const editor *e, const token *t)
{
    if (!token_is(t, "[") || ends_type(t - 1) || token_in(t - 1, ") ] [ >") || token_is(t + 1, "["))
        return NULL;
    while (t->kind != TOKEN_END && !token_in(t, "{ } ) ; =")) t = skip_item(t);
    return token_is(t, "{") && names_asker(e, t, skip_brackets(t)) ? t : NULL;
}

/* ---- Statements ---- */

static const token *skip_statement(const token *t)
{
    if (token_is(t, "{")) return skip_brackets(t);
    if (token_in(t, "if switch for while")) {
        const token *const end = skip_statement(skip_item(t + 1 + token_is(t + 1, "constexpr")));
        return token_is(t, "if") && token_is(end, "else") ? skip_statement(end + 1) : end;
    }
    if (token_is(t, "do")) t = skip_statement(t + 1);
    while (t->kind != TOKEN_END && !token_in(t, "; }")) t = skip_item(t);
    return t + token_is(t, ";");
}

static bool may_be_label(const token *t)
{
    return token_in(t - 1, "; { } :") &&
           (token_is(t, "case") || (t->kind == TOKEN_WORD && is_lone_colon(t + 1)));
}

static bool is_case(const token *t)
{
    return token_in(t, "case default") && may_be_label(t);
}

/* Whether a goto from `first` up to `end` leads to `label`. */
static bool jumps_to(const token *first, const token *end, const token *label)
{
    if (!may_be_label(label)) return false;
    while (first < end && !(token_is(first, "goto") && token_is(first + 1, label->text))) first++;
    return first < end;
}

/* C++ lets no jump enter a place. */
static bool is_jumped_into(const declaration *function, const token *statement)
{
    const token *const end = skip_statement(statement);
    for (const token *t = statement; t < end; t++)
        if (jumps_to(function->body, statement, t) || jumps_to(end, function->whole.end, t)) return true;
    for (const token *t = statement; t < end; t = token_is(t, "switch") ? skip_statement(t) : t + 1)
        if (is_case(t)) return true;
    return false;
}

/* Whether the parentheses from `open` up to `end` are those of a for with a third part. */
static bool has_step(const token *open, const token *end)
{
    int semicolons = 0;
    for (const token *t = open + 1; t < end - 2; t = skip_item(t)) semicolons += token_is(t, ";");
    return semicolons == 2;
}

static void mark_statement(const editor *e, const declaration *function, const token *t)
{
    if (token_is(t, "else")) {
        if (!is_jumped_into(function, t + 1)) add_after(e, t, mark("STATEMENT", function, t));
    } else if (token_in(t, STATEMENT_WORDS)) {
        const token *const body = token_is(t, "do") ? t + 1 : skip_item(t + 1);
        if (token_is(t, "while") && token_is(body, ";")) return; /* it ends a do */
        if (is_jumped_into(function, t)) return;
        add_before(e, t, mark("STATEMENT", function, t));
        if (token_is(t, "for") && has_step(t + 1, body)) add_before(e, body - 1, " GW_IMPL_PLACE_STEPPED");
        if (token_in(t, "for while do")) add_after(e, body - 1, "GW_IMPL_PLACE_TRIP");
    } else if (token_is(t, "goto")) {
        const token *label = function->body;
        while (label < t && !jumps_to(t, t + 1, label)) label++;
        if (names_asker(e, label, t)) add_before(e, t, mark("REPEAT", function, t));
    } else if (is_case(t) || jumps_to(function->body, function->whole.end, t)) {
        while (t < function->whole.end && !is_lone_colon(t)) t = skip_item(t);
        add_after(e, t, mark("LABEL", function, t));
    }
}

/* ---- Functions ---- */

static void mark_body(const editor *e, const declaration *function)
{
    token_list brackets = {0};
    bool has_choice = false, has_skipped_call = false; /* so far in the statement */
    for (const token *t = function->body; t < function->whole.end; t++) {
        const token *const lambda = asking_lambda(e, t);
        if (lambda) add_after(e, lambda, "GW_IMPL_PLACE_CALL");
        mark_statement(e, function, t);
        if (is_asker(e, t) && mark_call(e, function, t)) has_skipped_call |= has_choice;
        has_choice |= token_in(t, "? and or") || (token_in(t, "& |") && token_is(t + 1, t->text));

        if (token_in(t, "( [ {")) *APPEND(brackets.items, brackets.count) = t;
        if (token_in(t, ") ] }") && brackets.count) brackets.count--;
        if (!token_in(t, "; {") || !brackets.count || !token_is(brackets.items[brackets.count - 1], "{"))
            continue;
        if (has_skipped_call && token_is(t, ";") && !token_in(t + 1, "else while"))
            add_after(e, t, mark("LABEL", function, t));
        has_choice = has_skipped_call = false;
    }
}

static bool add_asker(editor *e, const token *name)
{
    if (!name || name->kind != TOKEN_WORD || is_asker(e, name)) return false;
    list_add(&e->askers, name->text);
    return true;
}

static bool asks(const editor *e, const declaration *d)
{
    return d->body && !find_specifier(d, "constexpr") && names_asker(e, d->parameters, d->whole.end);
}

/* Adds the functions, classes and lambdas that name an asker. Returns whether any was new. */
static bool find_askers(editor *e, const declaration *list, size_t count, const token *class_name)
{
    bool has_grown = false;
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept) continue;
        has_grown |= find_askers(e, d->members, d->member_count, d->types.count ? d->types.items[0] : NULL);
        if (names_asker(e, d->whole.first, d->whole.end)) has_grown |= add_asker(e, class_name);
        if (!asks(e, d)) continue;
        has_grown |= add_asker(e, d->names.items[0]);
        for (const token *t = d->body; t < d->whole.end; t++)
            if (token_is(t, "=") && asking_lambda(e, t + 1)) has_grown |= add_asker(e, t - 1);
    }
    return has_grown;
}

static void mark_askers(const editor *e, const declaration *list, size_t count)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept) continue;
        mark_askers(e, d->members, d->member_count);
        if (!asks(e, d)) continue;
        add_after(e, d->body, "GW_IMPL_PLACE_CALL");
        mark_body(e, d);
    }
}

void mark_places(editor *e)
{
    e->askers = split_text(ACTIVE_LANE_FUNCTIONS, " ");
    while (find_askers(e, e->file->declarations, e->file->declaration_count, NULL)) continue;
    mark_askers(e, e->file->declarations, e->file->declaration_count);
}
