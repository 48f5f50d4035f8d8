/* The LLVM modules that clang's two passes make of a whole program's file, and the steps on them. */
#ifndef GWCC_CUDA_MODULES_H
#define GWCC_CUDA_MODULES_H

#include "cpu/vectorizer/ir/ir.h"
#include "model.h"

#define FOR_EACH_GLOBAL(global, module)                                         \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module), later_global = NULL; \
         (global) && (later_global = LLVMGetNextGlobal(global), true); (global) = later_global)

/* What starts the name of each call in kernel/neutral.h. */
#define PRIMITIVE "gw_impl_neutral_"
#define MANAGED_SECTION "gw.managed"
/* The name of the test by which a CUDA program's shift gives what NVIDIA's GPUs do. */
#define SHIFT_FITS "gw.fits"
enum { SHARED_SPACE = 3, CONSTANT_SPACE = 4 };

/* ---- globals.c ---- */

/* These three exit on failure. */
ir open_module(const char *path);
void run_passes(const ir *m, const char *pipeline);
void write_bitcode(const ir *m, const char *path);
/* Reports an error at the instruction's line. */
_Noreturn void refuse(const ir *m, LLVMValueRef instruction, const char *reason);

/* In relocatable code, clang ends a static kernel's or variable's name with a hash on which its two passes
 * may differ. This puts the file's id there, and gives any other name as it is. */
const char *name_in_file(const char *mangled, const char *id);
/* The identifier by which both passes know the kernel or variable with this mangled name. */
const char *symbol_key(const char *mangled);
bool is_shared_variable(LLVMValueRef global);
/* Whether the path of its source holds that text. */
bool is_defined_in(LLVMValueRef function, const char *part);
bool is_managed(LLVMValueRef global);
/* Whether a constant holds the address of such a variable; or of anything, where `is_wanted` is NULL. */
bool holds_address(LLVMValueRef constant, bool (*is_wanted)(LLVMValueRef global));
void set_name(LLVMValueRef value, const char *name);
void make_internal(LLVMValueRef global);
/* Puts one with this first value, in the plain address space, in the place of a variable. */
LLVMValueRef replace_variable(const ir *m, LLVMValueRef old, LLVMValueRef value);
/* Calls an external function, which is declared where that is new. */
LLVMValueRef call_named(const ir *m, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count);
/* Calls it as its definition expects: with structs by value, and narrow integers widened. */
LLVMValueRef call_defined(const ir *m, LLVMValueRef function, LLVMValueRef *arguments);
/* Moves the builder before an instruction, and gives it a line even where that has none. */
void build_before(const ir *m, LLVMValueRef instruction);
/* Before the first instruction from this one on that is no alloca. */
void build_past_allocas(const ir *m, LLVMValueRef from);

typedef struct function_set {
    LLVMValueRef *items;
    size_t count;
} function_set;

/* The function of that name, if there is one, and then all that call it, directly or not. */
function_set find_callers(const ir *m, const char *name);
bool is_in_set(const function_set *set, LLVMValueRef function);

/* An operator= or operator<< that lacks its return works under nvcc. This has it give its first argument. */
instruction_pass return_at_end;

/* Builds the plain pointer that stands for a variable, or gives NULL to leave it be. */
typedef LLVMValueRef variable_lowering(const ir *m, LLVMValueRef global);
/* Does so wherever an instruction names a variable, also within a constant. */
void lower_variables(const ir *m, variable_lowering *lower);

/* ---- The device's module ---- */

/* Rewrites a relocatable file's bitcode; see name_in_file(). */
void rename_statics(const char *bitcode, const char *id);
/* Links the device passes' bitcode, and makes target-neutral code of it; see kernel/neutral.h. `path` may be
 * NULL, for that of the first. */
module read_device_code(const string_list *bitcodes, const char *path, const char *id, bool is_hip,
                        bool has_debug_info);
/* Replaces what only clang's target knows, and refuses what no target can run. */
void lower_device_code(const ir *m, bool is_hip);
void make_calls_direct(const ir *m);

/* From debug information. A name is as the source spells it, with its namespaces. */
void describe_kernel(LLVMValueRef function, kernel *described);
const char *variable_name(LLVMValueRef global);

/* Lets the scalar engine tell which items are active together. */
void track_places(const ir *m);

/* ---- The host's module ---- */

typedef struct host_registration {
    const char *module_symbol; /* which will point to the file's gw_module */
    const char *id, *device_bitcode;
    bool is_hip;
    const char *assembly; /* to add */
} host_registration;

/* Rewrites the bitcode so that the file announces its kernels and variables to the runtime. Gives whether it
 * has any. */
bool register_host_code(const char *bitcode, const host_registration *file);

#endif
