/* Says what a file's device code holds that Gridwork does not run, by name and at the line. */
#include "port/port.h"

#include <stdlib.h>
#include <string.h>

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
    FOR_EACH_DECLARATION (d, file) {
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
