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

gw_add_test(check_twins SOURCES twins.c LIBRARIES gw_check_fixture gwcc_support)
foreach(name races fences memory meetings)
    gridwork_add_kernels(check_twins_test ${name}.gw.c OPTIONS --backends cpu --no-vector --export-module ${name}_twins
                         -- -UNDEBUG -w)
endforeach()
