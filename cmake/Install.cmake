# Installs the library, its headers, gwcc and the CMake package. Everything is found relative to the prefix, which
# may be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Gridwork)

install(TARGETS gridwork gwcc EXPORT GridworkTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gridwork TYPE INCLUDE)
install(EXPORT GridworkTargets NAMESPACE Gridwork:: DESTINATION ${package_folder})
# LLVM may lie outside the loader's path.
set_target_properties(gwcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/GridworkConfig.cmake.in GridworkConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(GridworkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/GridworkConfig.cmake ${PROJECT_BINARY_DIR}/GridworkConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/GridworkKernels.cmake ${CMAKE_CURRENT_LIST_DIR}/GridworkCheck.cmake
        DESTINATION ${package_folder})
