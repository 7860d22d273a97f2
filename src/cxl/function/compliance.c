/* The compliance DOE (CXL 2.0 section 14.16.4). Its requests set the test registers, which a
 * logical device has too, although no address leads to them. */
#include "cxl/function/internal.h"

#define RESPONSE_DWS 3U
#define RESPONSE_VERSION 1U

/* `response` is zeroed. */
typedef enum compliance_status request_fn(struct function *function,
                                          const struct doe_object *request,
                                          struct doe_object *response);

static uint64_t argument(const struct doe_object *request, unsigned field)
{
    return flitsim_bits_get(request->bits, field);
}

/* The algorithms */

/* From a field of a request to a register. A list ends with a zero. */
struct setting {
    unsigned from;
    unsigned to;
};

/* False, with none set, if a value does not fit. */
static bool copy_settings(struct function *function, const struct doe_object *request,
                          const struct setting *settings)
{
    for (const struct setting *setting = settings; setting->from != 0; setting++)
        if (argument(request, setting->from) > flitsim_ones(FIELD_WIDTH(setting->to)))
            return false;
    for (const struct setting *setting = settings; setting->from != 0; setting++)
        set(function, setting->to, argument(request, setting->from));
    return true;
}

static void choose_algorithm(struct function *function, enum test_algorithm algorithm)
{
    set(function, TEST_ALGORITHM, algorithm);
    flitsim_test_obey(function);
}

/* A request has no room for the size of its pattern, or for how lines are owned. */
static enum compliance_status start(struct function *function, enum test_algorithm algorithm)
{
    choose_algorithm(function, ALGORITHM_NONE);
    set(function, TEST_PATTERN_BYTES, DW_BYTES);
    set(function, TEST_PATTERN_GOES_ON, 0);
    set(function, TEST_OWN_BY, OWN_BY_ANY);
    choose_algorithm(function, algorithm);
    return function->test.is_running ? COMPLY_SUCCESS : COMPLY_UNSUPPORTED;
}

static enum compliance_status stream(struct function *function, const struct doe_object *request,
                                     struct doe_object *response)
{
    static const struct setting settings[] = {
        { STREAM_PROTOCOL, TEST_PROTOCOL },     { STREAM_VIRTUAL, TEST_VIRTUAL },
        { STREAM_SELF_CHECK, TEST_SELF_CHECK }, { STREAM_VERIFY_BY, TEST_VERIFY_BY },
        { STREAM_STEPS, TEST_STEPS },           { STREAM_SETS, TEST_SETS },
        { STREAM_LOOPS, TEST_LOOPS },           { STREAM_START, TEST_START },
        { STREAM_WRITE_BACK, TEST_WRITE_BACK }, { STREAM_BYTE_MASK, TEST_BYTE_MASK },
        { STREAM_STRIDE, TEST_STRIDE },         { STREAM_SET_OFFSET, TEST_SET_OFFSET },
        { STREAM_PATTERN, TEST_PATTERN },       { 0 },
    };

    (void)response;
    if (function->test.is_running)
        return COMPLY_BUSY;
    if (!copy_settings(function, request, settings))
        return COMPLY_UNSUPPORTED;
    set(function, TEST_WRITE_BY, WRITE_BY_ANY);
    set(function, TEST_BOGUS_WRITES, function->test.bogus_writes);
    return start(function, function->test.bogus_writes > 0 ? ALGORITHM_1B : ALGORITHM_1A);
}

/* The request names no flag, so that is one step past the first set. */
static enum compliance_status produce(struct function *function, const struct doe_object *request,
                                      struct doe_object *response)
{
    static const struct setting settings[] = {
        { PRODUCE_PROTOCOL, TEST_PROTOCOL },
        { PRODUCE_STEPS, TEST_STEPS },
        { PRODUCE_ITERATIONS, TEST_ITERATIONS },
        { PRODUCE_LOOPS, TEST_LOOPS },
        { PRODUCE_WRITE_BY, TEST_WRITE_BY },
        { PRODUCE_START, TEST_START },
        { PRODUCE_BYTE_MASK, TEST_BYTE_MASK },
        { PRODUCE_STRIDE, TEST_STRIDE },
        { PRODUCE_SET_OFFSET, TEST_SET_OFFSET },
        { PRODUCE_PATTERN, TEST_PATTERN },
        { 0 },
    };

    (void)response;
    if (function->test.is_running)
        return COMPLY_BUSY;
    if (!copy_settings(function, request, settings))
        return COMPLY_UNSUPPORTED;
    set(function, TEST_VIRTUAL, 0);
    set(function, TEST_VERIFY_BY, VERIFY_BY_RD_CURR);
    set(function, TEST_WRITE_BACK,
        get(function, TEST_START) +
            (get(function, TEST_STEPS) + 1) * get(function, TEST_STRIDE) * LINE_BYTES);
    return start(function, ALGORITHM_2);
}

/* They are for the streams that start from now on. */
static enum compliance_status add_bogus_writes(struct function *function,
                                               const struct doe_object *request,
                                               struct doe_object *response)
{
    (void)response;
    if (argument(request, BOGUS_COUNT) > flitsim_ones(FIELD_WIDTH(TEST_BOGUS_WRITES)))
        return COMPLY_UNSUPPORTED;
    function->test.bogus_writes = (unsigned)argument(request, BOGUS_COUNT);
    set(function, TEST_BOGUS_PATTERN, argument(request, BOGUS_PATTERN));
    return COMPLY_SUCCESS;
}

static enum compliance_status flush_cache(struct function *function,
                                          const struct doe_object *request,
                                          struct doe_object *response)
{
    static const struct setting settings[] = { { COMPLY_FIRST, TEST_FLUSH_CACHE }, { 0 } };

    (void)response;
    if (!get(function, CXLDEV_HAS_CACHE) || !copy_settings(function, request, settings))
        return COMPLY_UNSUPPORTED;
    flitsim_test_obey(function);
    return COMPLY_SUCCESS;
}

static enum compliance_status halt(struct function *function, const struct doe_object *request,
                                   struct doe_object *response)
{
    (void)request, (void)response;
    function->test.bogus_writes = 0;
    set(function, TEST_FLUSH_CACHE, 0);
    choose_algorithm(function, ALGORITHM_NONE);
    return COMPLY_SUCCESS;
}

/* Questions */

static request_fn tell_capabilities;

static enum compliance_status tell_status(struct function *function,
                                          const struct doe_object *request,
                                          struct doe_object *response)
{
    (void)request;
    flitsim_bits_set(response->bits, COMPLY_ABILITIES, get(function, TESTCAP_ABILITIES));
    flitsim_bits_set(response->bits, COMPLY_CACHE_SIZE, get(function, TESTCAP_CACHE_SIZE));
    flitsim_bits_set(response->bits, COMPLY_CACHE_UNIT, get(function, TESTCAP_CACHE_UNIT));
    return COMPLY_SUCCESS;
}

/* A code without a row is unsupported. */
static const struct {
    request_fn *serve;
    unsigned extra_dws; /* of the response */
} requests[COMPLIANCE_CODES] = {
    [COMPLY_CAPABILITIES] = { tell_capabilities, 4 },
    [COMPLY_STATUS] = { tell_status, 2 },
    [COMPLY_HALT] = { halt, 0 },
    [COMPLY_STREAM] = { stream, 0 },
    [COMPLY_PRODUCE] = { produce, 0 },
    [COMPLY_BOGUS_WRITES] = { add_bogus_writes, 0 },
    [COMPLY_POISON] = { flitsim_injection_serve, 0 },
    [COMPLY_CRC] = { flitsim_injection_serve, 0 },
    [COMPLY_FLOW_CONTROL] = { flitsim_injection_serve, 0 },
    [COMPLY_FLUSH_CACHE] = { flush_cache, 0 },
    [COMPLY_DELAY_MAC] = { flitsim_injection_serve, 0 },
    [COMPLY_UNEXPECTED_MAC] = { flitsim_injection_serve, 0 },
    [COMPLY_VIRAL] = { flitsim_injection_serve, 0 },
    [COMPLY_INJECT_ALMP] = { flitsim_injection_serve, 0 },
    [COMPLY_IGNORE_ALMPS] = { flitsim_injection_serve, 0 },
    [COMPLY_FLIP_BIT] = { flitsim_injection_serve, 0 },
};

static enum compliance_status tell_capabilities(struct function *function,
                                                const struct doe_object *request,
                                                struct doe_object *response)
{
    unsigned running =
        get(function, TEST_ALGORITHM) == ALGORITHM_2 ? COMPLY_PRODUCE : COMPLY_STREAM;
    uint64_t available = 0;

    (void)request;
    for (unsigned code = 0; code < COMPLIANCE_CODES; code++)
        available |= (uint64_t)(requests[code].serve != NULL) << code;
    if (!get(function, CXLDEV_HAS_CACHE))
        available &= ~(UINT64_C(1) << COMPLY_FLUSH_CACHE);
    flitsim_bits_set(response->bits, COMPLY_AVAILABLE, available);
    flitsim_bits_set(response->bits, COMPLY_ENABLED,
                     (uint64_t)function->test.is_running << running |
                         (uint64_t)(function->test.bogus_writes > 0) << COMPLY_BOGUS_WRITES |
                         get(function, TEST_FLUSH_CACHE) << COMPLY_FLUSH_CACHE);
    return COMPLY_SUCCESS;
}

/* The test lock leaves only the questions. */
size_t flitsim_compliance_answer(struct function *function, struct doe_object *object)
{
    const struct doe_object request = *object;
    uint64_t code = argument(&request, COMPLY_CODE);
    bool is_known = code < COMPLIANCE_CODES && requests[code].serve != NULL;
    size_t length_dws = RESPONSE_DWS + (is_known ? requests[code].extra_dws : 0);
    enum compliance_status status = COMPLY_UNSUPPORTED;

    if (is_known ? argument(&request, DOE_LENGTH) != flitsim_compliance_request_dws(code)
                 : argument(&request, DOE_LENGTH) <= DOE_HEADER_DWS)
        return 0;
    *object = (struct doe_object){ { request.bits[0] } };
    if (is_known && code > COMPLY_STATUS && get(function, TESTCAP_LOCK))
        status = COMPLY_NOT_AUTHORISED;
    else if (is_known)
        status = requests[code].serve(function, &request, object);
    flitsim_bits_set(object->bits, COMPLY_CODE, code);
    flitsim_bits_set(object->bits, COMPLY_VERSION, RESPONSE_VERSION);
    flitsim_bits_set(object->bits, COMPLY_PACKAGE_BYTES, (length_dws - DOE_HEADER_DWS) * DW_BYTES);
    if (status != COMPLY_SUCCESS)
        flitsim_bits_set(object->bits, COMPLY_RESULT, status);
    return length_dws;
}
