# CUDA's and HIP's runtime API, over Gridwork's public one.
find_package(Threads REQUIRED)
add_library(gw_runtime SHARED
    blas.c contexts.c copies.c devices.c errors.c events.c functions.c launch.c memory.c pools.c properties.c ranges.c
    streams.c units.c
    captures.c executables.c graph_memory.c graph_nodes.c graph_queries.c graphs.c recorder.c schedules.c stream_capture.c
    array_copies.c arrays.c heap.c texture_descriptors.c texture_handles.c texture_objects.c texture_references.c)
target_link_libraries(gw_runtime PUBLIC gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
set_target_properties(gw_runtime PROPERTIES OUTPUT_NAME gridwork_runtime VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
# Its exit handler must outlive a dlclose, and its own calls must not reach a vendor's runtime in the same process.
target_link_options(gw_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
include(Headers.cmake)
