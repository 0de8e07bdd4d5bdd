#include "renderer/passes/sequence.h"

#define FF_PASS_ADDRESS(name) &ff_pass_##name,
static const ff_pass *const PASSES[] = {FF_PASSES(FF_PASS_ADDRESS)};

uint64_t ff_sequence_choose(ff_job *job) {
    uint64_t chosen = 0;
    job->needed = job->shape.wanted;
    for (size_t at = FF_COUNT(PASSES); at-- > 0;) {
        const ff_pass *pass = PASSES[at];
        if ((pass->writes & job->needed) && (!pass->applies || pass->applies(job))) {
            chosen |= 1ULL << at;
            job->needed |= pass->reads;
        }
    }
    return chosen;
}

void ff_sequence_run(ff_job *job, uint64_t chosen, ff_phase phase) {
    for (size_t at = 0; at < FF_COUNT(PASSES) && !job->gl->failed; at++) {
        if ((chosen >> at & 1) && PASSES[at]->phase == phase) {
            PASSES[at]->run(job);
        }
    }
}
