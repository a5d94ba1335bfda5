#include "unit.h"

#define BIAS 1
