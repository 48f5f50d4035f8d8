# What CUDA's spelling costs. Its kernels are built only on request, to keep the usual build short.
add_library(gw_bench_spelling_declared STATIC EXCLUDE_FROM_ALL)
add_library(gw_bench_spelling_undeclared STATIC EXCLUDE_FROM_ALL)
set(options ${require_vector} --no-check --backends cpu)
gridwork_add_kernels(gw_bench_spelling_declared kernels.cu OPTIONS ${options} --export-module spelling_declared)
gridwork_add_kernels(gw_bench_spelling_undeclared kernels.cu OPTIONS ${options} --export-module spelling_undeclared
                     -DBENCH_UNDECLARED)

add_executable(gridwork-bench-spelling EXCLUDE_FROM_ALL main.c)
target_link_libraries(gridwork-bench-spelling PRIVATE gw_bench gw_bench_spelling_declared gw_bench_spelling_undeclared)
