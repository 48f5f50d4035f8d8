/* The steps of instrument_unit().
 *
 * An optimiser drops and merges accesses, and takes what is undefined for impossible. So before one sees the
 * code, each access goes through a pin: a call that it cannot look into, and that gives the address to use.
 * Each value that is not defined comes from such a call too. After inlining, a pin is taken out only where
 * its access is plainly within a private variable, which then moves to registers. The rest become hooks. */
#ifndef GWCC_INSTRUMENT_H
#define GWCC_INSTRUMENT_H

#include "cuda/modules.h"

#include <gridwork/kernel/instrumented_abi.h>

/* Starts the symbols of kernel/cpu_instrumented.h. */
#define HELPER "gw_impl_check_"
/* Starts that of the function which a kernel is inlined into. Its parameters are the arguments and the ids.
 */
#define BODY "gw_impl_body_"
/* Names a parameter that is read only to copy it. */
#define GIVEN_BY_VALUE "gw.given"
/* Until the tables are made, a variable's section may be this, 'h' where it is the host's, and its name. */
#define DESCRIPTION "gw.described."

/* The module, with the texts that its hooks are given. */
typedef struct instrumenter {
    const ir *m;
    char *names;
    size_t names_bytes;
} instrumenter;

/* ---- pointers.c ---- */

typedef struct rooted_pointer {
    LLVMValueRef root; /* what is left without the arithmetic */
    int64_t offset;
    bool is_offset_known;
} rooted_pointer;

rooted_pointer trace_pointer(const ir *m, LLVMValueRef pointer);
/* As above, but where all that a phi or a select may give is one variable's, that variable. */
LLVMValueRef base_pointer(const ir *m, LLVMValueRef pointer);
/* Whether the root is the engine's, a collective's or the launch's arguments, none of which is checked. */
bool is_gridworks_data(const ir *m, LLVMValueRef root);
/* Whether it was worked out, on every path, from a variable, a kernel's argument or dynamic shared memory. */
bool has_known_source(const ir *m, LLVMValueRef pointer, bool may_be_private);
/* What a write through it adds to a kernel's traits. */
uint64_t traits_of_write(const ir *m, LLVMValueRef pointer);
/* Of a variable; zero for any other value, and where the size is not fixed. */
uint64_t size_of_variable(const ir *m, LLVMValueRef root);
/* What the source calls a variable; "" for a temporary. */
const char *name_of_object(LLVMValueRef variable);

/* False for the helpers, and for what is only declared. */
bool is_instrumented(LLVMValueRef function);
/* Gives each value a slot, which starts as NULL. The map starts as NULL too. */
void **slot_of(void **map, LLVMValueRef key);
/* Calls a function of kernel/cpu_instrumented.h, widening each number. */
#define CALL_HELPER(m, name, ...) \
    call_helper(m, HELPER name, (LLVMValueRef[]){__VA_ARGS__}, COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))
LLVMValueRef call_helper(const ir *m, const char *name, LLVMValueRef *arguments, unsigned count);
LLVMValueRef number(const ir *m, uint64_t value);

/* Fields of gw_check_link go by their offsets. */
LLVMValueRef link_field(const ir *m, size_t offset);
LLVMValueRef load_from_link(const ir *m, size_t offset);
bool calls_hook(const ir *m, LLVMValueRef call, size_t offset);

/* ---- objects.c ---- */

/* Gives its offset in the module's names. */
LLVMValueRef add_name(instrumenter *self, const char *name);
/* For a variable that the host can reach. `is_hosts` means that kernels may only read it. */
void describe_variable(LLVMValueRef global, const char *name, bool is_hosts);
void read_annotations(const ir *m);
enum { CODE_TRAITS = 4, CODE_FRAME_BYTES, CODE_FIELDS };
/* Sets bits in a number of a kernel's gw_instrumented_code, and gives that. */
uint64_t code_field(const ir *m, LLVMValueRef body, unsigned field, uint64_t added);
/* Defines the module's list of objects and its names, and gives shared memory its margins. */
void define_tables(instrumenter *self);

/* ---- states.c ---- */

/* These two stand for any type until resolve_states(), and no pass of LLVM's may run meanwhile. */
LLVMValueRef state_of(const ir *m, LLVMValueRef value);
/* Gives the instruction's users a copy of it that has the state. */
void give_state(const ir *m, LLVMValueRef instruction, LLVMValueRef state);
/* Works out a state beside each value that may not be defined. */
void resolve_states(const ir *m, LLVMValueRef function);

/* ---- pins.c ---- */

enum { PIN_ADDRESS, PIN_BYTES, PIN_MANNER, PIN_OPERANDS };

bool is_pin(LLVMValueRef value);
uint64_t manner_of(LLVMValueRef pin);
/* Those that have none, and need one. */
void pin_accesses(const ir *m, LLVMValueRef function);
/* Returns whether it took any out. */
bool remove_needless_pins(const ir *m, LLVMValueRef function);

/* ---- accesses.c ---- */

/* Turns pins and fences into hooks, and has states follow values through memory and be tested at each use.
 * Gives the function's traits. */
uint64_t lower_accesses(instrumenter *owner, LLVMValueRef function);

/* ---- seeds.c ---- */

/* Sets GW_CHECK_IS_SEED. */
instruction_pass mark_seeds;

/* ---- phases.c ---- */

void split_into_phases(const ir *m);

/* ---- marks.c ---- */

/* Before any variable has moved to a register. */
void mark_unset_variables(instrumenter *self, LLVMValueRef function);
instruction_pass doubt_arithmetic;

#endif
