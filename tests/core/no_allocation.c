#include "fixtures.h"

#include <stdlib.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_OWNS_MALLOC
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZER_OWNS_MALLOC
#endif

static volatile unsigned allocations;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): libc's names
#ifdef SANITIZER_OWNS_MALLOC
GW_API void __sanitizer_malloc_hook(const volatile void *pointer, size_t bytes);
void __sanitizer_malloc_hook(const volatile void *pointer, size_t bytes)
{
    (void)pointer, (void)bytes;
    allocations++;
}
#else
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *pointer, size_t bytes);

GW_API void *malloc(size_t bytes)
{
    allocations++;
    return __libc_malloc(bytes);
}

GW_API void *calloc(size_t count, size_t bytes)
{
    allocations++;
    return __libc_calloc(count, bytes);
}

GW_API void *realloc(void *pointer, size_t bytes)
{
    allocations++;
    return __libc_realloc(pointer, bytes);
}
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

TEST(a_warm_plan_or_launch_allocates_nothing)
{
    const fake_variant variants[] = {
        {.limits.max_group_items = 64, .params = "BLOCK=64,UNROLL=1", .values = {64, 1}},
        {.resources.registers = 40, .params = "BLOCK=256,UNROLL=1", .values = {256, 1}},
    };
    const gw_kernel *kernel = make_variants("sm_90", variants, COUNT(variants));
    const gw_launch launches[] = {
        {.global_size = GW_DIM(1920, 1080)},
        {.num_groups = GW_DIM(1, 70000), .group_size = GW_DIM(256)},
        {.params = "BLOCK=256", .shared_bytes_per_item = 8, .flags = GW_FILL_DEVICE},
    };
    gw_queue *queue = queue_on(like("h100"));
    for (int round = 0; round < 2; round++) {
        allocations = 0;
        for (size_t i = 0; i < COUNT(launches); i++) {
            CHECK_OK(try_plan(kernel, gw_queue_device(queue), launches[i]));
            CHECK_OK(run(queue, kernel, launches[i]));
        }
        CHECK_OK(gw_queue_wait(queue));
        /* Loading does allocate, which shows that the count works. */
        CHECK_MSG((allocations > 0) == (round == 0), "%u allocations in round %d", allocations, round);
    }
}
