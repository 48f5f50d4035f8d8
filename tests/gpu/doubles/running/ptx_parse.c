#include "ptx.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const char *at;
    model_module *module; /* its `program` is the tree of its symbols */
    void *locals;
    ptx_function *function;
    unsigned capacity;
} parser;

/* ---- Words ---- */

static char peek(parser *p)
{
    for (;;) {
        while (isspace((unsigned char)*p->at)) p->at++;
        if (strncmp(p->at, "//", 2) != 0) return *p->at;
        p->at += strcspn(p->at, "\n");
    }
}

static bool accept(parser *p, char mark)
{
    const bool found = peek(p) == mark;
    p->at += found;
    return found;
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("_$%.", c));
}

static const char *next_word(parser *p)
{
    peek(p);
    const char *const start = p->at;
    while (is_word_part(*p->at)) p->at++;
    if (p->at == start) abort();
    return memcpy(must_allocate((size_t)(p->at - start) + 1), start, (size_t)(p->at - start));
}

static void skip_past(parser *p, const char *marks)
{
    p->at += strcspn(p->at, marks);
    p->at += *p->at != '\0';
}

/* The word's place in a list that ends each with a space, or -1. */
static int place_in(const char *list, const char *word, size_t length)
{
    for (int place = 0; *list; place++, list = strchr(list, ' ') + 1)
        if (strncmp(list, word, length) == 0 && list[length] == ' ') return place;
    return -1;
}

static bool is_in(const char *list, const char *word)
{
    return place_in(list, word, strlen(word)) >= 0;
}

static ptx_type type_named(const char *word, size_t length)
{
    if (place_in("pred ", word, length) == 0) return (ptx_type){.kind = 'b', .bits = 1};
    if (place_in("bf16 ", word, length) == 0) return (ptx_type){.kind = 'h', .bits = 16};
    if (place_in("bf16x2 f16x2 ", word, length) >= 0) return (ptx_type){*word == 'f' ? 'f' : 'h', 32, true};
    if (!strchr("busf", *word) || place_in("8 16 32 64 ", word + 1, length - 1) < 0) return (ptx_type){0};
    return (ptx_type){.kind = *word, .bits = (unsigned char)strtoul(word + 1, NULL, 10)};
}

/* 0f and 0d give a real's bits. */
static uint64_t number(parser *p)
{
    const bool is_negative = accept(p, '-');
    const char *const word = next_word(p);
    if (strchr(word, '.')) abort();
    const bool is_real = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    const uint64_t value = is_real ? strtoull(word + 2, NULL, 16) : strtoull(word, NULL, 0);
    return is_negative ? -value : value;
}

/* ---- Symbols ---- */

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const ptx_symbol *)left)->name, ((const ptx_symbol *)right)->name);
}

static ptx_symbol *find(void *const *tree, const char *name)
{
    ptx_symbol *const *const node = tfind(&(ptx_symbol){.name = name}, tree, compare_names);
    return node ? *node : NULL;
}

static ptx_symbol *declare(void **tree, const char *name)
{
    ptx_symbol *symbol = find(tree, name);
    if (symbol) return symbol;
    symbol = must_allocate(sizeof *symbol);
    symbol->name = name;
    if (!tsearch(symbol, tree, compare_names)) abort();
    return symbol;
}

/* A new name is a register. */
static ptx_symbol *look_up(parser *p, const char *name)
{
    ptx_symbol *symbol = find(&p->locals, name);
    if (!symbol) symbol = find(&p->module->program, name);
    if (symbol) return symbol;
    const int special = place_in("%tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z %ctaid.x %ctaid.y %ctaid.z "
                                 "%nctaid.x %nctaid.y %nctaid.z %laneid %lanemask_lt %clock64 ",
                                 name, strlen(name));
    symbol = declare(&p->locals, name);
    symbol->value.slot = special >= 0 ? THREAD + (unsigned)special : p->function->register_count++;
    return symbol;
}

/* ---- Variables ---- */

typedef struct variable {
    const char *name;
    unsigned alignment, element_bytes, bytes;
} variable;

/* What follows the state space: ".align 4 .b8 name[24]". */
static variable read_variable(parser *p)
{
    variable read = {0};
    bool is_pointer = false; /* what follows .ptr is about the memory that it points to */
    while ((read.name = next_word(p))[0] == '.') {
        is_pointer |= is_in(".ptr ", read.name);
        const unsigned alignment = is_in(".align ", read.name) ? (unsigned)number(p) : 0;
        if (alignment && !is_pointer) read.alignment = alignment;
        const unsigned bits = type_named(read.name + 1, strlen(read.name + 1)).bits;
        if (bits) read.bytes = read.element_bytes = bits / 8;
    }
    if (!read.element_bytes) abort();
    if (!read.alignment) read.alignment = read.element_bytes;
    if (accept(p, '[')) {
        read.bytes *= peek(p) == ']' ? 0 : (unsigned)number(p);
        accept(p, ']');
    }
    return read;
}

static ptx_operand place_variable(parser *p, ptx_operand base, unsigned *used)
{
    const variable read = read_variable(p);
    const unsigned offset = (*used + read.alignment - 1) / read.alignment * read.alignment;
    *used = offset + read.bytes;
    return declare(&p->locals, read.name)->value =
               (ptx_operand){base.constant + offset, base.slot, read.bytes};
}

static ptx_operand add_to_frame(parser *p)
{
    return place_variable(p, (ptx_operand){.slot = FRAME}, &p->function->frame_bytes);
}

static void add_shared(parser *p, void **tree)
{
    const variable read = read_variable(p);
    declare(tree, read.name)->value.constant =
        read.bytes ? add_shared_variable(read.bytes, read.alignment) - dynamic_shared() : 0;
}

/* A number, or the address of an earlier variable: "generic(name)+4". */
static uint64_t initial_value(parser *p)
{
    if (peek(p) == '-' || isdigit((unsigned char)peek(p))) return number(p);
    const char *name = next_word(p);
    if (accept(p, '(')) name = next_word(p);
    accept(p, ')');
    const ptx_symbol *const symbol = find(&p->module->program, name);
    if (!symbol) abort();
    return symbol->value.constant + (accept(p, '+') ? number(p) : 0);
}

static void add_global(parser *p)
{
    const variable read = read_variable(p);
    char *const block = must_allocate(read.bytes + read.alignment);
    char *const data = block + -(uintptr_t)block % read.alignment;
    add_region((region){data, data, read.bytes, MEMORY_MODULE, p->module->device, 0});
    declare(&p->module->program, read.name)->value.constant = (uintptr_t)data;
    if (!accept(p, '=')) return;
    accept(p, '{');
    for (char *element = data; element == data || accept(p, ','); element += read.element_bytes) {
        const uint64_t value = initial_value(p);
        memcpy(element, &value, read.element_bytes);
    }
    accept(p, '}');
}

/* ---- Instructions ---- */

#define PTX_WORD(name) #name " "

static void decode_name(ptx_instruction *decoded, const char *name)
{
    size_t length = strcspn(name, ".");
    const int opcode = place_in(PTX_OPCODES(PTX_WORD), name, length);
    decoded->opcode = opcode < 0 ? OP_UNKNOWN : (ptx_opcode)opcode;
    for (name += length; *name++ == '.'; name += length) {
        length = strcspn(name, ".");
        const ptx_type type = type_named(name, length);
        const int choice = place_in(PTX_CHOICES(PTX_WORD), name, length);
        const int flag = place_in(PTX_FLAGS(PTX_WORD), name, length);
        if (type.bits) {
            decoded->source_type = type;
            if (!decoded->type.bits) decoded->type = type;
        } else if (choice >= 0 && decoded->how == HOW_NONE) {
            decoded->how = (ptx_choice)choice;
        } else if (flag >= 0) {
            decoded->flags |= 1U << flag;
        } else if (place_in("global local const param nc release acq_rel sc gpu cta gl "
                            "sys sync aligned uni v2 v4 rn approx full wrap cs noftz ",
                            name, length) < 0) {
            decoded->opcode = OP_UNKNOWN;
        }
    }
}

static void read_operands(parser *p, ptx_instruction *decoded)
{
    ptx_operand operands[MAX_OPERANDS];
    unsigned char count = 0;
    for (int depth = 0; !accept(p, ';');) {
        const char next = peek(p);
        if (next == '+') {
            p->at++;
            if (count > 0) operands[count - 1].constant += number(p);
        } else if (!is_word_part(next) && next != '-') {
            depth += !!strchr("{(", next) - !!strchr("})", next);
            if (next == ',' && depth == 0 && !decoded->results) decoded->results = count;
            if (!strchr("{}()[],|", *p->at++)) decoded->opcode = OP_UNKNOWN;
        } else if (count == MAX_OPERANDS) {
            abort();
        } else if (next == '-' || isdigit((unsigned char)next)) {
            operands[count++] = (ptx_operand){.constant = number(p)};
        } else if (decoded->opcode == OP_bra) {
            decoded->target = declare(&p->locals, next_word(p));
        } else {
            ptx_symbol *const symbol = look_up(p, next_word(p));
            if (symbol->function) decoded->target = symbol;
            if (!symbol->function) operands[count++] = symbol->value;
        }
    }
    decoded->operand_count = count;
    decoded->operands = memcpy(must_allocate(sizeof operands), operands, count * sizeof *operands);
}

static ptx_instruction *add_instruction(parser *p)
{
    ptx_function *const function = p->function;
    if (function->length == p->capacity) {
        p->capacity = 2 * p->capacity + 64;
        ptx_instruction *const code = reallocarray(function->code, p->capacity, sizeof *code);
        if (!code) abort();
        function->code = code;
    }
    function->code[function->length] = (ptx_instruction){.opcode = OP_ret, .how = HOW_NONE, .guard = ZERO};
    return &function->code[function->length++];
}

static void read_statement(parser *p)
{
    const char *const text = p->at;
    const bool is_guarded = accept(p, '@'), is_negated = is_guarded && accept(p, '!');
    const unsigned guard = is_guarded ? look_up(p, next_word(p))->value.slot : ZERO;
    const char *const word = next_word(p);
    if (is_in(".local .param ", word)) {
        add_to_frame(p);
    } else if (is_in(".shared ", word)) {
        add_shared(p, &p->locals);
    } else if (word[0] == '.') {
        skip_past(p, is_in(".loc ", word) ? "\n" : ";");
    } else if (accept(p, ':')) {
        declare(&p->locals, word)->value.constant = p->function->length;
    } else {
        ptx_instruction *const decoded = add_instruction(p);
        decoded->text = text;
        decoded->guard = guard;
        decoded->wanted = is_guarded && !is_negated;
        decode_name(decoded, word);
        read_operands(p, decoded);
    }
}

/* ---- Functions and the module ---- */

static void read_parameters(parser *p, bool is_entry)
{
    unsigned used = 0;
    if (!accept(p, '(')) return;
    for (; !accept(p, ')'); accept(p, ',')) {
        if (is_entry)
            place_variable(p, (ptx_operand){.constant = parameter_space()}, &used);
        else if (p->function->parameter_count < MAX_OPERANDS)
            p->function->parameters[p->function->parameter_count++] = add_to_frame(p);
        else
            abort();
    }
}

static void read_function(parser *p, bool is_entry)
{
    p->function = must_allocate(sizeof *p->function);
    p->function->register_count = FIRST_FREE_REGISTER;
    p->locals = NULL;
    p->capacity = 0;
    read_parameters(p, false);
    declare(&p->module->program, next_word(p))->function = p->function;
    read_parameters(p, is_entry);
    skip_past(p, "{;");
    if (p->at[-1] == ';') return;
    for (int depth = 1; depth > 0;) {
        if (accept(p, '{'))
            depth++;
        else if (accept(p, '}'))
            depth--;
        else if (!accept(p, ';'))
            read_statement(p);
    }
    add_instruction(p);
}

static void read_module(model_module *module)
{
    for (parser p = {.at = (const char *)module->image.data, .module = module}; peek(&p);) {
        if (accept(&p, ';')) continue;
        const char *const word = next_word(&p);
        if (is_in(".entry .func ", word))
            read_function(&p, is_in(".entry ", word));
        else if (is_in(".global .const ", word))
            add_global(&p);
        else if (is_in(".shared ", word))
            add_shared(&p, &module->program);
        else if (!is_in(".visible .extern .weak ", word))
            skip_past(&p, is_in(".section ", word) ? "}" : "\n");
    }
}

const ptx_symbol *ptx_find(model_module *module, const char *name)
{
    if (!module->program) read_module(module);
    return find(&module->program, name);
}
