# Kernel files in CUDA's and HIP's spelling, against plain C. As with the conformance suite, the test named port
# runs on every device present, and GW_CONFORMANCE_DEVICES names others.
set(files kernels/tutorials.cu kernels/simulation.cu kernels/transformer.cu kernels/rules.cu)
gw_add_test(port SOURCES ../conformance/suite.c tutorials.c simulation.c transformer.c rules.c)
target_include_directories(port_test PRIVATE ../conformance)
gridwork_add_kernels(port_test ${files} kernels/waves.hip
                     OPTIONS $<$<BOOL:${GW_HAVE_LLVM}>:--require-vector> -- -UNDEBUG)
set_tests_properties(port PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
