/* The program behind the demo trace: a hash join, as a database runs one. It builds a table of
 * customers, then looks up the customer of each order. Hashing scatters the rows, so the first
 * visit to each one misses the cache. */
#include <inttypes.h>
#include <stdio.h>

#define CUSTOMERS 16384U
#define ORDERS 16384U
#define SLOT_BITS 16
#define SLOTS (1U << SLOT_BITS)

struct customer {
    _Alignas(64) uint64_t id; /* zero marks a free slot */
    uint64_t discount_percent;
    uint64_t spent;
};

static uint64_t scramble(uint64_t value)
{
    value *= UINT64_C(0x9E3779B97F4A7C15);
    return (value ^ value >> 32) * UINT64_C(0x9E3779B97F4A7C15);
}

/* The customer's slot, or the free one where it belongs. */
static struct customer *find(struct customer *table, uint64_t id)
{
    uint64_t slot = scramble(id) >> (64 - SLOT_BITS);

    while (table[slot].id != id && table[slot].id != 0)
        slot = (slot + 1) % SLOTS;
    return &table[slot];
}

int main(void)
{
    static struct customer table[SLOTS];
    uint64_t revenue = 0;

    for (uint64_t id = 1; id <= CUSTOMERS; id++)
        *find(table, id) = (struct customer){ .id = id, .discount_percent = id % 20 };

    /* Half of the orders come from guests, who are not in the table. */
    for (uint64_t order = 1; order <= ORDERS; order++) {
        uint64_t fields = scramble(~order);
        struct customer *customer = find(table, 1 + (fields >> 32) % (2 * CUSTOMERS));

        if (customer->id != 0) {
            uint64_t price = (fields >> 54) * (100 - customer->discount_percent) / 100;
            customer->spent += price;
            revenue += price;
        }
    }
    printf("revenue %" PRIu64 "\n", revenue);
    return 0;
}
