/* A histogram of fixed size: exact to a microsecond below EXACT_US, and to 0.1 % above. */
#include "client.h"

#define HALF (EXACT_US / 2)
#define BUCKETS (sizeof(latencies) / sizeof(uint32_t))

void latency_add(latencies *all, double seconds) {
    uint32_t us = seconds < 4000 ? (uint32_t)(seconds * 1e6) : UINT32_MAX, shift = 0;
    while (us >> shift >= EXACT_US) shift++;
    all->counts[shift * HALF + (us >> shift)]++;
}

/* The least value that this share of all values does not exceed. */
uint32_t latency_percentile_us(const latencies *all, int percent) {
    uint64_t total = 0, seen = 0;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) total += all->counts[bucket];
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        seen += all->counts[bucket];
        if (seen * 100 >= total * (uint64_t)percent)
            return bucket < EXACT_US ? bucket : (bucket % HALF + HALF) << (bucket / HALF - 1);
    }
    return 0;
}
