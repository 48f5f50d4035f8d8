/* What the host hands to kernels, and what it does with device memory. */
#include "fixture.h"
#include "kernels.gw.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 100, BYTES = COUNT * sizeof(int) };
#define ALL LAUNCH(.global_size = GW_DIM(COUNT))
#define ONE LAUNCH(.global_size = GW_DIM(1))

TEST(host_pointers_are_reported_wherever_they_point)
{
    static int zeroed[COUNT], initialised[COUNT] = {1};
    static const int constant[COUNT] = {1};
    const int on_stack[COUNT] = {0};
    gw_queue *const queue = new_queue("check");
    int *const out = new_array(queue, COUNT);
    const int *const hosts[] = {zeroed, initialised, constant, on_stack, new_array(new_queue("cpu"), COUNT)};
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        add_one_launch(queue, ALL, hosts[i], out);
        CHECK_REPORT(queue, "add_one: plain host pointer: read at ", "kernels.gw.c:13 ",
                     "at offset 0 from argument 'in'");
    }
    set_all_launch(queue, ALL, zeroed, 1);
    CHECK_REPORT(queue, "plain host pointer: write");
    CHECK_EQ(zeroed[0], 0);
    set_all_launch(queue, ALL, NULL, 1);
    CHECK_REPORT(queue, "null pointer: write", "argument 'out'");
}

TEST(host_pointers_are_found_inside_structs_and_only_when_used)
{
    gw_queue *const queue = new_queue("check");
    const int on_host = 0;
    int *const out = new_series(queue, 1, 0, 0);
    pointers *const stored = (pointers *)new_array(queue, sizeof *stored);
    read_both_launch(queue, ONE, (pointers){.first = &on_host}, stored, out);
    CHECK_REPORT(queue, "plain host pointer", "argument 'given'");

    const pointers shallow = {.first = &on_host};
    gw_copy(queue, stored, &shallow, sizeof shallow);
    read_both_launch(queue, ONE, (pointers){0}, stored, out);
    CHECK_REPORT(queue, "plain host pointer", "in no allocation");

    read_both_launch(queue, ONE, (pointers){.first = out}, &shallow, out);
    CHECK_OK(gw_queue_wait(queue));
}

TEST(use_after_free_outlasts_new_allocations)
{
    gw_queue *const queue = new_queue("check");
    void *(*const allocators[])(gw_device *, size_t) = {gw_alloc, gw_alloc_host, gw_alloc_managed};
    for (size_t i = 0; i < 3; i++) {
        int *const freed = allocators[i](gw_queue_device(queue), BYTES), host = 0;
        CHECK_OK(gw_free(freed));
        new_array(queue, COUNT);
        set_all_launch(queue, ALL, freed, 1);
        CHECK_REPORT(queue, "set_all: use after free: write", "kernels.gw.c:8 ", "allocated at ", "freed at ",
                     "pointers.c:");
        gw_copy(queue, &host, freed, sizeof host);
        CHECK_REPORT(queue, "use after free: read by gw_copy");
    }
}

TEST(free_after_ends_an_allocation_at_its_place_in_the_queue)
{
    gw_queue *const queue = new_queue("check"), *const other = new_queue("check");
    int *data = gw_alloc(gw_queue_device(queue), BYTES);
    set_all_launch(queue, ALL, data, 1);
    CHECK_OK(gw_free_after(queue, data));
    CHECK_OK(gw_queue_wait(queue));

    data = gw_alloc(gw_queue_device(queue), BYTES);
    CHECK_OK(gw_free_after(queue, data));
    set_all_launch(queue, ALL, data, 1);
    CHECK_REPORT(queue, "use after free");

    data = gw_alloc(gw_queue_device(queue), BYTES);
    set_all_launch(other, ALL, data, 1);
    CHECK_OK(gw_free_after(queue, data));
    CHECK_OK(gw_queue_wait(other));
    CHECK_REPORT(queue, "data race", "gw_free_after");
}

TEST(restrict_is_broken_only_where_written_memory_is_shared)
{
    gw_queue *const queue = new_queue("check");
    int *const data = new_series(queue, 2 * (size_t)COUNT, 0, 1);
    add_one_apart_launch(queue, ALL, data, data, 1);
    CHECK_REPORT(queue, "add_one_apart: broken GW_RESTRICT promise", "kernels.gw.c:19 ",
                 "'in' and 'out' overlap");
    add_one_apart_launch(queue, ALL, data, data + COUNT - 1, 1);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "broken GW_RESTRICT promise");
    sum_apart_launch(queue, ALL, data + COUNT, data + 1, data);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "'b' and 'out' overlap");

    add_one_launch(queue, ALL, data, data);
    add_one_apart_launch(queue, ALL, data, data + COUNT, 1);
    add_one_apart_launch(queue, ALL, data + 1, data, 2);
    sum_apart_launch(queue, ALL, data, data, data + COUNT);
    sum_apart_launch(queue, ALL, data + COUNT, data + COUNT, data);
    CHECK_OK(gw_queue_wait(queue));
}

TEST(copies_carry_what_was_written_and_no_more)
{
    gw_queue *const queue = new_queue("check");
    int *const half = new_array(queue, COUNT), *const copy = new_series(queue, COUNT, 0, 0), host[COUNT];
    int *const out = new_array(queue, COUNT);
    gw_fill(queue, half, 0, BYTES / 2 + 1);
    gw_copy(queue, host, half, BYTES);
    gw_copy(queue, copy + 1, half, BYTES - sizeof(int));
    add_one_launch(queue, LAUNCH(.global_size = GW_DIM(COUNT / 2 + 1)), copy, out);
    CHECK_OK(gw_queue_wait(queue));
    add_one_launch(queue, ALL, copy, out);
    CHECK_REPORT(queue, "uninitialised read", "item (51, 0, 0)", "at offset 205 ");
}

TEST(a_word_of_numbers_needs_every_byte)
{
    gw_queue *const queue = new_queue("check");
    int *const word = new_array(queue, 1);
    gw_fill(queue, word, 0, 3);
    add_one_launch(queue, ONE, word, word);
    CHECK_REPORT(queue, "uninitialised read", "at offset 3 ");
}

TEST(pinned_and_managed_memory_counts_as_written_but_has_bounds)
{
    gw_queue *const queue = new_queue("check");
    int *const pinned = gw_alloc_host(gw_queue_device(queue), BYTES), *const managed = gw_alloc_managed(
                                                                          gw_queue_device(queue), BYTES);
    add_one_launch(queue, ALL, pinned, pinned);
    add_one_launch(queue, ALL, managed, managed);
    CHECK_OK(gw_queue_wait(queue));
    add_one_launch(queue, ALL, pinned + 1, managed);
    CHECK_REPORT(queue, "out-of-bounds", "in pinned memory");
    gw_free(pinned), gw_free(managed);
}

TEST(copying_padding_is_no_fault)
{
    gw_queue *const queue = new_queue("check");
    copy_padded_launch(queue, LAUNCH(.num_groups = GW_DIM(1)), new_array(queue, 4096));
    CHECK_OK(gw_queue_wait(queue));
}

TEST(printf_may_read_device_memory)
{
    gw_queue *const queue = new_queue("check");
    print_text_launch(queue, ONE, (const char *)new_series(queue, 1, 0, 0));
    CHECK_OK(gw_queue_wait(queue));
}

TEST(other_backends_copy_its_memory_as_they_would_a_gpus)
{
    gw_queue *const queue = new_queue("check"), *const cpu = new_queue("cpu");
    int *const data = new_series(queue, COUNT, 3, 1), host[COUNT];
    gw_copy(cpu, host, data, BYTES);
    CHECK_OK(gw_queue_wait(cpu));
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(host[COUNT - 1], COUNT + 2);
}

static void *raise_flag(void *flag)
{
    nanosleep(&(struct timespec){.tv_nsec = 100L * 1000 * 1000}, NULL);
    __atomic_store_n((int *)flag, 1, __ATOMIC_RELEASE);
    return NULL;
}

TEST(a_kernel_may_wait_for_a_host_thread)
{
    gw_queue *const queue = new_queue("check");
    int *const flag = gw_alloc_host(gw_queue_device(queue), sizeof *flag);
    *flag = 0;
    await_flag_launch(queue, ONE, flag);
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, raise_flag, flag), 0);
    const gw_status status = gw_queue_wait(queue);
    pthread_join(thread, NULL);
    gw_free(flag);
    CHECK_OK(status);
}

TEST(a_long_loop_that_polls_is_no_endless_wait)
{
    gw_queue *const queue = new_queue("check");
    poll_while_working_launch(queue, ONE, new_series(queue, 1, 0, 0), 3 * 1000 * 1000, new_array(queue, 1));
    CHECK_OK(gw_queue_wait(queue));
}
