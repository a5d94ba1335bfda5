// A schedule as a reader follows it: scenes, each made of the steps that one line of the script
// took.
#pragma once

#include "cli/explain/pictures.h"
#include "cli/listing.h"
#include "cli/options.h"
#include "engine/journal.h"

namespace lw::cli {

struct Story {
  /// A listing of the loops, as places in `lines`.
  using Code = std::vector<int>;

  /// From one listing to the next. Lines that differ only in their indentation count as kept.
  struct Change {
    std::size_t at = 0;  ///< The lines before it stay, and so do those after its marks.
    std::string marks;   ///< ' ' for each line that is kept, '-' if removed, '+' if added.
    Code lines;          ///< The new text of those that are kept or added.
  };

  struct Step {
    std::string primitive;
    std::string call;  ///< As a trace has it.
    Change change;
    std::vector<checker::RuledOut> ruled_out;
    std::size_t questions = 0;
  };

  struct Scene {
    /// The lines of the user's code that led to it, the script's own first.
    std::vector<SourceRange> where;
    std::vector<Step> steps;
    Change change;  ///< By all its steps; for the first scene, from nothing.
    std::vector<checker::RuledOut> ruled_out;
    Listing facts;  ///< All that hold after it; there is no body.
    /// Null if it left the loops alone, or if the chapter has too many scenes to draw each.
    std::shared_ptr<const Pictures> pictures;
    Sizes sizes;  ///< Of the pictures.
  };

  struct Chapter {
    std::string kernel;
    std::string target;
    std::vector<std::int64_t> caches;          ///< In bytes, nearest first.
    std::vector<Scene> scenes;                 ///< The first is the source, and has no steps.
    std::vector<checker::RuledOut> ruled_out;  ///< By the proof of the whole result.
  };

  Story(const engine::Journal& journal, const Options& options);

  std::vector<std::string> lines;
  std::vector<Chapter> chapters;
};

/// The entries of the comments that mark the regions of an output, such as "guarded: n >= 0".
std::vector<std::string> region_entries(std::string_view output);

}  // namespace lw::cli
