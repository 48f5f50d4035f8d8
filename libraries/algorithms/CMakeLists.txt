# Array algorithms and matrix products, as kernels over Gridwork's public API.
if(CMAKE_CROSSCOMPILING AND NOT GW_HOST_GWCC)
    message(STATUS "Skipping Gridwork::algorithms: a cross build of kernels needs GW_HOST_GWCC")
    return()
endif()

add_library(gw_algorithms arrays.c)
add_library(Gridwork::algorithms ALIAS gw_algorithms)
target_link_libraries(gw_algorithms PUBLIC gridwork)
set_target_properties(gw_algorithms PROPERTIES OUTPUT_NAME gridwork_algorithms EXPORT_NAME algorithms
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS gw_algorithms EXPORT GridworkTargets)
else() # Its kernels take a while to build, so only a project that links it pays.
    set_target_properties(gw_algorithms PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gemm)
    add_subdirectory(gemm)
endif()
