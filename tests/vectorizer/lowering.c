/* What the vectorizer makes of common patterns, as its remarks and its code show. Whether the code is right
 * is for the differential sweep and the conformance suite. */
#include "runner.h"

#include <stdio.h>
#include <string.h>

#define BODY_LINE "k.gw.c:5: "

static void put_kernel(const char *attributes, const char *body)
{
    char text[1024];
    snprintf(text, sizeof text,
             KERNEL_H "GW_KERNEL %s void k(float *out, const float *in, const int *index, int n)\n{\n"
                      "const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);\n%s\n}\n",
             attributes, body);
    put("k.gw.c", text);
}

static const char *remarks_on(const char *attributes, const char *body)
{
    put_kernel(attributes, body);
    /* Checked code and the reading as C++ would take half of the time, and bear on no remark. */
    return SUCCEEDS(GWCC, "--backends", "cpu", "--no-check", "--cxx", "true", "--isa", "x86-64-v3",
                    "--require-vector", "--remarks", "--save-temps", "temps", "k.gw.c");
}

static const char *optimized_code(void)
{
    return SUCCEEDS("cat", "temps/k.vector.avx2.optimized.ll");
}

TEST(regular_accesses_move_whole_vectors)
{
    static const char *const bodies[] = {
        "if (x < n) out[x] = in[x] + in[n];",
        "if (x > 0) out[y * n + x] = in[(unsigned)x - 1] + in[y];",
        "out[n - 1 - x] = in[2 * x] + in[4 * x + 1];",
        "out[x] = in[x / n] * in[x % n];",
        "for (size_t i = gw_global_id(0); i < (size_t)n; i += gw_global_size(0)) out[i] = sqrt(in[i]);",
        "float own[40]; for (int i = 0; i < n; i++) own[i] = in[x + i]; out[x] = own[n / 2];",
        "GW_SHARED float s[99]; s[gw_local_id(0)] = in[x]; gw_barrier(); out[x] = s[gw_local_id(0) + 1];",
        "gw_atomic_add(out, in[x]);",
        "for (int i = x; i < n; i += gw_global_size(0)) out[i] += in[i];",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        const char *remarks = remarks_on(i % 2 ? "GW_GROUP_SIZE(16, 16)" : "", bodies[i]);
        CHECK_CONTAINS(remarks, "k.gw.c:2: remark: 32 lanes at a time");
        CHECK_MSG(count_in(remarks, "\n") == 2, "%s\n%s", bodies[i], remarks);
        CHECK_CONTAINS(optimized_code(), " x float>, ptr");
    }
}

TEST(a_group_of_one_item_that_waits_needs_no_lanes)
{
    const char *const body = "while (gw_atomic_load(index) == 0) {} out[x] = in[index[x]] * (float)n;";
    put_kernel("GW_GROUP_SIZE(1)", body);
    CHECK_CONTAINS(SUCCEEDS(GWCC, "--backends", "cpu", "--no-check", "--isa", "x86-64-v3", "--lowering",
                            "items", "--remarks", "k.gw.c"),
                   "a loop over items");
    CHECK_CONTAINS(remarks_on("GW_GROUP_SIZE(2)", body), "its items may wait for one another");
}

TEST(a_struct_of_indices_keeps_their_shapes_through_a_helper)
{
    put("k.gw.c", KERNEL_H "GW_FUNC gw_int2 both(int x, int y) { const gw_int2 p = {x, y}; return p; }\n"
                           "GW_KERNEL void k(float *out, const float *in, int n)\n{\n"
                           "const gw_int2 p = both((int)gw_global_id(0), n);\nout[p.x] = in[p.y];\n}\n");
    const char *remarks =
        SUCCEEDS(GWCC, "--backends", "cpu", "--no-check", "--isa", "x86-64-v3", "--remarks", "k.gw.c");
    CHECK_MSG(count_in(remarks, "\n") == 2, "%s", remarks);
}

#define LOCKED(index)                                                                                        \
    "{ while (gw_atomic_exchange((int *)out + " index ", 1)) {} gw_atomic_store_release((int *)out + " index \
    ", 0); }"

TEST(only_locks_that_several_lanes_take_cost_the_vectors)
{
    static const char *const narrow[] = {
        LOCKED("0"),
        "if (x < n) " LOCKED("index[x]"),
        "if (x % 32 == 0) " LOCKED("0"),
        "if (index[x] == 0) " LOCKED("0"),
        "if (x != 0) " LOCKED("0"),
        "if (x == 0) " LOCKED("y"),
        "if (x == 0) gw_atomic_add(out + 1, 1); " LOCKED("0"),
    };
    static const char *const wide[] = {
        "if (gw_local_id(0) == 0) " LOCKED("index[x]"),
        "if (x % 256 == 0 && x < n) " LOCKED("0"),
        "if (x != n || y != 1) return; " LOCKED("0"),
        "while (!gw_atomic_load_acquire(index)) {} out[x] = in[x];",
        "for (int i; (i = gw_atomic_add((int *)out, 1)) < n;) out[i] = in[i]; out[x] = 0;",
        "for (int i = x; gw_atomic_cas((int *)out + i, 0, x) != 0;) i++; out[x] = 0;",
        "int *p = (int *)out, old; do old = *p; while (gw_atomic_cas(p, old, old * x) != "
        "old); "
        "out[1] = 0;",
    };
    for (size_t i = 0; i < sizeof narrow / sizeof *narrow; i++)
        CHECK_MSG(strstr(remarks_on("", narrow[i]), "since several may spin for locks"), "%s", narrow[i]);
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        CHECK_MSG(!strstr(remarks_on("", wide[i]), "spin for locks"), "%s", wide[i]);
}

TEST(irregular_work_is_remarked_at_its_line)
{
    static const char *const cases[][2] = {
        {"out[x] = in[index[x]];", BODY_LINE "remark: a gather"},
        {"out[index[x]] = 1;", BODY_LINE "remark: a scatter"},
        {"out[x] = in[9 * x];", BODY_LINE "remark: a strided load"},
        {"gw_atomic_add(&out[index[x]], 1);", BODY_LINE "remark: an atomic update for each lane"},
        {"out[x] = lgamma(in[x]);", BODY_LINE "remark: a call for each lane"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_CONTAINS(remarks_on("GW_GROUP_SIZE(64)", cases[i][0]), cases[i][1]);
}

TEST(a_warps_number_and_lane_are_as_regular_as_the_sub_groups_own)
{
    remarks_on("GW_GROUP_SIZE(256) GW_SUBGROUP_SIZE(32)",
               "const unsigned lane = gw_local_id(0) % 32, warp = gw_local_id(0) / 32; gw_barrier();"
               "if (warp == 0) out[lane] = gw_shuffle_xor(gw_this_subgroup(), in[lane + warp], 1);");
    CHECK_EQ(count_in(optimized_code(), "llvm.masked."), 0);
    CHECK_EQ(count_in(optimized_code(), "load float"), 0);
}

TEST(groups_join_only_where_the_kernel_cannot_tell)
{
    CHECK_CONTAINS(remarks_on("GW_GROUP_SIZE(16, 16)", "out[y * n + x] = 1;"), "in 1 row across groups");
    CHECK(!strstr(remarks_on("GW_GROUP_SIZE(16, 16)", "out[y * n + x] = gw_local_id(0);"), "across groups"));
}

TEST(only_an_array_that_is_never_read_is_streamed)
{
    remarks_on("", "out[x] = in[x];");
    CHECK_CONTAINS(optimized_code(), "!nontemporal");
    remarks_on("", "out[x] += in[x];");
    CHECK_EQ(count_in(optimized_code(), "!nontemporal"), 0);
}

TEST(vectors_take_turns_only_in_a_grid_stride_loop)
{
    remarks_on("", "for (int i = x; i < n; i += (int)gw_global_size(0)) out[i] += in[i];");
    CHECK_CONTAINS(optimized_code(), "later.turn");
    CHECK_CONTAINS(optimized_code(), "call void @llvm.prefetch");
    remarks_on("", "for (int i = x; i < n; i += 64) out[i] += in[i];");
    CHECK_EQ(count_in(optimized_code(), "later.turn"), 0);
    CHECK_CONTAINS(optimized_code(), "call void @llvm.prefetch");
}

TEST(common_maths_is_computed_in_vectors)
{
    const char *const remarks = remarks_on("", "out[x] = exp(in[x]) + log(in[x]) * sin(in[x]);");
    CHECK_MSG(count_in(remarks, "\n") == 2, "%s", remarks);
    CHECK_EQ(count_in(optimized_code(), "@expf"), 0);
}

TEST(only_gw_rsqrt_is_estimated)
{
    put_kernel("GW_GROUP_SIZE(64)", "out[x] = gw_rsqrt(in[x]) + 1 / sqrt(in[x + n]);");
    SUCCEEDS(GWCC, "--backends", "cpu", "--isa", "x86-64-v4", "--save-temps", "temps", "k.gw.c");
    const char *const code = SUCCEEDS("cat", "temps/k.vector.avx512.optimized.ll");
    CHECK_CONTAINS(code, "rsqrt14");
    CHECK_CONTAINS(code, "fdiv <64 x float>");
    CHECK_EQ(count_in(code, "fdiv arcp <64 x float>"), 0);
}

TEST(each_lowering_is_chosen_for_a_reason_that_is_given_once)
{
    static const char *const cases[][2] = {
        {"out[x] = in[x] * N;", "lanes across items, since its items mostly keep together"},
        {"for (int i = index[x]; i < n; i++) out[x] += in[index[i]] * N;",
         "both lanes and a loop over items"},
        {"int *p = (int *)out, old; do old = *p; while (gw_atomic_cas(p, old, old * x + N) != old);",
         "a loop over items, since that looks faster"},
        {"((volatile float *)out)[x] = in[index[x]] * N;", "lanes across items, since its items may wait"},
        {"for (int i = index[x]; i < n; i++) out[x] += in[index[i]] * N; gw_barrier(); out[y] = in[x];",
         BODY_LINE "remark: a loop over items up to the next barrier"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const remarks = remarks_on("GW_PARAM(N, 2, 3)", cases[i][0]);
        CHECK_MSG(count_in(remarks, cases[i][1]) == 1, "%s\n%s", cases[i][0], remarks);
    }
}

TEST(records_rows_and_small_tables_need_no_gather)
{
    static const char *const bodies[] = {
        "((gw_float4 *)out)[x] = ((const gw_float4 *)in)[index[x]];",
        "for (int i = 0; i < 8; i++) out[8 * x + i] = in[8 * x + i] * 2;",
        "for (int i = 0; i < 8; i++) ((uint8_t *)out)[8 * x + i] = ((const uint8_t *)in)[8 * x + i] >> 1;",
        "for (int i = 0; i < n; i++) out[x] += in[x * n + i];",
        "static const int table[] = {3, 1, 4, 1, 5}; out[x] = (float)table[index[x]];",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        const char *const remarks = remarks_on("GW_GROUP_SIZE(64)", bodies[i]);
        CHECK_MSG(!strstr(remarks, BODY_LINE), "%s\n%s", bodies[i], remarks);
    }
}

TEST(a_struct_argument_is_read_in_place)
{
    put("t.h", "typedef struct { float values[900]; } table;\n");
    put("k.gw.c",
        KERNEL_H "#include \"t.h\"\n"
                 "GW_KERNEL void k(float *out, table t, int n) { out[gw_global_id(0)] = t.values[n]; }\n");
    SUCCEEDS(GWCC, "--backends", "cpu", "--no-check", "--isa", "x86-64-v3", "--save-temps", "temps",
             "k.gw.c");
    CHECK_EQ(count_in(optimized_code(), "memcpy"), 0);
}

TEST(a_shared_divisor_is_divided_once)
{
    remarks_on("GW_GROUP_SIZE(64)", "((int *)out)[x] = index[x] / n;");
    CHECK_CONTAINS(optimized_code(), "fmul <32 x double>");
    CHECK_EQ(count_in(optimized_code(), "div <32 x"), 0);
}

TEST(llvm_vectorizes_the_loop_within_an_item)
{
    remarks_on("", "for (int i = 0; i < n; i++) out[x * n + i] = exp(in[x * n + i]);");
    CHECK_CONTAINS(SUCCEEDS("cat", "temps/k.vector.avx2.items.optimized.ll"), "load <8 x float>");
}

TEST(a_divergent_loop_computes_in_vectors)
{
    remarks_on("GW_GROUP_SIZE(64)", "float v = in[x]; while (v < 100) v *= v; out[x] = v;");
    CHECK_CONTAINS(optimized_code(), "fmul <32 x float>");
    CHECK_EQ(count_in(optimized_code(), "fmul float"), 0);
}

TEST(a_guard_has_an_unmasked_copy)
{
    remarks_on("GW_GROUP_SIZE(64)", "if (x < n) out[x] = in[x];");
    CHECK_CONTAINS(optimized_code(), "store <32 x ");
    CHECK_CONTAINS(optimized_code(), "call void @llvm.masked.store");
}

TEST(fixed_shuffles_stay_in_registers_at_both_widths)
{
    remarks_on("GW_GROUP_SIZE(256)", "out[x] = gw_reduce(gw_this_subgroup(), in[x], GW_ADD) + "
                                     "gw_scan_inclusive(gw_fixed_size_group(8), in[x], GW_ADD);");
    CHECK_CONTAINS(optimized_code(), "shufflevector <32 x ");
    CHECK_CONTAINS(optimized_code(), "shufflevector <64 x ");
    CHECK_EQ(count_in(optimized_code(), "gw.shuffle"), 0);
    CHECK_EQ(count_in(optimized_code(), "alloca"), 0);
}

TEST(each_listed_construct_takes_a_loop_over_items_and_with_sub_groups_falls_back)
{
    static const char *const cases[][2] = {
        {"__asm__ volatile(\"\");", "inline assembly"},
        {"out[x] = (float)((long double)in[x] / in[n]);", "a long double"},
        {"int sum; out[x] = __builtin_add_overflow(x, n, &sum);",
         "a builtin that takes or gives a vector or a pair"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK_CONTAINS(remarks_on("", cases[i][0]), "a loop over items, since it has ");
        put_kernel("", format_text("%s out[y] = (float)gw_subgroup_id();", cases[i][0]));
        const char *warning = SUCCEEDS(GWCC, "--backends", "cpu", "k.gw.c");
        CHECK_CONTAINS(warning, BODY_LINE "warning");
        CHECK_CONTAINS(warning, cases[i][1]);
    }
}
