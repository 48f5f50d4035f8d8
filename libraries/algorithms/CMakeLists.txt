# Array algorithms and matrix products, as kernels over Gridwork's public API.
if(CMAKE_CROSSCOMPILING AND NOT GW_HOST_GWCC)
    message(STATUS "Skipping Gridwork::algorithms: a cross build of kernels needs GW_HOST_GWCC")
    return()
endif()

add_library(gw_algorithms moves.c shapes.c sort.c sums.c)
add_library(Gridwork::algorithms ALIAS gw_algorithms)
target_link_libraries(gw_algorithms PUBLIC gridwork)
set_target_properties(gw_algorithms PROPERTIES OUTPUT_NAME gridwork_algorithms EXPORT_NAME algorithms
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)

# A CPU runs a GPU's shape only on the check device, so that gets no vector code.
gridwork_add_kernels(gw_algorithms gpu/gpu_moves.gw.c gpu/gpu_sort.gw.c gpu/gpu_sums.gw.c OPTIONS --no-vector)
if("cpu" IN_LIST GW_BACKENDS)
    gridwork_add_kernels(gw_algorithms cpu/cpu_moves.gw.c cpu/cpu_sort.gw.c cpu/cpu_sums.gw.c
                         OPTIONS ${require_vector} --backends cpu --no-check --lowering items)
    target_compile_definitions(gw_algorithms PRIVATE HAS_CPU_SHAPE)
endif()

if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS gw_algorithms EXPORT GridworkTargets)
else() # Its kernels take a while to build, so only a project that links it pays.
    set_target_properties(gw_algorithms PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gemm)
    add_subdirectory(gemm)
endif()
