// The code that takes the caller's arrays to the device and back.
#pragma once

#include "backends/cuda/footprint.h"
#include "backends/statement_printer.h"

namespace lw::backends::cuda {

class Transfers {
 public:
  Transfers(Printer& printer, const Excerpt& excerpt, const std::vector<Footprint>& footprints);

  /// The conditions that copy the arrays in, and those that fetch the results. None changes an
  /// array.
  const std::vector<std::string>& uploads() const { return uploads_; }
  const std::vector<std::string>& downloads() const { return downloads_; }
  /// The device's pointer for an array that the scheduled code uses, and else the name.
  std::string on_device(const std::string& name) const;

  /// Prints what stores the results, which cannot fail.
  void print_stores() const;

 private:
  /// Declares a function that visits the elements, and gives its name.
  std::string declare_runs(const std::string& wanted, const ir::Sym& shaped, const ir::Block& runs);

  Printer& printer_;
  const Excerpt& excerpt_;
  std::map<std::string, std::string> runs_;     ///< Their names, by their code.
  std::map<std::string, std::string> mirrors_;  ///< By the names of their arrays.
  std::vector<std::string> uploads_;
  std::vector<std::string> downloads_;
  std::vector<std::string> stores_;
};

/// Defines a test that the current device can run code for this compute capability, and calls it.
std::string gpu_test(const Dialect& dialect, int capability);

}  // namespace lw::backends::cuda
