/* Usage: plant SEED COUNT FILE
 * Writes twins (see twins.h) of a few stages drawn at random. In each faulty variant one stage has a barrier
 * dropped, an index off by one or a set left out, and the kernel's name ends in which. */
#include "support.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A stage turns `v` into a new `v`. @b, @i and @s are 1 where that fault is planted, and else 0. @T is a
 * type,
 * @N a count from 2 to 9, @K a distance below 32, and @M declares `slots`, which has GROUP elements. */
static const char *const stages[] = {
    "@M; for (int trip = 0; trip < @N; trip++) { if (!@s || LOCAL != @K) slots[LOCAL + @i] = (@T)(v + trip);"
    " if (!@b) gw_barrier(); v += (unsigned)slots[(LOCAL + @K) % GROUP]; if (!@b) gw_barrier(); }",

    "@M; slots[LOCAL] = (@T)(v % 2); gw_barrier(); for (int half = GROUP / 2; half > 0; half /= 2) {"
    " if (LOCAL < half) slots[LOCAL] += slots[LOCAL + half + @i]; if (!@b) gw_barrier(); }"
    " v += (unsigned)slots[0];",

    "@M; if (!@s || LOCAL != @K) PUT(slots, LOCAL, v); if (!@b) gw_sync(gw_this_subgroup());"
    " v += (unsigned)GET(slots, LOCAL ^ @K);",

    "GW_SHARED @T tile[GROUP / 8][8]; if (!@s || LOCAL != @K) tile[LOCAL / 8][LOCAL % 8] = (@T)v;"
    " if (!@b) gw_barrier(); v += (unsigned)tile[LOCAL % 16][LOCAL / 16 + @i];",

    "GW_SHARED unsigned bins[@N]; if (LOCAL < @N - @s) bins[LOCAL] = 0; if (!@b) gw_barrier();"
    " gw_atomic_add(bins + LOCAL % @N + @i, v); gw_barrier(); v += bins[LOCAL % @N];",

    "@T own[@N]; for (int k = @s; k < @N + @i; k++) PUT(own, k, v + k); v += (unsigned)GET(own, LOCAL % @N);",

    "@T own[@N], *next = own; while (next < own + @N - @s) *next++ = (@T)v; gw_barrier();"
    " for (next = own + @N + @i; next > own;) v += (unsigned)*--next;",

    "@T odd[@N] = {0}, even[@N], *const rows[] = {odd, even}; for (int k = 0; k < @N - @s; k++) even[k] = "
    "(@T)v;"
    " v += (unsigned)rows[LOCAL / 16 % 2][LOCAL % @N - @i];",

    "@T chosen; if (LOCAL % @N) chosen = (@T)v; else if (!@s) chosen = 1; v = v * 3 + (unsigned)chosen;",

    "struct { char spare; @T kept; int other; } one, two; one.other = 1; if (!@s) one.kept = (@T)v; two = "
    "one;"
    " v += (unsigned)two.kept + (unsigned)two.other;",

    "unsigned posted; if (LOCAL % 32 == @K - @s) posted = v; v += gw_broadcast(gw_fixed_size_group(32), "
    "posted, @K);",

    "if (ID + @K < ITEMS + @i) v += (unsigned)data[ID + @K];",

    "v += (unsigned)GET(table, LOCAL % @N + 10 - @N + @i);",
};

static const char *const faults[] = {"barrier", "index", "set"};

static unsigned draw(uint64_t *state, size_t choices)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*state >> 33) % choices);
}

static void write_stage(FILE *out, const char *stage, uint64_t *state, char planted)
{
    static const char *const types[] = {"unsigned char", "unsigned short", "unsigned", "uint64_t"};
    const char *const type = types[draw(state, COUNT_OF(types))];
    const unsigned count = 2 + draw(state, 8), distance = 1 + draw(state, 31);
    fputs("    {\n        ", out);
    for (; *stage; stage++) {
        if (*stage != '@') {
            fputc(*stage, out);
        } else if (*++stage == 'M') {
            fprintf(out,
                    draw(state, 2) ? "GW_SHARED %s slots[GROUP]"
                                   : "GW_SHARED %s room[GROUP]; %s *const slots = room",
                    type, type);
        } else {
            fputs(*stage == 'T'       ? type
                  : *stage == 'N'     ? format_text("%u", count)
                  : *stage == 'K'     ? format_text("%u", distance)
                  : *stage == planted ? "FAULTY"
                                      : "0",
                  out);
        }
    }
    fputs("\n    }\n", out);
}

static void write_kernel(FILE *out, unsigned number, uint64_t *state)
{
    const char *const fault = faults[number % COUNT_OF(faults)];
    const unsigned count = 1 + draw(state, 4), faulty = draw(state, count);
    fprintf(out, "\nTWIN void planted_%u_%s(ARRAYS)\n{\n    unsigned v = (unsigned)data[ID];\n", number,
            fault);
    for (unsigned i = 0; i < count; i++) {
        const char *stage;
        do stage = stages[draw(state, COUNT_OF(stages))];
        while (i == faulty && !strstr(stage, format_text("@%c", *fault)));
        write_stage(out, stage, state, (char)(i == faulty ? *fault : '\0'));
    }
    fputs("    fresh[ID] = (int)v;\n}\n", out);
}

int main(int argc, char **argv)
{
    if (argc != 4) fail("usage: plant SEED COUNT FILE");
    uint64_t state = strtoull(argv[1], NULL, 10);
    FILE *const out = create_file(argv[3]);
    fputs("#include \"twins.h\"\n#include <gridwork/kernel.h>\n"
          "GW_CONSTANT short table[10] = {1, 2, 3};\n"
          "GW_FUNC void *element(const void *start, int index, size_t bytes)\n"
          "{ return (char *)start + index * (ptrdiff_t)bytes; }\n"
          "#define GET(array, index) (*(__typeof__(&*(array)))element(array, index, sizeof *(array)))\n"
          "#define PUT(array, index, value) (GET(array, index) = (__typeof__(*(array)))(value))\n",
          out);
    for (unsigned i = 0, count = (unsigned)strtoul(argv[2], NULL, 10); i < count; i++)
        write_kernel(out, i, &state);
    close_file(out, argv[3]);
    return EXIT_SUCCESS;
}
