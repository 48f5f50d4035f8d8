/* Groups differ, caches start cold and threads get interrupted, so no one sample decides. Neighbouring
 * samples are compared in pairs, in alternating order, until one lowering leads. The trial is repeated ever
 * more rarely, since a first launch also pays for touching its memory, and later ones may have other data. */
#include "trial.h"

enum { WINNING_LEAD = 3, MAX_SAMPLES = 16, SAMPLE_GROWTH = 4, PATIENCE_GROWTH = 4, MAX_PATIENCE = 1024 };
static const double least_seconds = 20e-6, clear_ratio = 2;

bool gw_cpu_trial_enter(gw_cpu_trial *trial, uint64_t groups)
{
    if (atomic_exchange_explicit(&trial->is_taken, true, memory_order_acquire)) return false;
    const bool is_new_size = groups / 8 > trial->groups;
    if (is_new_size) {
        trial->groups = groups;
        trial->launches_to_wait = trial->patience = 0;
    }
    if (!trial->sample_groups || is_new_size) trial->sample_groups = 1;
    if (trial->launches_to_wait == 0) return true;
    trial->launches_to_wait--;
    gw_cpu_trial_leave(trial);
    return false;
}

void gw_cpu_trial_leave(gw_cpu_trial *trial)
{
    atomic_store_explicit(&trial->is_taken, false, memory_order_release);
}

static bool is_rivals_turn(const gw_cpu_trial *trial)
{
    return (trial->samples + 1) / 2 % 2;
}

unsigned gw_cpu_trial_next(const gw_cpu_trial *trial)
{
    return atomic_load_explicit(&trial->favourite, memory_order_relaxed) ^ is_rivals_turn(trial);
}

static void decide(gw_cpu_trial *trial)
{
    if (trial->lead < 0) atomic_fetch_xor_explicit(&trial->favourite, 1, memory_order_relaxed);
    trial->launches_to_wait = trial->patience;
    if (trial->patience < MAX_PATIENCE) trial->patience = trial->patience * PATIENCE_GROWTH + 2;
    trial->samples = 0;
    trial->lead = 0;
    trial->sample_groups = 1;
}

bool gw_cpu_trial_record(gw_cpu_trial *trial, uint64_t groups, double seconds)
{
    /* A sample that is too brief, though it had all the groups that it asked for, only warms the caches. */
    if (trial->samples == 0 && seconds < least_seconds && groups == trial->sample_groups) {
        trial->sample_groups *= SAMPLE_GROWTH;
        return true;
    }
    const double each = seconds / (double)groups, other = trial->first_of_pair;
    const bool was_rival = is_rivals_turn(trial);
    trial->first_of_pair = each;
    if (++trial->samples % 2) return true;

    const int votes = each > clear_ratio * other || other > clear_ratio * each ? 2 : 1;
    trial->lead += (each > other) == was_rival ? votes : -votes;
    if (-WINNING_LEAD < trial->lead && trial->lead < WINNING_LEAD && trial->samples < MAX_SAMPLES)
        return true;
    decide(trial);
    return false;
}
