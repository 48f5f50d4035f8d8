#include "graph_memory.h"

#include "ranges.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct account {
    LIST_HEAD(, graph_block) blocks;
    uint64_t counted, most_used, most_reserved;
} accounts[MAX_DEVICES];

graph_block *gw_rt_make_block(context *owner, size_t bytes)
{
    graph_block *const self = malloc(sizeof *self);
    char *const start = self ? gw_alloc(owner->device, bytes) : NULL;
    if (!start ||
        !gw_rt_add_range((range){start, bytes, cudaMemoryTypeDevice, KEPT, .owner = owner, .block = self})) {
        gw_free(start);
        free(self);
        return NULL;
    }
    *self = (graph_block){.owner = owner, .start = start, .bytes = bytes, .holders = 1};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&accounts[owner->ordinal].blocks, self, link);
    pthread_mutex_unlock(&lock);
    return self;
}

graph_block *gw_rt_block_at(const void *start)
{
    const range memory = gw_rt_range_at(start);
    return memory.start == start ? memory.block : NULL;
}

static void count_locked(graph_block *self, bool is_counted)
{
    struct account *const account = &accounts[self->owner->ordinal];
    if (self->is_counted) account->counted -= self->bytes;
    if (is_counted) account->counted += self->bytes;
    self->is_counted = is_counted;
    if (account->counted > account->most_used) account->most_used = account->counted;
    if (account->counted > account->most_reserved) account->most_reserved = account->counted;
}

static void free_memory_locked(graph_block *self)
{
    count_locked(self, false);
    gw_rt_remove_range(self->start);
    gw_free(self->start);
    self->start = NULL;
}

static void free_if_unused_locked(graph_block *self)
{
    if (self->holders > 0 || self->is_live) return;
    free_memory_locked(self);
    LIST_REMOVE(self, link);
    free(self);
}

void gw_rt_hold_block(graph_block *self)
{
    pthread_mutex_lock(&lock);
    self->holders++;
    pthread_mutex_unlock(&lock);
}

void gw_rt_drop_block(graph_block *self)
{
    pthread_mutex_lock(&lock);
    self->holders--;
    free_if_unused_locked(self);
    pthread_mutex_unlock(&lock);
}

void gw_rt_set_block_live(graph_block *self, bool is_live)
{
    pthread_mutex_lock(&lock);
    self->is_live = is_live;
    if (is_live) count_locked(self, true);
    free_if_unused_locked(self);
    pthread_mutex_unlock(&lock);
}

void gw_rt_free_live_blocks(const context *owner)
{
    pthread_mutex_lock(&lock);
    for (graph_block *each = LIST_FIRST(&accounts[owner->ordinal].blocks), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        each->is_live = false;
        free_if_unused_locked(each);
    }
    pthread_mutex_unlock(&lock);
}

void gw_rt_free_idle_blocks(context *owner)
{
    pthread_mutex_lock(&lock);
    for (graph_block *each = LIST_FIRST(&accounts[owner->ordinal].blocks); each; each = LIST_NEXT(each, link))
        if (!each->is_live) free_memory_locked(each);
    pthread_mutex_unlock(&lock);
}

/* ---- The API ---- */

static cudaError_t find_account(int device, struct account **found)
{
    context *owner;
    TRY(gw_rt_result(gw_rt_context_at(device, &owner)));
    *found = &accounts[device];
    return cudaSuccess;
}

static uint64_t *figure_of(struct account *account, enum cudaGraphMemAttributeType attribute)
{
    return attribute == cudaGraphMemAttrUsedMemHigh       ? &account->most_used
           : attribute == cudaGraphMemAttrReservedMemHigh ? &account->most_reserved
                                                          : &account->counted;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *value)
{
    struct account *account;
    TRY(find_account(device, &account));
    REQUIRE(value && attribute <= cudaGraphMemAttrReservedMemHigh);
    pthread_mutex_lock(&lock);
    *(uint64_t *)value = *figure_of(account, attribute);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

/* A high mark can only be reset, with 0. */
cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *value)
{
    struct account *account;
    TRY(find_account(device, &account));
    uint64_t *const figure = figure_of(account, attribute);
    REQUIRE(value && *(uint64_t *)value == 0 && figure != &account->counted);
    pthread_mutex_lock(&lock);
    *figure = account->counted;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    struct account *account;
    TRY(find_account(device, &account));
    pthread_mutex_lock(&lock);
    for (graph_block *each = LIST_FIRST(&account->blocks); each; each = LIST_NEXT(each, link))
        count_locked(each, each->is_live);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}
