add_library(gw_vectorizer STATIC
    vectorizer.c
    ir/ir.c ir/llvm_versions.c ir/machines.c ir/module.c
    prepare/arrays.c prepare/builtins.c prepare/copies.c prepare/primitives.c prepare/refuse.c prepare/split.c
    prepare/units.c
    analyse/addresses.c analyse/flow.c analyse/layout.c analyse/lifetimes.c analyse/lowerings.c analyse/runs.c
    analyse/shapes.c analyse/waits.c analyse/walks.c
    lanes/affine.c lanes/compute.c lanes/forms.c lanes/masks.c lanes/one_by_one.c lanes/operations.c
    lanes/scattered.c
    tune/blocks.c tune/caches.c tune/formulas.c tune/gathers.c tune/strips.c tune/tables.c tune/turns.c
    emit/atomics.c emit/calls.c emit/control.c emit/entry.c emit/groups.c emit/instructions.c emit/items.c
    emit/memory.c emit/regions.c emit/runs.c emit/subgroups.c)
target_include_directories(gw_vectorizer PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_include_directories(gw_vectorizer SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
target_link_libraries(gw_vectorizer PRIVATE gw_support ${GW_LLVM_LIBRARY} -l:libstdc++.so.6 m)

# Programs get glibc's vector maths library with -lm.
include(CheckLibraryExists)
check_library_exists(m _ZGVdN8v_tanhf "" GW_HAVE_LIBMVEC)
target_compile_definitions(gw_vectorizer PRIVATE HAVE_LIBMVEC=$<BOOL:${GW_HAVE_LIBMVEC}>)
