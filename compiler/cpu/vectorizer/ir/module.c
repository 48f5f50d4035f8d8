/* Opening, optimising and writing the module. */
#include "ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Prints and frees the message of an LLVM call. */
static bool succeeded(LLVMBool failed, const char *action, char *message)
{
    if (failed) fprintf(stderr, "gwcc: the vectorizer cannot %s: %s\n", action, message);
    LLVMDisposeMessage(message);
    return !failed;
}

bool ir_create_machine(ir *m)
{
    /* As on GPUs, a short loop over a private array should turn it into registers. */
    static const char *const options[] = {"gwcc", "-unroll-threshold=300"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    const char *triple = LLVMGetTarget(m->module);
    LLVMTargetRef target = NULL;
    char *message = NULL;
    const LLVMBool failed = LLVMGetTargetFromTriple(triple, &target, &message);
    if (!succeeded(failed, "compile for this machine", message)) return false;
    m->is_x86 = strcmp(LLVMGetTargetName(target), "x86-64") == 0;
    m->machine =
        LLVMCreateTargetMachine(target, triple, m->is_x86 ? "x86-64" : "generic", ir_machine_features(m),
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    return true;
}

LLVMModuleRef ir_read_module(const ir *m, const char *bitcode_path)
{
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef read = NULL;
    char *message = NULL;
    LLVMBool failed = LLVMCreateMemoryBufferWithContentsOfFile(bitcode_path, &bitcode, &message);
    if (!failed) failed = LLVMParseIRInContext(m->context, bitcode, &read, &message); /* frees the buffer */
    return succeeded(failed, "read clang's bitcode", message) ? read : NULL;
}

bool ir_open(ir *m, const char *bitcode_path)
{
    LLVMContextRef context = LLVMContextCreate();
    *m = (ir){.context = context,
              .builder = LLVMCreateBuilderInContext(context),
              .none = LLVMVoidTypeInContext(context),
              .i1 = LLVMInt1TypeInContext(context),
              .i8 = LLVMInt8TypeInContext(context),
              .i32 = LLVMInt32TypeInContext(context),
              .i64 = LLVMInt64TypeInContext(context),
              .pointer = LLVMPointerTypeInContext(context, 0)};
    m->module = ir_read_module(m, bitcode_path);
    if (!m->module) return false;
    m->data = LLVMGetModuleDataLayout(m->module);
    return true;
}

void ir_close(ir *m)
{
    if (m->machine) LLVMDisposeTargetMachine(m->machine);
    LLVMDisposeBuilder(m->builder);
    LLVMContextDispose(m->context);
}

bool ir_run_passes(const ir *m, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(m->module, pipeline, m->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return true;
    char *message = LLVMGetErrorMessage(error);
    fprintf(stderr, "gwcc: the vectorizer cannot run LLVM's passes: %s\n", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

bool ir_verify(const ir *m)
{
    char *message = NULL;
    const LLVMBool failed = LLVMVerifyModule(m->module, LLVMReturnStatusAction, &message);
    return succeeded(failed, "make valid code, which is a bug in Gridwork", message);
}

bool ir_write_text(const ir *m, const char *path)
{
    char *message = NULL;
    const LLVMBool failed = LLVMPrintModuleToFile(m->module, path, &message);
    return succeeded(failed, "save its IR", message);
}

void ir_hurry(void)
{
    static const char *const options[] = {"gwcc",
                                          "-disable-lsr",
                                          "-cgpp-huge-func=100",
                                          "-enable-misched=false",
                                          "-disable-machine-licm",
                                          "-disable-x86-domain-reassignment"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}

bool ir_write_object(const ir *m, const char *path)
{
    char *message = NULL;
    const LLVMBool failed =
        LLVMTargetMachineEmitToFile(m->machine, m->module, path, LLVMObjectFile, &message);
    return succeeded(failed, "write its object", message);
}
