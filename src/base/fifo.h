/* A first-in, first-out list of objects that hold their own link. Zeroed, it is empty.
 * It needs no size: whoever owns the objects bounds their number. */
#ifndef FLITSIM_BASE_FIFO_H
#define FLITSIM_BASE_FIFO_H

#include "base/common.h"

struct fifo_node {
    struct fifo_node *next;
};

struct fifo {
    struct fifo_node *head;
    struct fifo_node *tail; /* stale while the list is empty */
};

static inline bool flitsim_fifo_empty(const struct fifo *fifo)
{
    return fifo->head == NULL;
}

static inline void flitsim_fifo_push(struct fifo *fifo, struct fifo_node *node)
{
    node->next = NULL;
    *(fifo->head == NULL ? &fifo->head : &fifo->tail->next) = node;
    fifo->tail = node;
}

static inline void flitsim_fifo_push_front(struct fifo *fifo, struct fifo_node *node)
{
    if (fifo->head == NULL)
        fifo->tail = node;
    node->next = fifo->head;
    fifo->head = node;
}

/* Moves all of `front` ahead of what `fifo` holds. */
static inline void flitsim_fifo_prepend(struct fifo *fifo, struct fifo *front)
{
    if (front->head == NULL)
        return;
    if (fifo->head == NULL)
        fifo->tail = front->tail;
    front->tail->next = fifo->head;
    fifo->head = front->head;
    front->head = NULL;
}

/* The list is not empty. */
static inline struct fifo_node *flitsim_fifo_pop(struct fifo *fifo)
{
    struct fifo_node *node = fifo->head;

    fifo->head = node->next;
    return node;
}

/* These two are for a `type` whose link is named `node`. */
#define FIFO_HEAD(fifo, type) CONTAINER_OF((fifo)->head, type, node)
#define FIFO_POP(fifo, type) CONTAINER_OF(flitsim_fifo_pop(fifo), type, node)

#endif
