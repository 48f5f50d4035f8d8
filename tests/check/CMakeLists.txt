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
foreach(name races fences memory meetings grids)
    gridwork_add_kernels(check_twins_test ${name}.gw.c OPTIONS --backends cpu --no-vector --export-module ${name}_twins
                         -- -UNDEBUG -w)
endforeach()
set(is_instrumented IS_INSTRUMENTED=$<AND:$<BOOL:${GW_HAVE_LLVM}>,$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>>)
target_compile_definitions(check_twins_test PRIVATE ${is_instrumented})
if(GW_HAVE_LLVM AND NOT CMAKE_CROSSCOMPILING)
    set(GW_PLANTED 1 45 CACHE STRING "The seed and the count of the kernels with a planted fault")
    add_executable(check_plant plant.c)
    target_link_libraries(check_plant PRIVATE gw_support)
    add_custom_command(OUTPUT planted.gw.c COMMAND check_plant ${GW_PLANTED} planted.gw.c DEPENDS check_plant VERBATIM)
    set(options --backends cpu --no-vector -I${CMAKE_CURRENT_SOURCE_DIR} --export-module)
    gridwork_add_kernels(check_twins_test values.gw.c OPTIONS ${options} values_twins -DNDEBUG -- -w)
    gridwork_add_kernels(check_twins_test ${CMAKE_CURRENT_BINARY_DIR}/planted.gw.c
                         OPTIONS ${options} planted_twins -- -w -O0)
endif()

find_package(Threads REQUIRED)
gw_add_test(check_host SOURCES device.c partial.c pointers.c queues.c LIBRARIES gw_check_fixture Threads::Threads)
string(FIND "${CMAKE_C_FLAGS}" -fsanitize= sanitizer_at)
target_compile_definitions(check_host_test PRIVATE ${is_instrumented} IS_SANITIZED=$<NOT:$<EQUAL:${sanitizer_at},-1>>)
target_compile_options(check_host_test PRIVATE -g)
gridwork_add_kernels(check_host_test kernels.gw.c OPTIONS --backends cpu --no-vector)
gridwork_add_kernels(check_host_test partial.gw.c OPTIONS --backends cpu -- -UNDEBUG)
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
    target_compile_definitions(check_command_test PRIVATE ${is_instrumented}
                               TOOL="$<TARGET_FILE:gw_tool>" HAVE_ASAN=$<BOOL:${GW_HAVE_ASAN}>
                               SUBJECT="$<TARGET_FILE:check_subject>" FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

if(TARGET gw_tool AND TARGET gw_toolkit)
    gw_add_program(check_program ${CMAKE_CURRENT_BINARY_DIR}/program program.cu OPTIONS -DNDEBUG -w -Xgwcc=--no-vector)
    add_test(NAME check_program COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program.sh $<TARGET_FILE:gw_tool>
                                        ${CMAKE_CURRENT_BINARY_DIR}/program ${CMAKE_CURRENT_SOURCE_DIR}/program.cu)
endif()

include(examples.cmake)
