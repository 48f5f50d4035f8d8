#include "cuda/front_end.h"

#include "cuda/dialect.h"
#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>

/* A build's -DT=8 or -Dreal=float would rewrite our headers, so it waits until after them. Macros that
 * configure libraries do not. Given under an installed header's name, the text stays out of dependency files.
 */
static void hide_macros(const program_job *job, const char *prelude, string_list *command)
{
    const char *before = "", *after = "";
    for (size_t i = 0; i + 1 < job->language_flags.count; i++) {
        const char *const definition = job->language_flags.items[i + 1];
        const char *const name = copy_text(definition, strcspn(definition, "=("));
        if (!is_one_of(job->language_flags.items[i], "-D") ||
            (strchr(name, '_') && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz")) || *name == '_' ||
            is_one_of(name, "NDEBUG"))
            continue;
        before = format_text("%s#pragma push_macro(\"%s\")\n#undef %s\n", before, name, name);
        after = format_text("#pragma pop_macro(\"%s\")\n%s", name, after);
    }
    static const char *path;
    if (!*before) return;
    if (!path) {
        path = workspace_path("prelude.h");
        const char *const text = format_text("%s%s%s", before, read_file(prelude, NULL), after);
        write_file(path, text, strlen(text));
    }
    LIST_ADD(command, "-Xclang", "-remap-file", "-Xclang", format_text("%s;%s", prelude, path));
}

static string_list pass_command(const options *o, const program_job *job)
{
    string_list command = {0};
    /* The toolkit's version chooses how launches are written. */
    LIST_ADD(&command, o->clang, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
             "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx70", "--no-offload-new-driver", "-Xclang",
             "-target-sdk-version=12.0", "-std=gnu++17", "-Qunused-arguments", "-fno-strict-return");
    /* What nvcc and gcc let pass, and what programs from before C++17 hold. */
    LIST_ADD(&command, "-Wno-unknown-warning-option", "-Wno-unknown-cuda-version", "-Wno-c++11-narrowing",
             "-Wno-register", "-Wno-dynamic-exception-spec", "-Wno-reserved-user-defined-literal",
             "-Wno-error=non-pod-varargs", "-Wno-enum-constexpr-conversion", "-Wno-increment-bool",
             "-Wno-error=address-of-temporary", "-Wno-missing-template-arg-list-after-template-kw",
             "-Wno-vla-cxx-extension", "-Wno-unknown-pragmas", "-Wno-pass-failed", "-Wno-cuda-compat",
             "-Wno-error=return-type", "-Wno-error=return-mismatch",
             "-Wno-implicit-const-int-float-conversion");
    if (job->is_hip) list_add(&command, "-DGW_IMPL_HIP_SPELLING");
    if (job->has_fast_maths) list_add(&command, "-D__USE_FAST_MATH__");
    if (job->is_relocatable) LIST_ADD(&command, "-Xclang", "-fgpu-rdc", "-D__CUDACC_RDC__");
    const char *const prelude = format_text("%s/gridwork/runtime/prelude.h", o->include_folder);
    LIST_ADD(&command, "-include", prelude);
    hide_macros(job, prelude, &command);
    list_extend(&command, &job->language_flags);
    LIST_ADD(&command, "-fno-color-diagnostics", job->source); /* they are read here first */
    return command;
}

string_list host_pass_command(const options *o, const program_job *job)
{
    string_list command = pass_command(o, job);
    /* Without a binary to include, clang would not list the kernels. Lines are for the check device. */
    LIST_ADD(&command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null",
             "-gline-tables-only", "-ffp-contract=on");
    /* nvcc would hand this code to gcc, under which a signed overflow nearly always wraps. */
    if (!job->is_hip) list_add(&command, "-fwrapv");
    list_extend(&command, &job->host_flags);
    return command;
}

static string_list device_pass_command(const options *o, const program_job *job, const char *output)
{
    string_list command = pass_command(o, job);
    LIST_ADD(&command, "--cuda-device-only", "-c", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes",
             "-w", "-o", output);
    /* The arguments are described from debug information. */
    LIST_ADD(&command, "-g", "--cuda-noopt-device-debug", "-fstandalone-debug", "-fno-discard-value-names");
    /* A thread may pass on a value that it never set, as those outside a shuffle's source do. */
    LIST_ADD(&command, "-fno-strict-aliasing", "-fno-math-errno", "-fno-strict-float-cast-overflow",
             "-Xclang", "-no-enable-noundef-analysis", "-fcx-fortran-rules",
             job->forbids_contraction ? "-ffp-contract=off" : "-ffp-contract=on");
    if (o->builds_check)
        LIST_ADD(&command, "-Xclang", "-fsanitize=array-bounds", "-Xclang", "-fsanitize-recover=array-bounds",
                 "-fstrict-flex-arrays=1");
    return command;
}

/* Runs a pass again for as long as its errors can be mended. One round may uncover the next. */
static process *in_nvccs_dialect(process *pass, const string_list *command, const char *name)
{
    enum { MOST_ROUNDS = 10 };
    mended_files mended = {.stem = name};
    for (int round = 0; round < MOST_ROUNDS && !process_wait(pass).succeeded; round++) {
        if (!mend_dialect(&mended, process_wait(pass).output)) break;
        string_list again = {0};
        list_extend(&again, command);
        use_mended_files(&mended, &again);
        list_add(&again, "-ferror-limit=200");
        pass = process_start(&again, NULL);
    }
    return pass;
}

static _Noreturn void explain_failure(process *pass)
{
    static const char no_runtime_in_kernels[] =
        "dynamic parallelism is not supported: only the host can call the runtime";
    static const struct {
        const char *complaint, *note;
    } causes[] = {
        {"error: reference to __global__ function",
         "dynamic parallelism is not supported: only the host can launch a kernel"},
        {"kernel launch from __device__ or __global__",
         "dynamic parallelism is not supported: only the host can launch a kernel"},
        {"reference to __host__ function 'cuda", no_runtime_in_kernels},
        {"undeclared identifier 'CU_", "the driver API is not supported"},
        {"constraint '",
         "inline PTX or assembly is not supported; write this in C++ under #ifdef __GRIDWORK__"},
        {"__builtin_amdgcn_",
         "AMD's builtins are not supported; write this in C++ under #ifdef __GRIDWORK__"},
    };
    const process_result result = process_wait(pass);
    /* All that follows the refusal of a header only comes of that. */
    const char *const first = strstr(result.output, "error: ");
    if (first && starts_with(first, "error: Gridwork does not support")) {
        fprintf(stderr, "%.*s\n", (int)((size_t)(first - result.output) + strcspn(first, "\n")),
                result.output);
        exit(EXIT_FAILURE);
    }
    fputs(result.output, stderr);
    if (strstr(result.output, "call to 'cuda") && strstr(result.output, "call to __host__ function from"))
        fail("%s", no_runtime_in_kernels);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strstr(result.output, causes[i].complaint)) fail("%s", causes[i].note);
    exit(EXIT_FAILURE);
}

/* Gives the first pass that failed, or else NULL. */
static process *try_both_passes(const options *o, const program_job *job, const char *host_bitcode,
                                const char *device_bitcode, bool keeps_asserts)
{
    string_list for_host = host_pass_command(o, job),
                for_device = device_pass_command(o, job, device_bitcode);
    LIST_ADD(&for_host, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", host_bitcode);
    if (keeps_asserts) {
        const char *const folder = format_text("-isystem%s/gridwork/runtime/libc", o->include_folder);
        list_add(&for_host, folder);
        list_add(&for_device, folder);
    }
    process *host = process_start(&for_host, NULL), *device = process_start(&for_device, NULL);
    if (!job->is_hip) host = in_nvccs_dialect(host, &for_host, "host");
    if (!process_wait(host).succeeded) {
        process_wait(device);
        return host;
    }
    /* HIP's warpSize is the device's width, unless the file needs a constant. */
    if (job->is_hip && !process_wait(device).succeeded && strstr(process_wait(device).output, "'warpSize'")) {
        list_add(&for_device, "-DGW_IMPL_CONSTANT_WARP");
        device = process_start(&for_device, NULL);
    }
    if (!job->is_hip) device = in_nvccs_dialect(device, &for_device, "device");
    if (!process_wait(device).succeeded) return device;
    fprintf(stderr, "%s%s", process_wait(host).output, process_wait(device).output);
    return NULL;
}

void run_both_passes(const options *o, const program_job *job, const char *host_bitcode,
                     const char *device_bitcode)
{
    process *failed = try_both_passes(o, job, host_bitcode, device_bitcode, o->builds_check);
    /* An assert may name what exists only without NDEBUG. */
    if (failed && o->builds_check &&
        (strstr(join_list(&job->language_flags, " "), "NDEBUG") ||
         strstr(process_wait(failed).output, "assert")))
        failed = try_both_passes(o, job, host_bitcode, device_bitcode, false);
    if (failed) explain_failure(failed);
}

process *start_host_object(const options *o, const program_job *job, const char *bitcode, const char *object)
{
    string_list command = {0};
    LIST_ADD(&command, o->clang, "-Qunused-arguments", "-w");
    list_extend(&command, &job->host_flags);
    LIST_ADD(&command, "-fno-lto", "-c", "-x", "ir", bitcode, "-o", object);
    return process_start(&command, NULL);
}
