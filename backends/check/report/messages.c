/* Puts a finding into words. */
#include "report.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// clang-format off
static const rule rules[] = {
    [RACE] = {"data-race", "data race",
        "Put gw_barrier() between the two accesses, or make both atomic."},
    [SAME_VALUE_STORES] = {"same-value-stores", "unordered stores of the same value",
        "GPUs allow this while every writer agrees. If they may differ, let one item store, or use atomics."},
    [SEEDING_READ] = {"seeding-read", "plain read that seeds a compare-and-swap",
        "A stale guess only costs another try. An atomic read says that this is meant."},
    [UNFENCED_HANDOVER] = {"unfenced-handover", "data taken over without a fence",
        "The writer fences before its atomic, which in practice is enough on NVIDIA's GPUs. To be sure, "
        "call gw_fence after the atomic too, and reset the counter with an atomic."},
    [CONSTANT_WRITE] = {"constant-write", "write to constant data",
        "Kernels may only read it. Copy to it from the host, or keep the data in global memory."},
    [UNSET_VALUE] = {"unset-value", "use of an uninitialised value",
        "Set it on every path. Private data does not start as zeros."},
    [WIDE_SHIFT] = {"undefined-arithmetic", "shift past the width",
        "NVIDIA's GPUs shift all bits out, and others wrap the count. "
        "A mask of lanes needs 64 bits on AMD's."},
    [CLAMPED_SHIFT] = {"undefined-arithmetic", "shift by the whole width",
        "NVIDIA's GPUs shift all bits out, but C++ does not promise it, and as HIP this would shift by 0."},
    [BAD_CONVERSION] = {"undefined-arithmetic", "float that does not fit its integer",
        "GPUs give the nearest integer, and processors something else. Clamp the value first."},
    [BAD_DIVISION] = {"undefined-arithmetic", "undefined integer division",
        "A GPU goes on from here with any value. Guard the operation."},
    [ABSENT_LANE] = {"absent-source", "value from an absent lane",
        "The source lane is outside the mask, has returned or was never launched. Discard what it gives."},
    [BAD_MASK] = {"bad-mask", "wrong warp mask",
        "Every caller must be in the mask, and all in the mask must pass the same one."},
    [BAD_WIDTH] = {"bad-width", "wrong shuffle width",
        "The width must be a power of two, and no more than a warp's."},
    [OUT_OF_BOUNDS] = {"out-of-bounds", "out-of-bounds access",
        "Check the index against the size. "
        "A launch by min_global_size or num_groups may have surplus items."},
    [BAD_INDEX] = {"out-of-bounds", "out-of-bounds access",
        "Keep each index within its own dimension of the array."},
    [MISALIGNED] = {"misaligned-access", "misaligned access",
        "A GPU needs each access aligned to its type. Pad the offset, use GW_ALIGN, or use a narrower type."},
    [USE_AFTER_FREE] = {"use-after-free", "use after free",
        "Free memory after the last work that uses it. "
        "With gw_free_after, order other queues first by an event."},
    [HOST_POINTER] = {"host-pointer", "plain host pointer",
        "A GPU cannot reach this memory. "
        "Copy it into gw_alloc memory, or use gw_alloc_host or gw_alloc_managed."},
    [NULL_POINTER] = {"null-pointer", "null pointer",
        "Check that the allocation succeeded, and that the pointer was passed."},
    [BROKEN_RESTRICT] = {"broken-restrict", "broken GW_RESTRICT promise",
        "Pass separate memory, or remove GW_RESTRICT from the pointers that may overlap."},
    [UNWRITTEN] = {"uninitialised-read", "uninitialised read",
        "Write it first. Neither gw_alloc nor shared memory starts as zeros."},
    [DIFFERENT_MEETINGS] = {"different-barriers", "items at different barriers or collectives",
        "Move the call out of the branch, so that all members make the same one."},
    [MATCHED_MEETINGS] = {"different-barriers", "warp functions that meet across branches",
        "NVIDIA's GPUs since Volta allow it, but AMD's and the cpu device do not. "
        "Move the call out of the branch."},
    [MISSED_MEETING] = {"missed-collective", "collective that a member never reaches",
        "Every member of the set has to call. Let idle items pass a neutral value, or use gw_ballot_group."},
    [MISSED_GRID] = {"missed-collective", "grid barrier that a group never reaches",
        "Every group has to call, with its first item. Let idle items skip the work rather than return."},
    [ABSENT_SOURCE] = {"absent-source", "xor shuffle from an absent item",
        "The last sub-group may be partial, and widths differ. "
        "Use gw_reduce, or take the mask from gw_size."},
    [ENDLESS_WAIT] = {"endless-wait", "wait that can never end",
        "Wait only for a group that has started (take tickets from an atomic), "
        "and never spin on the same group."},
    [STACK_OVERFLOW] = {"stack-overflow", "stack overflow",
        "Move large private arrays to global memory."},
    [FAILED_ASSERT] = {"failed-assert", "failed assertion",
        "The item ended there. Faults that its absence may cause are not reported."},
    [CRASH] = {"crash", "crash",
        "A GPU may go on from here with any value. Guard the operation."},
    [HOST_ACCESS] = {"host-access", "host access to device memory",
        "On a GPU this crashes. Use gw_copy and wait, or allocate with gw_alloc_host or gw_alloc_managed."},
    [EARLY_ACCESS] = {"missing-wait", "missing wait",
        "Call gw_queue_wait before the host uses what a copy writes."},
    [REFUSED] = {"refused", "refused call",
        "The work did not run, so it was not checked. "
        "gw_plan_launch tries a launch without failing its queue."},
    [NEVER_RAN] = {"missing-wait", "missing wait",
        "Call gw_queue_wait before reading results or exiting."},
    [LEAK] = {"leak", "leak",
        "Call gw_free."},
};
// clang-format on

__attribute__((format(printf, 2, 3))) static void say(report *text, const char *format, ...)
{
    const size_t length = strlen(text->message);
    va_list values;
    va_start(values, format);
    vsnprintf(text->message + length, sizeof text->message - length, format, values);
    va_end(values);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; *text; text++) hash = mix(hash ^ hash >> 32, (unsigned char)*text);
    return hash;
}

static void say_line(report *text, const char *before, struct source_line line, const char *label)
{
    say(text, "%s%s:%u", before, line.file, line.number);
    text->lines[text->line_count++] = (struct labelled_line){line, label};
}

static void say_kernel(report *text, const party *who)
{
    const char *const params = who->variant->params;
    say(text, *params ? "%s (%s)" : "%s%s", who->kernel->name, params);
}

static void say_party(site_table *sites, report *text, const party *who, const party *subject)
{
    const finding *const found = text->found;
    place where = gw_check_place_of(sites, who->site_number);
    if (where.count == 0 && who->kernel && (found->kind == STACK_OVERFLOW || found->is_of_launch))
        where = (place){{{who->kernel->module->file, who->kernel->line}}, 1};
    if (where.count) text->files[who - found->parties] = where.lines[0].file;
    say(text, "%s", who->action);
    if (where.count == 0) say(text, " at an unknown line (the code has no debug information)");
    for (size_t i = 0; i < where.count; i++)
        say_line(text,
                 i == 0   ? " at "
                 : i == 1 ? " (called from "
                          : ", from ",
                 where.lines[i], i == 0 ? who->action : GW_CHECK_LOG_CALLER);
    if (where.count > 1) say(text, ")");
    say(text, "%s", who->remark);
    /* A sum, as either access of a pair may come first. One fence would serve all that a kernel takes over.
     */
    if (where.count && found->kind != UNFENCED_HANDOVER && !(found->is_of_source && who == subject))
        text->key += mix_text(where.lines[0].number, where.lines[0].file);

    if (who->kernel) text->key += mix_text(0, who->kernel->name);

    const uint32_t *const local = who->local_id, *const group = who->group_id;
    if (who->kernel && !found->is_of_launch)
        say(text, " by item (%u, %u, %u) of group (%u, %u, %u)", local[0], local[1], local[2], group[0],
            group[1], group[2]);
    if (who->kernel && who->queue_number != subject->queue_number) {
        say(text, " of ");
        say_kernel(text, who);
    }
}

static void say_history(site_table *sites, report *text, const char *before, unsigned site_number,
                        const char *label)
{
    const place where = gw_check_place_of(sites, site_number);
    if (where.count) say_line(text, before, where.lines[0], label);
}

void gw_check_reword(char *text, size_t room)
{
    // clang-format off
    static const char *const words[][3] = {
        {"gw_alloc_host", "cudaMallocHost", "hipHostMalloc"},
        {"gw_alloc_managed", "cudaMallocManaged", "hipMallocManaged"},
        {"gw_alloc", "cudaMalloc", "hipMalloc"},
        {"gw_free_after", "cudaFreeAsync", "hipFreeAsync"},
        {"gw_free", "cudaFree", "hipFree"},
        {"gw_copy_pitched", "cudaMemcpy2D", "hipMemcpy2D"},
        {"gw_copy", "cudaMemcpy", "hipMemcpy"},
        {"gw_fill", "cudaMemset", "hipMemset"},
        {"gw_event_record", "cudaEventRecord", "hipEventRecord"},
        {"gw_queue_wait_event", "cudaStreamWaitEvent", "hipStreamWaitEvent"},
        {"gw_queue_wait", "cudaStreamSynchronize", "hipStreamSynchronize"},
        {"gw_plan_launch tries a launch without failing its queue",
         "Check each call's error, and each launch's"},
        {"gw_barrier", "__syncthreads"}, {"gw_sync", "__syncwarp"}, {"gw_fence", "__threadfence"},
        {"GW_RESTRICT", "__restrict__"}, {"GW_ALIGN", "__align__"},
        {"A launch by min_global_size or num_groups", "The last block"}};
    // clang-format on
    if (!dlsym(RTLD_DEFAULT, "gw_runtime_add_unit")) return;
    const bool is_hip = dlsym(RTLD_DEFAULT, "gw_runtime_uses_hip");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *const old = words[i][0], *const fresh = words[i][is_hip && words[i][2] ? 2 : 1];
        const size_t old_length = strlen(old), length = strlen(fresh);
        for (char *at = text; (at = strstr(at, old)) && strlen(text) - old_length + length < room;) {
            memmove(at + length, at + old_length, strlen(at + old_length) + 1);
            at = mempcpy(at, fresh, length);
        }
    }
}

void gw_check_write_report(site_table *sites, const finding *found, report *text)
{
    const rule *const broken = &rules[found->kind];
    const party *const subject = &found->parties[found->party_count - 1];
    *text = (report){found, broken, .key = mix_text(found->is_fatal, broken->id)};
    snprintf(text->hint, sizeof text->hint, "%s", found->hint ? found->hint : broken->hint);
    snprintf(text->title, sizeof text->title, "%s", broken->title);
    if (subject->kernel) {
        say_kernel(text, subject);
        say(text, ": ");
    }
    say(text, "%s: ", broken->title);
    for (const party *who = found->parties; who <= subject; who++) {
        if (who > found->parties) say(text, ", and ");
        say_party(sites, text, who, subject);
        if (found->parties->queue_number != subject->queue_number)
            say(text, " on queue %u", who->queue_number);
    }
    say(text, "%s", found->detail);
    if (found->is_of_source) text->key = mix_text(text->key, found->object);
    if (text->line_count == 0) text->key = mix_text(text->key, found->detail);
    if (found->allocation_site)
        say_history(sites, text, ", allocated at ", found->allocation_site, GW_CHECK_LOG_ALLOCATION);
    if (found->free_site) say_history(sites, text, ", freed at ", found->free_site, GW_CHECK_LOG_FREE);
    gw_check_reword(text->message, sizeof text->message);
    gw_check_reword(text->title, sizeof text->title);
    gw_check_reword(text->hint, sizeof text->hint);
}
