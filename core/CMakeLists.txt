# As an option in a subproject, it would change the default for the user's own libraries.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_SHARED_LIBS "Build Gridwork as a shared library" ON)
elseif(NOT DEFINED BUILD_SHARED_LIBS)
    set(BUILD_SHARED_LIBS ON)
endif()
find_package(Threads REQUIRED)

add_library(gridwork
    allocations.c backends.c command.c copy.c device.c device_name.c error.c event.c graph.c kernel.c launch.c
    loaded.c memory.c queue.c recording.c routine.c transfer.c variable.c
    plan/group_size.c plan/limits.c plan/nearest.c plan/occupancy.c plan/plan.c plan/profiles.c plan/queries.c
    plan/refusal.c plan/request.c plan/variants.c
    watch/reach.c watch/snapshot.c watch/trace_events.c watch/trace_file.c watch/trace_queue.c
    watch/tune/cache.c watch/tune/candidates.c watch/tune/memory.c watch/tune/tune.c watch/tune/verify.c)
add_library(Gridwork::gridwork ALIAS gridwork)
target_include_directories(gridwork PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                    PRIVATE .)
target_link_libraries(gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
set_target_properties(gridwork PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Devices live until the process ends, so the library must outlive a dlclose.
target_link_options(gridwork PRIVATE LINKER:-z,nodelete)
# A static library that goes into it, such as libbacktrace, keeps its symbols to itself.
target_link_options(gridwork PRIVATE LINKER:--exclude-libs,ALL)
