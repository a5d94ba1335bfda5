// The C library's `assert`.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The asserts that only declarations come before, and that test nothing which those declare.
std::vector<const clang::Stmt*> entry_asserts(const Parsed& parsed,
                                              const clang::CompoundStmt& body);

/// What those say of the scalar parameters, with or without NDEBUG.
std::vector<ir::Fact> asserted_facts(Reading& reading);

/// Reads the statement if it is an assert, and says whether it is. One that is active and is no
/// entry assert becomes an obligation, so that the original code runs wherever it could fire.
bool read_assert(Reading& reading, const clang::Stmt* statement, ir::Block& block);

}  // namespace lw::frontend
