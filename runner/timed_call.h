#pragma once

#include "runner/bench.h"
#include "runner/calls.h"
#include "runner/scope.h"

namespace lw::runner {

struct TimedCall {
  Arguments arguments;
  Request request;
};

/// What `bench` would pass to the subject's first kernel. It fails as that would.
TimedCall timed_call(const Subject& subject, const GivenSizes& given);

}  // namespace lw::runner
