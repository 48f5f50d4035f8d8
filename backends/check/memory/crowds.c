#include "crowds.h"

#include "faults.h"

/* One access may have to look through a whole crowd. */
enum { BUCKETS = 1 << 15, MAX_CROWD_SIZE = MAX_ITEMS };

/* Links are indices plus one, so that zero ends a list. */
typedef struct crowd {
    const cell *home;
    uint32_t next_in_bucket, first_member;
    uint32_t size;
    unsigned kinds; /* as bits */
} crowd;

static uint32_t buckets[BUCKETS];
static crowd crowds[MAX_CROWD_MEMBERS];
static uint32_t crowd_count;
static record members[MAX_CROWD_MEMBERS];
static uint32_t next_member[MAX_CROWD_MEMBERS];
uint32_t gw_check_crowd_members;

static uint32_t *bucket_of(const cell *home)
{
    return &buckets[(uintptr_t)home / sizeof *home % BUCKETS];
}

static crowd *crowd_of(const cell *home)
{
    uint32_t link = *bucket_of(home);
    while (link && crowds[link - 1].home != home) link = crowds[link - 1].next_in_bucket;
    return link ? &crowds[link - 1] : NULL;
}

bool gw_check_join_crowd(const cell *home, record access)
{
    crowd *own = crowd_of(home);
    if (!own) {
        own = &crowds[crowd_count++];
        *own = (crowd){.home = home, .next_in_bucket = *bucket_of(home)};
        *bucket_of(home) = crowd_count;
    }
    if (own->size == MAX_CROWD_SIZE) return false;
    if (own->size > 0 && members[own->first_member - 1] == access) return true;
    members[gw_check_crowd_members] = access;
    next_member[gw_check_crowd_members] = own->first_member;
    own->first_member = ++gw_check_crowd_members;
    own->size++;
    own->kinds |= 1U << kind_of(access);
    return true;
}

bool gw_check_meet_crowd(const cell *home, const region *memory, size_t offset, record access, stamp floor)
{
    crowd *const own = crowd_of(home);
    if (!own) return false;
    const unsigned rivals = rivals_of(kind_of(access));
    if (!(own->kinds & rivals)) return own->size > 0;

    own->kinds = 0;
    for (uint32_t *link = &own->first_member; *link;) {
        const record member = members[*link - 1];
        const bool races = rivals >> kind_of(member) & 1 && !precedes(member, floor);
        if (races) gw_check_report_race(memory, offset, member, access);
        if (races || member < floor || kind_of(access) == PLAIN_WRITE) {
            *link = next_member[*link - 1];
            own->size--;
        } else {
            own->kinds |= 1U << kind_of(member);
            link = &next_member[*link - 1];
        }
    }
    return own->size > 0;
}

void gw_check_forget_crowds(void)
{
    while (crowd_count > 0) *bucket_of(crowds[--crowd_count].home) = 0;
    gw_check_crowd_members = 0;
}
