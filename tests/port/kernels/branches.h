#ifndef GW_TEST_BRANCHES_H
#define GW_TEST_BRANCHES_H

#define COUNTS 8

#endif
