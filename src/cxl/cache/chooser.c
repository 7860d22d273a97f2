#include "cxl/cache/chooser.h"

void flitsim_chooser_init(struct chooser *chooser, const struct protocol *protocol,
                          const struct habits *habits, uint64_t seed, const char *part)
{
    chooser->at_random = habits->random_choices;
    chooser->random = flitsim_random_stream(seed, part, protocol->name);
    flitsim_table_init(&chooser->table, protocol);
    for (size_t i = 0; i < habits->flaw_count; i++) {
        const struct coherence_flaw *flaw = flitsim_as_coherence_flaw(habits->flaws[i]);
        if (flaw != NULL)
            flitsim_coherence_flaw_apply(flaw, &chooser->table);
    }
}
