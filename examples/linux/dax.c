/* For the guest: a dax device has no read() or write(), so this maps one and copies.
 *
 *     dax write DEVICE OFFSET          stores its standard input
 *     dax read DEVICE OFFSET LENGTH    loads to its standard output */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A dax device is mapped in whole huge pages. */
#define PAGE_BYTES (UINT64_C(2) << 20)

struct device {
    const char *name;
    int descriptor;
    uint8_t *page; /* NULL until one is mapped */
    uint64_t page_offset;
};

static _Noreturn void fail(const char *subject, const char *cause)
{
    (void)fprintf(stderr, "dax: error: %s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

/* Linux maps any offset, and refuses only the access. */
static void fail_beyond_the_end(int signal_number)
{
    static const char message[] = "dax: error: that goes beyond the end of the device\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);

    (void)signal_number;
    (void)written;
    _exit(EXIT_FAILURE);
}

static uint64_t parse_number(const char *text)
{
    char *end = NULL;

    errno = 0;

    uint64_t number = strtoull(text, &end, 0);

    if (!isdigit((unsigned char)text[0]) || *end != '\0' || errno != 0)
        fail(text, "not a number such as 4096 or 0x1000");
    return number;
}

static volatile void *place_of(struct device *device, uint64_t offset)
{
    uint64_t page_offset = offset - offset % PAGE_BYTES;

    if (device->page == NULL || device->page_offset != page_offset) {
        if (device->page != NULL)
            munmap(device->page, PAGE_BYTES);
        device->page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                            device->descriptor, (off_t)page_offset);
        device->page_offset = page_offset;
        if (device->page == MAP_FAILED)
            fail(device->name, strerror(errno));
    }
    return device->page + offset % PAGE_BYTES;
}

/* Every access is a request on the links, so they are whole words where they can be. */
static size_t step_bytes(uint64_t offset)
{
    return offset % sizeof(uint64_t) == 0 ? sizeof(uint64_t) : 1;
}

static void store(struct device *device, uint64_t offset)
{
    uint8_t bytes[sizeof(uint64_t)];
    uint64_t word = 0;

    for (size_t count; (count = fread(bytes, 1, step_bytes(offset), stdin)) > 0; offset += count) {
        if (count == sizeof word) {
            memcpy(&word, bytes, sizeof word);
            *(volatile uint64_t *)place_of(device, offset) = word;
        } else {
            for (size_t i = 0; i < count; i++)
                *(volatile uint8_t *)place_of(device, offset + i) = bytes[i];
        }
    }
}

static void load(struct device *device, uint64_t offset, uint64_t left_bytes)
{
    while (left_bytes > 0) {
        size_t count = step_bytes(offset) <= left_bytes ? step_bytes(offset) : 1;
        uint64_t word = count == sizeof word ? *(volatile uint64_t *)place_of(device, offset)
                                             : *(volatile uint8_t *)place_of(device, offset);

        if (fwrite(&word, 1, count, stdout) != count)
            fail("standard output", strerror(errno));
        offset += count;
        left_bytes -= count;
    }
}

int main(int argc, char **argv)
{
    bool writes = argc == 4 && strcmp(argv[1], "write") == 0;
    bool reads = argc == 5 && strcmp(argv[1], "read") == 0;

    if (!writes && !reads)
        fail("usage", "dax write DEVICE OFFSET, or dax read DEVICE OFFSET LENGTH");

    struct device device = { .name = argv[2], .descriptor = open(argv[2], O_RDWR) };

    if (device.descriptor < 0)
        fail(device.name, strerror(errno));
    (void)signal(SIGBUS, fail_beyond_the_end);
    if (writes)
        store(&device, parse_number(argv[3]));
    else
        load(&device, parse_number(argv[3]), parse_number(argv[4]));
    if (fflush(stdout) != 0)
        fail("standard output", strerror(errno));
    return EXIT_SUCCESS;
}
