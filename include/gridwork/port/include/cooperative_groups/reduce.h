#include <gridwork/port/groups.h>
