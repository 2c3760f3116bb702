/* Coroutines on a few threads. A thread for each client costs a tenth more CPU time, in switches and cold caches. */
#define _GNU_SOURCE
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#include "client.h"

#define STACK_BYTES (256 * 1024)

typedef struct {
    ucontext_t context;
    struct pollfd wanted;
    double until_s; /* infinite once it has ended */
} task;

static void (*work)(int index);
static int task_count, thread_count;
static task *tasks;
static char *stacks;
static _Thread_local task *current;
static _Thread_local ucontext_t scheduler;

double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool task_wait(int descriptor, short events, double until_s) {
    current->wanted = (struct pollfd){descriptor, events, 0};
    current->until_s = until_s;
    swapcontext(&current->context, &scheduler);
    return current->wanted.revents != 0;
}

static void enter(void) {
    work((int)(current - tasks));
    current->wanted.fd = -1;
    current->until_s = INFINITY;
}

static void begin(int index) {
    task *one = tasks + index;
    getcontext(&one->context);
    one->context.uc_stack = (stack_t){.ss_sp = stacks + (size_t)index * STACK_BYTES, .ss_size = STACK_BYTES};
    one->context.uc_link = &scheduler;
    makecontext(&one->context, enter, 0);
    one->wanted.fd = -1;
    one->until_s = 0;
}

static void *schedule(void *first) {
    struct pollfd polled[MAX_CLIENTS];
    for (task *one = first; one < tasks + task_count; one += thread_count) begin((int)(one - tasks));
    for (;;) {
        double next_s = INFINITY;
        nfds_t count = 0;
        for (task *one = first; one < tasks + task_count; one += thread_count) {
            polled[count++] = one->wanted;
            if (one->until_s < next_s) next_s = one->until_s;
        }
        if (next_s == INFINITY) return NULL;
        double left_s = next_s - now_s();
        struct timespec left = {0, 0};
        if (left_s > 0) left = (struct timespec){(time_t)left_s, (long)((left_s - (double)(time_t)left_s) * 1e9)};
        if (ppoll(polled, count, &left, NULL) < 0) continue;
        double woke_s = now_s();
        count = 0;
        for (current = first; current < tasks + task_count; current += thread_count) {
            current->wanted.revents = polled[count++].revents;
            if (current->wanted.revents || current->until_s <= woke_s) swapcontext(&scheduler, &current->context);
        }
    }
}

void tasks_run(void (*each)(int index), int count, int threads) {
    pthread_t others[MAX_CLIENTS];
    if (!tasks) tasks = calloc(MAX_CLIENTS, sizeof *tasks);
    if (count > task_count) stacks = realloc(stacks, (size_t)count * STACK_BYTES);
    require(tasks && stacks, "Out of memory.");
    work = each;
    task_count = count;
    thread_count = threads < count ? threads : count;
    for (int index = 1; index < thread_count; index++)
        require(!pthread_create(others + index, NULL, schedule, tasks + index), "No room for another thread.");
    schedule(tasks);
    for (int index = 1; index < thread_count; index++) pthread_join(others[index], NULL);
}
