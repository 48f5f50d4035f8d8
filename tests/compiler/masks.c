/* Which shuffles in PTX get the full mask. */
#include "test.h"

/* Second, as its names would shadow the library's parameters. */
#include "gpu/unit.h"

#define SHUFFLE "\tshfl.sync.bfly.b32 \t%r9|%p9, %r1, 1, 31, %r3;\n"

/* %p1 differs among lanes, %p2 does not, and %r3 is a mask that does. */
static const char *widened(const char *body)
{
    return widen_masks(
        format_text(".visible .entry k(\n\t.param .u32 k_param_0\n)\n{\n\tld.param.u32 \t%%r2, [k_param_0];\n"
                    "\tmov.u32 \t%%r1, %%tid.x;\n\tshl.b32 \t%%r3, 65535, %%r1;\n"
                    "\tsetp.lt.u32 \t%%p1, %%r1, %%r2;\n\tsetp.eq.s32 \t%%p2, %%r2, 0;\n"
                    "%s\tst.global.u32 \t[%%rd1], %%r9;\n$L__BB0_9:\n\tret;\n}\n",
                    body));
}

TEST(a_warp_that_is_together_gets_the_full_mask)
{
    static const char *const bodies[] = {
        SHUFFLE, "\t@%p2 bra \t$L__BB0_1;\n" SHUFFLE "$L__BB0_1:\n",
        "$L__BB0_1:\n" SHUFFLE "\t@%p2 bra \t$L__BB0_1;\n",
        "\t@%p1 bra \t$L__BB0_1;\n\tadd.s32 \t%r4, %r2, 1;\n$L__BB0_1:\n" SHUFFLE,
        "\t@%p1 bra \t$L__BB0_9;\n" SHUFFLE};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) CHECK_CONTAINS(widened(bodies[i]), "31, -1;");
    CHECK_CONTAINS(widened("\tvote.sync.ballot.b32 \t%r9, %p1, %r3;\n"), "%p1, -1; and.b32 %r9, %r9, %r3;");
}

TEST(lanes_that_may_be_apart_keep_their_mask)
{
    static const char *const bodies[] = {
        "\t@%p1 bra \t$L__BB0_1;\n" SHUFFLE "$L__BB0_1:\n",
        "$L__BB0_1:\n" SHUFFLE "\t@!%p1 bra \t$L__BB0_1;\n",
        /* The other arm, a loop that some leave early, and a flag that one arm sets. */
        "\t@%p1 bra \t$L__BB0_1;\n\tbra.uni \t$L__BB0_2;\n$L__BB0_1:\n" SHUFFLE "$L__BB0_2:\n",
        "$L__BB0_1:\n" SHUFFLE "\t@%p1 bra \t$L__BB0_2;\n\t@%p2 bra \t$L__BB0_1;\n$L__BB0_2:\n",
        ("\t@%p1 bra \t$L__BB0_1;\n\tmov.pred \t%p2, 0;\n$L__BB0_1:\n\t@%p2 bra \t$L__BB0_2;\n" SHUFFLE
         "$L__BB0_2:\n"),
        "\tatom.global.add.u32 \t%r2, [%rd1], 1;\n\t@%p2 bra \t$L__BB0_1;\n" SHUFFLE "$L__BB0_1:\n",
        "\tld.param.b32 \t%r2, [retval0+0];\n\t@%p2 bra \t$L__BB0_1;\n" SHUFFLE "$L__BB0_1:\n",
        "\tbrx.idx \t%r1, $L_brx_0;\n" SHUFFLE};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) CHECK_CONTAINS(widened(bodies[i]), "31, %r3;");
}
