# The target that puts kernel files in compile_commands.json. Nothing builds it. It has a folder of its own because a
# file's properties, and a language's command, hold for a whole folder. It borrows any language that the project has,
# and leaves out that compiler's flags, which may not suit an editor.
foreach(language C CXX Fortran CUDA HIP)
    if(CMAKE_${language}_COMPILER_LOADED)
        set(borrowed ${language})
        break()
    endif()
endforeach()
set(compiler cc)
if(CMAKE_C_COMPILER_LOADED)
    set(compiler <CMAKE_C_COMPILER>)
endif()
set(CMAKE_${borrowed}_COMPILE_OBJECT "${compiler} <FLAGS> -o <OBJECT> -c <SOURCE>")
set(CMAKE_${borrowed}_FLAGS "")
foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${configuration} suffix)
    set(CMAKE_${borrowed}_FLAGS_${suffix} "")
endforeach()
set(CMAKE_Fortran_MODDIR_FLAG -I) # in place of one that clang refuses

add_library(gridwork_for_editors OBJECT)
set_target_properties(gridwork_for_editors PROPERTIES _LANGUAGE ${borrowed} EXPORT_COMPILE_COMMANDS ON
                      COMPILE_OPTIONS "" LINK_LIBRARIES "" UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
