#include "port/refusals.h"

#include "port/instances.h"
#include "port/selection.h"

#include <stdlib.h>
#include <string.h>

static bool starts_launch(const token *t)
{
    return token_is(t, "<") && token_is(t + 1, "<") && token_is(t + 2, "<") && !token_is(t - 1, "operator");
}

/* ---- Host code ---- */

/* The part after "cuda" or "hip" where `t` is a call to the runtime, else NULL. */
static const char *runtime_call(const token *t)
{
    const char *const rest = t->text + (starts_with(t->text, "cuda")  ? 4
                                        : starts_with(t->text, "hip") ? 3
                                                                      : 0);
    return rest != t->text && *rest >= 'A' && *rest <= 'Z' && token_is(t + 1, "(") ? rest : NULL;
}

static const char *replacement_for(const char *call)
{
    static const char *const calls[][2] = {
        {"Malloc", "p = gw_alloc(device, bytes);"},
        {"MallocManaged", "p = gw_alloc_managed(device, bytes);"},
        {"MallocHost HostAlloc HostMalloc", "p = gw_alloc_host(device, bytes);"},
        {"Free FreeHost HostFree", "gw_free(p);"},
        {"Memcpy MemcpyAsync", "gw_copy(queue, to, from, bytes);"},
        {"Memset MemsetAsync", "gw_fill(queue, p, byte, bytes);"},
        {"MemcpyToSymbol MemcpyToSymbolAsync",
         "gw_write_variable(queue, &NAME_kernel, \"variable\", from, bytes);"},
        {"MemcpyFromSymbol MemcpyFromSymbolAsync",
         "gw_read_variable(queue, &NAME_kernel, \"variable\", to, bytes);"},
        {"DeviceSynchronize StreamSynchronize ThreadSynchronize", "gw_queue_wait(queue);"},
        {"StreamCreate StreamCreateWithFlags", "queue = gw_queue_create(device, NULL);"},
        {"SetDevice", "device = gw_device_find(NULL);"},
        {"GetDeviceProperties", "gw_device_get_info(device, &info);"},
        {"EventCreate", "event = gw_event_create(device);"},
        {"EventRecord", "gw_event_record(queue, event);"},
        {"EventElapsedTime", "gw_event_elapsed(start, end, &seconds);"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (is_one_of(call, calls[i][0])) return calls[i][1];
    return NULL;
}

static const char *as_extent(token_range range)
{
    const bool is_made_here = token_is(range.first, "dim3") && skip_item(range.first + 1) == range.end;
    return range_text(is_made_here ? (token_range){range.first + 2, range.end - 1} : range);
}

/* `shape` holds the grid, the block and perhaps the shared bytes. */
static void report_launch(location where, const char *name, const token_range *shape, size_t shape_count,
                          token_range arguments)
{
    const bool has_shared = shape_count > 2 && strcmp(range_text(shape[2]), "0") != 0;
    fprintf(
        stderr,
        "%s:%u: error: a launch is host code, which a kernel file cannot hold; in your program, write\n"
        "    %s_launch(queue, (gw_launch){.num_groups = GW_DIM(%s), .group_size = GW_DIM(%s)%s%s}%s%s);\n",
        where.file, where.line, name, shape_count > 0 ? as_extent(shape[0]) : "blocks",
        shape_count > 1 ? as_extent(shape[1]) : "threads", has_shared ? ", .shared_bytes = " : "",
        has_shared ? range_text(shape[2]) : "", arguments.first < arguments.end ? ", " : "",
        range_text(arguments));
}

static void report_chevrons(const token *open, const token *end, const char *prefix)
{
    const token *name = open - 1, *t = open + 3;
    for (int depth = 0; depth > 0 || token_is(name, ">"); name--) {
        if (token_in(name, "; {")) break;
        depth += token_is(name, ">") - token_is(name, "<");
    }
    token_range *shape = NULL;
    size_t count = 0;
    for (;
         t < end && !token_is(t, ";") && !(token_is(t, ">") && token_is(t + 1, ">") && token_is(t + 2, ">"));
         t = skip_item(t)) {
        if (!count || token_is(t - 1, ",")) APPEND(shape, count)->first = t;
        shape[count - 1].end = token_is(t, ",") ? t : skip_item(t);
    }
    const bool has_arguments = t + 3 < end && token_is(t + 3, "(");
    report_launch(open->where, format_text("%s%s", prefix, instance_name((token_range){name, open})), shape,
                  count, has_arguments ? (token_range){t + 4, skip_brackets(t + 3) - 1} : (token_range){0});
}

/* hipLaunchKernelGGL(kernel, grid, block, shared, stream, arguments...) */
static void report_launch_macro(const token *macro, const char *prefix)
{
    enum { FIRST_ARGUMENT = 5 };
    size_t count = 0;
    const token_range *const parts = split_cxx_list(macro + 1, &count);
    report_launch(macro->where, format_text("%s%s", prefix, count ? instance_name(parts[0]) : "NAME"),
                  count ? parts + 1 : NULL, count ? count - 1 : 0,
                  count > FIRST_ARGUMENT ? (token_range){parts[FIRST_ARGUMENT].first, parts[count - 1].end}
                                         : (token_range){0});
}

/* Returns whether there was anything to report. Each of the runtime's functions is reported once. */
static bool report_host_function(const declaration *d, const char *prefix, string_list *reported)
{
    bool has_any = false;
    for (const token *t = d->body; t < d->whole.end; t++) {
        const char *const call = runtime_call(t), *const replacement = call ? replacement_for(call) : NULL;
        if (starts_launch(t)) {
            report_chevrons(t, d->whole.end, prefix);
        } else if (call && strcmp(call, "LaunchKernelGGL") == 0) {
            report_launch_macro(t, prefix);
        } else if (!replacement) {
            continue;
        } else if (!list_contains(reported, replacement)) {
            list_add(reported, replacement);
            fprintf(stderr,
                    "%s:%u: error: %s is host code, which a kernel file cannot hold; in your program, "
                    "write\n    %s\n",
                    t->where.file, t->where.line, t->text, replacement);
        }
        has_any = true;
    }
    return has_any;
}

bool report_host_code(const outline *file, const char *prefix)
{
    bool has_any = false;
    string_list reported = {0};
    for (const declaration *d = file->declarations; d != END_OF(file->declarations, file->declaration_count);
         d++) {
        /* What a header holds is still there for the host to include. */
        if (!d->is_host || !d->body || d->body->origin->parent) continue;
        const token *const name = d->names.items[0];
        if (report_host_function(d, prefix, &reported)) {
            has_any = true;
        } else if (token_is(name, "main")) {
            has_any = true;
            fprintf(stderr,
                    "%s:%u: error: main is host code, which a kernel file cannot hold; your program starts "
                    "each kernel with NAME_launch(queue, launch, arguments...)\n",
                    name->where.file, name->where.line);
        } else if (!find_specifier(d, "static inline") && !is_template(d)) {
            fprintf(stderr, "%s:%u: warning: '%s' is host code, and is left out\n", name->where.file,
                    name->where.line, name->text);
        }
    }
    if (has_any)
        fputs("gwcc: note: move the host code to your program, or pass --skip-host-code to leave it out\n",
              stderr);
    return has_any;
}

const char *host_code_note(const outline *file, const char *complaint)
{
    /* Compilers quote a name with ' or with the typographer's marks. */
    for (const declaration *d = file->declarations; d != END_OF(file->declarations, file->declaration_count);
         d++) {
        for (size_t i = 0; d->is_host && i < d->names.count; i++) {
            const token *const name = d->names.items[i];
            if (strstr(complaint, format_text("'%s'", name->text)) ||
                strstr(complaint, format_text("\xe2\x80\x98%s\xe2\x80\x99", name->text)))
                return format_text(
                    "'%s', at %s:%u, is host code; kernels can use it once it is marked __device__",
                    name->text, name->where.file, name->where.line);
        }
    }
    return NULL;
}

/* ---- Device code ---- */

static bool starts_with_any(const char *text, const char *starts)
{
    const string_list each = split_text(starts, " ");
    for (size_t i = 0; i < each.count; i++)
        if (starts_with(text, each.items[i])) return true;
    return false;
}

static bool is_texture(const token *t)
{
    if (token_in(t, "texture surface"))
        return token_is(t + 1, "<") && token_is(skip_cxx_item(t + 1) - 1, ">");
    if (token_in(t, "cudaTextureObject_t cudaSurfaceObject_t hipTextureObject_t hipSurfaceObject_t"))
        return true;
    return token_in(t + 1, "( <") && (t->text[0] == 't' || t->text[0] == 's') &&
           starts_with_any(t->text, "tex1D tex2D tex3D texCubemap surf1D surf2D surf3D surfCubemap");
}

static bool is_clock(const token *t)
{
    return token_in(t, "clock clock64") && token_is(t + 1, "(") && token_is(t + 2, ")") && !ends_type(t - 1);
}

/* An empty one only holds the compiler back. */
static bool is_assembly(const token *t)
{
    if (!token_in(t, "asm __asm __asm__")) return false;
    while (t->kind == TOKEN_WORD) t++;
    return !token_is(t + 1, "\"\"") || t[2].kind == TOKEN_LITERAL;
}

static void refuse_word(const token *t, bool has_own_definition)
{
    if (starts_launch(t))
        fail_at(t->where, "dynamic parallelism is not supported: only the host can launch a kernel");
    if (t->kind != TOKEN_WORD || token_in(t - 1, ". ->")) return;
    if (is_assembly(t))
        fail_at(t->where,
                "inline PTX or assembly is not supported; write this in C++, and keep the assembly under "
                "#ifdef __NVCC__ or __HIP_PLATFORM_AMD__ if you like");
    if (token_is(t, "__cluster_dims__") || token_is(t, "this_cluster"))
        fail_at(t->where, "thread block clusters are not supported");
    if ((token_in(t, "wmma rocwmma") && is_scope_operator(t + 1)) ||
        (token_is(t, "fragment") && token_is(t + 1, "<") &&
         token_in(t + 2, "matrix_a matrix_b accumulator")) ||
        starts_with(t->text, "__builtin_amdgcn_mfma") || starts_with(t->text, "__builtin_amdgcn_wmma"))
        fail_at(t->where,
                "tensor-core fragments (wmma) are not supported; multiply tiles in shared memory instead");
    if (has_own_definition) return;
    if (is_texture(t))
        fail_at(t->where,
                "textures and surfaces are not supported, so neither is '%s'; pass a pointer and index it",
                t->text);
    if (is_clock(t) && token_is(t, "clock64"))
        fail_at(t->where,
                "clock64() is not supported; time a launch with events, or keep this under #ifdef __NVCC__");
    if (is_clock(t))
        fprintf(stderr,
                "%s:%u: warning: clock() counts cycles only on NVIDIA: on the CPU it is the C library's, and "
                "on AMD it does not build; time a launch with events\n",
                t->where.file, t->where.line);
    if (runtime_call(t))
        fail_at(t->where, "dynamic parallelism is not supported: only the host can call %s", t->text);
    if (token_in(t, "new delete") && !token_in(t + 1, "( ;") && !token_is(t - 1, "operator"))
        fail_at(t->where, "'%s' is not supported in kernels; allocate on the host, with gw_alloc", t->text);
}

static bool is_defined_by(const outline *file, const token *word)
{
    for (const declaration *d = file->declarations; d != END_OF(file->declarations, file->declaration_count);
         d++) {
        if (!d->is_kept) continue;
        if (d->names.count && token_is(d->names.items[0], word->text)) return true;
        if (d->types.count && token_is(d->types.items[0], word->text)) return true;
    }
    return false;
}

void refuse_vendor_features(const outline *file)
{
    size_t count = 0;
    const token_range *const ranges = kept_ranges(file, &count);
    for (size_t i = 0; i < count; i++)
        for (const token *t = ranges[i].first; t < ranges[i].end; t++)
            refuse_word(t, (is_texture(t) || is_clock(t) || runtime_call(t)) && is_defined_by(file, t));
}

static bool is_used_in(const declaration *list, size_t count, const token *name)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept) continue;
        if (is_used_in(d->members, d->member_count, name)) return true;
        for (const token *t = d->body; t && t < d->whole.end; t++)
            if (token_is(t, name->text)) return true;
    }
    return false;
}

static void warn_of_undefined_in(const outline *file, const declaration *list, size_t count)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept) continue;
        warn_of_undefined_in(file, d->members, d->member_count);
        if (!is_undefined(file, d)) continue;
        const token *const name = d->names.items[0];
        if (is_used_in(file->declarations, file->declaration_count, name))
            fprintf(stderr,
                    "%s:%u: warning: '%s' is not defined in this file, and kernels cannot use another file's "
                    "device code; #include its definition\n",
                    name->where.file, name->where.line, name->text);
    }
}

void warn_of_undefined(const outline *file)
{
    warn_of_undefined_in(file, file->declarations, file->declaration_count);
}

/* ---- Libraries ---- */

void refuse_missing_library(const char *complaint)
{
    static const char *const libraries[][2] = {
        {"thrust/", "Thrust"},
        {"cub/", "CUB"},
        {"hipcub/", "hipCUB"},
        {"rocprim/", "rocPRIM"},
        {"rocwmma/", "rocWMMA"},
        {"cutlass/ cute/", "CUTLASS"},
        {"cuda/", "libcu++"},
        {"curand_kernel.h", "cuRAND's device side"},
        {"hiprand/hiprand_kernel.h hiprand_kernel.h", "hipRAND's device side"},
        {"cuda_fp8.h hip/hip_fp8.h", "8-bit floating point"},
        {"cuda_pipeline cooperative_groups/memcpy_async.h", "asynchronous copying"}};
    /* gcc says "FILE:LINE:COLUMN: fatal error: NAME: No such file", and clang puts NAME in quotes. */
    const char *const marker = ": fatal error: ", *const error = strstr(complaint, marker);
    if (!error) return;
    const char *place = error, *name = error + strlen(marker);
    while (place > complaint && place[-1] != '\n') place--;
    name += *name == '\'';
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (!starts_with_any(name, libraries[i][0])) continue;
        fprintf(stderr,
                "%.*s: error: %s is not supported in kernel files; if only host code needs <%.*s>, put the "
                "#include under #ifndef __GRIDWORK__\n",
                (int)(error - place), place, libraries[i][1], (int)strcspn(name, ":'"), name);
        exit(EXIT_FAILURE);
    }
}
