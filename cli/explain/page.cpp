#include "cli/diff.h"
#include "cli/explain/page_text.h"
#include "cli/explain/telling.h"
#include "rewrites/registry.h"

namespace lw::cli {

std::string as_page(const Story& story, const SourceFile& source, const std::string& output) {
  Json data = as_json(story, output);
  data["source"] = {{"file", source.path}, {"text", source.text}};
  data["output"] = {{"text", output},
                    {"marks", diff_marks(split_lines(source.text), split_lines(output))}};
  for (const rewrites::Primitive& primitive : rewrites::primitives())
    data["summaries"][primitive.name] = primitive.summary;

  // Without a '<', nothing in the user's text can end the element or open a comment.
  std::string escaped;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      escaped += "\\u003c";
    } else {
      escaped += c;
    }
  }
  constexpr std::string_view kHole = "{{story}}";
  std::string page(page_text());
  return page.replace(page.rfind(kHole), kHole.size(), escaped);
}

}  // namespace lw::cli
