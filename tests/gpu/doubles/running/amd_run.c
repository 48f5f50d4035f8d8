/* Makes the double of libamdhip64 run kernels: as waves of 64 on its first device, and of 32 on its second.
 */
#include "amd.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*running_entry)(void *const *arguments);
static void *running_arguments[DOUBLE_MAX_PARAMETERS];

__attribute__((noreturn)) static void give_up(const char *reason)
{
    fprintf(stderr, "test double: %s\n", reason);
    abort();
}

static bool is_data(LLVMValueRef global)
{
    size_t length = 0;
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAppendingLinkage &&
           *LLVMGetValueName2(global, &length);
}

static LLVMExecutionEngineRef compile(LLVMModuleRef module)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        if (!is_data(global)) continue;
        LLVMSetLinkage(global, LLVMExternalLinkage);
        LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
    }
    struct LLVMMCJITCompilerOptions options;
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    options.EnableFastISel = true;
    LLVMExecutionEngineRef engine = NULL;
    char *error = NULL;
    if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &error)) give_up(error);

    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        if (!is_data(global)) continue;
        size_t length = 0;
        const uint64_t address = LLVMGetGlobalValueAddress(engine, LLVMGetValueName2(global, &length));
        char *const data = (char *)address; /* NOLINT(performance-no-int-to-ptr): LLVM gives an integer */
        const size_t bytes =
            LLVMABISizeOfType(LLVMGetExecutionEngineTargetData(engine), LLVMGlobalGetValueType(global));
        if (bytes > 0) add_region((region){data, data, bytes, MEMORY_MODULE, 0, 0});
    }
    return engine;
}

static LLVMExecutionEngineRef program_of(model_module *image)
{
    if (image->program) return image->program;
    const byte_span bitcode = elf_section(image->image, AMD_IR_SECTION);
    if (!bitcode.data) give_up("the code object holds no IR; build it with hipcc-with-ir or clang-with-ir");
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy((const char *)bitcode.data, bitcode.size, "");
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcodeInContext2(LLVMContextCreate(), buffer, &module))
        give_up("this LLVM cannot read hipcc's IR");
    LLVMDisposeMemoryBuffer(buffer);
    amd_add_limits(module);
    amd_retarget(module);
    return image->program = compile(module);
}

static void run_thread(void)
{
    running_entry(running_arguments);
}

/* The arguments are where the code object's own metadata puts them. */
static int run_kernel(const double_launch *launch)
{
    const double_entry *const entry = launch->entry;
    char name[sizeof entry->name + sizeof AMD_STARTER_SUFFIX];
    snprintf(name, sizeof name, "%s" AMD_STARTER_SUFFIX, entry->name);
    const uint64_t address = LLVMGetFunctionAddress(program_of(entry->module), name);
    memcpy((void *)&running_entry, &address, sizeof address);
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        running_arguments[i] = region_at(parameter_space())->address + entry->offsets[i];
    amd_describe_launch(launch);
    const byte_span metadata = code_object_kernel(entry->module->image, entry->name);
    return run_lanes(launch, metadata_number(metadata_member(metadata, ".wavefront_size")), run_thread);
}

static void *find_variable(model_module *module, const char *name)
{
    if (!elf_find_symbol(module->image, name).found) return NULL;
    const region *const data = region_at(LLVMGetGlobalValueAddress(program_of(module), name));
    return data ? data->address : NULL;
}

__attribute__((constructor)) static void start_running(void)
{
    LLVMLinkInMCJIT();
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMLoadLibraryPermanently("libm.so.6");
    LLVMLoadLibraryPermanently("libgcc_s.so.1");
    gw_double_control.devices[0] = "gfx90a";
    gw_double_control.devices[1] = "gfx1030";
    gw_double_control.memory_bytes = RUNNING_MEMORY_BYTES;
    gw_double_control.processors = RUNNING_PROCESSORS;
    gw_double_control.run_kernel = run_kernel;
    gw_double_control.find_variable = find_variable;
}
