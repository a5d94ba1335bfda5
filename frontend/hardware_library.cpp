#include "frontend/hardware_library.h"

#include <clang/Basic/CharInfo.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <set>

#include "frontend/instruction.h"
#include "frontend/lanes.h"
#include "frontend/library_constant.h"
#include "frontend/library_summary.h"
#include "frontend/queueing.h"
#include "frontend/syntax.h"
#include "frontend/target_declaration.h"
#include "frontend/types.h"
#include "ir/admitted.h"
#include "ir/target.h"
#include "support/files.h"

namespace lw::frontend {
namespace {

/// Values of `lw::naming`.
constexpr std::int64_t kByVariable = 0;
constexpr std::int64_t kByNumber = 2;

/// The characters of an `lw::text`.
std::string text_argument(const clang::TemplateArgument& argument) {
  const auto* object = llvm::cast<clang::TemplateParamObjectDecl>(argument.getAsDecl());
  const clang::APValue& array = Constant{object->getValue(), object->getType()}["characters"].value;
  std::string text;
  for (unsigned i = 0; i < array.getArrayInitializedElts(); ++i) {
    const std::int64_t character = array.getArrayInitializedElt(i).getInt().getExtValue();
    if (character != 0) text += static_cast<char>(character);
  }
  return text;
}

bool is_immediate(clang::QualType type) {
  while (const auto* alias = type->getAs<clang::TypedefType>()) {
    if (loopwright_name(alias->getDecl()) == "immediate") return true;
    type = alias->desugar();
  }
  return false;
}

std::string placeholder(std::size_t position) { return fmt::format("{{{}}}", position); }

class LibraryReader {
 public:
  LibraryReader(const Parsed& parsed, const std::string& folder) : parsed_(parsed) {
    target_.folder = std::filesystem::absolute(folder).lexically_normal();
  }

  ir::Target read() {
    for_each_declaration(*parsed_.ast().getTranslationUnitDecl(), [&](const clang::Decl* each) {
      if (each->isTemplated() || !each->getDeclContext()->isFileContext()) return;
      if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(each)) {
        register_of(alias->getUnderlyingType(), alias);
      } else if (const auto* variable = dyn_cast<clang::VarDecl>(each)) {
        const std::string kind = loopwright_name(variable->getType()->getAsCXXRecordDecl());
        if (kind == "target") read_target(variable);
        if (kind == "gpu") read_gpu(variable);
        if (kind == "memory") read_memory(variable);
        if (kind == "unit") read_unit(variable);
        if (kind == "setting") read_setting(variable);
        if (kind == "instruction") add_instruction(variable);
        if (kind == "packing") add_packing(variable);
      }
    });
    if (target_.name.empty()) {
      fail(Problem::BadInput, "this library declares no 'lw::target'", line_of(parsed_.file(), 1));
    }
    return target_;
  }

 private:
  [[noreturn]] void reject(const clang::Decl* declaration, std::string message) const {
    fail(Problem::BadInput, std::move(message), parsed_.where(declaration));
  }

  Constant value_of(const clang::VarDecl* variable) const {
    return read_constant(parsed_, variable);
  }

  std::string string_in(const clang::VarDecl* variable, const Constant& pointer) const {
    return read_string(parsed_, variable, pointer);
  }

  void read_target(const clang::VarDecl* variable) {
    if (!target_.name.empty()) reject(variable, "a library declares only one 'lw::target'");
    const Constant target = value_of(variable);
    target_.name = variable->getNameAsString();
    target_.where = parsed_.where(variable);
    read_target_fields([&](const char* name) { return string_in(variable, target[name]); },
                       target_);
  }

  void read_gpu(const clang::VarDecl* variable) {
    if (target_.gpu) reject(variable, "a library declares only one 'lw::gpu'");
    const auto limit = [&](const char* name) {
      const int value = value_of(variable)[name].number();
      if (value < 1) reject(variable, fmt::format("'{}' must be positive", name));
      return value;
    };
    target_.gpu = {limit("capability"), limit("block_threads"), limit("block_shared_bytes"),
                   limit("threads"),    limit("blocks"),        limit("shared_bytes"),
                   limit("registers")};
  }

  ir::Team team_in(const clang::VarDecl* variable, const Constant& field) const {
    if (field.number() > static_cast<int>(ir::Team::Block))
      reject(variable, "there is no such team");
    return static_cast<ir::Team>(field.number());
  }

  void read_ownership(const clang::VarDecl* variable, ir::Memory& memory) const {
    const Constant fields = value_of(variable);
    memory.owner = team_in(variable, fields["owner"]);
    memory.is_plain = fields["plain"].number() != 0;
    memory.swizzle = fields["swizzle"].number();
    if (memory.is_plain && memory.owner != ir::Team::Thread && memory.owner != ir::Team::Block)
      reject(variable, "a plain memory belongs to a thread or to a block");
    if (memory.swizzle != 0 && !(memory.is_plain && memory.owner == ir::Team::Block &&
                                 llvm::is_contained({32, 64, 128}, memory.swizzle)))
      reject(variable, "only a block's plain memory has a swizzle, of 32, 64 or 128 bytes");
  }

  void read_memory(const clang::VarDecl* variable) {
    const std::string name = variable->getNameAsString();
    if (target_.memory(name)) reject(variable, fmt::format("'{}' is declared twice", name));
    const std::int64_t registers = value_of(variable)["registers"].value.getInt().getExtValue();
    const auto memory = std::make_shared<ir::Memory>(ir::Memory{name, static_cast<int>(registers)});
    read_ownership(variable, *memory);
    if (registers < 1 && !memory->is_plain)
      reject(variable, fmt::format("the memory '{}' has no registers", name));
    memory->is_sizeless = value_of(variable)["sizeless"].value.getInt().getBoolValue();
    memory->has_tuples = value_of(variable)["tuples"].value.getInt().getBoolValue();
    const Constant fields = value_of(variable);
    const std::int64_t naming = fields["named"].value.getInt().getExtValue();
    memory->rows = static_cast<int>(fields["rows"].value.getInt().getExtValue());
    memory->is_numbered = naming == kByNumber;
    memory->address = string_in(variable, fields["address"]);
    if (naming != kByVariable) memory->unit = unit();
    const bool has_fragments =
        memory->owner == ir::Team::Warp || memory->owner == ir::Team::WarpGroup;
    if (memory->rows < 1 || (memory->rows > 1 && !memory->unit && !has_fragments))
      reject(variable,
             "a register has one row, or more if it is named by address or number, or is a warp's "
             "or a warp group's");
    check_form(memory->address, 1, fmt::format("the address of '{}'", name),
               parsed_.where(variable));
    memories_[variable->getCanonicalDecl()] = memory;
    target_.memories.push_back(memory);
  }

  /// A library that declares none has one that needs no code.
  std::shared_ptr<const ir::Unit> unit() { return target_.unit = unit_; }

  void read_unit(const clang::VarDecl* variable) {
    if (std::exchange(declares_unit_, true))
      reject(variable, "a library declares only one 'lw::unit'");
    const Constant fields = value_of(variable);
    *unit_ = {.name = variable->getNameAsString(),
              .per_thread = fields["per_thread"].value.getInt().getBoolValue(),
              .asynchronous = fields["asynchronous"].value.getInt().getBoolValue(),
              .available = string_in(variable, fields["available"]),
              .enter = string_in(variable, fields["enter"]),
              .leave = string_in(variable, fields["leave"]),
              .attributes = string_in(variable, fields["attributes"]),
              .helper = string_in(variable, fields["helper"])};
  }

  void read_setting(const clang::VarDecl* variable) {
    settings_[variable->getCanonicalDecl()] = std::make_shared<const ir::Setting>(ir::Setting{
        variable->getNameAsString(), value_of(variable)["clears"].value.getInt().getBoolValue()});
  }

  /// An `lw::window` or an `lw::pointer`.
  ir::Symbol operand_of(const clang::ClassTemplateSpecializationDecl& type,
                        const clang::Decl* user) const {
    const clang::TemplateArgumentList& arguments = type.getTemplateArgs();
    const std::optional<ir::Type> element =
        arithmetic_type(parsed_.ast(), arguments[0].getAsType());
    if (!element) reject(user, "a window or a pointer needs an arithmetic type");
    ir::Symbol operand{.role = ir::Role::Array, .type = *element};
    operand.shape.resize(loopwright_name(&type) == "window" ? 2 : 1);
    if (arguments[1].getKind() != clang::TemplateArgument::Declaration) return operand;
    const auto found = memories_.find(arguments[1].getAsDecl()->getCanonicalDecl());
    if (found == memories_.end() || !found->second->is_plain)
      reject(user,
             "a window or a pointer lies in ordinary memory, or in a plain one of the library");
    operand.memory = found->second;
    return operand;
  }

  /// Adds the row to its memory's types the first time that it is seen.
  std::optional<ir::Symbol> register_of(clang::QualType type, const clang::Decl* user) {
    const auto* row =
        dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    const std::string kind = loopwright_name(row);
    if (kind == "window" || kind == "pointer") return operand_of(*row, user);
    const bool is_tile = kind == "tile";
    if (!is_tile && kind != "row" && kind != "fragment") return {};
    const clang::TemplateArgumentList& arguments = row->getTemplateArgs();
    const auto found = arguments[0].getKind() == clang::TemplateArgument::Declaration
                           ? memories_.find(arguments[0].getAsDecl()->getCanonicalDecl())
                           : memories_.end();
    const std::optional<ir::Type> element =
        arithmetic_type(parsed_.ast(), arguments[1].getAsType());
    const std::int64_t lanes = arguments[2].getAsIntegral().getExtValue();
    if (found == memories_.end() || !element || lanes < 1 || lanes > INT_MAX) {
      reject(user, "a row needs a memory of the library, an arithmetic type and at least one lane");
    }
    ir::Memory& memory = *found->second;
    if (is_tile != (memory.unit != nullptr))
      reject(user, "a memory of variables holds rows, and any other holds tiles");
    if (!is_tile && (kind == "fragment") != (memory.rows > 1))
      reject(
          user,
          "a warp's or a warp group's memory of several rows holds fragments, and no other does");
    const ir::RegisterType wanted{*element, static_cast<int>(lanes),
                                  is_tile ? "" : text_argument(arguments[3])};
    const ir::RegisterType* known = memory.type_for(*element);
    if (known == nullptr) {
      memory.types.push_back(wanted);
    } else if (known->lanes != wanted.lanes || known->spelling != wanted.spelling) {
      reject(user, fmt::format("the memory '{}' already holds {} in another kind of row",
                               memory.name, ir::name(*element)));
    }
    ir::Symbol symbol{.role = ir::Role::Array, .type = *element, .memory = found->second};
    if (kind != "row") symbol.shape.push_back(is_tile ? ir::Expr() : ir::Expr(memory.rows));
    symbol.shape.emplace_back(lanes);
    return symbol;
  }

  const clang::FunctionDecl& meaning_of(const clang::VarDecl* variable) const {
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(
        value_of(variable)["meaning"].value.getLValueBase().dyn_cast<const clang::ValueDecl*>());
    const clang::FunctionDecl* definition = nullptr;
    if (function == nullptr || !function->hasBody(definition) || definition->getBody() == nullptr) {
      reject(variable,
             fmt::format("'{}' needs a function with a body", variable->getNameAsString()));
    }
    return *definition;
  }

  void add_packing(const clang::VarDecl* variable) {
    const auto* type =
        cast<clang::ClassTemplateSpecializationDecl>(variable->getType()->getAsCXXRecordDecl());
    const std::optional<ir::Symbol> row =
        register_of(type->getTemplateArgs()[0].getAsType(), variable);
    if (!row || !row->shape.back())
      reject(variable, "an 'lw::packing' is for an 'lw::row' or an 'lw::tile'");
    const Constant value = value_of(variable);
    const ir::Packing packing{row->memory->name, row->type, string_in(variable, value["pack"]),
                              string_in(variable, value["unpack"]),
                              string_in(variable, value["helper"])};
    if (packing.pack.empty() || packing.unpack.empty()) {
      reject(variable, "an 'lw::packing' needs both 'pack' and 'unpack'");
    }
    for (const ir::Packing& other : target_.packings) {
      if (other.memory == packing.memory && other.element == packing.element)
        reject(variable, "this row already has an 'lw::packing'");
    }
    check_form(packing.pack, row->rank() == 2 ? 2 : 1, "'pack'", parsed_.where(variable));
    check_form(packing.unpack, 2, "'unpack'", parsed_.where(variable));
    target_.packings.push_back(packing);
  }

  void read_details(const clang::VarDecl* variable, ir::Instruction& instruction) const {
    const Constant about = value_of(variable)["about"];
    instruction.features = words(string_in(variable, about["features"]));
    instruction.cost = about["cost"].value.getFloat().convertToDouble();
    instruction.ulps = about["ulps"].value.getFloat().convertToDouble();
    if (!(instruction.cost >= 0 && instruction.ulps >= 0)) {
      reject(variable, fmt::format("'{}' has a negative cost or error bound", instruction.name));
    }
    instruction.own_rounding = about["own_rounding"].value.getInt().getBoolValue();
    instruction.team = team_in(variable, about["team"]);
    instruction.synchronizes = about["synchronizes"].number() != 0;
    instruction.helper = string_in(variable, about["helper"]);
    instruction.form = string_in(variable, about["form"]);
  }

  void find_immediates(const clang::FunctionDecl& meaning, ir::Instruction& instruction) const {
    for (unsigned i = 0; i < meaning.getNumParams(); ++i) {
      if (!is_immediate(meaning.getParamDecl(i)->getType())) continue;
      const auto values = ir::admitted_values(instruction, instruction.parameters[i], 1);
      if (!values.empty() && (values.front() < INT32_MIN || values.back() > INT32_MAX)) {
        reject(meaning.getParamDecl(i),
               fmt::format("the immediate '{}' needs a range, from 'lw::assume'",
                           instruction.parameters[i]->name));
      }
      instruction.immediates.push_back(i);
    }
  }

  void note_initial(const ir::Symbol& result, const std::string& form) {
    for (const auto& [declaration, memory] : memories_) {
      for (ir::RegisterType& row : memory->types) {
        if (memory == result.memory && row.element == result.type) row.initial = form;
      }
    }
  }

  void add_instruction(const clang::VarDecl* variable) {
    const std::string name = variable->getNameAsString();
    if (!names_.insert(name).second) reject(variable, fmt::format("'{}' is declared twice", name));
    const clang::FunctionDecl& meaning = meaning_of(variable);
    ir::Instruction instruction;
    try {
      instruction = read_instruction(
          parsed_, meaning, [&](clang::QualType type) { return register_of(type, variable); },
          settings_);
    } catch (Failure& failure) {
      failure.diagnostic.problem = Problem::BadInput;
      failure.diagnostic.notes.push_back(
          {fmt::format("in the instruction '{}'", name), parsed_.where(variable)});
      throw;
    }
    instruction.name = name;
    if (!instruction.needs.empty() || !instruction.sets.empty() ||
        llvm::any_of(instruction.parameters, [](const ir::Sym& p) { return ir::is_addressed(*p); }))
      instruction.unit = unit();
    instruction.where = parsed_.where(variable);
    read_details(variable, instruction);
    find_immediates(meaning, instruction);
    read_queueing(parsed_, variable, instruction);
    if (instruction.form.empty()) {
      std::vector<std::string> arguments;
      for (std::size_t i = 0; i < meaning.getNumParams(); ++i) arguments.push_back(placeholder(i));
      instruction.form = fmt::format("{}({})", name, llvm::join(arguments, ", "));
    }
    if (meaning.getNumParams() == 0 && instruction.returns && instruction.helper.empty())
      note_initial(*instruction.parameters.back(), instruction.form);
    check_form(instruction.form, meaning.getNumParams() + (instruction.prepare.empty() ? 0 : 1),
               fmt::format("the form of '{}'", name), instruction.where);
    check_lanes(instruction);
    target_.instructions.push_back(std::make_shared<const ir::Instruction>(std::move(instruction)));
  }

  const Parsed& parsed_;
  ir::Target target_;
  std::set<std::string> names_;  ///< Of the instructions.
  std::map<const clang::Decl*, std::shared_ptr<ir::Memory>> memories_;
  Settings settings_;
  std::shared_ptr<ir::Unit> unit_ = std::make_shared<ir::Unit>(ir::Unit{.name = "unit"});
  bool declares_unit_ = false;
};

ir::Target read_variant(const std::string& folder, const std::string& include_folder,
                        const Variant& variant, std::vector<SourceFile>* files) {
  std::vector<std::string> flags = {"-xc++", "-std=c++20", "-I" + include_folder};
  for (const std::string& extra : variant.extras) {
    // Any other is reported once the library's own are known.
    if (clang::isValidAsciiIdentifier("_" + extra)) flags.push_back("-DLW_EXTRA_" + extra);
  }
  if (variant.vector_bits != 0) {
    flags.push_back(fmt::format("-DLW_VECTOR_BITS={}", variant.vector_bits));
  }
  const Parsed parsed(read_file(folder + "/library.h"), flags);
  const clang::SourceManager& sources = parsed.sources();
  for (auto file = sources.fileinfo_begin(); files != nullptr && file != sources.fileinfo_end();
       ++file) {
    // The tool's own stand-ins for headers are in no folder.
    if (const auto text = file->second->getBufferDataIfLoaded();
        text && llvm::sys::fs::exists(file->first.getName()))
      files->push_back({file->first.getName().str(), text->str()});
  }
  return LibraryReader(parsed, folder).read();
}

void require_length(int bits, const std::vector<int>& lengths) {
  if (bits == 0 || llvm::is_contained(lengths, bits)) return;
  fail(Problem::BadInput, lengths.empty() ? "this target has one vector length, so it takes no '@'"
                                          : fmt::format("this target has no length {}; it has {}",
                                                        bits, fmt::join(lengths, ", ")));
}

}  // namespace

ir::Target read_hardware_library(const std::string& folder, const std::string& include_folder,
                                 const Variant& variant, std::vector<SourceFile>* files) {
  // The library needs its length in order to compile.
  Variant chosen = variant;
  const LibrarySummary summary = summarize_library(folder);
  if (!summary.lengths.empty()) {
    require_length(variant.vector_bits, summary.lengths);
    if (chosen.vector_bits == 0) chosen.vector_bits = summary.lengths.front();
  }
  const bool wants_all = llvm::is_contained(chosen.extras, "all");
  if (wants_all) llvm::append_range(chosen.extras, summary.extras);
  ir::Target target = read_variant(folder, include_folder, chosen, files);
  require_length(chosen.vector_bits, target.lengths);
  for (const std::string& extra : chosen.extras) {
    if (extra == "all" || llvm::is_contained(target.extras, extra)) continue;
    fail(Problem::BadInput,
         fmt::format("the target '{}' has no extra '{}'; it has {}", target.name, extra,
                     target.extras.empty() ? "none" : llvm::join(target.extras, ", ")));
  }
  if (chosen.vector_bits == 0 && !target.lengths.empty()) {
    fail(Problem::BadInput, "'lengths' must be a string literal in library.h itself", target.where);
  }
  if (wants_all && target.extras != summary.extras) {
    chosen.extras = target.extras;
    target = read_variant(folder, include_folder, chosen, files);
  }
  target.vector_bits = chosen.vector_bits;
  for (const std::string& extra : target.extras) {
    if (llvm::is_contained(chosen.extras, extra)) target.chosen_extras.push_back(extra);
  }
  return target;
}

}  // namespace lw::frontend
