/* The two formats of a capture. docs/check.md describes them. */
#ifndef FLITSIM_CHECK_READ_READERS_H
#define FLITSIM_CHECK_READ_READERS_H

#include "check/checker.h"
#include "workload/trace/stream.h"

/* Each gives the checker all the records of a stream, and leaves the last section open. */
typedef enum flitsim_status capture_reader(struct checker *checker, struct stream *stream,
                                           flitsim_error **err);

capture_reader flitsim_read_pcapng;
capture_reader flitsim_read_hex_flits;

#endif
