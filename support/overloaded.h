#pragma once

namespace lw {

/// Joins lambdas into one visitor, so that `std::visit` checks that every alternative is handled.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace lw
