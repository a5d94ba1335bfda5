// A part of the machine with state of its own: a matrix unit, or an accelerator.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#include "ir/stmt.h"

namespace lw::ir {

/// It owns a target's addressed memories and settings. Their contents last for one visit: the code
/// from entering the unit to leaving it.
struct Unit {
  std::string name;
  bool per_thread = false;    ///< Each thread has its own; otherwise threads may not use it.
  bool asynchronous = false;  ///< Its accesses to ordinary memory are complete only on leaving.
  std::string available;      ///< A condition without which the original code runs, or empty.
  std::string enter;          ///< Statements, or empty; like `leave`.
  std::string leave;
  std::string attributes;  ///< If not empty, each visit is a function with these.
  std::string helper;      ///< Definitions that the above need at file scope.
};

/// A configuration register.
struct Setting {
  std::string name;
  bool clears = false;  ///< Writing it destroys what the unit's memories hold.
};

struct SettingValue {
  std::shared_ptr<const Setting> setting;
  Expr value;  ///< An index or a float, in an instruction's scalar parameters.
};

/// The unit of the first instruction or declaration in `block` that has one, or null.
const Unit* unit_in(const Block& block);

/// Whether it is an instruction that writes settings. Such an instruction does nothing else.
bool is_configuration(const Stmt& stmt);

/// `value`, which is in the call's scalar parameters, on its arguments.
Expr on_arguments(const Call& call, const Expr& value);

/// The length of the visit that starts at `position` of a block that is not inside one; 0 if none
/// does. It starts with an instruction or a declaration of the unit, and takes in the later uses
/// up to the first that threads make.
std::size_t visit_length(const Block& block, std::size_t position);

/// The position of the last statement that uses what `block[position]` declares, or `position`.
std::size_t last_use(const Block& block, std::size_t position);

/// How many registers of its memory a local takes; INT64_MAX if that is not a constant that fits.
std::int64_t registers_of(const Symbol& local);

/// The register of its buffer in which an element lies.
Expr register_number(const Load& element);

/// The first register of each local in an addressed memory, by its declaration. It is the lowest
/// that avoids the locals which are still to be used. Capacity is not checked.
std::unordered_map<StmtId, std::int64_t> place_locals(const Block& body);

/// Whether it lives in a memory that the back end hands out by address.
bool is_addressed(const Symbol& buffer);

/// Whether the parameter is a window of ordinary or plain memory. The next parameter is then its
/// row stride.
bool is_window(const Symbol& parameter);

}  // namespace lw::ir
