add_library(gwcc_support STATIC support.c failure.c model.c process.c workspace.c)
target_include_directories(gwcc_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)

if(GW_HAVE_LLVM AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/vectorizer/CMakeLists.txt)
    add_subdirectory(vectorizer)
endif()
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gpu/CMakeLists.txt)
    add_subdirectory(gpu)
endif()
