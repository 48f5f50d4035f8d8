#include "quota.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The `index`th word of a file as a number, which is 0 for "max" and for a file that is not there. */
static long number_in(const char *folder, const char *name, int index)
{
    char path[PATH_MAX], text[64] = "", *rest = text;
    FILE *const in = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!in) return 0;
    if (!fgets(text, sizeof text, in)) *text = '\0';
    fclose(in);
    long number = 0;
    for (int i = 0; i <= index; i++) number = strtol(rest, &rest, 10);
    return number;
}

/* The least quota of a group and of those above it. A container may see only the top of that path. */
static long least_quota(const char *mount, const char *group, int version, long least)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", mount, group);
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(mount);
         end = strrchr(folder, '/')) {
        *end = '\0';
        const long time = number_in(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
        const long period = number_in(folder, version == 2 ? "cpu.max" : "cpu.cfs_period_us", version == 2);
        const long quota = time > 0 && period > 0 ? (time - 1) / period + 1 : least;
        if (quota < least) least = quota;
    }
    return least;
}

int gw_cpu_quota(const char *membership, const char *root)
{
    FILE *const in = fopen(membership, "re");
    if (!in) return 0;
    long least = INT_MAX;
    /* Each line is NUMBER:CONTROLLERS:GROUP. Version 2 names no controllers. */
    for (char line[PATH_MAX], mount[PATH_MAX]; fgets(line, sizeof line, in);) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group) continue;
        group[strcspn(group, "\n")] = '\0';
        if (!*controllers) least = least_quota(root, group, 2, least);
        snprintf(mount, sizeof mount, "%s/cpu", root);
        while (controllers)
            if (strcmp(strsep(&controllers, ","), "cpu") == 0) least = least_quota(mount, group, 1, least);
    }
    fclose(in);
    return least < INT_MAX ? (int)least : 0;
}
