if(NOT GW_HAVE_LLVM OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

add_executable(generate_kernels generate.c)
add_executable(differential_test differential.c)
target_link_libraries(differential_test PRIVATE gw_test_support ${CMAKE_DL_LIBS})
add_test(NAME vectorizer_differential COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sweep $<TARGET_FILE_DIR:differential_test>)
set_tests_properties(vectorizer_differential PROPERTIES COST 20)

gw_add_test(vectorizer_large SOURCES large.c)
gridwork_add_kernels(vectorizer_large_test large.gw.c OPTIONS --backends cpu --no-check --require-vector
                     --isa baseline,x86-64-v3,x86-64-v4)

gw_add_test(vectorizer_finds SOURCES finds.c)
gridwork_add_kernels(vectorizer_finds_test finds.gw.c OPTIONS --backends cpu --no-check --require-vector)

gw_add_test(vectorizer_corners SOURCES corners.c)
gridwork_add_kernels(vectorizer_corners_test corners.gw.c OPTIONS --backends cpu --no-check --require-vector
                     --fp-contract off --isa baseline,x86-64-v3,x86-64-v4 -- -fno-sanitize=float-cast-overflow)
set_tests_properties(vectorizer_corners PROPERTIES TIMEOUT 120) # a fault in waiting is a hang

gw_add_test(vectorizer_either_way SOURCES either_way.c)
gridwork_add_kernels(vectorizer_either_way_test either_way.gw.c OPTIONS --backends cpu --no-check --require-vector
                     --lowering both --isa baseline,x86-64-v3,x86-64-v4)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    gw_add_test(vectorizer_lowering SOURCES lowering.c LIBRARIES gwcc_test_runner)
    target_include_directories(vectorizer_lowering_test PRIVATE ../compiler)
endif()
