find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

gw_add_backend(cpu allocator.c backend.c crew.c dispatch.c event.c grid.c headroom.c processor.c queue.c quota.c ranks.c
               substitute.c task.c team.c trial.c workspace.c)
# By flags and files, so that an installed static library needs no imported targets.
separate_arguments(openmp_flags NATIVE_COMMAND "${OpenMP_C_FLAGS}")
target_compile_options(gw_backend_cpu PRIVATE ${openmp_flags})
target_include_directories(gw_backend_cpu SYSTEM PRIVATE ${OpenMP_C_INCLUDE_DIRS})
target_link_libraries(gw_backend_cpu PRIVATE gw_scalar_engine ${OpenMP_C_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT})
target_compile_definitions(gw_backend_cpu PRIVATE GW_CPU_HAS_VECTORIZER=$<BOOL:${GW_HAVE_LLVM}>)
