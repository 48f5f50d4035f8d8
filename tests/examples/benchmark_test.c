/* The benchmark's kernels at small sizes, untimed, and the checks that stand between a result and the table.
 */
#include "contest.h"
#include "test.h"

#include <math.h>
#include <stdlib.h>

static void check_every_case(contender *player)
{
    CHECK_MSG(player, "%s", gw_last_error());
    contest *all = contest_create();
    all->small = true;
    all->contenders[all->contender_count++] = player;
    CHECK(all->entry_count >= 12);
    for (size_t i = 0; i < all->entry_count; i++) {
        const bench_case *spec = all->entries[i].spec;
        const contest_result *result = contest_prepare(all, i, 0);
        const bool is_lacking = all->entries[i].sets & SET_UNSEEN
                                    ? player->role != ROLE_GRIDWORK
                                    : spec->plan_only && player->role == ROLE_OPENMP;
        const outcome expected = is_lacking ? OUTCOME_UNSUPPORTED : OUTCOME_OK;
        CHECK_MSG(result->state == expected, "%s on %s: %s", spec->name, player->name, result->message);
    }
    contest_destroy(all);
}

TEST(kernels_are_right_on_the_default_device)
{
    gw_device_info info;
    CHECK_OK(gw_device_get_info(gw_device_find(NULL), &info));
    check_every_case(gridwork_contender(info.name, ROLE_GRIDWORK));
}

TEST(kernels_are_right_on_the_scalar_engine)
{
    check_every_case(gridwork_contender("cpu,engine=scalar", ROLE_GRIDWORK));
}

TEST(kernels_are_right_with_no_declared_group_size)
{
    check_every_case(gridwork_contender("cpu", ROLE_UNDECLARED));
    bench_entry entry;
    for (size_t i = 0; entry_at(i, &entry) && entry.sets != SET_UNSEEN; i++) {
        CHECK(entry.declared->variants[0].limits.group_size[0] != 0);
        CHECK_EQ(entry.undeclared->variants[0].limits.group_size[0], 0);
    }
}

TEST(openmp_forms_are_right)
{
    check_every_case(openmp_contender());
}

TEST(no_tolerance_accepts_zeros_or_nans)
{
    bench_entry entry;
    for (size_t i = 0; entry_at(i, &entry); i++) {
        const bench_case *spec = entry.spec;
        if (!spec->reference) continue;
        workload work = workload_create(spec, spec->small);
        float *output = allocate(work.shape.output_words * sizeof *output);
        char message[MESSAGE_BYTES];
        CHECK_MSG(!workload_accepts(&work, spec->tolerance, output, message), "%s takes zeros", spec->name);
        for (size_t word = 0; word < work.shape.output_words; word++) output[word] = NAN;
        CHECK_MSG(!workload_accepts(&work, spec->tolerance, output, message), "%s takes NaNs", spec->name);
        free(output);
        workload_destroy(&work);
    }
}

/* Copies the reference's answer, perhaps spoils it, and claims a set time. */
typedef struct pretender {
    contender base;
    bool is_wrong;
    double seconds[2]; /* for even and for odd cases */
    int loads;
} pretender;

static outcome pretend_to_load(contender *base, const bench_entry *entry, const workload *work, void *output)
{
    (void)entry;
    pretender *self = (pretender *)base;
    const size_t bytes = work->shape.output_words * sizeof(int32_t);
    memcpy(output, work->job.output, bytes);
    if (self->is_wrong) memset(output, 0x7f, bytes);
    self->loads++;
    return OUTCOME_OK;
}

static outcome pretend_to_time(contender *base, double *seconds)
{
    const pretender *self = (pretender *)base;
    *seconds = self->seconds[self->loads % 2];
    return OUTCOME_OK;
}

static void do_nothing(contender *base)
{
    (void)base;
}

#define PRETENDER(label, part) \
    {.name = #label,           \
     .column = #label,         \
     .role = (part),           \
     .load = pretend_to_load,  \
     .time = pretend_to_time,  \
     .unload = do_nothing,     \
     .destroy = do_nothing}

TEST(the_table_gives_ratios_and_never_times_a_wrong_peer)
{
    pretender players[] = {{.base = PRETENDER(ours, ROLE_GRIDWORK), .seconds = {0.001, 0.001}},
                           {.base = PRETENDER(slow, ROLE_PEER), .seconds = {0.002, 0.008}},
                           {.base = PRETENDER(cheat, ROLE_PEER), .seconds = {1e-6, 1e-6}, .is_wrong = true}};
    contest *all = contest_create();
    all->small = true;
    for (size_t i = 0; i < 3; i++) all->contenders[all->contender_count++] = &players[i].base;
    for (size_t entry = 0; entry < all->entry_count; entry++)
        for (size_t i = 0; i < 3 && (all->entries[entry].sets & SET_QUICK); i++) {
            double seconds = 0;
            contest_prepare(all, entry, i);
            CHECK_EQ(contest_time(all, entry, i, &seconds), !players[i].is_wrong);
        }

    static char text[1 << 13];
    FILE *out = fmemopen(text, sizeof text, "w");
    CHECK(out);
    contest_print_table(all, out);
    fclose(out);
    CHECK_CONTAINS(text, "2.00   2.00x |            wrong |     2.00   2.00x |\n");
    CHECK_CONTAINS(text, "(4)   4.00x |                  |      (4)   4.00x |\n");
    CHECK_CONTAINS(text, "triad is wrong: 1000 of 1000 values differ");
    CHECK(!strstr(text, "stencil"));

    CHECK(contest_passed(all));
    players[2].base.role = ROLE_GRIDWORK;
    CHECK(!contest_passed(all));
    contest_destroy(all);
}
