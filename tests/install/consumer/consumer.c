/* A user's program, which sees only the public header and the shared library. */
#include <flitsim/flitsim.h>

#include <stdio.h>

int main(void)
{
    flitsim_error_free(NULL);
    puts("linked");
    return FLITSIM_OK;
}
