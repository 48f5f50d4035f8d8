/* Makes the double of libcuda run kernels. It refuses cubins, so that the backend falls back to their PTX. */
#include "ptx.h"

#include <inttypes.h>
#include <string.h>

enum { WARP = 32, UNDEFINED_WORD = 0x5badbad5 };
/* Lower places stand for the names of instructions. */
enum { FIRST_CODE_PLACE = OP_UNKNOWN * (unsigned)HOW_NONE };

/* One call of a function. */
typedef struct activation {
    uint64_t *registers;
    const ptx_instruction *code;
    uint64_t carry;
} activation;

static const ptx_function *running_entry;
static uint64_t instructions_run;

void ptx_refuse(const ptx_instruction *i)
{
    raise_fault(DOUBLE_LAUNCH_FAILED, "the double cannot run \"%.*s\"", (int)strcspn(i->text, ";"), i->text);
}

static uint64_t get(const activation *call, const ptx_instruction *i, unsigned operand)
{
    return call->registers[i->operands[operand].slot] + i->operands[operand].constant;
}

static void set(activation *call, const ptx_instruction *i, unsigned operand, uint64_t value)
{
    call->registers[i->operands[operand].slot] = value;
}

/* ---- Values ---- */

/* Also packs a vector into a word, or unpacks one. */
static void move(activation *call, const ptx_instruction *i)
{
    const unsigned parts = i->operand_count - 1U;
    const ptx_type part = {.kind = 'b', .bits = (unsigned char)(i->type.bits / parts)};
    uint64_t word = 0;
    for (unsigned k = i->results; k < i->operand_count; k++)
        word |= ptx_extend(i->results > 1 ? i->type : part, get(call, i, k)) << (k - i->results) * part.bits;
    for (unsigned k = 0; k < i->results; k++) set(call, i, k, word >> k * part.bits);
}

/* add, sub and mad, where they take or leave a carry. */
static void compute_with_carry(activation *call, const ptx_instruction *i)
{
    const ptx_type word = {.kind = 'b', .bits = i->type.bits};
    uint64_t a = get(call, i, 1), b = get(call, i, 2);
    if (i->opcode == OP_mad || i->opcode == OP_madc) {
        a = ptx_compute(&(ptx_instruction){.opcode = OP_mul, .how = i->how, .type = i->type},
                        (uint64_t[4]){a, b});
        b = get(call, i, 3);
    }
    const unsigned __int128 left = ptx_extend(word, a);
    const unsigned __int128 right =
        (unsigned __int128)ptx_extend(word, b) + (i->opcode > OP_cvt ? call->carry : 0);
    const unsigned __int128 result =
        i->opcode == OP_sub || i->opcode == OP_subc ? left - right : left + right;
    if (ptx_has(i, FLAG_cc)) call->carry = (uint64_t)(result >> word.bits) & 1;
    set(call, i, 0, (uint64_t)result);
}

/* ---- Memory. Only shared addresses differ from generic ones. ---- */

static uint64_t convert_address(const ptx_instruction *i, uint64_t address)
{
    if (!ptx_has(i, FLAG_shared)) return address;
    return ptx_has(i, FLAG_to) ? address - dynamic_shared() : (uint32_t)address + dynamic_shared();
}

static char *reach(const ptx_instruction *i, uint64_t address, size_t bytes)
{
    if (address & (bytes - 1))
        raise_fault(DOUBLE_MISALIGNED_ADDRESS, "%zu bytes at %#" PRIx64 " are misaligned", bytes, address);
    return device_access(convert_address(i, address), bytes);
}

static uint64_t load(const char *from, ptx_type type)
{
    uint64_t bits = 0;
    memcpy(&bits, from, type.bits / 8U);
    return ptx_extend(type, bits);
}

static void transfer(activation *call, const ptx_instruction *i)
{
    const unsigned count = i->operand_count - 1U, bytes = i->type.bits / 8U;
    const uint64_t address = get(call, i, i->opcode == OP_ld ? count : 0);
    if (i->opcode == OP_ld &&
        (ptx_has(i, FLAG_volatile) || ptx_has(i, FLAG_relaxed) || ptx_has(i, FLAG_acquire)))
        poll_memory(convert_address(i, address), bytes);
    char *element = reach(i, address, (size_t)count * bytes);
    for (unsigned k = 0; k < count; k++, element += bytes) {
        if (i->opcode == OP_ld)
            set(call, i, k, load(element, i->type));
        else
            memcpy(element, &(uint64_t){get(call, i, k + 1)}, bytes);
    }
}

static uint64_t combine(const ptx_instruction *i, uint64_t old, uint64_t value, uint64_t desired)
{
    static const ptx_opcode opcodes[] = {[HOW_and] = OP_and, [HOW_or] = OP_or,   [HOW_xor] = OP_xor,
                                         [HOW_add] = OP_add, [HOW_min] = OP_min, [HOW_max] = OP_max};
    switch (i->how) {
    case HOW_exch: return value;
    case HOW_cas: return old == value ? desired : old;
    case HOW_inc: return old >= value ? 0 : old + 1;
    case HOW_dec: return old == 0 || old > value ? value : old - 1;
    default:
        return ptx_compute(&(ptx_instruction){.opcode = opcodes[i->how], .type = i->type},
                           (uint64_t[4]){old, value});
    }
}

static uint64_t flushed(uint64_t single)
{
    return single & 0x7f800000 ? single : single & 0x80000000;
}

static void update_atomically(activation *call, const ptx_instruction *i)
{
    const unsigned first = i->opcode == OP_atom;
    const uint64_t address = get(call, i, first);
    if (i->opcode == OP_atom) poll_memory(convert_address(i, address), i->type.bits / 8U);
    char *const place = reach(i, address, i->type.bits / 8U);
    const uint64_t old = load(place, i->type);
    const uint64_t value = ptx_extend(i->type, get(call, i, first + 1));
    /* A float's add flushes subnormals, except in shared memory. */
    const region *const owner = region_at(convert_address(i, address));
    const bool flushes = i->type.kind == 'f' && i->type.bits == 32 && owner && owner->kind != MEMORY_SHARED;
    const uint64_t updated = flushes ? flushed(combine(i, flushed(old), flushed(value), 0))
                                     : combine(i, old, value, get(call, i, first + 2));
    memcpy(place, &updated, i->type.bits / 8U);
    if (i->opcode == OP_atom) set(call, i, 0, old);
}

/* ---- Warps ---- */

/* The mask is the last operand. Lanes meet at any instruction of the same name. */
static const meeting *meet_warp(const activation *call, const ptx_instruction *i, uint64_t value)
{
    return meet_members((unsigned)i->opcode * HOW_NONE + i->how,
                        (uint32_t)get(call, i, i->operand_count - 1U), value);
}

static void shuffle(activation *call, const ptx_instruction *i)
{
    const int lane = (int)here->lane, operand = (int)(get(call, i, i->results + 1U) % WARP);
    const uint64_t control = get(call, i, i->results + 2U);
    const int fixed = (int)((control >> 8) % WARP), bound = (lane & fixed) | ((int)(control % WARP) & ~fixed);
    int source = (lane & fixed) | (operand & ~fixed);
    if (i->how == HOW_up) source = lane - operand;
    if (i->how == HOW_down) source = lane + operand;
    if (i->how == HOW_bfly) source = lane ^ operand;
    const bool is_inside = i->how == HOW_up ? source >= bound : source <= bound;
    if (!is_inside) source = lane;
    const meeting *const met = meet_warp(call, i, get(call, i, i->results));
    set(call, i, 0, met->present >> source & 1 ? met->values[source] : UNDEFINED_WORD);
    if (i->results > 1) set(call, i, 1, is_inside);
}

static void vote(activation *call, const ptx_instruction *i)
{
    if (i->how == HOW_NONE) ptx_refuse(i);
    const meeting *const met = meet_warp(call, i, get(call, i, 1) & 1);
    uint64_t ballot = 0;
    for (int lane = 0; lane < WARP; lane++) ballot |= (met->present >> lane & met->values[lane] & 1) << lane;
    set(call, i, 0, i->how == HOW_ballot ? ballot : i->how == HOW_any ? ballot != 0 : ballot == met->present);
}

static void match(activation *call, const ptx_instruction *i)
{
    if (i->how != HOW_any) ptx_refuse(i);
    const uint64_t own = ptx_extend(i->type, get(call, i, 1));
    const meeting *const met = meet_warp(call, i, own);
    uint64_t same = 0;
    for (int lane = 0; lane < WARP; lane++) same |= (uint64_t)(met->values[lane] == own) << lane;
    set(call, i, 0, same & met->present);
}

static void reduce_warp(activation *call, const ptx_instruction *i)
{
    uint64_t total = get(call, i, 1);
    const meeting *const met = meet_warp(call, i, total);
    for (unsigned lane = 0; lane < WARP; lane++)
        if (lane != here->lane && met->present >> lane & 1) total = combine(i, total, met->values[lane], 0);
    set(call, i, 0, total);
}

/* Hardware may run lanes together or not. Here those at the earliest instruction do. */
static void find_active_lanes(activation *call, const ptx_instruction *i)
{
    set(call, i, 0, meet_at(FIRST_CODE_PLACE + (unsigned)(i - call->code), 0)->present);
}

static void reduce_block(activation *call, const ptx_instruction *i)
{
    static uint64_t voters, ayes;
    if (i->operand_count != 3) ptx_refuse(i);
    meet_block();
    voters++;
    ayes += get(call, i, 2) & 1;
    meet_block();
    set(call, i, 0, i->how == HOW_popc ? ayes : i->how == HOW_or ? ayes > 0 : ayes == voters);
    meet_block();
    voters = ayes = 0; /* no other block has had a turn since the first meeting */
}

static void synchronise(const activation *call, const ptx_instruction *i)
{
    if (i->operand_count != 1) ptx_refuse(i);
    if (i->how == HOW_warp)
        meet_warp(call, i, 0);
    else
        meet_block();
}

/* ---- Control ---- */

static void run(const ptx_function *function, const activation *caller, const ptx_instruction *site);

static void call_function(activation *call, const ptx_instruction *i)
{
    if (!i->target) ptx_refuse(i);
    if (i->target->function->length > 0) {
        run(i->target->function, call, i);
        return;
    }
    if (strcmp(i->target->name, "vprintf") != 0) ptx_refuse(i);
    const ptx_type pointer = {.kind = 'b', .bits = 64};
    const uint64_t format = load(device_access(get(call, i, 1), 8), pointer);
    const uint64_t arguments = load(device_access(get(call, i, 2), 8), pointer);
    print_for_device(device_access(format, 1), arguments ? device_access(arguments, 1) : NULL, false);
}

static void execute(activation *call, const ptx_instruction *i)
{
    switch (i->opcode) {
    case OP_add:
    case OP_sub:
    case OP_mad:
    case OP_addc:
    case OP_subc:
    case OP_madc: compute_with_carry(call, i); break;
    case OP_mov: move(call, i); break;
    case OP_cvta: set(call, i, 0, convert_address(i, get(call, i, 1))); break;
    case OP_ld:
    case OP_st: transfer(call, i); break;
    case OP_atom:
    case OP_red: update_atomically(call, i); break;
    case OP_nanosleep:
    case OP_membar:
    case OP_fence: break;
    case OP_bar:
    case OP_barrier: ptx_has(i, FLAG_red) ? reduce_block(call, i) : synchronise(call, i); break;
    case OP_shfl: shuffle(call, i); break;
    case OP_vote: vote(call, i); break;
    case OP_match: match(call, i); break;
    case OP_redux: reduce_warp(call, i); break;
    case OP_activemask: find_active_lanes(call, i); break;
    case OP_call: call_function(call, i); break;
    case OP_exit: end_thread();
    case OP_trap: raise_fault(DOUBLE_LAUNCH_FAILED, "it reached a trap");
    default: ptx_refuse(i);
    }
}

static void interpret(const ptx_function *function, activation *call)
{
    for (const ptx_instruction *next = function->code;;) {
        const ptx_instruction *const i = next++;
        call->registers[CLOCK] = ++instructions_run;
        if ((call->registers[i->guard] & 1) != i->wanted) continue;
        if (i->opcode <= OP_cvt && i->results == 1 && !ptx_has(i, FLAG_cc))
            set(call, i, 0,
                ptx_compute(
                    i, (uint64_t[]){get(call, i, 1), get(call, i, 2), get(call, i, 3), get(call, i, 4)}));
        else if (i->opcode == OP_bra)
            next = function->code + i->target->value.constant;
        else if (i->opcode == OP_ret)
            return;
        else if (i->opcode <= OP_cvt && i->results != 1)
            ptx_refuse(i);
        else
            execute(call, i);
    }
}

/* Registers and the frame are on the thread's own stack, which device_access takes for private memory. */
static void run(const ptx_function *function, const activation *caller, const ptx_instruction *site)
{
    uint64_t registers[function->register_count];
    _Alignas(256) char frame[function->frame_bytes + 1];
    registers[ZERO] = 0;
    registers[FRAME] = (uintptr_t)frame;
    registers[LANE] = here->lane;
    registers[LOWER_LANES] = (UINT64_C(1) << here->lane) - 1;
    for (int axis = 0; axis < 3; axis++) {
        registers[THREAD + axis] = here->thread[axis];
        registers[THREADS + axis] = here->launch->threads[axis];
        registers[BLOCK + axis] = here->block[axis];
        registers[BLOCKS + axis] = here->launch->blocks[axis];
    }
    const ptx_operand *const parameters = function->parameters;
    for (unsigned k = 0; site && k < function->parameter_count; k++)
        memcpy(frame + parameters[k].constant, device_access(get(caller, site, k), 1), parameters[k].bytes);
    interpret(function, &(activation){registers, function->code, 0});
    if (site && site->results > 0)
        memcpy(device_access(get(caller, site, 0), 1), frame + parameters[0].constant, parameters[0].bytes);
}

/* ---- The double ---- */

static void run_thread(void)
{
    run(running_entry, NULL, NULL);
}

static int run_kernel(const double_launch *launch)
{
    running_entry = ptx_find(launch->entry->module, launch->entry->name)->function;
    return run_lanes(launch, WARP, run_thread);
}

static void *find_variable(model_module *module, const char *name)
{
    const ptx_symbol *const symbol = ptx_find(module, name);
    const region *const data = symbol ? region_at(symbol->value.constant) : NULL;
    return data ? data->address : NULL;
}

__attribute__((constructor)) static void start_running(void)
{
    gw_double_control.devices[0] = gw_double_control.devices[1] = "sm_120";
    gw_double_control.memory_bytes = RUNNING_MEMORY_BYTES;
    gw_double_control.processors = RUNNING_PROCESSORS;
    gw_double_control.refused_target = "sm_";
    gw_double_control.run_kernel = run_kernel;
    gw_double_control.find_variable = find_variable;
}
