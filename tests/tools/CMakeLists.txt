if(NOT TARGET gw_tool OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

gw_add_test(tool SOURCES tool.c LIBRARIES gwcc_support gw_cjson)
add_dependencies(tool_test gw_tool)
target_compile_definitions(tool_test PRIVATE TOOL="$<TARGET_FILE:gw_tool>" FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
                           "HAVE_CUDA=$<IN_LIST:cuda,${GW_BACKENDS}>" "HAVE_HIP=$<IN_LIST:hip,${GW_BACKENDS}>")

find_package(Threads REQUIRED)
add_executable(compare_subject subject.c)
target_link_libraries(compare_subject PRIVATE Threads::Threads)
gridwork_add_kernels(compare_subject OPTIONS --backends cpu subject.gw.c)
