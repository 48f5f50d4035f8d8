if(NOT TARGET gw_algorithms OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

gw_add_test(algorithms SOURCES calls.c huge.c LIBRARIES Gridwork::algorithms Threads::Threads)

if(TARGET gw_tool AND TARGET gw_backend_check AND NOT CMAKE_CROSSCOMPILING)
    enable_language(CXX)
    configure_file(user.c user.cpp COPYONLY)
    foreach(language c cpp)
        add_executable(algorithms_user_${language} user.${language})
        target_link_libraries(algorithms_user_${language} PRIVATE Gridwork::algorithms)
        target_compile_options(algorithms_user_${language} PRIVATE -Wpedantic)
    endforeach()
    add_test(NAME algorithms_use
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use $<TARGET_FILE:gw_tool> $<TARGET_FILE:algorithms_user_c>
                     $<TARGET_FILE:algorithms_user_cpp> ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)
endif()
