add_executable(gridwork-bench-steps main.c)
target_include_directories(gridwork-bench-steps PRIVATE .. ${PROJECT_SOURCE_DIR}/examples)
gw_tested_code(options)
gridwork_add_kernels(gridwork-bench-steps steps.gw.c OPTIONS ${options})
