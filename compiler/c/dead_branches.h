/* Settles #if 0 and #if 1, which are the same on every target. People switch between two signatures with
 * them, and a kernel that starts in one branch and ends outside it could not be copied for its variants. */
#ifndef GWCC_DEAD_BRANCHES_H
#define GWCC_DEAD_BRANCHES_H

/* A copy of `text` with blanks for those directives and for what they leave out. Lines keep their numbers. */
const char *without_dead_branches(const char *text, const char *path);

#endif
