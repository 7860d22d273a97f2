#include "cxl/flaws.h"

static const struct flaw flaws[] = {
    { "corrupt-data", "flips one bit in the data of every 100th read response", false, true, NULL },
    { "leak-credit", "never returns the credit of every 100th message", true, true, NULL },
};

const struct flaw *flitsim_flaw(size_t index)
{
    return index < COUNT_OF(flaws) ? &flaws[index] : NULL;
}
