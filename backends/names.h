// Spellings for symbols, chosen so that none captures or shadows another name.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "backends/region.h"
#include "backends/tokens.h"

namespace lw::backends {

class Names {
 public:
  Names(const ir::Kernel& kernel, const Region& region);

  /// Names declared while it lives are free again afterwards.
  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), outer_(names.live_.size()) {}
    ~Scope() { names_.live_.resize(outer_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Names& names_;
    std::size_t outer_;
  };

  /// The symbol's own name if it is free here, or else that name with a number.
  std::string declare(const ir::Sym& symbol);
  /// A name like `wanted` for a variable of the back end's own. The fallback does not use it.
  std::string invent(const std::string& wanted);
  /// Names the constant that takes the place of a path from here on.
  std::string stand_in_for(const ir::Sym& path);
  /// What is declared outside the region keeps its name, or its path.
  const std::string& of(const ir::Sym& symbol) const;

  void respell(const ir::Sym& symbol, std::string text) {
    spellings_[symbol.get()] = std::move(text);
  }
  /// Those that have been declared, and whose scopes have not ended.
  const std::vector<std::string>& live() const { return live_; }
  void reserve(const Words& names) { reserved_.insert(names.begin(), names.end()); }

  /// The names that the function declares around the region.
  const Words& surrounding() const { return surrounding_; }

 private:
  bool is_free(const std::string& name) const;
  std::string take(const std::string& wanted, bool may_repeat_source);

  Words surrounding_;
  Words reserved_;
  Words spoken_for_;  ///< By the function's text or by some symbol.
  std::vector<std::string> live_;
  /// The source's own names for cast paths, which the IR has folded away.
  std::unordered_map<const ir::Symbol*, std::string> own_names_;
  std::unordered_map<const ir::Symbol*, std::string> spellings_;
};

/// `base` with a number after it: "i2", or "x0_2".
std::string numbered(const std::string& base, int number);

}  // namespace lw::backends
