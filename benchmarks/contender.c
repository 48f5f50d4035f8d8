#include "contender.h"

#include <stdlib.h>

outcome contender_check(contender *self, const bench_entry *entry, const workload *work)
{
    void *output = allocate(work->shape.output_words * sizeof(int32_t));
    outcome result = self->load(self, entry, work, output);
    if (result == OUTCOME_OK && !workload_accepts(work, entry->spec->tolerance, output, self->message))
        result = OUTCOME_WRONG;
    free(output);
    return result;
}
