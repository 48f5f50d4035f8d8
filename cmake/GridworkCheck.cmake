# gridwork_add_check_test(NAME name COMMAND program [argument...] [OPTIONS flag...] [WORKING_DIRECTORY folder])
#
# As add_test, but runs the command under `gridwork check`, which gets the OPTIONS. The program may be a target. The
# test has the label "check".

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(gridwork_add_check_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
    if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "gridwork_add_check_test: write (NAME name COMMAND program [argument...])")
    endif()
    if(NOT TARGET Gridwork::command)
        message(FATAL_ERROR "gridwork_add_check_test: this Gridwork has no gridwork command, which needs cJSON")
    endif()
    list(GET arg_COMMAND 0 program)
    set(arguments "")
    if(arg_COMMAND MATCHES "^[^;]*;(.*)$")
        set(arguments "${CMAKE_MATCH_1}")
    endif()
    if(TARGET "${program}")
        set(program "$<TARGET_FILE:${program}>")
    endif()
    if(NOT DEFINED arg_WORKING_DIRECTORY)
        set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
             COMMAND Gridwork::command check --source-root "${CMAKE_SOURCE_DIR}" ${arg_OPTIONS} -- "${program}" ${arguments})
    set_tests_properties("${arg_NAME}" PROPERTIES LABELS check)
endfunction()

cmake_policy(POP)
