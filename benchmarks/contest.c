#include "contest.h"

#include <error.h>
#include <stdlib.h>

contest *contest_create(void)
{
    contest *all = allocate(sizeof *all);
    for (bench_entry entry; entry_at(all->entry_count, &entry);) {
        if (all->entry_count == MAX_CASES) error(EXIT_FAILURE, 0, "there are more than %d cases", MAX_CASES);
        all->entries[all->entry_count++] = entry;
    }
    return all;
}

static void close_case(contest *all)
{
    if (!all->open) return;
    for (size_t i = 0; i < all->contender_count; i++) {
        contest_result *result = &all->results[all->open - all->entries][i];
        if (result->loaded) all->contenders[i]->unload(all->contenders[i]);
        result->loaded = false;
    }
    workload_destroy(&all->work);
    all->open = NULL;
}

void contest_destroy(contest *all)
{
    close_case(all);
    for (size_t i = 0; i < all->contender_count; i++) all->contenders[i]->destroy(all->contenders[i]);
    free(all);
}

static void record(contest_result *result, const contender *player, outcome state)
{
    result->state = state;
    if (state == OUTCOME_OK) return;
    result->best_seconds = 0;
    snprintf(result->message, sizeof result->message, "%s",
             state == OUTCOME_UNSUPPORTED ? "not supported" : player->message);
}

static void take_scalar_engines_result(contest *all)
{
    contender *const scalar = gridwork_contender("cpu,engine=scalar", ROLE_GRIDWORK);
    if (!scalar || scalar->load(scalar, all->open, &all->work, all->work.job.output) != OUTCOME_OK)
        error(EXIT_FAILURE, 0, "%s has no reference: %s", all->open->spec->name, gw_last_error());
    scalar->destroy(scalar);
}

const contest_result *contest_prepare(contest *all, size_t entry, size_t player)
{
    contest_result *result = &all->results[entry][player];
    if (result->loaded || result->state > OUTCOME_OK) return result;
    if (all->open != &all->entries[entry]) {
        close_case(all);
        all->open = &all->entries[entry];
        const bench_case *spec = all->open->spec;
        all->work = workload_create(spec, all->small ? spec->small : spec->timed);
        if (all->open->sets & SET_UNSEEN) take_scalar_engines_result(all);
    }
    contender *self = all->contenders[player];
    record(result, self, contender_check(self, all->open, &all->work));
    result->loaded = true;
    return result;
}

bool contest_time(contest *all, size_t entry, size_t player, double *seconds)
{
    contest_result *result = &all->results[entry][player];
    contender *self = all->contenders[player];
    if (result->state == OUTCOME_OK) record(result, self, self->time(self, seconds));
    if (result->state != OUTCOME_OK) return false;
    if (result->best_seconds == 0 || *seconds < result->best_seconds) result->best_seconds = *seconds;
    return true;
}

bool contest_passed(const contest *all)
{
    for (size_t entry = 0; entry < all->entry_count; entry++)
        for (size_t i = 0; i < all->contender_count; i++)
            if (all->contenders[i]->role != ROLE_PEER && all->results[entry][i].state >= OUTCOME_FAILED)
                return false;
    return true;
}
