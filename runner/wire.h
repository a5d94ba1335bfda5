// The streams between Loopwright and its test programs: 64-bit words and raw bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace lw::runner {

/// A program's replies start with this, since a launcher may print something of its own first.
inline constexpr std::string_view kGreeting = "\x7FLoopwr\n";

inline void put(std::string& out, std::int64_t word) {
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

/// Reads replies that may stop anywhere; past their end it gives zeros.
class ReplyReader {
 public:
  /// Skips to the end of the greeting, and has run out if there is none.
  explicit ReplyReader(std::string_view bytes) : rest_(bytes) {
    take(rest_.find(kGreeting));
    take(kGreeting.size());
  }

  bool ran_out() const { return ran_out_; }

  std::string_view take(std::size_t count) {
    ran_out_ = ran_out_ || count > rest_.size();
    if (ran_out_) return {};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::int64_t word() {
    std::int64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    if (!ran_out_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace lw::runner
