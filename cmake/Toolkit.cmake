# Writes and installs the folder that stands in for CUDA's and HIP's toolkits. Nothing in it names a path outside it,
# except relative to itself, so an install may be moved.

set(toolkit_cuda_release 12.8)
set(toolkit_hip_release 6.2.0)
set(GW_TOOLKIT ${PROJECT_BINARY_DIR}/lib/gridwork/toolkit)

function(_gw_toolkit_file path text)
    set(mode OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    if(text MATCHES "^#!")
        list(APPEND mode OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE)
    endif()
    string(REPLACE "$<" "$<1:$><" text "${text}") # file(GENERATE) would evaluate it
    file(GENERATE OUTPUT ${GW_TOOLKIT}/${path} CONTENT "${text}" FILE_PERMISSIONS ${mode})
    cmake_path(GET path PARENT_PATH folder)
    install(FILES ${GW_TOOLKIT}/${path} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gridwork/toolkit/${folder}
            PERMISSIONS ${mode})
endfunction()

# Links `path` to a place in the build tree, and the installed one to a place in the install.
function(_gw_toolkit_link path built installed)
    cmake_path(GET path PARENT_PATH folder)
    set(staged ${PROJECT_BINARY_DIR}/installed-links)
    file(MAKE_DIRECTORY ${GW_TOOLKIT}/${folder} ${staged}/${folder})
    file(CREATE_LINK ${built} ${GW_TOOLKIT}/${path} SYMBOLIC)
    file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_LIBDIR}/gridwork/toolkit/${folder} ${installed})
    file(CREATE_LINK ${installed} ${staged}/${path} SYMBOLIC)
    install(FILES ${staged}/${path} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gridwork/toolkit/${folder})
endfunction()

# gridwork build puts implicit/ in the host compiler's own search paths. It is a copy, because CMake leaves those
# paths out of its commands, and a later build without gridwork build would then miss include/ and lib64/.

# gw_toolkit_headers("text" name.h...) writes headers of those names, which hold the text.
function(gw_toolkit_headers text)
    if(GW_HAVE_LLVM AND NOT CMAKE_CROSSCOMPILING)
        # Neither the user's warnings nor C89's ban on // then reach the headers that these include.
        string(PREPEND text "#pragma GCC system_header\n")
        foreach(header IN LISTS ARGN)
            _gw_toolkit_file(include/${header} "${text}\n")
            _gw_toolkit_file(implicit/include/${header} "${text}\n")
        endforeach()
    endif()
endfunction()

if(NOT GW_HAVE_LLVM OR CMAKE_CROSSCOMPILING)
    return()
endif()

function(_gw_write_toolkit)
    set(templates ${PROJECT_SOURCE_DIR}/compiler/cuda/driver/toolkit)
    macro(from_template path template)
        file(READ ${templates}/${template} text)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates}/${template})
        string(CONFIGURE "${text}" text @ONLY)
        _gw_toolkit_file(${path} "${text}")
    endmacro()

    # CMake's HIP language refuses a compiler that is called hipcc.
    foreach(name nvcc hipcc amdclang++)
        from_template(bin/${name} compiler.in)
    endforeach()
    from_template(bin/hipconfig hipconfig.in)
    foreach(name amdgpu-arch rocm_agent_enumerator)
        _gw_toolkit_file(bin/${name} "#!/bin/sh\n# The GPU that a HIP program sees on a CPU.\necho gfx90a\n")
    endforeach()
    _gw_toolkit_file(bin/__nvcc_device_query "#!/bin/sh\n# The GPU that a CUDA program sees on a CPU.\necho 80\n")
    set(installed ${CMAKE_INSTALL_FULL_LIBDIR}/gridwork/toolkit)
    _gw_toolkit_link(llvm/bin/clang++ ../../bin/amdclang++ ${installed}/bin/amdclang++)
    _gw_toolkit_link(libexec/gwcc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gwcc ${CMAKE_INSTALL_FULL_BINDIR}/gwcc)
    foreach(folder include implicit/include)
        _gw_toolkit_link(${folder}/gridwork ${PROJECT_SOURCE_DIR}/include/gridwork
                         ${CMAKE_INSTALL_FULL_INCLUDEDIR}/gridwork)
    endforeach()
    _gw_toolkit_file(nvvm/libdevice/README "CMake knows a CUDA toolkit by this folder.\n")
    _gw_toolkit_file(version.txt "CUDA Version ${toolkit_cuda_release}.0\n")
    _gw_toolkit_file(.info/version "${toolkit_hip_release}\n")

    from_template(lib/cmake/hip/hip-config.cmake hip-config.cmake)
    from_template(lib/cmake/hip/FindHIP.cmake FindHIP.cmake)
    from_template(lib/cmake/hipblas/hipblas-config.cmake hipblas-config.cmake)
    foreach(folder cmake hip/cmake)
        string(REGEX REPLACE "[a-z]+" .. up ${folder})
        _gw_toolkit_file(${folder}/FindHIP.cmake
                         "include(\"\${CMAKE_CURRENT_LIST_DIR}/${up}/lib/cmake/hip/FindHIP.cmake\")\n")
    endforeach()
    _gw_toolkit_file(lib/cmake/hip-lang/hip-lang-config.cmake
                     "include(\"\${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake\")\n")
    include(CMakePackageConfigHelpers)
    write_basic_package_version_file(hip-version.cmake VERSION ${toolkit_hip_release} COMPATIBILITY AnyNewerVersion
                                     ARCH_INDEPENDENT)
    file(READ ${CMAKE_CURRENT_BINARY_DIR}/hip-version.cmake text)
    foreach(package hip hip-lang)
        _gw_toolkit_file(lib/cmake/${package}/${package}-config-version.cmake "${text}")
    endforeach()

    # Each library is a linker script that names the runtime. As that has no soname, the program records its whole
    # path, and so needs no run path, whoever links it. The libraries that Gridwork lacks are here too: builds name
    # them without need, and a vendor's own must not be found instead.
    set(shared cudart cuda cublas cublasLt nvToolsExt cufft cufftw curand cusolver cusparse nvrtc nvidia-ml nvJitLink
               nvjpeg nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps amdhip64 hipblas hipblaslt rocblas roctx64 hiprtc)
    list(TRANSFORM shared APPEND .so)
    set(static cudart_static.a cublas_static.a cublasLt_static.a cufft_static.a curand_static.a cusolver_static.a
               cusparse_static.a cudadevrt.a culibos.a)
    foreach(folder lib lib64 lib64/stubs implicit/lib)
        file(RELATIVE_PATH up /gridwork/toolkit/${folder} /)
        foreach(library IN LISTS shared static)
            set(where_used -lm)
            if(library MATCHES "^(cu|hip)blas")
                string(PREPEND where_used "${up}libgridwork_blas.so ")
            endif()
            _gw_toolkit_file(${folder}/lib${library}
                             "/* Gridwork's runtime. */\nINPUT(${up}libgridwork_runtime.so AS_NEEDED(${where_used}))\n")
        endforeach()
    endforeach()
    _gw_toolkit_file(nvvm/lib64/libnvvm.so "/* Empty. */\n")
    # gcc searches only one of these names before the system's folders, and which depends on the distribution.
    _gw_toolkit_link(implicit/lib64 lib ${installed}/implicit/lib)
    foreach(library libgridwork_runtime.so libgridwork_blas.so)
        _gw_toolkit_link(libexec/${library} ../../../${library} ${CMAKE_INSTALL_FULL_LIBDIR}/${library})
    endforeach()

    from_template(libexec/openmp/omp.h omp.h.in)
    set(openmp ${GW_TOOLKIT}/libexec/openmp/over_gcc.bc)
    add_custom_command(OUTPUT ${openmp} DEPENDS ${templates}/openmp.c VERBATIM
                       COMMAND ${GW_CLANG} -std=c11 -O1 -fPIC -emit-llvm -c ${templates}/openmp.c -o ${openmp})
    install(FILES ${openmp} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gridwork/toolkit/libexec/openmp)

    # What a build with the toolkit needs. BLAS's kernels take long to build, so our own programs wait for them
    # only where they link it.
    add_custom_target(gw_toolkit_without_blas DEPENDS ${openmp})
    add_dependencies(gw_toolkit_without_blas gwcc gw_backends gw_runtime)
    add_custom_target(gw_toolkit ALL)
    add_dependencies(gw_toolkit gw_toolkit_without_blas gw_blas)
    cmake_language(DEFER CALL _gw_finish_toolkit)
endfunction()

function(_gw_finish_toolkit)
    set_target_properties(gw_runtime gw_blas PROPERTIES NO_SONAME ON)
    install(TARGETS gw_runtime gw_blas)
    add_dependencies(gw_installed gw_toolkit)
endfunction()

_gw_write_toolkit()

# For Gridwork's own examples, benchmarks and tests. A .hip file goes to the toolkit's hipcc, and others to its nvcc.
function(_gw_toolkit_compiler result file)
    set(${result} ${GW_TOOLKIT}/bin/nvcc PARENT_SCOPE)
    if(file MATCHES "\\.hip$")
        set(${result} ${GW_TOOLKIT}/bin/hipcc PARENT_SCOPE)
    endif()
endfunction()

# gw_compile_program_file(RESULT PROGRAM file [flag...]) gives the path of the object.
function(gw_compile_program_file result program file)
    _gw_toolkit_compiler(compiler ${file})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${program}-${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${file} gwcc DEPFILE ${object}.d VERBATIM
                       COMMAND ${compiler} ${ARGN} -MD -MF ${object}.d -c ${file} -o ${object})
    set(${result} ${object} PARENT_SCOPE)
endfunction()

# gw_add_program(TARGET PATH file... [OPTIONS flag...])
function(gw_add_program target path)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" OPTIONS)
    _gw_toolkit_compiler(linker ${ARGV2})
    cmake_path(GET path FILENAME name)
    set(objects "")
    foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
        gw_compile_program_file(object ${name} ${file} ${arg_OPTIONS})
        list(APPEND objects ${object})
    endforeach()
    # A library that was built with a sanitizer needs that in the program.
    string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_C_FLAGS}")
    if(sanitizers AND linker MATCHES "nvcc$")
        list(TRANSFORM sanitizers REPLACE "," "\\\\,")
        list(TRANSFORM sanitizers PREPEND -Xcompiler=)
        list(APPEND sanitizers -ccbin ${CMAKE_C_COMPILER})
    endif()
    add_custom_command(OUTPUT ${path} DEPENDS ${objects} VERBATIM
                       COMMAND ${linker} ${arg_OPTIONS} ${sanitizers} ${objects} -o ${path})
    add_custom_target(${target} ALL DEPENDS ${path})
    add_dependencies(${target} gw_toolkit_without_blas)
    if(arg_OPTIONS MATCHES "-l(cu|hip)blas")
        add_dependencies(${target} gw_blas)
    endif()
endfunction()
