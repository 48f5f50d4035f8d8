/* Turns n Unix times in milliseconds, in a zone m minutes east of UTC, into YYYYMMDD, HHMMSS, the
 * weekday and the day of the year. */
#include "both_languages.h"

GW_CONSTANT int days_before[12] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};

GW_FUNC int year_start(int year)
{
    int y = year - 1;
    return 365 * y + y / 4 - y / 100 + y / 400 - 719162;
}

GW_KERNEL void split_dates(GLOBAL const int64_t *stamps, GLOBAL gw_int4 *out, int n, int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n) return;

    int64_t seconds = stamps[i] / 1000 + m * 60;
    int days = (int)(seconds / 86400);
    int rest = (int)(seconds % 86400);
    int year = 1970 + days / 365;
    while (year_start(year) > days) year--;
    int day = days - year_start(year);
    int leap = (year % 4 == 0 && year % 100 != 0) || year % 400 == 0;
    int month = 11;
    while (day < days_before[month] + (month > 1 ? leap : 0)) month--;
    int day_of_month = day - days_before[month] - (month > 1 ? leap : 0) + 1;

    gw_int4 fields;
    fields.x = year * 10000 + (month + 1) * 100 + day_of_month;
    fields.y = rest / 3600 * 10000 + rest / 60 % 60 * 100 + rest % 60;
    fields.z = (days + 4) % 7;
    fields.w = day + 1;
    out[i] = fields;
}
