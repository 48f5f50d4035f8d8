/* The context switch on its own. */
#include "fiber.h"
#include "test.h"

#include <stdlib.h>

enum { FIBERS = 3, ROUNDS = 50 };

static gw_cpu_fiber host, fibers[FIBERS];
static unsigned current;
static double results[FIBERS];
static bool misaligned;

/* Keeps more values alive across `pause` than there are registers that a callee must save. */
static double churn(unsigned seed, void (*pause)(void))
{
    uint64_t a = seed, b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, i = a + 8,
             j = a + 9;
    double p = seed, q = p + 1, r = p + 2, s = p + 3, t = p + 4, u = p + 5, v = p + 6, w = p + 7;
    for (int round = 0; round < ROUNDS; round++) {
        pause();
        a += j, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i;
        p -= w, q -= p, r -= q, s -= r, t -= s, u -= t, v -= u, w = (w - v) / 2;
    }
    return (double)(j % 1000003) + w / (1 + w * w);
}

static void carry_on(void) {}

static void yield(void)
{
    gw_cpu_fiber_switch(&fibers[current], &host);
}

static void body(void)
{
    _Alignas(16) char local[16];
    const volatile uintptr_t address = (uintptr_t)local;
    misaligned |= address % 16 != 0;
    const unsigned self = current;
    results[self] = churn(self, yield);
    yield();
}

static void yield_the_first(void)
{
    gw_cpu_fiber_switch(fibers, &host);
}

static void body_on_the_first(void)
{
    const unsigned self = current;
    results[self] = churn(self + FIBERS, yield_the_first);
    yield_the_first();
}

static void run_rounds(int rounds)
{
    for (unsigned i = 0; i < FIBERS; i++) gw_cpu_fiber_restart(&fibers[i], body);
    for (int round = 0; round < rounds; round++)
        for (current = 0; current < FIBERS; current++) gw_cpu_fiber_switch(&host, &fibers[current]);
}

TEST(fibers_keep_their_registers_and_can_be_restarted)
{
    for (unsigned i = 0; i < FIBERS; i++) CHECK(gw_cpu_fiber_create(&fibers[i], i));
    run_rounds(ROUNDS / 2);
    run_rounds(ROUNDS + 1);
    for (unsigned i = 0; i < FIBERS; i++) gw_cpu_fiber_destroy(&fibers[i]);

    CHECK(!misaligned);
    for (unsigned i = 0; i < FIBERS; i++) CHECK(results[i] == churn(i, carry_on));
    CHECK_EQ(gw_cpu_fiber_count(), 0);
}

TEST(several_bodies_take_turns_on_one_fiber_by_its_copies)
{
    CHECK(gw_cpu_fiber_create(fibers, 0));
    char *copies[FIBERS] = {0};
    for (int round = 0; round <= ROUNDS; round++)
        for (current = 0; current < FIBERS; current++) {
            if (round == 0)
                gw_cpu_fiber_restart(fibers, body_on_the_first);
            else
                gw_cpu_fiber_load(fibers, copies[current]);
            gw_cpu_fiber_switch(&host, fibers);
            free(copies[current]);
            copies[current] = malloc(gw_cpu_fiber_saved_bytes(fibers));
            CHECK(copies[current]);
            gw_cpu_fiber_save(fibers, copies[current]);
        }
    gw_cpu_fiber_destroy(fibers);
    for (unsigned i = 0; i < FIBERS; i++) free(copies[i]);
    for (unsigned i = 0; i < FIBERS; i++) CHECK(results[i] == churn(i + FIBERS, carry_on));
}
