#include "check/notes.h"

struct note flitsim_note_in(const char *text, size_t length, const char *key)
{
    size_t key_length = strlen(key);
    struct note note = { "" };

    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && (uint8_t)text[end] > ' ')
            end++;
        if (end - start > key_length && end - start - key_length <= sizeof(note.text) &&
            memcmp(text + start, key, key_length) == 0 && text[start + key_length] == '=') {
            memcpy(note.text, text + start + key_length + 1, end - start - key_length - 1);
            break;
        }
    }
    return note;
}

struct note flitsim_link_note(const struct checked_link *link, enum direction direction,
                              const char *key)
{
    const char *notes = link->notes[direction] != NULL ? link->notes[direction] : "";

    return flitsim_note_in(notes, strlen(notes), key);
}

bool flitsim_word_is(const char *word, size_t length, const char *lower)
{
    size_t i = 0;

    while (i < length && lower[i] != '\0' &&
           (word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]) == lower[i])
        i++;
    return i == length && lower[i] == '\0';
}

bool flitsim_direction_named(const char *word, size_t length, enum direction *direction)
{
    static const struct {
        const char *word;
        enum direction direction;
    } names[] = {
        { "down", DOWN }, { "up", UP },       { "tx", DOWN },         { "rx", UP },
        { "h2d", DOWN },  { "d2h", UP },      { "m2s", DOWN },        { "s2m", UP },
        { "dn", DOWN },   { "upstream", UP }, { "downstream", DOWN },
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (flitsim_word_is(word, length, names[i].word)) {
            *direction = names[i].direction;
            return true;
        }
    }
    return false;
}
