/* Scan Media (CXL 2.0 sections 8.2.9.5.4.4 to 8.2.9.5.4.6), which reads every line of its extent.
 */
#include "cxl/device/mailbox/internal.h"

/* Between two lines of a long scan, which the media's bandwidth or its latency bounds. */
static double peak_line_ps(const struct media_config *media)
{
    struct media_rating rating = flitsim_media_rating(media);
    double moving_ps = (double)(LINE_BYTES * SECOND) / (double)rating.read_bytes_per_s;
    double waiting_ps = (double)(rating.read_latency_ps + BACKGROUND_TURN_PS) / BACKGROUND_LINES;

    return moving_ps > waiting_ps ? moving_ps : waiting_ps;
}

enum return_code flitsim_get_scan_capabilities(struct memdev *memdev, struct call *call)
{
    struct extent extent;
    enum return_code code = flitsim_read_extent(memdev, call, &extent);
    double time_ms = (double)extent.lines * peak_line_ps(&memdev->config->media) / (double)MS;

    flitsim_payload_set(call->out, SCAN_ESTIMATE_MS,
                        time_ms < UINT32_MAX ? (uint64_t)time_ms + 1 : UINT32_MAX);
    return code;
}

static bool inspect(struct memdev *memdev, struct line_in_hand *line)
{
    static const struct media_event found = { SEVERITY_WARNING, DESCRIPTOR_UNCORRECTABLE,
                                              MEDIA_ECC_ERROR, BY_SCAN_MEDIA };
    struct scan *scan = &memdev->scan;

    if (!(line->marks & MARK_POISON))
        return true;
    if (scan->count == POISON_RECORDS) {
        uint64_t rest_bytes = flitsim_extent_end(memdev->background.extent) - line->address;

        scan->rest = (struct extent){ line->address, rest_bytes / LINE_BYTES };
        return false;
    }
    scan->entries[scan->count++] = flitsim_poison_entry(line->address, line->marks);
    if (!scan->quiet)
        flitsim_log_media_event(memdev, line->address, found);
    return true;
}

static void finish(struct memdev *memdev)
{
    memdev->scan.has_results = true;
    if (memdev->background.extent.lines == memdev->capacity_bytes / LINE_BYTES)
        flitsim_rebuild_poison_list(memdev);
}

enum return_code flitsim_scan_media(struct memdev *memdev, struct call *call)
{
    static const struct pass pass = { .reads = true, .visit = inspect, .finish = finish };
    struct extent extent;
    enum return_code code = flitsim_read_extent(memdev, call, &extent);

    if (code != RETURN_SUCCESS)
        return code;
    memdev->scan = (struct scan){
        .entries =
            flitsim_memdev_need(memdev, memdev->scan.entries, sizeof(uint64_t[POISON_RECORDS])),
        .quiet = flitsim_payload_get(call->in, SCAN_FLAGS) & SCAN_WITHOUT_EVENTS,
    };
    if (memdev->scan.entries == NULL)
        return RETURN_INTERNAL_ERROR;
    return flitsim_background_start(memdev, CMD_SCAN_MEDIA, &pass, extent, 0);
}

/* Each result is given once. */
enum return_code flitsim_get_scan_results(struct memdev *memdev, struct call *call)
{
    struct scan *scan = &memdev->scan;

    if (!scan->has_results)
        return flitsim_background_runs(memdev, CMD_SCAN_MEDIA) ? RETURN_BUSY : RETURN_UNSUPPORTED;

    unsigned count = flitsim_put_media_errors(call, scan->entries, scan->fetched, scan->count);

    scan->fetched += count;
    flitsim_payload_set(call->out, SCAN_RESULTS_RESTART_ADDRESS, scan->rest.address);
    flitsim_payload_set(call->out, SCAN_RESULTS_RESTART_LINES, scan->rest.lines);
    flitsim_payload_set(call->out, SCAN_RESULTS_FLAGS,
                        (scan->fetched < scan->count ? SCAN_RESULTS_MORE : 0) |
                            (scan->rest.lines > 0 ? SCAN_RESULTS_STOPPED : 0));
    flitsim_payload_set(call->out, SCAN_RESULTS_COUNT, count);
    return RETURN_SUCCESS;
}
