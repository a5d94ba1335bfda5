// The intrinsics of this width, under their own names and with their own signatures.

#include "conversions.h"
#include "floats.h"
#include "integers.h"
#include "shuffles.h"

#if LW_BITS == 128
#include "only128.h"
#elif LW_BITS == 256
#include "only256.h"
#endif

#ifdef LW_EXTRA_reading
#include "../reading_meanings.h"
#include "reading.h"
#endif
