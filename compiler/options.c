#include "options.h"

#include "gwcc_config.h"
#include "support/process.h"

#include <ctype.h>
#include <getopt.h>
#include <gridwork/descriptor.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: gwcc [OPTION]... NAME.gw.c|NAME.cu|NAME.hip [-- CFLAG...]\n"
    "Compiles a kernel file, for every backend, into one object and one C header.\n\n"
    "  -o FILE                 the object (default: NAME.gw.o)\n"
    "  --header FILE           the header (default: NAME.gw.h, beside the object)\n"
    "  --fortran FILE          also write the source of a Fortran module, NAME_gw\n"
    "  --shared                make NAME.gw.so for gw_program_open instead, and by default no header\n"
    "  -I DIR, -D NAME[=VALUE], -U NAME\n"
    "                          as for a C compiler, on every target\n"
    "  -MD, -MF FILE, -MT NAME write a dependency file for make (default: the object's name with .d)\n"
    "  -g, -O0 to -O3          for the scalar engine's code (default: -g -O2); -g reaches GPU code too\n"
    "  -fPIC                   accepted; the object always suits a shared library\n"
    "  --fp-contract off|fast  whether a * b + c may round once, on every target (default: fast)\n"
    "  --prefix TEXT           put TEXT before NAME_launch and NAME_kernel\n"
    "  --export-module NAME    also export 'const gw_module *const NAME', which lists the kernels\n"
    "  --backends LIST         of cpu, cuda and hip (default: " GWCC_BACKENDS ")\n"
    "  --cuda-arch LIST        (default: " GWCC_CUDA_ARCHS "; PTX is added)\n"
    "  --hip-arch LIST         (default: " GWCC_HIP_ARCHS ")\n"
    "  --nvcc-flag FLAG, --hipcc-flag FLAG\n"
    "                          pass one flag to that compiler; may be repeated\n"
    "  --skip-unknown-targets  leave out the GPU targets that no installed compiler knows\n"
    "  --skip-host-code        leave out a .cu or .hip file's host code, instead of refusing it\n"
    "  --isa LIST              the vector engine's code, of baseline, x86-64-v3 and x86-64-v4\n"
    "  --lowering KIND         build that code as lanes, items or both, whatever the cost model says\n"
    "  --require-vector        fail where a kernel would fall back to the scalar engine\n"
    "  --remarks               print, by line, the lowering chosen and what is done lane by lane\n"
    "  --no-vector             build for the scalar engine only\n"
    "  --no-check              leave out the instrumented code that the check device runs\n"
    "  --save-temps DIR        keep generated sources, the vectorizer's IR, and each .cubin and .hsaco\n"
    "  --cc, --cxx, --clang, --nvcc, --hipcc PROGRAM\n"
    "                          use another compiler\n"
    "  -v, --verbose           print each command\n"
    "  --help, --version\n\n"
    "Flags after -- go to the C compiler of the scalar engine's code, as with -Wall or -fsanitize=address.\n"
    "Any -I, -isystem, -D, -U and -ffp-contract=off among them reach every target.\n\n"
    "Example:\n"
    "  gwcc saxpy.gw.c && cc main.c saxpy.gw.o -lgridwork -lm\n";

enum {
    OPTION_HEADER = 256,
    OPTION_FORTRAN,
    OPTION_SHARED,
    OPTION_LIST_INPUTS,
    OPTION_FROM_STRING,
    OPTION_FP_CONTRACT,
    OPTION_PREFIX,
    OPTION_EXPORT_MODULE,
    OPTION_BACKENDS,
    OPTION_CUDA_ARCH,
    OPTION_HIP_ARCH,
    OPTION_NVCC_FLAG,
    OPTION_HIPCC_FLAG,
    OPTION_SKIP_UNKNOWN_TARGETS,
    OPTION_SKIP_HOST_CODE,
    OPTION_ISA,
    OPTION_REQUIRE_VECTOR,
    OPTION_LOWERING,
    OPTION_REMARKS,
    OPTION_NO_VECTOR,
    OPTION_NO_CHECK,
    OPTION_SAVE_TEMPS,
    OPTION_CC,
    OPTION_CXX,
    OPTION_CLANG,
    OPTION_NVCC,
    OPTION_HIPCC,
    OPTION_VERSION
};

static const struct option long_options[] = {
    {"header", required_argument, NULL, OPTION_HEADER},
    {"fortran", required_argument, NULL, OPTION_FORTRAN},
    {"shared", no_argument, NULL, OPTION_SHARED},
    /* These two are for the library of gridwork/compile.h alone. */
    {"list-inputs", required_argument, NULL, OPTION_LIST_INPUTS},
    {"from-string", no_argument, NULL, OPTION_FROM_STRING},
    {"fp-contract", required_argument, NULL, OPTION_FP_CONTRACT},
    {"prefix", required_argument, NULL, OPTION_PREFIX},
    {"export-module", required_argument, NULL, OPTION_EXPORT_MODULE},
    {"backends", required_argument, NULL, OPTION_BACKENDS},
    {"cuda-arch", required_argument, NULL, OPTION_CUDA_ARCH},
    {"hip-arch", required_argument, NULL, OPTION_HIP_ARCH},
    {"nvcc-flag", required_argument, NULL, OPTION_NVCC_FLAG},
    {"hipcc-flag", required_argument, NULL, OPTION_HIPCC_FLAG},
    {"skip-unknown-targets", no_argument, NULL, OPTION_SKIP_UNKNOWN_TARGETS},
    {"skip-host-code", no_argument, NULL, OPTION_SKIP_HOST_CODE},
    {"isa", required_argument, NULL, OPTION_ISA},
    {"require-vector", no_argument, NULL, OPTION_REQUIRE_VECTOR},
    {"lowering", required_argument, NULL, OPTION_LOWERING},
    {"remarks", no_argument, NULL, OPTION_REMARKS},
    {"no-vector", no_argument, NULL, OPTION_NO_VECTOR},
    {"no-check", no_argument, NULL, OPTION_NO_CHECK},
    {"save-temps", required_argument, NULL, OPTION_SAVE_TEMPS},
    {"cc", required_argument, NULL, OPTION_CC},
    {"cxx", required_argument, NULL, OPTION_CXX},
    {"clang", required_argument, NULL, OPTION_CLANG},
    {"nvcc", required_argument, NULL, OPTION_NVCC},
    {"hipcc", required_argument, NULL, OPTION_HIPCC},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

static void add_each(string_list *list, const char *text)
{
    const string_list parts = split_text(text, ",; ");
    for (size_t i = 0; i < parts.count; i++) list_add_once(list, parts.items[i]);
}

static const char *checked_identifier(const char *option, const char *text)
{
    for (const char *c = text; *c; c++)
        if (*c != '_' && !(c == text ? isalpha((unsigned char)*c) : isalnum((unsigned char)*c)))
            fail("%s needs a C identifier, not '%s'", option, text);
    return text;
}

static uint32_t parse_isa_mask(const char *text)
{
    static const char *const names[] = {
        [GW_ISA_BASELINE] = "baseline", [GW_ISA_X86_64_V3] = "x86-64-v3", [GW_ISA_X86_64_V4] = "x86-64-v4"};
    const string_list wanted = split_text(text, ",; ");
    uint32_t mask = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t isa = 0;
        while (isa < COUNT_OF(names) && strcmp(names[isa], wanted.items[i]) != 0) isa++;
        if (isa == COUNT_OF(names))
            fail("--isa names '%s'; the choices are baseline, x86-64-v3 and x86-64-v4", wanted.items[i]);
        mask |= UINT32_C(1) << isa;
    }
    return mask;
}

static lowering parse_lowering(const char *text)
{
    static const char *const names[] = {
        [LOWER_TO_LANES] = "lanes", [LOWER_TO_ITEMS] = "items", [LOWER_TO_BOTH] = "both"};
    for (lowering kind = LOWER_TO_LANES; kind <= LOWER_TO_BOTH; kind++)
        if (strcmp(text, names[kind]) == 0) return kind;
    fail("--lowering names '%s'; the choices are lanes, items and both", text);
}

/* Reads the value of a flag that is written as -Ifolder or as -I folder. */
static const char *flag_value(char *const **flag, const char *name)
{
    if (!starts_with(**flag, name)) return NULL;
    if ((**flag)[strlen(name)]) return **flag + strlen(name);
    if (!(*flag)[1]) fail("%s needs a value", name);
    return *++*flag;
}

static void set_contraction(options *o, const char *mode)
{
    o->forbids_contraction = strcmp(mode, "off") == 0;
    list_add(&o->host_flags, format_text("-ffp-contract=%s", mode));
}

static void read_host_flags(options *o, char *const *flag)
{
    for (; *flag; flag++) {
        if (starts_with(*flag, "-D") || starts_with(*flag, "-U")) {
            const char *const name = copy_text(*flag, 2);
            list_add(&o->definitions, format_text("%s%s", name, flag_value(&flag, name)));
        } else if (starts_with(*flag, "-I")) {
            list_add(&o->include_folders, flag_value(&flag, "-I"));
        } else if (starts_with(*flag, "-isystem")) {
            list_add(&o->system_folders, flag_value(&flag, "-isystem"));
        } else if (flag_value(&flag, "-MF") || flag_value(&flag, "-MT") || flag_value(&flag, "-MQ") ||
                   starts_with(*flag, "-M") || starts_with(*flag, "-std=")) {
            continue; /* about the host's own files and language */
        } else if (starts_with(*flag, "-ffp-contract=")) {
            set_contraction(o, strchr(*flag, '=') + 1);
        } else if (is_one_of(*flag, "-mllvm -Xclang") && flag[1]) {
            LIST_ADD(&o->host_flags, flag[0], flag[1]);
            flag++;
        } else if (starts_with(*flag, "-m") || starts_with(*flag, "--target=") ||
                   starts_with(*flag, "--sysroot=")) {
            list_add(&o->machine_flags, *flag);
        } else {
            o->debug_info |= strcmp(*flag, "-g") == 0;
            list_add(&o->host_flags, *flag);
        }
    }
}

/* The compiler that Gridwork was configured with, or the usual name where that has gone. */
static const char *default_program(const char *configured, const char *usual_name)
{
    return *configured && program_exists(configured) ? configured : usual_name;
}

static const char *beside_gwcc(const char *path)
{
    const char *const program = real_path("/proc/self/exe");
    if (!program) fail("cannot find gwcc's own folder");
    return format_text("%s/%s", directory_of(program), path);
}

static const char *find_include_folder(void)
{
    const char *const folders[] = {beside_gwcc(GWCC_INSTALLED_INCLUDE), beside_gwcc("../include")};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (access(format_text("%s/gridwork/kernel.h", folders[i]), R_OK) == 0)
            return directory_of(real_path(format_text("%s/gridwork", folders[i])));
    fail("cannot find gridwork/kernel.h in %s", folders[0]);
}

static void settle_archs(string_list *archs, bool is_target, const char *defaults, const char *backend)
{
    if (!is_target) *archs = (string_list){0};
    if (is_target && !archs->count) add_each(archs, defaults);
    for (size_t i = 0; i < archs->count; i++)
        for (const char *c = archs->items[i]; *c; c++)
            if (!isalnum((unsigned char)*c) && !strchr("_:+-", *c))
                fail("--%s-arch names '%s', which is no GPU target", backend, archs->items[i]);
}

/* A package may hold backends whose compilers its user lacks. Leaving them out unasked would ship a program
 * that fails on a GPU. */
static void require_compiler(const char *compiler, const string_list *archs, const char *backend)
{
    if (archs->count && !program_exists(compiler))
        fail("cannot run %s, which the %s backend needs; install it, or name the backends to build with "
             "--backends (in CMake, GW_KERNEL_BACKENDS)",
             compiler, backend);
}

static void settle_targets(options *o, string_list backends)
{
    if (!backends.count) {
        add_each(&backends, GWCC_BACKENDS);
        if (o->cuda_archs.count) list_add(&backends, "cuda");
        if (o->hip_archs.count) list_add(&backends, "hip");
    }
    for (size_t i = 0; i < backends.count; i++)
        if (!is_one_of(backends.items[i], "cpu cuda hip"))
            fail("--backends names '%s'; the backends are cpu, cuda and hip", backends.items[i]);
    const bool needs_all = !o->skips_unknown_targets;
    settle_archs(&o->cuda_archs, list_contains(&backends, "cuda") && (needs_all || program_exists(o->nvcc)),
                 GWCC_CUDA_ARCHS, "cuda");
    settle_archs(&o->hip_archs, list_contains(&backends, "hip") && (needs_all || program_exists(o->hipcc)),
                 GWCC_HIP_ARCHS, "hip");
    require_compiler(o->nvcc, &o->cuda_archs, "cuda");
    require_compiler(o->hipcc, &o->hip_archs, "hip");

    o->builds_scalar = list_contains(&backends, "cpu");
    o->builds_check &= o->builds_scalar;
    if (o->requires_vector && !o->builds_vector) fail("--require-vector contradicts --no-vector");
    const bool has_vectorizer = GW_HAVE_LLVM;
    if (o->requires_vector && !has_vectorizer) fail("--require-vector needs a gwcc that was built with LLVM");
    o->builds_vector &= o->builds_scalar && has_vectorizer;
    if (!o->clang) o->clang = default_program(GWCC_CLANG, NULL);
    if (o->builds_vector && !o->clang)
        fail("the vector engine needs %s, which is missing; install it, or pass --clang or --no-vector",
             GWCC_CLANG);

    const char *const cxx_names[] = {"c++", "g++", "clang++"};
    for (size_t i = 0; i < COUNT_OF(cxx_names) && !o->cxx; i++)
        if (program_exists(cxx_names[i])) o->cxx = cxx_names[i];
    if (!o->cxx) o->cxx = o->clang;
}

static const char *without_extension(const char *path)
{
    const char *const dot = strrchr(base_name(path), '.');
    return dot ? copy_text(path, (size_t)(dot - path)) : path;
}

static void settle_files(options *o, bool wants_dependencies)
{
    if (!o->source) fail("no kernel file given; see gwcc --help");
    o->spelling = ends_with(o->source, ".cu")    ? SPELLING_CUDA
                  : ends_with(o->source, ".hip") ? SPELLING_HIP
                                                 : SPELLING_GRIDWORK;
    if (o->spelling == SPELLING_GRIDWORK && !ends_with(o->source, ".c"))
        fail("%s is not a kernel file, whose name ends in .gw.c, .cu or .hip", o->source);
    if (o->source[0] == '@') o->source = format_text("./%s", o->source); /* not a file of options */
    o->stem = without_extension(base_name(o->source));
    if (ends_with(o->stem, ".gw")) o->stem = without_extension(o->stem);
    if (!o->object) o->object = format_text("%s.gw.%s", o->stem, o->links_library ? "so" : "o");
    if (!o->header && !o->links_library)
        o->header = format_text("%s/%s.gw.h", directory_of(o->object), o->stem);
    if (wants_dependencies && !o->dependency_file)
        o->dependency_file = format_text("%s.d", without_extension(o->object));

    const char *const paths[] = {o->source, o->object, o->header, o->fortran_module, o->dependency_file};
    string_list seen = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i]) continue;
        const char *const real = real_path(paths[i]), *const identity = real ? real : paths[i];
        if (list_contains(&seen, identity) && strcmp(identity, "/dev/null") != 0)
            fail("%s is named twice among the kernel file and the outputs", paths[i]);
        list_add(&seen, identity);
    }
}

/* A ported file is C++ that somebody wrote for another compiler, so the host's warnings do not suit it. Its
 * libraries' headers need rewriting too, so none of their folders is a system one. */
static void settle_ported(options *o)
{
    const string_list flags = o->host_flags;
    o->host_flags = (string_list){0};
    for (size_t i = 0; i < flags.count; i++)
        if (!starts_with(flags.items[i], "-W") && !starts_with(flags.items[i], "-pedantic"))
            list_add(&o->host_flags, flags.items[i]);
    list_extend(&o->include_folders, &o->system_folders);
    o->system_folders = (string_list){0};

    list_add(&o->stand_in_folders, format_text("%s" STAND_IN_FOLDER, o->include_folder));
    const char *const in_build_tree = real_path(beside_gwcc("../stand-ins" STAND_IN_FOLDER));
    if (in_build_tree) list_add(&o->stand_in_folders, in_build_tree);
}

options parse_options(int argc, char **argv)
{
    options o = {.prefix = "",
                 .cc = default_program(GWCC_CC, "cc"),
                 .nvcc = default_program(GWCC_NVCC, "nvcc"),
                 .hipcc = default_program(GWCC_HIPCC, "hipcc"),
                 .builds_vector = true,
                 .builds_check = true};
    string_list backends = {0};
    bool wants_dependencies = false;
    /* The host's flags are read first, so that gwcc's own options have the last word. */
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--") != 0) continue;
        read_host_flags(&o, argv + i + 1);
        argc = i;
    }
    for (int code; (code = getopt_long(argc, argv, "-:o:I:D:U:M:f:g::O::cvh", long_options, NULL)) != -1;) {
        const char *const value = optarg ? optarg : "";
        switch (code) {
        case 1:
            if (o.source) fail("give one kernel file at a time, not both %s and %s", o.source, value);
            o.source = value;
            break;
        case 'o': o.object = value; break;
        case 'I': list_add(&o.include_folders, value); break;
        case 'D':
        case 'U': list_add(&o.definitions, format_text("-%c%s", code, value)); break;
        case 'M':
            if (value[0] == 'F' || value[0] == 'T') {
                if (!value[1] && optind == argc) fail("-M%s needs a value", value);
                *(value[0] == 'F' ? &o.dependency_file : &o.dependency_target) =
                    value[1] ? value + 1 : argv[optind++];
            } else if (!is_one_of(value, "D MD P")) {
                fail("unknown option -M%s; see gwcc --help", value);
            }
            wants_dependencies = true;
            break;
        case 'f':
            if (!is_one_of(value, "PIC pic"))
                fail("unknown option -f%s; the C compiler's flags go after --", value);
            break;
        case 'g': o.debug_info = strcmp(value, "0") != 0; /* fall through */
        case 'O': list_add(&o.host_flags, format_text("-%c%s", code, value)); break;
        case 'c': break;
        case 'v': process_verbose = true; break;
        case OPTION_HEADER: o.header = value; break;
        case OPTION_FORTRAN: o.fortran_module = value; break;
        case OPTION_SHARED: o.links_library = true; break;
        case OPTION_LIST_INPUTS: o.input_list = value; break;
        case OPTION_FROM_STRING: o.is_of_string = true; break;
        case OPTION_FP_CONTRACT:
            if (!is_one_of(value, "off fast")) fail("--fp-contract is off or fast, not '%s'", value);
            set_contraction(&o, value);
            break;
        case OPTION_PREFIX: o.prefix = checked_identifier("--prefix", value); break;
        case OPTION_EXPORT_MODULE:
            o.exported_modules = split_text(checked_identifier("--export-module", value), " ");
            break;
        case OPTION_BACKENDS: add_each(&backends, value); break;
        case OPTION_CUDA_ARCH: add_each(&o.cuda_archs, value); break;
        case OPTION_HIP_ARCH: add_each(&o.hip_archs, value); break;
        case OPTION_NVCC_FLAG: list_add(&o.nvcc_flags, value); break;
        case OPTION_HIPCC_FLAG: list_add(&o.hipcc_flags, value); break;
        case OPTION_SKIP_UNKNOWN_TARGETS: o.skips_unknown_targets = true; break;
        case OPTION_SKIP_HOST_CODE: o.skips_host_code = true; break;
        case OPTION_ISA: o.isa_mask = parse_isa_mask(value); break;
        case OPTION_REQUIRE_VECTOR: o.requires_vector = true; break;
        case OPTION_LOWERING: o.lowering = parse_lowering(value); break;
        case OPTION_REMARKS: o.prints_remarks = true; break;
        case OPTION_NO_VECTOR: o.builds_vector = false; break;
        case OPTION_NO_CHECK: o.builds_check = false; break;
        case OPTION_SAVE_TEMPS: o.temps_folder = value; break;
        case OPTION_CC: o.cc = value; break;
        case OPTION_CXX: o.cxx = value; break;
        case OPTION_CLANG: o.clang = value; break;
        case OPTION_NVCC: o.nvcc = value; break;
        case OPTION_HIPCC: o.hipcc = value; break;
        case 'h': fputs(help, stdout); exit(EXIT_SUCCESS);
        case OPTION_VERSION:
            printf("gwcc (Gridwork) " GWCC_VERSION "\nbackends: " GWCC_BACKENDS "\nCPU engines: %s\n",
                   GW_HAVE_LLVM ? "vector, scalar" : "scalar");
            exit(EXIT_SUCCESS);
        case ':': fail("%s needs a value", argv[optind - 1]);
        default:
            if (optopt > 0 && optopt < OPTION_HEADER)
                fail("unknown option -%c; the C compiler's flags go after --", optopt);
            fail("unknown option %s; see gwcc --help", argv[optind - 1]);
        }
    }
    settle_files(&o, wants_dependencies);
    settle_targets(&o, backends);
    o.unit_compiler = o.cc;
    o.include_folder = find_include_folder();
    if (o.spelling != SPELLING_GRIDWORK) settle_ported(&o);
    return o;
}
