# What tracing costs, how programs share a machine, how well the tuner picks, and how long a program takes to get.
add_library(gw_bench_tool_kernels STATIC)
gridwork_add_kernels(gw_bench_tool_kernels kernels.gw.c OPTIONS ${on_cpu})

foreach(name sharing tracing)
    add_executable(gridwork-bench-${name} ${name}.c)
    target_include_directories(gridwork-bench-${name} PRIVATE ..)
    target_link_libraries(gridwork-bench-${name} PRIVATE gw_bench_tool_kernels)
endforeach()

add_executable(gridwork-bench-tuning tuning.cpp)
target_link_libraries(gridwork-bench-tuning PRIVATE gw_bench_tool_kernels benchmark::benchmark)

add_executable(gridwork-bench-compiling compiling.c)
target_include_directories(gridwork-bench-compiling PRIVATE ..)
target_link_libraries(gridwork-bench-compiling PRIVATE Gridwork::compile)
