#include <gridwork/port.h>
