#include "cli/standard_output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int earlier_cause = EIO;

void cli_begin_standard_output(void)
{
    static char buffer[1 << 16];

    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

void cli_print(const char *text)
{
    if (fputs(text, stdout) == EOF)
        earlier_cause = errno;
}

bool cli_finish_standard_output(void)
{
    int cause = fflush(stdout) == 0 ? earlier_cause : errno;
    struct pollfd output = { .fd = STDOUT_FILENO };

    if (!ferror(stdout))
        return true;

    /* A reader that has seen enough, as `head` has, needs no message. */
    if (poll(&output, 1, 0) != 1 || !(output.revents & (POLLERR | POLLHUP)))
        fprintf(stderr, "flitsim: error: cannot write to standard output: %s\n", strerror(cause));
    return false;
}
