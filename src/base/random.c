#include "base/random.h"

#include <string.h>
#include <xxhash.h>

#include "base/portable_math.h"

struct random flitsim_random_stream(uint64_t seed, const char *part, const char *purpose)
{
    uint64_t of_part = XXH64(part, strlen(part), seed);

    return (struct random){ XXH64(purpose, strlen(purpose), of_part) };
}

double flitsim_random_exponential(struct random *random)
{
    return -flitsim_log(1 - flitsim_random_unit(random));
}
