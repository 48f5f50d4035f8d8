/* What the host itself gets wrong, and faults that no hook foresaw. */
#ifndef GW_CHECK_HOST_H
#define GW_CHECK_HOST_H

/* Once, before the first allocation. */
void gw_check_watch_host(void);
void gw_check_note_refusal(void);

#endif
