/* AMD's intrinsics, as its instruction set manuals define them. Approximate ones are exact here. */
#include "amd.h"

#include <gridwork/kernel/gpu_abi.h>
#include <math.h>
#include <string.h>

amd_call amd_pending;

#define ARGUMENT(index) (amd_pending.arguments[index])
#define PRIMITIVE(name, expression) \
    static uint64_t name(void)      \
    {                               \
        return expression;          \
    }

/* ---- The launch ---- */

/* The start of an HSA dispatch packet, and of code object 5's hidden arguments. Version 4's are all zero
 * here. */
static _Alignas(64) struct {
    uint16_t header[2], group_size[4];
    uint32_t grid_size[3], rest[10];
} packet;
static _Alignas(64) struct {
    uint32_t blocks[3];
    uint16_t group_size[3], rest[119];
} hidden;

void amd_describe_launch(const double_launch *launch)
{
    if (!region_at((uintptr_t)&packet)) {
        add_region((region){(char *)&packet, (char *)&packet, sizeof packet, MEMORY_MODULE, 0, 0});
        add_region((region){(char *)&hidden, (char *)&hidden, sizeof hidden, MEMORY_MODULE, 0, 0});
    }
    for (int axis = 0; axis < 3; axis++) {
        packet.group_size[axis] = hidden.group_size[axis] = (uint16_t)launch->threads[axis];
        packet.grid_size[axis] = launch->blocks[axis] * launch->threads[axis];
        hidden.blocks[axis] = launch->blocks[axis];
    }
}

PRIMITIVE(thread_x, here->thread[0])
PRIMITIVE(thread_y, here->thread[1])
PRIMITIVE(thread_z, here->thread[2])
PRIMITIVE(block_x, here->block[0])
PRIMITIVE(block_y, here->block[1])
PRIMITIVE(block_z, here->block[2])
PRIMITIVE(packet_address, (uintptr_t)&packet)
PRIMITIVE(hidden_address, (uintptr_t)&hidden)

/* ---- Waves ---- */

static uint64_t count_lanes_below(uint64_t mask)
{
    return (uint64_t)__builtin_popcountll(mask & ((UINT64_C(1) << here->lane) - 1));
}

PRIMITIVE(count_low_lanes, count_lanes_below(ARGUMENT(0)) + ARGUMENT(1))
PRIMITIVE(count_high_lanes, count_lanes_below(ARGUMENT(0) << 32) + ARGUMENT(1))

static const meeting *meet(uint64_t value)
{
    return meet_at((unsigned)amd_pending.place, value);
}

static uint64_t ballot_of(bool predicate)
{
    const meeting *const met = meet(predicate);
    uint64_t lanes = 0;
    for (int lane = 0; lane < MAX_LANES; lane++)
        lanes |= (met->present >> lane & met->values[lane] & 1) << lane;
    return lanes;
}

static uint64_t compare_lanes(void)
{
    const uint64_t comparison = ARGUMENT(2), bias = comparison >= LLVMIntSGT ? UINT64_C(1) << 63 : 0;
    const uint64_t a = ARGUMENT(0) ^ bias, b = ARGUMENT(1) ^ bias;
    const bool results[] = {a == b, a != b, (a > b), (a >= b), (a < b), (a <= b)};
    return ballot_of(results[comparison - (bias ? LLVMIntSGT - LLVMIntUGT : 0) - LLVMIntEQ]);
}

PRIMITIVE(ballot, ballot_of(ARGUMENT(0)))
PRIMITIVE(rejoin, meet(0)->present)

/* A lane that is not active gives 0. */
static uint64_t permute(void)
{
    const uint64_t source = ARGUMENT(0) / 4 % here->width;
    const meeting *const met = meet(ARGUMENT(1));
    return met->present >> source & 1 ? met->values[source] : 0;
}

static uint64_t read_first_lane(void)
{
    const meeting *const met = meet(ARGUMENT(0));
    return met->values[__builtin_ctzll(met->present)];
}

PRIMITIVE(barrier, (meet_waves_at((unsigned)amd_pending.place), 0))
PRIMITIVE(end_wave, (end_wave_at((unsigned)amd_pending.place), 0))

/* ---- Reals ---- */

static double real_argument(void)
{
    double real;
    memcpy(&real, &ARGUMENT(0), sizeof real);
    return real;
}

static uint64_t bits_of(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static uint64_t fraction_below(double limit)
{
    const double x = real_argument(), fraction = x - floor(x);
    return bits_of(fraction > limit ? limit : fraction);
}

static uint64_t exponent(void)
{
    int power = 0;
    frexp(real_argument(), &power);
    return isfinite(real_argument()) ? (uint64_t)power : 0;
}

/* The mask's bits are two kinds of NaN, then -infinity up to -0, then +0 up to +infinity. */
static uint64_t is_in_class(double least_normal)
{
    const double x = real_argument();
    if (isnan(x)) return (ARGUMENT(1) & 3) != 0;
    const int rank = (x != 0) + (fabs(x) >= least_normal) + (isinf(x) != 0);
    return ARGUMENT(1) >> (signbit(x) ? 5 - rank : 6 + rank) & 1;
}

/* 53 bits of 2 / pi, from as far in as the argument's exponent and the segment ask. */
static uint64_t segment_of_two_over_pi(void)
{
    static const uint64_t digits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
        0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
        0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    const int biased = (int)(ARGUMENT(0) >> 52 & 0x7ff);
    const int first = (int)(ARGUMENT(1) % 32) * 53 + (biased > 1077 ? biased - 1077 : 0);
    uint64_t bits = 0;
    for (int bit = first; bit < first + 53; bit++)
        bits = bits << 1 | (bit < 1201 && digits[bit / 64] >> (63 - bit % 64) & 1);
    return bits_of(ldexp((double)bits, -53 - first + (biased >= 1968 ? 128 : 0)));
}

PRIMITIVE(reciprocal, bits_of(1 / real_argument()))
PRIMITIVE(reciprocal_root, bits_of(1 / sqrt(real_argument())))
PRIMITIVE(sine_of_turns, bits_of(sin(2 * M_PI * real_argument())))
PRIMITIVE(cosine_of_turns, bits_of(cos(2 * M_PI * real_argument())))
PRIMITIVE(mantissa, bits_of(frexp(real_argument(), &(int){0})))
PRIMITIVE(single_fraction, fraction_below(1 - 0x1p-24))
PRIMITIVE(double_fraction, fraction_below(1 - 0x1p-53))
PRIMITIVE(single_class, is_in_class(0x1p-126))
PRIMITIVE(double_class, is_in_class(0x1p-1022))

/* ---- The rest ---- */

/* printf sends a message in packets of a descriptor and seven words: a header word, the format, the
 * arguments. */
static uint64_t call_host(void)
{
    enum { BEGINS = 1, ENDS = 2, LENGTH_SHIFT = 5, PACKET_WORDS = 7, MAX_WORDS = 512 };
    static uint64_t message[MAX_WORDS];
    static size_t used;
    const uint64_t *const words = &ARGUMENT(amd_pending.count - PACKET_WORDS), descriptor = words[-1];
    if (descriptor & BEGINS) used = 0;
    if (used + PACKET_WORDS > MAX_WORDS) raise_fault(DOUBLE_LAUNCH_FAILED, "the double cannot print so much");
    memcpy(message + used, words, PACKET_WORDS * sizeof *words);
    used += descriptor >> LENGTH_SHIFT & PACKET_WORDS;
    const char *const format = (const char *)(message + 1);
    if (descriptor & ENDS) print_for_device(format, format + (strlen(format) / 8 + 1) * 8, true);
    return 0;
}

static uint64_t assume(void)
{
    if (!ARGUMENT(0)) raise_fault(DOUBLE_LAUNCH_FAILED, "something that the code assumes is false");
    return 0;
}

static uint64_t refuse(void)
{
    const char *name;
    memcpy((void *)&name, &ARGUMENT(0), sizeof name);
    raise_fault(DOUBLE_LAUNCH_FAILED, "the double cannot run %s", name);
}

static bool lies_in(memory_kind kind)
{
    const region *const owner = region_at(ARGUMENT(0));
    return owner && owner->kind == kind;
}

/* The hardware would drop it silently. */
static uint64_t check_atomic(void)
{
    if (lies_in(MEMORY_PINNED) || lies_in(MEMORY_MANAGED))
        raise_fault(DOUBLE_LAUNCH_FAILED, "PCIe carries no atomic but add, swap and compare-and-swap");
    return 0;
}

/* Other threads overwrite the arguments meanwhile. */
static uint64_t poll(void)
{
    const uint64_t address = ARGUMENT(0), bytes = ARGUMENT(1);
    poll_memory(address, bytes);
    return (uintptr_t)device_access(address, bytes);
}

static uint64_t clock_reads;

PRIMITIVE(read_clock, ++clock_reads)
PRIMITIVE(is_shared, lies_in(MEMORY_SHARED))
PRIMITIVE(identity, ARGUMENT(0))
PRIMITIVE(reach, ARGUMENT(1) ? (uintptr_t)device_access(ARGUMENT(0), ARGUMENT(1)) : 0)

const amd_primitive amd_access = {"", reach, false}, amd_poll = {"", poll, false},
                    amd_refusal = {"", refuse, false}, amd_rejoin = {"", rejoin, true},
                    amd_identity = {"", identity, false};

const amd_primitive *amd_primitive_for(const char *name)
{
    static const amd_primitive primitives[] = {
        {"llvm.amdgcn.workitem.id.x", thread_x, false},
        {"llvm.amdgcn.workitem.id.y", thread_y, false},
        {"llvm.amdgcn.workitem.id.z", thread_z, false},
        {"llvm.amdgcn.workgroup.id.x", block_x, false},
        {"llvm.amdgcn.workgroup.id.y", block_y, false},
        {"llvm.amdgcn.workgroup.id.z", block_z, false},
        {"llvm.amdgcn.dispatch.ptr", packet_address, false},
        {"llvm.amdgcn.implicitarg.ptr", hidden_address, false},
        {"llvm.amdgcn.kernarg.segment.ptr", parameter_space, false},
        {"llvm.amdgcn.mbcnt.lo", count_low_lanes, false},
        {"llvm.amdgcn.mbcnt.hi", count_high_lanes, false},
        {"llvm.amdgcn.icmp.", compare_lanes, true},
        {"llvm.amdgcn.ballot.", ballot, true},
        {"llvm.read_register.", rejoin, true}, /* exec: LLVM's form of a ballot of true */
        {"llvm.amdgcn.ds.bpermute", permute, true},
        {"llvm.amdgcn.readfirstlane", read_first_lane, true},
        {"llvm.amdgcn.wave.barrier", rejoin, true},
        {"llvm.amdgcn.s.barrier", barrier, true},
        {"llvm.amdgcn.rcp.f", reciprocal, false},
        {"llvm.amdgcn.rsq.f", reciprocal_root, false},
        {"llvm.amdgcn.sin.", sine_of_turns, false},
        {"llvm.amdgcn.cos.", cosine_of_turns, false},
        {"llvm.amdgcn.frexp.mant.", mantissa, false},
        {"llvm.amdgcn.frexp.exp.", exponent, false},
        {"llvm.amdgcn.fract.f32", single_fraction, false},
        {"llvm.amdgcn.fract.f64", double_fraction, false},
        {"llvm.amdgcn.class.f32", single_class, false},
        {"llvm.amdgcn.class.f64", double_class, false},
        {"llvm.amdgcn.trig.preop.f64", segment_of_two_over_pi, false},
        {"llvm.amdgcn.is.shared", is_shared, false},
        {"llvm.amdgcn.s.memtime", read_clock, false},
        {"llvm.amdgcn.s.sleep", identity, false},
        {AMD_DEVICE_ONLY_ATOMIC, check_atomic, false},
        {"llvm.assume", assume, false},
        {"__ockl_hostcall_internal", call_host, false},
        {"s_cbranch_execz " GW_IMPL_ASSERT_MARK, end_wave, true},
    };
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
        if (strncmp(name, primitives[i].prefix, strlen(primitives[i].prefix)) == 0) return &primitives[i];
    return NULL;
}
