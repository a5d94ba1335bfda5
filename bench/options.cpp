#include "options.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  if (parts.empty()) throw std::invalid_argument("an option's value is empty");
  return parts;
}

template <typename Number>
Number parse_positive(const std::string& text, Number limit) {
  Number value{};
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || !(value > 0 && value <= limit)) {
    std::ostringstream message;
    message << "'" << text << "' is not a number above 0 and at most " << limit;
    throw std::invalid_argument(message.str());
  }
  return value;
}

Shape parse_shape(const std::string& text) {
  // Keeps every sum of the test data exact in float.
  constexpr int kMaxExtent = 1 << 20;
  std::vector<int> extents;
  for (const auto& part : split(text, 'x')) extents.push_back(parse_positive(part, kMaxExtent));
  if (extents.size() == 1) extents.assign(3, int{extents[0]});
  if (extents.size() != 3) throw std::invalid_argument("shape '" + text + "' is not N or MxNxK");

  const std::int64_t m = extents[0], n = extents[1], k = extents[2];
  if (std::max({m * k, k * n, m * n}) > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("shape '" + text + "' overflows the kernel's int subscripts");
  }
  return {extents[0], extents[1], extents[2]};
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  if (arguments.size() != 6) throw std::invalid_argument("start the driver through bench/run");
  Options options;
  options.module_folder = arguments[0];
  options.contenders = split(arguments[1], ',');
  for (const auto& shape : split(arguments[2], ',')) options.shapes.push_back(parse_shape(shape));
  for (const auto& count : split(arguments[3], ',')) {
    options.thread_counts.push_back(parse_positive(count, 4096));
  }
  options.seconds = parse_positive(arguments[4], 3600.0);
  options.quantile = parse_positive(arguments[5], 1.0);
  return options;
}

}  // namespace bench
