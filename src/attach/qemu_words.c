#include "attach/qemu_words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "attach/guest_map.h"
#include "base/text.h"

#define MOST_ADDED_WORDS 32U
#define DEFAULT_RAM "512M"

/* Reading the user's words */

struct findings {
    const char *ram; /* as -m gives it, up to a comma; or NULL */
    bool has_backend;
    bool has_no_graphics;
    bool chooses_display;
    bool places_serial; /* QEMU then adds no port by default */
    bool places_monitor;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* QEMU takes one dash or two. */
static bool is_option(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + (word[1] == '-' ? 2 : 1), name) == 0;
}

/* In a list such as "q35,accel=kvm", from the value on; or NULL. The first item of a list may leave
 * out its key, if that is `implied`. */
static const char *value_of(const char *list, const char *key, bool implied)
{
    const char *value = implied && list[strcspn(list, ",=")] != '=' ? list : NULL;

    for (const char *item = list; item != NULL; item = strchr(item, ',')) {
        item += *item == ',';
        if (starts_with(item, key) && item[strlen(key)] == '=')
            value = item + strlen(key) + 1;
    }
    return value;
}

static const struct conflict {
    const char *option;
    const char *value; /* that its own holds; or NULL */
    const char *reason;
} conflicts[] = {
    { "daemonize", NULL, "flitsim waits for QEMU to end" },
    { "qtest", NULL, "interrupts take QEMU's only qtest channel" },
    { "object", "qtest,", "interrupts take QEMU's only qtest channel" },
    { "device", "x-pci-proxy-dev", "flitsim adds that device itself" },
    { "device", "pxb-cxl", "the guest's CXL parts come from the scenario" },
    { "mem-path", NULL, "flitsim gives the guest its RAM" },
};

static enum flitsim_status read_machine(const char *list, struct findings *found,
                                        flitsim_error **err)
{
    const char *type = value_of(list, "type", true);

    if (type != NULL && !starts_with(type, "q35") && !starts_with(type, "pc-q35"))
        return MISUSE(err, "--qemu asks for the machine '%.*s', but only q35 will do; leave it out",
                      (int)strcspn(type, ","), type);
    if (value_of(list, "max-ram-below-4g", false) != NULL)
        return MISUSE(err, "--qemu has max-ram-below-4g, but flitsim sets that to make room for "
                           "the CXL window; leave it out");
    found->has_backend |= value_of(list, "memory-backend", false) != NULL;
    return FLITSIM_OK;
}

/* `value` is the next word, or "". */
static enum flitsim_status read_word(const char *word, const char *value, struct findings *found,
                                     flitsim_error **err)
{
    for (const struct conflict *it = conflicts; it < conflicts + COUNT_OF(conflicts); it++)
        if (is_option(word, it->option) && (it->value == NULL || starts_with(value, it->value)))
            return MISUSE(err, "--qemu has %s%s%s, but %s; leave it out", word,
                          it->value != NULL ? " " : "", it->value != NULL ? value : "", it->reason);
    if (is_option(word, "M") || is_option(word, "machine"))
        return read_machine(value, found, err);
    if (is_option(word, "m") && value_of(value, "size", true) != NULL)
        found->ram = value_of(value, "size", true);
    found->has_backend |= is_option(word, "numa") && value_of(value, "memdev", false) != NULL;
    found->has_no_graphics |= is_option(word, "nographic");
    found->chooses_display |= is_option(word, "display") || is_option(word, "vnc");
    found->places_serial |= is_option(word, "serial") || is_option(word, "nodefaults") ||
                            (is_option(word, "device") && starts_with(value, "isa-serial"));
    found->places_monitor |= is_option(word, "monitor") || is_option(word, "qmp");
    return FLITSIM_OK;
}

/* Adding ours */

struct words {
    struct arena *arena;
    char **list;
    size_t count;
    bool failed;
};

PRINTF_LIKE(3, 4) static void add(struct words *words, const char *option, const char *format, ...)
{
    struct text value = { 0 };
    va_list args;

    va_start(args, format);
    flitsim_text_vprintf(&value, format, args);
    va_end(args);

    char **pair = words->list + words->count;

    pair[0] = flitsim_arena_printf(words->arena, "%s", option);
    pair[1] = flitsim_arena_printf(words->arena, "%s", flitsim_text_string(&value));
    words->count += 2;
    words->failed |= value.failed || pair[0] == NULL || pair[1] == NULL;
    flitsim_text_free(&value);
}

/* The proxy device wants a descriptor for all RAM, though we never look at it. */
static void add_ram(struct words *words, const struct findings *found)
{
    const char *size = found->ram != NULL ? found->ram : DEFAULT_RAM;
    size_t length = strcspn(size, ",");
    bool has_unit = strspn(size, "0123456789") < length;

    if (found->ram == NULL)
        add(words, "-m", DEFAULT_RAM);
    add(words, "-object", "memory-backend-memfd,id=flitsim-ram,size=%.*s%s", (int)length, size,
        has_unit ? "" : "M");
    add(words, "-machine", "memory-backend=flitsim-ram");
}

/* With a port of ours, -nographic would no longer make its own. */
static void add_event_port(struct words *words, const struct findings *found, int fd)
{
    if (found->has_no_graphics && !found->places_serial)
        add(words, "-serial", "%s", found->places_monitor ? "stdio" : "mon:stdio");
    add(words, "-chardev", "socket,id=flitsim-events,fd=%d", fd);
    add(words, "-device", "isa-serial,chardev=flitsim-events,index=3");
}

enum flitsim_status flitsim_qemu_words(struct arena *arena, char *const *given, size_t count,
                                       const int fds[QEMU_CHANNEL_COUNT], char ***words,
                                       flitsim_error **err)
{
    struct findings found = { 0 };
    struct words all = { arena, ARENA_ARRAY(arena, char *, count + MOST_ADDED_WORDS), count,
                         false };

    for (size_t i = 1; i < count; i++)
        TRY(read_word(given[i], i + 1 < count ? given[i + 1] : "", &found, err));
    if (all.list == NULL)
        return flitsim_fail_memory(err);
    memcpy(all.list, given, count * sizeof(*given));
    add(&all, "-machine", "q35,max-ram-below-4g=%" PRIu64 "G", GUEST_WINDOW_BASE / GIB);
    if (!found.has_backend)
        add_ram(&all, &found);

    /* Left to choose, a QEMU that can open no window listens for VNC. */
    if (!found.has_no_graphics && !found.chooses_display)
        add(&all, "-display", "none");

    /* Under a hypervisor Linux will not flush its caches, and so makes no region. */
    add(&all, "-global", "x86_64-cpu.hypervisor=off");
    add(&all, "-device", "x-pci-proxy-dev,id=flitsim,fd=%d,addr=%x", fds[CHANNEL_PROXY],
        CARRIER_DEVICE);
    add(&all, "-acpitable", "file=/dev/fd/%d", fds[CHANNEL_SSDT]);
    add(&all, "-acpitable", "file=/dev/fd/%d", fds[CHANNEL_CEDT]);

    /* The proxy device's own interrupts need KVM. */
    add(&all, "-chardev", "socket,id=flitsim-irq,fd=%d", fds[CHANNEL_INTERRUPTS]);
    add(&all, "-object", "qtest,id=flitsim-qtest,chardev=flitsim-irq,log=none");
    if (fds[CHANNEL_EVENTS] >= 0)
        add_event_port(&all, &found, fds[CHANNEL_EVENTS]);
    assert(all.count < count + MOST_ADDED_WORDS);
    *words = all.list;
    return all.failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}

struct qemu_line flitsim_qemu_interrupt(uint64_t address, uint32_t data)
{
    struct qemu_line line;

    (void)snprintf(line.text, sizeof(line.text), "writel 0x%" PRIx64 " 0x%" PRIx32 "\n", address,
                   data);
    return line;
}
