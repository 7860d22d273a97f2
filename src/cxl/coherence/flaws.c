#include "cxl/coherence/flaws.h"

#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/home_protocol.h"

#define CACHE(name, text) { name, text, IN_TYPE1 | IN_TYPE2, true }, &flitsim_cache_protocol
#define DCOH(name, text) { name, text, IN_TYPE2, true }, &flitsim_dcoh_protocol
#define HOME(name, text) { name, text, IN_HOST, true }, &flitsim_home_protocol

/* clang-format off */
static const struct coherence_flaw flaws[] = {
    { CACHE("snoop-passes-go", "lets a snoop overtake an earlier GO"), SNOOP_PUSHES_GO },
    { CACHE("drop-dirty-evict", "evicts a dirty line without writing it back"), 0,
      { { SET(LINE_M), SET(EVICT), LINE_I, { { COMPLETE } } } } },
    { CACHE("no-bogus", "does not mark an evict's data Bogus after a snoop took the line"), 0,
      { { SET(II_P), SET(GO_WRITE_PULL), LINE_I, { { SEND_LINE, LINE_DATA }, { COMPLETE } } } } },
    { CACHE("keep-invalidated", "answers SnpInv, but keeps its shared copy"), 0,
      { { SET(LINE_S), SET(SNP_INV), SAME, { { ANSWER, RSP_I_HIT_SE } } } } },
    { CACHE("silent-upgrade", "stores to a shared line without asking"), 0,
      { { SET(LINE_S), SET(STORE), LINE_M, { { PERFORM }, { COMPLETE } } } } },
    { CACHE("snoop-drops-dirty", "answers SnpInv on a dirty line without the data"), 0,
      { { SET(LINE_M), SET(SNP_INV), LINE_I, { { ANSWER, RSP_I_HIT_SE } } } } },
    { CACHE("stale-upgrade", "stores into a copy that a snoop took during its upgrade"), 0,
      { { SET(LOST_G), SET(GO_E), LINE_M, { { PERFORM }, { COMPLETE } } } } },
    { CACHE("ignore-snoop", "never answers a snoop that meets its own upgrade"), 0,
      { { SET(SM_G), SET(SNP_INV), SAME } } },
    { CACHE("wrong-answer", "answers SnpInv as if it were SnpData"), 0,
      { { SET(LINE_E), SET(SNP_INV), LINE_I, { { ANSWER, RSP_S_HIT_SE } } } } },

    { HOME("grant-without-snoop", "serves RdOwnNoData without snooping the sharers"), 0,
      { { SET(HOME_IDLE), SET(RD_OWN_NO_DATA), SNOOP_UPGRADE, { { ACCEPT } },
          .unless = OWN_MEMORY } } },
    { HOME("forget-sharer", "grants S without noting the sharer"), 0,
      { { SET(FETCH_SHARED), SET(CMP_S), HOME_IDLE,
          { { TAKE_DATA }, { RESPOND, GO_S }, { SEND_DATA, DATA } } } } },
    { HOME("no-back-invalidate", "drops a snoop filter entry without snooping its sharers"), 0,
      { { SET(HOME_IDLE), SET(BACK_INVALIDATE), SAME, { { FORGET_ALL } },
          .when = OTHERS_SHARE } } },
    { HOME("lose-snooped-data", "shares dirty data without writing it to memory"), 0,
      { { SET(SNOOP_SHARED), SET(SNOOPS_OVER), HOME_IDLE,
          { { ADD_SHARER }, { RESPOND, GO_S }, { SEND_DATA, DATA } }, .when = HAS_DATA } } },

    { DCOH("request-passes-forward", "lets an M2S request overtake an earlier forward"),
      REQUEST_PUSHES_FORWARD },
    { DCOH("ignore-host-view", "stores to its own memory without regard to the host's copy"), 0,
      { { SET(LINE_I), SET(STORE), LINE_M, { { READ_MEMORY }, { PERFORM }, { COMPLETE } },
          .unless = FREE_TO_WRITE } } },
    { DCOH("serve-stale-memory", "serves the host from memory while its cache has the line dirty"), 0,
      { { SET(LINE_M), SET(MEM_READ_SHARED), LINE_S, { { SERVE } } } } },
};
/* clang-format on */

const struct coherence_flaw *flitsim_coherence_flaw(size_t index)
{
    return index < COUNT_OF(flaws) ? &flaws[index] : NULL;
}

void flitsim_coherence_flaw_apply(const struct coherence_flaw *flaw, struct table *table)
{
    for (size_t i = 0; i < COUNT_OF(flaw->rows) && flaw->protocol == table->protocol; i++)
        if (flaw->rows[i].states != 0)
            flitsim_table_patch(table, &flaw->rows[i]);
}
