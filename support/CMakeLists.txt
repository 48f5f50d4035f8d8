# What gwcc, the gridwork command and their tests share. The library uses none of it.
add_library(gw_support STATIC arena.c failure.c files.c jobs.c process.c text.c workspace.c)
target_include_directories(gw_support PUBLIC .)
