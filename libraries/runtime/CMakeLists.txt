# CUDA's and HIP's runtime API, over Gridwork's public one.
find_package(Threads REQUIRED)
add_library(gw_runtime SHARED
    blas.c contexts.c copies.c devices.c errors.c events.c functions.c launch.c memory.c pools.c properties.c ranges.c
    streams.c units.c
    captures.c executables.c graph_memory.c graph_nodes.c graph_queries.c graphs.c recorder.c schedules.c stream_capture.c
    array_copies.c arrays.c heap.c texture_descriptors.c texture_handles.c texture_objects.c texture_references.c)
# It holds all of a static Gridwork, or the BLAS library would link the rest with a second core.
if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
    target_link_options(gw_runtime PRIVATE LINKER:--whole-archive,$<TARGET_FILE:gridwork>,--no-whole-archive)
endif()
target_link_libraries(gw_runtime PUBLIC gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
set_target_properties(gw_runtime PROPERTIES OUTPUT_NAME gridwork_runtime VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
# Its exit handler must outlive a dlclose, and its own calls must not reach a vendor's runtime in the same process.
target_link_options(gw_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# The vendor's own cuBLAS, which gw_gemm may load, imports such names from its cuBLASLt. A version keeps them apart.
set(blas_version LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/blas/version.map)
target_link_options(gw_runtime PRIVATE ${blas_version})
include(Headers.cmake)
if(TARGET gw_toolkit)
    add_subdirectory(blas)
endif()
