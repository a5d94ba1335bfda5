#include "frontend/lessons.h"

#include "frontend/objects.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

bool is_at_or_under(const Object& object, const std::string& key) {
  return object.key == key || object.key.starts_with(key + "/");
}

class Examiner {
 public:
  Examiner(const Reading& reading, const ir::Kernel& kernel) : reading_(reading), kernel_(kernel) {
    for (const ir::Sym& buffer : ir::written_buffers(kernel.body)) {
      if (buffer->role == ir::Role::Array) written_.push_back(buffer);
    }
    for (const ir::Sym& parameter : kernel.parameters) {
      const Object* array = object_of(reading, parameter);
      if (array != nullptr && ir::mentions(kernel.body, parameter)) used_.push_back(array);
      if (!parameter->access || parameter->role != ir::Role::Parameter) continue;
      for (const ir::Sym& cell : parameter->access->cells) cells_.insert(object_of(reading, cell));
    }
  }

  void learn(std::set<std::string>& lessons) const {
    for (const Object* cell : cells_) {
      // A size must be a parameter to be of use, so it is guarded. Any other is read in place.
      if (is_written(*cell) || (ir::is_float(cell->symbol.type) && may_change(*cell)))
        lessons.insert("changes " + cell->key);
    }
    for (const Copy& copy : reading_.objects->copies) {
      if (llvm::any_of(used_, [&](const Object* part) {
            return is_at_or_under(*part, copy.source->key) &&
                   part->access.cells.size() == copy.source->access.cells.size() &&
                   may_change(*part);
          })) {
        lessons.insert(copy.lesson);
      }
    }
  }

  void check() const {
    for (const Object* object : used_) {
      if (object->is_const && is_written(*object)) {
        reading_.parsed.refuse(
            object->symbol.where,
            fmt::format("a store to '{}', which new code could only name as const",
                        object->symbol.name));
      }
    }
    for (const auto& [key, view] : reading_.objects->by_key) {
      if (view->viewed && !view->underlying) check_view(*view);
    }
  }

 private:
  bool is_written(const Object& object) const {
    return llvm::is_contained(written_, symbol_of(reading_, object));
  }

  bool may_change(const Object& object) const {
    return is_written(object) || llvm::any_of(written_, [&](const ir::Sym& array) {
             return kernel_.may_overlap(array, symbol_of(reading_, object));
           });
  }

  /// Whether `other`, or what it is a view of, is `base` under other subscripts, as `r[0].a` may be
  /// `r[k].a`.
  bool may_be_twin(const Object& other, const Object& base) const {
    const auto home = reading_.objects->by_key.find(other.access.home);
    const bool is_view = home != reading_.objects->by_key.end() && home->second->viewed;
    const ir::Symbol& origin = is_view ? *home->second->viewed : other.symbol;
    return origin.access && base.symbol.access && origin.access->home == base.access.home &&
           ir::paths_may_meet(origin, base.symbol).value_or(true);
  }

  /// Two views of one array are two symbols, which the proofs would take to be apart.
  void check_view(const Object& view) const {
    const Object& base = *object_of(reading_, view.viewed);
    std::vector<const Object*> all = used_;
    llvm::append_range(all, cells_);
    for (const Object* inner : all) {
      if (!is_at_or_under(*inner, view.key)) continue;
      for (const Object* other : all) {
        if ((is_at_or_under(*other, base.key) || may_be_twin(*other, base)) &&
            !is_at_or_under(*other, view.key) && (is_written(*inner) || is_written(*other))) {
          reading_.parsed.refuse(
              view.symbol.where,
              fmt::format("'{}', which is written and is used as two types", base.symbol.name));
        }
      }
    }
  }

  const Reading& reading_;
  const ir::Kernel& kernel_;
  std::vector<ir::Sym> written_;
  std::vector<const Object*> used_;
  std::set<const Object*> cells_;
};

}  // namespace

bool is_settled(const Reading& reading, const ir::Kernel& kernel, std::set<std::string>& lessons) {
  const std::size_t known = lessons.size();
  const Examiner examiner(reading, kernel);
  lessons.insert(reading.lessons.begin(), reading.lessons.end());
  examiner.learn(lessons);
  if (lessons.size() > known) return false;
  examiner.check();
  return true;
}

}  // namespace lw::frontend
