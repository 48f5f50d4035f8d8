if(NOT "cpu" IN_LIST GW_BACKENDS OR CMAKE_CROSSCOMPILING)
    return()
endif()

add_subdirectory(project)
add_test(NAME install_subdirectory COMMAND answers_in_cxx)
set_tests_properties(install_subdirectory PROPERTIES ENVIRONMENT GW_DEVICE=cpu
                                                     PASS_REGULAR_EXPRESSION "^answers 43 44 45\n$")

set(toolchain "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}" "CXX=${CMAKE_CXX_COMPILER}"
              "CXXFLAGS=${CMAKE_CXX_FLAGS}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
# Each route installs or fetches Gridwork, then builds and runs programs outside the checkout.
foreach(route find_package pkg_config meson tarball debian fetch_content backend ci_recipe)
    add_test(NAME install_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/routes ${route} ${PROJECT_SOURCE_DIR}
                                           ${PROJECT_BINARY_DIR} $<CONFIG>)
    set_tests_properties(install_${route} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${toolchain}")
endforeach()
set_tests_properties(install_backend install_debian install_fetch_content install_ci_recipe PROPERTIES COST 20)
