#include <gridwork/library.h>
