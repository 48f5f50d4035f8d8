/* PTX, as nvcc wrote it, decoded for running. ptxas has accepted the text, so declarations of registers and
 * anything that only concerns speed or the ordering of memory are passed over. */
#ifndef GW_TEST_DOUBLE_PTX_H
#define GW_TEST_DOUBLE_PTX_H

#include "lanes.h"

/* clang-format off */
/* Those up to `cvt` only compute one value from others. */
#define PTX_OPCODES(X) \
    X(abs) X(add) X(and) X(bfe) X(bfi) X(bfind) X(brev) X(clz) X(copysign) X(cos) X(div) X(ex2) X(fma) \
    X(lg2) X(mad) X(max) X(min) X(mul) X(mul24) X(neg) X(not) X(or) X(popc) X(prmt) X(rcp) X(rem) X(rsqrt) \
    X(selp) X(setp) X(shf) X(shl) X(shr) X(sin) X(sqrt) X(sub) X(tanh) X(xor) \
    X(dp4a) X(fns) X(lop3) X(sad) X(set) X(cvt) \
    X(addc) X(subc) X(madc) X(mov) X(cvta) X(ld) X(st) X(atom) X(red) X(membar) X(fence) X(nanosleep) \
    X(bar) X(barrier) X(shfl) X(vote) X(activemask) X(match) X(redux) \
    X(bra) X(call) X(ret) X(exit) X(trap)
/* Modifiers of which an instruction has one. */
#define PTX_CHOICES(X) \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan) \
    X(lo) X(hi) X(wide) X(l) X(r) X(and) X(or) X(xor) X(add) X(min) X(max) X(exch) X(cas) X(inc) X(dec) \
    X(up) X(down) X(bfly) X(idx) X(ballot) X(any) X(all) X(warp) X(shiftamt) X(popc)
#define PTX_FLAGS(X) \
    X(rz) X(rm) X(rp) X(rni) X(rzi) X(rmi) X(rpi) X(ftz) X(sat) X(cc) X(clamp) X(shared) X(to) X(red) \
    X(volatile) X(relaxed) X(acquire)
/* clang-format on */

#define PTX_OPCODE(name) OP_##name,
#define PTX_CHOICE(name) HOW_##name,
#define PTX_FLAG(name) FLAG_##name,
typedef enum ptx_opcode { PTX_OPCODES(PTX_OPCODE) OP_UNKNOWN } ptx_opcode;
typedef enum ptx_choice { PTX_CHOICES(PTX_CHOICE) HOW_NONE } ptx_choice;
typedef enum ptx_flag { PTX_FLAGS(PTX_FLAG) FLAG_COUNT } ptx_flag;

typedef struct ptx_type {
    char kind; /* 'b', 'u', 's', 'f', or 'h' for bf16 */
    unsigned char bits;
    bool is_pair; /* of 16-bit reals, in 32 bits */
} ptx_type;

/* A function's first registers. */
enum {
    ZERO,
    FRAME,
    THREAD,
    THREADS = THREAD + 3,
    BLOCK = THREADS + 3,
    BLOCKS = BLOCK + 3,
    LANE = BLOCKS + 3,
    LOWER_LANES = LANE + 1,
    CLOCK = LOWER_LANES + 1, /* counts instructions */
    FIRST_FREE_REGISTER = CLOCK + 1
};

/* Every operand, address or not, is a register plus a constant. */
typedef struct ptx_operand {
    uint64_t constant;
    unsigned slot;
    unsigned bytes; /* of a variable */
} ptx_operand;

enum { MAX_OPERANDS = 12 };

typedef struct ptx_instruction {
    ptx_opcode opcode;
    ptx_choice how;
    unsigned flags;
    ptx_type type, source_type; /* they differ in cvt */
    unsigned guard;             /* it runs where this register's low bit is `wanted` */
    unsigned char wanted, operand_count;
    unsigned char results;     /* operands before the first comma, and so more than 1 for {a, b} or a|p */
    struct ptx_symbol *target; /* of a branch or a call */
    ptx_operand *operands;
    const char *text;
} ptx_instruction;

typedef struct ptx_function {
    ptx_instruction *code;
    unsigned length, register_count, frame_bytes;
    ptx_operand parameters[MAX_OPERANDS]; /* of a called function, its result first */
    unsigned parameter_count;
} ptx_function;

/* A register, variable, label or function. A label's constant is its instruction's index. */
typedef struct ptx_symbol {
    const char *name;
    ptx_operand value;
    ptx_function *function;
} ptx_symbol;

/* NULL where the module has no such name. Decodes the module on first use. */
const ptx_symbol *ptx_find(model_module *module, const char *name);

static inline bool ptx_has(const ptx_instruction *instruction, ptx_flag flag)
{
    return instruction->flags >> flag & 1;
}

/* The type's bits of a register, extended as its sign asks. */
static inline uint64_t ptx_extend(ptx_type type, uint64_t bits)
{
    const int unused = 64 - type.bits;
    return type.kind == 's' ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits << unused >> unused;
}

/* The result of an opcode up to cvt, from its sources. */
uint64_t ptx_compute(const ptx_instruction *i, const uint64_t *sources);
__attribute__((noreturn)) void ptx_refuse(const ptx_instruction *i);

#endif
