/* The analyses of a flow, in the order in which they run. */
#ifndef GW_VECTORIZER_ANALYSIS_H
#define GW_VECTORIZER_ANALYSIS_H

#include "analyse/layout.h"

/* Sets each value's group_uniform, and the flow's loses_items. */
void find_group_uniforms(ir *m, flow *f);
/* Sets the flow's may_wait and takes_locks. */
void find_waits(flow *f);
/* Sets each loop's takes_turns. */
void find_turns(flow *f);
/* Sets each value's shape and lazy_steps, and what divergence says of each node and loop. */
void find_shapes(ir *m, flow *f, const layout *l);
/* Sets each value's recomputed and escapes, and what is live after each barrier and at each turn. */
void find_lifetimes(ir *m, flow *f);

/* Part of finding shapes: follows the lanes that part at `branch` until they meet. Returns whether some may
 * reach a barrier first. */
bool spread_divergence(ir *m, flow *f, node *branch);

/* What a loop adds to `phi` in each trip, or NULL where it is no counter. */
const value *counter_step_of(const value *phi);

/* Whether `v` divides integers, and so can trap. */
bool is_division(const value *v);
/* Whether `v` is x / d or x >> d; and whether it is x % d or x & (2^k - 1). */
bool is_quotient(const value *v);
bool is_remainder(const value *v);
/* Whether `v` combines truth values. */
bool is_logic(const value *v);
/* Whether a value is an operation on integers or pointers that costs about a cycle and cannot trap. */
bool is_cheap(const value *v);

#endif
