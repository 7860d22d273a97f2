/* Scans a numeral, finds its unit and scales it, in integers alone. */
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"

__extension__ typedef unsigned __int128 wide;

#define KILO UINT64_C(1000)
#define MEGA (1000 * KILO)
#define GIGA (1000 * MEGA)
#define TERA (1000 * GIGA)

/* Far beyond any double, and far within an int. */
#define MOST_EXPONENT 100000
/* The most of a numeral that a remedy repeats. */
#define MOST_QUOTED_BYTES 32

struct unit {
    const char *name; /* NULL ends a list */
    uint64_t scale;
};

/* Smallest first. Of two names for one unit, the first is printed. */
static const struct unit no_units[] = { { 0 } };
static const struct unit share_units[] = { { "%", 1 }, { 0 } };
static const struct unit size_units[] = {
    { "B", 1 },     { "KiB", KIB },        { "MiB", MIB }, { "GiB", GIB },
    { "TiB", TIB }, { "PiB", 1024 * TIB }, { 0 },
};
static const struct unit time_units[] = {
    { "ps", 1 },       { "ns", NS }, { "us", US },    { "\u00B5s", US },
    { "\u03BCs", US }, { "ms", MS }, { "s", SECOND }, { 0 },
};
static const struct unit bandwidth_units[] = {
    { "B/s", 1 },     { "kB/s", KILO }, { "KiB/s", KIB }, { "MB/s", MEGA }, { "MiB/s", MIB },
    { "GB/s", GIGA }, { "GiB/s", GIB }, { "TB/s", TERA }, { "TiB/s", TIB }, { 0 },
};
static const struct unit transfer_units[] = {
    { "T/s", 1 },
    { "MT/s", MEGA },
    { "GT/s", GIGA },
    { 0 },
};
static const struct unit frequency_units[] = {
    { "Hz", 1 }, { "kHz", KILO }, { "MHz", MEGA }, { "GHz", GIGA }, { 0 },
};
static const struct unit power_units[] = { { "mW", 1 }, { "W", KILO }, { "kW", MEGA }, { 0 } };
static const struct unit energy_units[] = {
    { "nJ", 1 },    { "uJ", KILO }, { "\u00B5J", KILO }, { "\u03BCJ", KILO },
    { "mJ", MEGA }, { "J", GIGA },  { "kJ", TERA },      { 0 },
};

static const struct dimension {
    const struct unit *units;
    bool needs_unit;
    const char *example;
    const char *advice; /* on the unit */
    const char *grain;  /* what a fraction falls short of */
} dimensions[] = {
    [QUANTITY_COUNT] = { no_units, false, "1000, 1_000 or 1e3", "write a plain number", "number" },
    [QUANTITY_ADDRESS] = { size_units, false, "0x1000 or 4KiB", "use none, or KiB, MiB or GiB",
                           "number of bytes" },
    [QUANTITY_SIZE] = { size_units, true, "64GiB", "use B, KiB, MiB, GiB or TiB",
                        "number of bytes" },
    [QUANTITY_TIME] = { time_units, true, "80ns", "use ps, ns, us, ms or s",
                        "number of picoseconds" },
    [QUANTITY_BANDWIDTH] = { bandwidth_units, true, "25GB/s",
                             "use MB/s, GB/s or GiB/s, with a capital B for bytes",
                             "number of bytes a second" },
    [QUANTITY_TRANSFER_RATE] = { transfer_units, true, "32GT/s", "use MT/s or GT/s",
                                 "number of transfers a second" },
    [QUANTITY_FREQUENCY] = { frequency_units, true, "3GHz", "use Hz, kHz, MHz or GHz",
                             "number of hertz" },
    [QUANTITY_POWER] = { power_units, true, "12W", "use mW, W or kW", "number of milliwatts" },
    [QUANTITY_ENERGY] = { energy_units, true, "50mJ", "use nJ, uJ, mJ, J or kJ",
                          "number of nanojoules" },
    [QUANTITY_SHARE] = { share_units, true, "67%", "use %", NULL },
    [QUANTITY_NUMBER] = { no_units, false, "0.99 or 2e-6", "write a plain number", NULL },
};

/* mantissa x 10^exponent, and the text that it came from. */
struct numeral {
    uint64_t mantissa;
    int exponent;
    bool overflowed; /* the digits do not fit the mantissa */
    const char *start;
    const char *end;
};

PRINTF_LIKE(2, 3) static void complain(struct complaint *why, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(why->text, sizeof(why->text), format, args);
    va_end(args);
}

/* 16 for what is no digit. */
static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    if ((c | ' ') >= 'a' && (c | ' ') <= 'f')
        return (unsigned)((c | ' ') - 'a' + 10);
    return 16;
}

/* Steps over a digit, and over an underscore between it and the next. */
static const char *after_digit(const char *s, unsigned base)
{
    return s[1] == '_' && digit_value(s[2]) < base ? s + 2 : s + 1;
}

static void push_digit(struct numeral *numeral, unsigned base, unsigned digit)
{
    wide mantissa = (wide)numeral->mantissa * base + digit;

    if (mantissa <= UINT64_MAX && !numeral->overflowed)
        numeral->mantissa = (uint64_t)mantissa;
    else
        numeral->overflowed = true;
}

static const char *scan_exponent(const char *s, int *exponent)
{
    if (*s != 'e' && *s != 'E')
        return s;

    const char *digits = s + 1 + (s[1] == '-' || s[1] == '+');
    int value = 0;

    if (digit_value(*digits) >= 10)
        return s;
    for (; digit_value(*digits) < 10; digits++)
        value = value < MOST_EXPONENT ? value * 10 + (*digits - '0') : value;
    *exponent += s[1] == '-' ? -value : value;
    return digits;
}

static const char *scan_decimal(const char *s, struct numeral *numeral)
{
    int zeros = 0; /* held back, so that trailing ones never overflow the mantissa */
    bool in_fraction = false;

    for (;;) {
        if (*s == '.' && !in_fraction) {
            in_fraction = true;
            s++;
        }
        if (digit_value(*s) >= 10)
            break;
        numeral->exponent -= in_fraction;
        if (*s == '0') {
            zeros++;
        } else {
            for (; zeros > 0; zeros--)
                push_digit(numeral, 10, 0);
            push_digit(numeral, 10, digit_value(*s));
        }
        s = after_digit(s, 10);
    }
    numeral->exponent += zeros;
    return scan_exponent(s, &numeral->exponent);
}

static bool scan_numeral(const char *s, struct numeral *numeral)
{
    *numeral = (struct numeral){ .start = s };
    s += *s == '+';
    if (s[0] == '0' && (s[1] == 'x' || s[1] == 'X') && digit_value(s[2]) < 16) {
        for (s += 2; digit_value(*s) < 16; s = after_digit(s, 16))
            push_digit(numeral, 16, digit_value(*s));
        numeral->end = s;
    } else if (digit_value(s[*s == '.']) < 10) {
        numeral->end = scan_decimal(s, numeral);
    }
    return numeral->end != NULL;
}

static bool scale_whole(const struct numeral *numeral, uint64_t scale,
                        const struct dimension *dimension, uint64_t *out, struct complaint *why)
{
    wide value = (wide)numeral->mantissa * scale;
    int exponent = value == 0 ? 0 : numeral->exponent;

    for (; exponent < 0 && value % 10 == 0; exponent++)
        value /= 10;
    for (; exponent > 0 && value <= UINT64_MAX; exponent--)
        value *= 10;

    if (exponent < 0)
        complain(why, "is not a whole %s; round it", dimension->grain);
    else if (value > UINT64_MAX)
        complain(why, "is too large for 64 bits; use a smaller value");
    *out = (uint64_t)value;
    return exponent >= 0 && value <= UINT64_MAX;
}

/* 10^n is 5^n x 2^n, and up to 5^27 fits 64 bits. Bits that are lost leave a mark in the lowest
 * one, so that the one rounding at the end goes the right way. */
static double to_double(uint64_t mantissa, int exponent)
{
    wide value = mantissa;
    int twos = exponent;

    while (exponent != 0 && value != 0) {
        int step = abs(exponent) < 27 ? abs(exponent) : 27;
        uint64_t fives = 1;

        for (int i = 0; i < step; i++)
            fives *= 5;
        if (exponent < 0) {
            for (; value >> 127 == 0; twos--)
                value <<= 1;
            value = value / fives | (value % fives != 0);
            exponent += step;
        } else {
            for (; value > UINT64_MAX; twos++)
                value = value >> 1 | (value & 1);
            value *= fives;
            exponent -= step;
        }
    }
    return ldexp((double)value, twos);
}

static bool scale_real(const struct numeral *numeral, int shift, double *out, struct complaint *why)
{
    *out = to_double(numeral->mantissa, numeral->exponent + shift);
    if (numeral->mantissa == 0 || isnormal(*out))
        return true;
    complain(why, "is out of range; keep between 1e-307 and 1e308");
    return false;
}

static const struct unit *find_unit(const struct unit *units, const char *name)
{
    bool is_mega = name[0] == 'M' && (units == power_units || units == energy_units);

    if (strchr(name, 'b') != NULL || is_mega)
        return NULL;
    for (; units->name != NULL; units++)
        if (flitsim_same_word(units->name, name))
            return units;
    return NULL;
}

/* The binary unit that G, GB, Gb or Gi may stand for, or NULL. */
static const struct unit *likely_size_unit(const char *name)
{
    if (strspn(name + 1, "iIbB") != strlen(name + 1))
        return NULL;
    for (const struct unit *unit = size_units; unit->name != NULL; unit++)
        if (unit->name[0] == (name[0] & ~' '))
            return unit;
    return NULL;
}

static void complain_of_unit(enum quantity quantity, const struct numeral *numeral,
                             const char *name, struct complaint *why)
{
    const struct dimension *dimension = &dimensions[quantity];
    int length = (int)min_u64((size_t)(numeral->end - numeral->start), MOST_QUOTED_BYTES);
    const struct unit *likely =
        dimension->units == size_units && *name != '\0' ? likely_size_unit(name) : NULL;

    if (*name == '\0' && quantity == QUANTITY_SHARE)
        complain(why, "has no unit; write a percentage, such as 67%% for 0.67");
    else if (*name == '\0')
        complain(why, "has no unit; %s", dimension->advice);
    else if (strchr(",._'", *name) != NULL || digit_value(*name) < 10)
        complain(why, "is not a number; use a point for decimals, and only _ between digits");
    else if (likely != NULL)
        complain(why, "has a doubtful unit; write %.*s%s, as sizes are bytes in powers of 1024",
                 length, numeral->start, likely->name);
    else if (dimension->units == no_units)
        complain(why, "takes no unit; write a plain number, such as %s", dimension->example);
    else
        complain(why, "has an unknown unit; %s", dimension->advice);
}

bool flitsim_quantity_parse(enum quantity quantity, const char *text, union amount *out,
                            struct complaint *why)
{
    const struct dimension *dimension = &dimensions[quantity];
    struct numeral numeral;

    if (!scan_numeral(text + (*text == '-'), &numeral)) {
        complain(why, "is not a number; write one such as %s", dimension->example);
        return false;
    }
    if (*text == '-') {
        complain(why, "is negative; use 0 or more");
        return false;
    }
    if (numeral.overflowed) {
        complain(why, "has too many digits for 64 bits; use at most 19");
        return false;
    }

    const char *name = numeral.end + strspn(numeral.end, " \t");
    const struct unit *unit = find_unit(dimension->units, name);

    if (unit == NULL && (*name != '\0' || (dimension->needs_unit && numeral.mantissa != 0))) {
        complain_of_unit(quantity, &numeral, name, why);
        return false;
    }
    if (flitsim_quantity_is_real(quantity))
        return scale_real(&numeral, quantity == QUANTITY_SHARE ? -2 : 0, &out->real, why);
    return scale_whole(&numeral, unit != NULL ? unit->scale : 1, dimension, &out->whole, why);
}

struct quantity_text flitsim_quantity_format(enum quantity quantity, uint64_t value)
{
    struct quantity_text result;
    struct unit best = { "", 1 };

    assert(!flitsim_quantity_is_real(quantity));
    for (const struct unit *unit = dimensions[quantity].units; unit->name != NULL; unit++)
        if (best.name[0] == '\0' ||
            (unit->scale > best.scale && value != 0 && value % unit->scale == 0))
            best = *unit;
    snprintf(result.text, sizeof(result.text), "%" PRIu64 "%s", value / best.scale, best.name);
    return result;
}
