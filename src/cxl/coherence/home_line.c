/* What the Home agent's actions do to its record of a line. */
#include "cxl/coherence/home_protocol.h"

#include "cxl/wire/message.h"

unsigned flitsim_home_view(const struct home_line *line)
{
    if (line->sharers == 0)
        return META_INVALID;
    return line->owned ? META_ANY : META_SHARED;
}

static void drop(struct home_line *line, unsigned cache)
{
    line->sharers &= ~(UINT64_C(1) << cache);
    line->owned &= line->sharers != 0;
}

/* Shared copies need a snoop only to be invalidated. After SnpData no cache owns the line. */
static void snoop(struct home_line *line, unsigned kind)
{
    line->snooped = kind == SNP_INV || line->owned ? line->sharers : 0;
    line->owned &= kind != SNP_DATA;
}

void flitsim_home_act(struct home_line *line, struct action action, unsigned sender,
                      uint64_t caches)
{
    switch ((enum home_action)action.kind) {
    case ACCEPT:
        line->requester = (uint8_t)sender;
        drop(line, sender);
        break;
    case ANSWERED:
        line->snooped &= ~(UINT64_C(1) << sender);
        break;
    case DROP_ANSWERER:
        drop(line, sender);
        break;
    case NOT_OWNED:
        line->owned = false;
        break;
    case EXPECT_DIRTY:
    case EXPECT_CURRENT:
        line->promised = action.kind == EXPECT_DIRTY ? DIRTY_DATA : CURRENT_DATA;
        break;
    case ADD_SHARER:
    case ADD_OWNER:
        line->sharers |= UINT64_C(1) << line->requester;
        line->owned = action.kind == ADD_OWNER;
        break;
    case ASSUME_ALL:
    case FORGET_ALL:
        line->sharers = action.kind == ASSUME_ALL ? caches : 0;
        line->owned = line->sharers != 0;
        break;
    case SAVED:
        line->promised = NO_DATA;
        line->has_data = false;
        line->saving = false;
        break;
    case SNOOP:
        snoop(line, action.argument);
        break;
    case TAKE_DATA:
        line->has_data = true;
        break;
    case ASK_MEMORY:
        line->saving = action.argument == MEM_WRITE;
        break;
    case RESPOND:
    case SEND_DATA:
    case HOME_ACTION_COUNT:
        break;
    }
}

void flitsim_home_advance(struct home_line *line, const struct row *row)
{
    if (row->next == HOME_IDLE)
        *line = (struct home_line){ .sharers = line->sharers, .owned = line->owned };
    else
        line->state = flitsim_next_state(row, line->state);
}
