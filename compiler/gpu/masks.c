/* Gives the full mask to each shuffle and ballot in PTX that a whole warp reaches together. Where a mask
 * differs among lanes, as a fixed-size group's does, ptxas tests for lanes apart and adds a copy for them.
 *
 * A register *varies* unless it is plain arithmetic on what all lanes share. A line is *parted* if a branch
 * spans it that varies, or is itself parted. Lanes can then leave a run of parted lines only at its end or by
 * returning, and a mask may name those that have returned. */
#include "gpu/unit.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

typedef struct name {
    const char *text;
    bool varies;
    size_t line; /* of a label */
} name;

typedef struct instruction {
    const char *opcode; /* with its modifiers; "" for any other line */
    const name *guard;  /* or NULL */
    name **operands;    /* results first */
    size_t operand_count, result_count;
    bool is_parted;
} instruction;

static int by_text(const void *left, const void *right)
{
    return strcmp(((const name *)left)->text, ((const name *)right)->text);
}

static bool is_lanes_own(const char *text)
{
    if (*text != '%') return false;
    const char *const stem = copy_text(text, strcspn(text, "0123456789."));
    return !is_one_of(stem, "%r %rd %rs %p %f %fd %ntid %ctaid %nctaid");
}

static name *name_for(void **names, const char *text)
{
    name *const fresh = allocate(1, sizeof *fresh);
    *fresh = (name){text, is_lanes_own(text), 0};
    name *const *const found = (name *const *)tsearch(fresh, names, by_text);
    if (!found) fail("out of memory");
    return *found;
}

static instruction read_line(void **names, const char *line, size_t index)
{
    static const char separators[] = " \t,;:[]+{}|()!@";
    line += strspn(line, " \t{");
    const string_list words = split_text(line, separators);
    instruction read = {.opcode = "", .operands = (name **)allocate(words.count, sizeof(name *))};
    if (words.count == 1 && strchr(line, ':')) name_for(names, words.items[0])->line = index;
    if (!strchr(line, ';') || (*line != '@' && !isalpha((unsigned char)*line))) return read;
    size_t next = 0;
    if (*line == '@') read.guard = name_for(names, words.items[next++]);
    read.opcode = words.items[next++];
    const char *rest = strstr(line, read.opcode) + strlen(read.opcode);
    rest += strspn(rest, " \t");
    if (*rest != '[' && !starts_with(read.opcode, "bra") && !starts_with(read.opcode, "bar"))
        read.result_count =
            split_text(copy_text(rest, strcspn(rest, *rest == '{' ? "}" : ",")), separators).count;
    for (; next < words.count; next++)
        read.operands[read.operand_count++] = name_for(names, words.items[next]);
    return read;
}

static bool varies(const instruction *at)
{
    const char *const stem = copy_text(at->opcode, strcspn(at->opcode, "."));
    const bool is_fixed_load = starts_with(at->opcode, "ld.global.nc") ||
                               starts_with(at->opcode, "ld.const") ||
                               (starts_with(at->opcode, "ld.param") && at->operand_count > at->result_count &&
                                strstr(at->operands[at->result_count]->text, "_param_"));
    bool differs = at->is_parted || (at->guard && at->guard->varies) ||
                   !(is_fixed_load ||
                     is_one_of(stem, "abs add and bfe bfi bra clz cvt cvta div fma mad max min mov mul neg "
                                     "not or popc rem selp setp shl shr sub xor"));
    for (size_t i = at->result_count; i < at->operand_count; i++) differs |= at->operands[i]->varies;
    return differs;
}

static bool returns_at(const instruction *code, size_t count, size_t line)
{
    while (line + 1 < count && !*code[line].opcode) line++;
    return strcmp(code[line].opcode, "ret") == 0 && !code[line].guard;
}

/* Returns whether it found out anything new. */
static bool spread(instruction *code, size_t count, size_t line)
{
    const instruction *const at = &code[line];
    bool is_new = false;
    if (!*at->opcode || !varies(at)) return false;
    for (size_t i = 0; i < at->result_count; i++) {
        is_new |= !at->operands[i]->varies;
        at->operands[i]->varies = true;
    }
    if (!starts_with(at->opcode, "bra") || returns_at(code, count, at->operands[0]->line)) return is_new;
    const size_t target = at->operands[0]->line;
    for (size_t i = target < line ? target : line + 1; i < (target < line ? line + 1 : target); i++) {
        is_new |= !code[i].is_parted;
        code[i].is_parted = true;
    }
    return is_new;
}

static const char *with_full_mask(const instruction *at, const char *line)
{
    const bool is_ballot = starts_with(at->opcode, "vote.sync.ballot");
    if (at->is_parted || at->guard || (!is_ballot && !starts_with(at->opcode, "shfl.sync"))) return line;
    const name *const mask = at->operands[at->operand_count - 1], *const result = at->operands[0];
    if (!mask->varies || !ends_with(line, format_text("%s;", mask->text)) || (is_ballot && result == mask))
        return line;
    const char *const full = format_text("%.*s-1;", (int)(strlen(line) - strlen(mask->text) - 1), line);
    return is_ballot ? format_text("%s and.b32 %s, %s, %s;", full, result->text, result->text, mask->text)
                     : full;
}

static void keep_name(void *unused)
{
    (void)unused;
}

static void widen_in_entry(const char **lines, size_t count)
{
    void *names = NULL;
    instruction *const code = allocate(count, sizeof *code);
    bool can_follow = true, has_mask = false;
    for (size_t i = 0; i < count; i++) {
        code[i] = read_line(&names, lines[i], i);
        /* A user's assembly may have several instructions to a line, or labels of the same name. */
        can_follow &=
            !starts_with(code[i].opcode, "brx") && strchr(lines[i], ';') == strrchr(lines[i], ';') &&
            (!starts_with(code[i].opcode, "bra") || starts_with(code[i].operands[0]->text, "$L__BB"));
        has_mask |= starts_with(code[i].opcode, "shfl") || starts_with(code[i].opcode, "vote");
    }
    for (bool is_new = can_follow && has_mask; is_new;) {
        is_new = false;
        for (size_t i = 0; i < count; i++) is_new |= spread(code, count, i);
    }
    for (size_t i = 0; i < count && can_follow; i++) lines[i] = with_full_mask(&code[i], lines[i]);
    tdestroy(names, keep_name);
}

char *widen_masks(const char *ptx)
{
    const string_list lines = split_text(ptx, "\n");
    for (size_t first = 0, end = 0; first < lines.count; first++) {
        if (!starts_with(lines.items[first], ".visible .entry ")) continue;
        for (end = first; end < lines.count && strcmp(lines.items[end], "}") != 0;) end++;
        widen_in_entry(lines.items + first, end - first);
    }
    return format_text("%s\n", join_list(&lines, "\n"));
}
