add_library(gw_vectorizer STATIC
    vectorizer.c module.c ir.c llvm_versions.c primitives.c machines.c
    prepare.c split.c builtins.c storage.c strips.c refuse.c
    flow.c shapes.c divergence.c lifetimes.c waits.c layout.c
    entry.c regions.c turns.c control.c linearize.c
    values.c masks.c affine.c widen.c operations.c calls.c formulas.c lanes.c memory.c gathers.c records.c prefetch.c streams.c
    atomics.c queries.c subgroups.c)
target_include_directories(gw_vectorizer PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(gw_vectorizer SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
target_link_libraries(gw_vectorizer PRIVATE ${GW_LLVM_LIBRARY} m)

# Programs get glibc's vector maths library with -lm.
include(CheckLibraryExists)
check_library_exists(m _ZGVdN8v_tanhf "" GW_HAVE_LIBMVEC)
target_compile_definitions(gw_vectorizer PRIVATE HAVE_LIBMVEC=$<BOOL:${GW_HAVE_LIBMVEC}>)
