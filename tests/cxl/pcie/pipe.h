/* Two CXL.io ports, back to back. The pipe between them carries a piece in a fixed time, shows each
 * packet to a tap, and can damage it. Its ends record what their ports give them. */
#ifndef FLITSIM_TESTS_CXL_PCIE_PIPE_H
#define FLITSIM_TESTS_CXL_PCIE_PIPE_H

#include "cxl/pcie/port.h"

#define PIECE_PS NS
#define PIPE_LATENCY_PS (20 * NS)
#define RECOVERY_PS US
#define MOST_IN_FLIGHT 32U
#define MOST_RECORDED 16384U
#define ERROR_BITS 64U

struct pipe;

struct piece {
    uint64_t arrives_ps;
    uint8_t bytes[IO_PIECE_BYTES];
};

struct end {
    struct pipe *pipe;
    struct end *other;
    struct io_port port;

    /* What it sends. */
    struct timer send_timer;
    struct timer arrival_timer;
    uint64_t free_ps;
    uint64_t pieces_sent;
    uint64_t pieces_arrived;
    struct piece in_flight[MOST_IN_FLIGHT];
    struct deframer tapped;
    uint64_t acknowledged;
    uint64_t lost;

    /* What it receives. */
    bool hoards[CREDIT_CLASSES]; /* parcels of that class keep their credits, in `hoard` */
    struct fifo hoard;
    size_t count;
    struct tlp_header headers[MOST_RECORDED];
    unsigned errors[ERROR_BITS];
    unsigned ups;
    unsigned downs;
};

struct pipe {
    struct sim sim;
    struct pool parcels;
    struct end host;
    struct end device;
    bool carries;
    unsigned retrains;
    struct timer recovery_timer;

    /* Either may be NULL. The tap sees each packet, and returns whether to spoil its CRC; it cannot
     * spoil that of a TLP that ends where a piece does. */
    bool (*tap)(struct end *sender, const struct frame *frame);
    void (*damage)(struct end *sender, uint8_t *piece);
    struct random random;
};

/* It is down. */
struct pipe *pipe_new(uint64_t header_credits, uint64_t reorder_ps, uint64_t seed);

/* It is up and at rest, with no reordering. */
struct pipe *pipe_open(uint64_t header_credits);

void pipe_free(struct pipe *pipe);

void pipe_up(struct pipe *pipe);
void pipe_down(struct pipe *pipe);
void pipe_retrain(struct pipe *pipe);

/* Until no timer is set, which must come to pass. */
void pipe_rest(struct pipe *pipe);
void pipe_run_for(struct pipe *pipe, uint64_t duration_ps);

/* A TLP of a class, which carries `number` and a payload that follows from it. A read has none. */
struct tlp_header numbered_tlp(enum credit_class class, unsigned number, size_t payload_bytes);
unsigned number_of(const struct tlp_header *header);

void end_send(struct end *end, struct tlp_header header);
void end_release_hoard(struct end *end);

/* Of all kinds. */
unsigned end_errors(const struct end *end);

#endif
