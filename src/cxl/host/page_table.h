/* The host's side of ATS for one device: the page tables that its requests are answered from, and
 * the operating system that moves pages under it.
 *
 * Each workload has an address space of its own. A page starts in the frame that placement gave it,
 * which is the low bits of its virtual address. */
#ifndef FLITSIM_CXL_HOST_PAGE_TABLE_H
#define FLITSIM_CXL_HOST_PAGE_TABLE_H

#include "base/map.h"
#include "cxl/io/transactor.h"
#include "cxl/link/port.h"
#include "cxl/wire/ats.h"
#include "sim/access.h"

#define SPACE_SHIFT ADDRESS_BITS
#define MOST_SPACES ((1U << (64 - SPACE_SHIFT)) - 1)

struct address_space {
    struct page_table *table;
    struct address_space *next;
    uint64_t base;
    unsigned page_shift;
    double io_only_share;
    struct map frames;    /* from each page that was ever asked for to its frame, plus one */
    struct map io_frames; /* those that were given out for CXL.io only */
    struct random random;
};

/* Two pages that are trading frames. */
struct trade {
    struct address_space *space; /* NULL if there is none */
    uint64_t pages[2];
    uint32_t itags; /* of the invalidations that are not confirmed */
    uint64_t next_offset;
    unsigned busy_lanes;
    struct fifo questions; /* about these pages, which wait */
    struct lane *lanes;
};

struct page_table_setup {
    struct transactor *transactor; /* of the root port */
    uint16_t device;               /* its ID */
    const char *name;              /* likewise */
    bool has_cache;
    struct port *port;
    struct domain *domain;
    struct memory *cache; /* that pages are copied through */
    uint64_t walk_ps;
};

struct page_table {
    struct page_table_setup setup;
    struct io_service service;
    struct port_filter guard;
    struct sim *sim;
    struct address_space *spaces; /* the latest first */
    struct fifo walks;            /* answers that are not due yet */
    struct timer timer;
    struct trade trade;
    uint64_t remaps;
};

/* Both give NULL when memory has run out. A table has at most MOST_SPACES. */
struct page_table *flitsim_page_table_new(const struct page_table_setup *setup);
struct address_space *flitsim_page_table_add_space(struct page_table *table, const char *name,
                                                   unsigned page_shift, double io_only_share);

/* The device's link has gone down. Behind a switch the table cannot tell by itself. */
void flitsim_page_table_lose_device(struct page_table *table);

/* Has two pages that the device has used trade frames: it invalidates both, waits for the device,
 * and moves the data. Nothing happens while an earlier trade goes on (remap.c). */
void flitsim_remap(struct address_space *space);

/* Where a line is now, from where placement put it (remap.c). */
uint64_t flitsim_moved_to(const struct address_space *space, uint64_t placed);

/* Between page_table.c and remap.c */

/* Takes an Invalidate Completion. */
void flitsim_trade_confirm(struct page_table *table, uint32_t itags);

/* Lets the questions that waited be answered. */
void flitsim_trade_end(struct page_table *table);

#endif
