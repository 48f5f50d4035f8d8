#ifndef GW_TEST_EITHER_WAY_H
#define GW_TEST_EITHER_WAY_H

enum { MATHS_RESULTS = 8, TABLE_VALUES = 900, MIXED_GROUP = 64 };

typedef struct big_table {
    int values[TABLE_VALUES];
} big_table;

#endif
