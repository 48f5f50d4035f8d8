add_library(gw_vectorizer STATIC
    vectorizer.c module.c ir.c primitives.c machines.c
    prepare.c split.c storage.c refuse.c
    flow.c shapes.c divergence.c lifetimes.c layout.c
    entry.c regions.c control.c linearize.c
    values.c masks.c affine.c widen.c lanes.c memory.c atomics.c queries.c subgroups.c)
target_include_directories(gw_vectorizer PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(gw_vectorizer SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
target_link_libraries(gw_vectorizer PRIVATE ${GW_LLVM_LIBRARY})
