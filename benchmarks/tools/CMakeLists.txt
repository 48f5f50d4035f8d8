# What tracing costs, and how well the tuner picks.
add_library(gw_bench_tool_kernels STATIC)
gridwork_add_kernels(gw_bench_tool_kernels kernels.gw.c OPTIONS ${on_cpu})

add_executable(gridwork-bench-tracing tracing.c)
target_include_directories(gridwork-bench-tracing PRIVATE ..)
target_link_libraries(gridwork-bench-tracing PRIVATE gw_bench_tool_kernels)

add_executable(gridwork-bench-tuning tuning.cpp)
target_link_libraries(gridwork-bench-tuning PRIVATE gw_bench_tool_kernels benchmark::benchmark)
