/* OpenSSL allocates thousands of small blocks in a handshake. Freed ones are kept, on a list for each size. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define STEP 16
#define SIZES 128

static _Thread_local void *unused[SIZES];

static void *take(size_t bytes, const char *file, int line) {
    size_t size = (bytes + STEP - 1) / STEP;
    (void)file, (void)line;
    if (!bytes) return NULL;
    if (size >= SIZES) return malloc(bytes);
    void *block = unused[size];
    if (!block) return malloc(size * STEP);
    unused[size] = *(void **)block;
    return block;
}

static void give_back(void *block, const char *file, int line) {
    (void)file, (void)line;
    if (!block) return;
    size_t size = malloc_usable_size(block) / STEP;
    if (size >= SIZES) {
        free(block);
        return;
    }
    *(void **)block = unused[size];
    unused[size] = block;
}

static void *resize(void *block, size_t bytes, const char *file, int line) {
    size_t had = block ? malloc_usable_size(block) : 0;
    if (bytes && bytes <= had) return block;
    void *larger = take(bytes, file, line);
    if (larger && block) memcpy(larger, block, had);
    if (larger || !bytes) give_back(block, file, line);
    return larger;
}

void memory_start(void) { CRYPTO_set_mem_functions(take, resize, give_back); }
