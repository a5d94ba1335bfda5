// Reading a function template for all values of its integer parameters.
//
// The file is parsed again with each such parameter turned into a constant of unknown value. Any
// use that needs the value at compile time, such as in a type, is then an error.
#pragma once

#include <string>
#include <vector>

#include "frontend/lookup.h"
#include "frontend/tokens.h"

namespace lw::frontend {

/// Those of a function template's parameters that a name gives as `_`, or leaves out.
class GenericConstants {
 public:
  GenericConstants(const Parsed& parsed, const clang::FunctionDecl& generic,
                   const std::string& name);

  bool empty() const { return open_.empty(); }
  /// The name of an instance, with some value for each.
  const std::string& instance() const { return instance_; }
  /// An instance's name with `_` for each.
  std::string reopened(const std::string& name) const;

  /// Changes the file's text, and no offset in it. It then needs the flags that are returned.
  std::vector<std::string> disguise(std::span<const Token> tokens, std::string& text) const;

 private:
  void check_name(const clang::NamedDecl* parameter) const;

  const Parsed& parsed_;
  const clang::FunctionDecl& generic_;
  std::vector<const clang::NonTypeTemplateParmDecl*> open_;
  std::string instance_;
};

}  // namespace lw::frontend
