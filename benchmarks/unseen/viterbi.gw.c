/* The Viterbi forward pass of a 64-state hidden Markov model over n sequences of m symbols: the back
 * pointers of every step. A group takes a sequence and an item a state. */
#include "both_languages.h"

#define STATES 64
#define SYMBOLS 20

GW_KERNEL GW_GROUP_SIZE(64) void viterbi(GLOBAL const float *log_transition, GLOBAL const float *log_emission,
                                         GLOBAL const int *observed, GLOBAL uint8_t *back, int n, int m)
{
    GW_SHARED float score[STATES];
    const int sequence = (int)gw_group_id(0), state = (int)gw_local_id(0);
    score[state] = log_emission[state * SYMBOLS + observed[sequence * m]];
    gw_barrier();

    for (int t = 1; t < m; t++) {
        float best = -1e30f;
        int best_from = 0;
        for (int from = 0; from < STATES; from++) {
            float candidate = score[from] + log_transition[from * STATES + state];
            if (candidate > best) {
                best = candidate;
                best_from = from;
            }
        }
        back[(sequence * m + t) * STATES + state] = (uint8_t)best_from;
        gw_barrier();
        score[state] = best + log_emission[state * SYMBOLS + observed[sequence * m + t]];
        gw_barrier();
    }
}
