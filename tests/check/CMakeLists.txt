if(NOT TARGET gw_backend_check)
    return()
endif()

set(widths 32 64)
set(devices check check,like=gfx90a,order=reverse)
foreach(width device IN ZIP_LISTS widths devices)
    add_test(NAME conformance_check_${width} COMMAND conformance_test)
    set_tests_properties(conformance_check_${width} PROPERTIES ENVIRONMENT GW_CONFORMANCE_DEVICES=${device})
endforeach()

add_library(gw_check_fixture OBJECT fixture.c)
target_link_libraries(gw_check_fixture PUBLIC gw_test_support)

gw_add_test(check_twins SOURCES twins.c LIBRARIES gw_check_fixture gw_support)
foreach(name races fences memory meetings)
    gridwork_add_kernels(check_twins_test ${name}.gw.c OPTIONS --backends cpu --no-vector --export-module ${name}_twins
                         -- -UNDEBUG -w)
endforeach()

find_package(Threads REQUIRED)
gw_add_test(check_host SOURCES device.c pointers.c queues.c LIBRARIES gw_check_fixture Threads::Threads)
string(FIND "${CMAKE_C_FLAGS}" -fsanitize= sanitizer_at)
target_compile_definitions(check_host_test PRIVATE IS_SANITIZED=$<NOT:$<EQUAL:${sanitizer_at},-1>>)
target_compile_options(check_host_test PRIVATE -g)
gridwork_add_kernels(check_host_test kernels.gw.c OPTIONS --backends cpu --no-vector)
gridwork_add_kernels(check_host_test unchecked.gw.c OPTIONS --backends cpu --no-vector --no-check)

if(TARGET gw_tool)
    # With ASan where the compiler has it, which must change nothing.
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
    check_c_source_compiles("int main(void) { return 0; }" GW_HAVE_ASAN)
    add_executable(check_subject subject.c)
    target_compile_options(check_subject PRIVATE -g $<$<BOOL:${GW_HAVE_ASAN}>:-fsanitize=address>)
    target_link_options(check_subject PRIVATE $<$<BOOL:${GW_HAVE_ASAN}>:-fsanitize=address>)
    gridwork_add_kernels(check_subject subject.gw.c OPTIONS --backends cpu)

    gw_add_test(check_command SOURCES command.c LIBRARIES gw_support gw_cjson)
    add_dependencies(check_command_test gw_tool check_subject)
    target_compile_definitions(check_command_test PRIVATE TOOL="$<TARGET_FILE:gw_tool>" HAVE_ASAN=$<BOOL:${GW_HAVE_ASAN}>
                               SUBJECT="$<TARGET_FILE:check_subject>" FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

include(examples.cmake)
