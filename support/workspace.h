/* A private folder for intermediate files, removed however the command ends, and the way results leave it. */
#ifndef GW_SUPPORT_WORKSPACE_H
#define GW_SUPPORT_WORKSPACE_H

#include "support.h"

/* Where `keep_in` is not NULL, the files are copied there at exit, each as STEM.NAME. */
void workspace_open(const char *stem, const char *keep_in);
const char *workspace_folder(void);
/* The path for a file such as "sm_90.cubin". The folder holds files only, no folders. */
PRINTF_LIKE(1) const char *workspace_path(const char *format, ...);

/* Readies the workspace's file `from` to become `to`, which stays as it is for now. */
void workspace_stage(const char *from, const char *to);
/* Puts all staged files in place, each in one step. */
void workspace_commit(void);

#endif
