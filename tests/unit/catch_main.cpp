// Catch2 2 is a header whose implementation must be compiled once. Catch2 3 ships it as a library.
#define CATCH_CONFIG_MAIN
#include "tests/unit/catch.h"
