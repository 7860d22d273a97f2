/* The C side of flitsim_pkg.sv. It is also C++, since some simulators compile it as that.
 *
 * The types are those that DPI-C gives (IEEE 1800-2017 annex H): a `bit` is a uint8_t, a chandle a
 * void pointer, and a packed value an array of 32-bit words that begins with bits 31:0. */
#include <flitsim/flitsim.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WORD_BYTES 4U

/* Packed values. Each function moves a cursor on. */

static void put_u64(uint32_t **at, uint64_t value)
{
    *(*at)++ = (uint32_t)value;
    *(*at)++ = (uint32_t)(value >> 32);
}

static uint64_t get_u64(const uint32_t **at)
{
    uint64_t low = *(*at)++;

    return low | (uint64_t) * (*at)++ << 32;
}

static void put_bytes(uint32_t *words, const uint8_t *bytes, size_t count)
{
    memset(words, 0, (count + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES);
    for (size_t i = 0; i < count; i++)
        words[i / WORD_BYTES] |= (uint32_t)bytes[i] << i % WORD_BYTES * 8;
}

static void get_bytes(const uint32_t *words, uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(words[i / WORD_BYTES] >> i % WORD_BYTES * 8);
}

/* The words at the start of a message_t. */
/* clang-format off */
#define MESSAGE_WORDS(X)                                                                  \
    X(channel) X(opcode) X(tag) X(snp_type) X(meta_field) X(meta_value) X(tc) X(ld_id)    \
    X(dev_load) X(rsp_data) X(rsp_pre) X(nt) X(poison) X(bogus) X(go_err) X(partial)
/* clang-format on */

static void put_message(uint32_t *at, const struct flitsim_message *message)
{
#define PUT(member) *at++ = message->member;
    MESSAGE_WORDS(PUT)
    put_u64(&at, message->address);
    put_u64(&at, message->byte_enables);
    put_bytes(at, message->data, sizeof message->data);
}

static void get_message(const uint32_t *at, struct flitsim_message *message)
{
    memset(message, 0, sizeof *message);
#define GET(member) message->member = *at++;
    MESSAGE_WORDS(GET)
    message->address = get_u64(&at);
    message->byte_enables = get_u64(&at);
    get_bytes(at, message->data, sizeof message->data);
}

/* A session. It keeps its first error and then does nothing more, so the package need not check
 * each call. A null session is one that had no memory. */

struct plugged {
    flitsim_device *device;
    struct plugged *next;
};

struct session {
    enum flitsim_status status;
    flitsim_error *error;
    struct plugged *devices;
    flitsim_setup *setup;
    flitsim_sim *sim; /* one of these two, once it has started */
    flitsim_suite *suite;
};

static enum flitsim_status status_of(const struct session *session)
{
    return session != NULL ? session->status : FLITSIM_ERR_MEMORY;
}

static const flitsim_error *error_of(const struct session *session)
{
    return session != NULL ? session->error : NULL;
}

/* Calls a function of the library, whose last argument is the error, unless one has failed. */
#define CALL(session, function, ...)                                      \
    do {                                                                  \
        if (status_of(session) == FLITSIM_OK)                             \
            (session)->status = function(__VA_ARGS__, &(session)->error); \
    } while (0)

void *flitsim_dpi_new(void)
{
    return calloc(1, sizeof(struct session));
}

void flitsim_dpi_free(void *handle)
{
    struct session *session = (struct session *)handle;

    if (session == NULL)
        return;
    flitsim_sim_free(session->sim);
    flitsim_suite_free(session->suite);
    flitsim_setup_free(session->setup);
    while (session->devices != NULL) {
        struct plugged *plugged = session->devices;

        session->devices = plugged->next;
        flitsim_device_free(plugged->device);
        free(plugged);
    }
    flitsim_error_free(session->error);
    free(session);
}

/* As the command's exit status: 2 for bad input, 3 for a failure of the environment. */
int flitsim_dpi_error_status(void *handle)
{
    switch (status_of((struct session *)handle)) {
    case FLITSIM_OK:
        return 0;
    case FLITSIM_ERR_USAGE:
    case FLITSIM_ERR_SCENARIO:
    case FLITSIM_ERR_TRACE:
        return 2;
    default:
        return 3;
    }
}

const char *flitsim_dpi_error_location(void *handle)
{
    const char *location = flitsim_error_location(error_of((struct session *)handle));

    return location[0] != '\0' ? location : "flitsim";
}

const char *flitsim_dpi_error_message(void *handle)
{
    const flitsim_error *error = error_of((struct session *)handle);

    return error != NULL ? flitsim_error_message(error) : "out of memory";
}

void *flitsim_dpi_add_device(void *handle, const char *component)
{
    struct session *session = (struct session *)handle;

    if (status_of(session) != FLITSIM_OK)
        return NULL;

    struct plugged *plugged = (struct plugged *)calloc(1, sizeof *plugged);

    if (plugged == NULL) {
        session->status = FLITSIM_ERR_MEMORY;
        return NULL;
    }
    plugged->next = session->devices;
    session->devices = plugged;
    CALL(session, flitsim_device_new, component, NULL, &plugged->device);
    return plugged->device;
}

void flitsim_dpi_load(void *handle, const char *scenario)
{
    struct session *session = (struct session *)handle;

    if (session == NULL)
        return;
    CALL(session, flitsim_setup_from_file, scenario, &session->setup);
    for (struct plugged *it = session->devices; it != NULL; it = it->next)
        CALL(session, flitsim_setup_plug, session->setup, it->device);
}

void flitsim_dpi_set(void *handle, const char *path, const char *value)
{
    struct session *session = (struct session *)handle;

    CALL(session, flitsim_setup_set, session->setup, path, value);
}

void flitsim_dpi_output(void *handle, int output, const char *path)
{
    struct session *session = (struct session *)handle;

    CALL(session, flitsim_setup_set_output, session->setup, (enum flitsim_output)output, path);
}

void flitsim_dpi_start_run(void *handle)
{
    struct session *session = (struct session *)handle;

    CALL(session, flitsim_sim_new, session->setup, &session->sim);
}

void flitsim_dpi_start_comply(void *handle, const char *only)
{
    struct session *session = (struct session *)handle;

    CALL(session, flitsim_suite_new, session->setup, only[0] != '\0' ? only : NULL,
         &session->suite);
}

/* Says whether it goes on. */
uint8_t flitsim_dpi_advance(void *handle, unsigned long long span_ps)
{
    struct session *session = (struct session *)handle;
    bool is_over = true;

    if (session->suite != NULL) {
        CALL(session, flitsim_suite_run, session->suite, span_ps, &is_over);
        return !is_over;
    }
    CALL(session, flitsim_sim_advance, session->sim, span_ps);
    return !flitsim_sim_is_over(session->sim);
}

uint8_t flitsim_dpi_is_at_rest(void *handle)
{
    const struct session *session = (struct session *)handle;

    return session->sim != NULL && flitsim_sim_next_ps(session->sim) == FLITSIM_END;
}

const char *flitsim_dpi_finish(void *handle, uint8_t *passed)
{
    struct session *session = (struct session *)handle;
    const char *text = "";
    const char *json = "";
    bool is_well = false;

    if (session->suite != NULL) {
        CALL(session, flitsim_suite_result, session->suite, &is_well, &text, &json);
    } else {
        if (!flitsim_sim_is_over(session->sim))
            CALL(session, flitsim_sim_run, session->sim, FLITSIM_END);
        CALL(session, flitsim_sim_passed, session->sim, &is_well);
        CALL(session, flitsim_sim_result_text, session->sim, &text);
    }
    *passed = is_well;
    return text;
}

/* Devices. An output is left alone if nothing has come. */

uint8_t flitsim_dpi_notice(void *device, uint32_t *at)
{
    struct flitsim_notice notice;

    if (!flitsim_device_receive_notice((flitsim_device *)device, &notice))
        return false;
    *at++ = notice.kind;
    put_u64(&at, notice.address);
    put_u64(&at, notice.size_bytes);
    put_bytes(at, notice.data, sizeof notice.data);
    return true;
}

uint8_t flitsim_dpi_receive(void *device, int channel, uint32_t *words)
{
    struct flitsim_message message;

    if (!flitsim_device_receive((flitsim_device *)device, (enum flitsim_channel)channel, &message))
        return false;
    put_message(words, &message);
    return true;
}

uint8_t flitsim_dpi_receive_flit(void *device, uint32_t *words)
{
    uint8_t flit[FLITSIM_FLIT_BYTES];

    if (!flitsim_device_receive_flit((flitsim_device *)device, flit))
        return false;
    put_bytes(words, flit, sizeof flit);
    return true;
}

uint8_t flitsim_dpi_can_send(void *device, int channel)
{
    return flitsim_device_can_send((flitsim_device *)device, (enum flitsim_channel)channel);
}

void flitsim_dpi_send(void *handle, void *device, const uint32_t *words)
{
    struct session *session = (struct session *)handle;
    struct flitsim_message message;

    get_message(words, &message);
    CALL(session, flitsim_device_send, (flitsim_device *)device, &message);
}

void flitsim_dpi_send_flit(void *handle, void *device, const uint32_t *words)
{
    struct session *session = (struct session *)handle;
    uint8_t flit[FLITSIM_FLIT_BYTES];

    get_bytes(words, flit, sizeof flit);
    CALL(session, flitsim_device_send_flit, (flitsim_device *)device, flit);
}

void flitsim_dpi_retry_failed(void *device, uint8_t aborts)
{
    flitsim_device_retry_failed((flitsim_device *)device, aborts);
}

uint8_t flitsim_dpi_decode(void *device, unsigned long long hpa, unsigned long long *dpa)
{
    uint64_t address = 0;
    bool hit = flitsim_device_decode((flitsim_device *)device, hpa, &address);

    *dpa = address;
    return hit;
}

#ifdef __cplusplus
}
#endif
