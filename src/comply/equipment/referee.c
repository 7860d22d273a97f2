#include "comply/equipment/referee.h"

#include <inttypes.h>

#include "check/cachemem/referee.h"
#include "check/findings.h"
#include "comply/equipment/host_side.h"

#define SNOOP_PATIENCE_PS (40 * MS)

struct watch {
    struct findings findings;
    struct checked_link link;
    struct referee referee;
};

static void judge(struct station *at, void *context)
{
    struct watch *watch = context;

    for (size_t index = 0;; index++) {
        uint64_t snooped_ps = 0;
        uint64_t address = 0;
        bool is_snooped = flitsim_referee_awaits_snoop(&watch->referee, &snooped_ps, &address);
        const struct sighting *seen =
            flitsim_sighting(at, index, is_snooped ? snooped_ps + SNOOP_PATIENCE_PS : NEVER);

        if (seen == NULL) {
            flitsim_suspect_line(at, address);
            flitsim_test_fail(at, "an answer to each snoop", "a time-out, for line 0x%" PRIx64,
                              address);
        }
        if (seen->kind != SEEN_MESSAGE)
            continue;
        flitsim_referee_take(
            &watch->referee,
            &(struct record){ RECORD_CACHEMEM, seen->direction, index + 1, .at_ps = seen->at_ps },
            &seen->message);
        if (watch->findings.lacks_memory)
            flitsim_halt_memory(at->recorder->sim);

        const struct finding *first = watch->findings.kept;

        if (first != NULL)
            flitsim_test_fail(at,
                              flitsim_test_text(at, "no breach of %s", first->breach.rule->name),
                              "%s", first->message);
    }
}

void flitsim_start_referee(struct station *at)
{
    struct watch *watch = flitsim_test_allocate(at, sizeof(*watch));

    watch->findings.arena = &at->recorder->sim->arena;
    watch->link =
        (struct checked_link){ "", &at->recorder->sim->arena, .findings = &watch->findings };
    flitsim_referee_init(&watch->referee, &watch->link, NULL);
    watch->referee.knows_all = true;
    watch->referee.device =
        at->subject.spec->kind == COMPONENT_TYPE3 ? PLAIN_MEMORY : COHERENT_MEMORY;
    flitsim_watch(at, SEEN(SEEN_MESSAGE) | SEEN(SEEN_TLP));
    flitsim_start_thread(at, judge, watch);
}
