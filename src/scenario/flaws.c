#include "scenario/flaws.h"

#include "cxl/flaws/flaws.h"
#include "genz/faults/flaws.h"

const struct flaw *flitsim_flaw(size_t index)
{
    size_t cxl_count = 0;

    while (flitsim_cxl_flaw(cxl_count) != NULL)
        cxl_count++;
    return index < cxl_count ? flitsim_cxl_flaw(index) : flitsim_genz_flaw(index - cxl_count);
}
