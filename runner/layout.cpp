#include "runner/layout.h"

#include <algorithm>
#include <cstring>

#include "ir/traverse.h"

namespace lw::runner {

Request lay_out(const ir::Kernel& kernel, const Arguments& arguments,
                const std::vector<Contents>& contents, const std::vector<Extent>& extents,
                const std::optional<Overlap>& overlap) {
  const std::vector<ir::Sym> written = ir::written_buffers(kernel.body);
  Request request;
  std::optional<std::size_t> shared_region;
  for (std::size_t p = 0; p < arguments.size(); ++p) {
    const ir::Sym& parameter = kernel.parameters[p];
    if (parameter->role != ir::Role::Array) {
      request.arguments.push_back(
          {.value = to_bits(as_scalar(arguments[p], parameter->type), parameter->type)});
      continue;
    }
    const bool shares = overlap && (p == overlap->first || p == overlap->second);
    const std::size_t number = shares && shared_region ? *shared_region : request.regions.size();
    if (number == request.regions.size()) request.regions.emplace_back();
    if (shares) shared_region = number;

    const std::int64_t width = ir::bytes(parameter->type);
    const std::int64_t start = shares && p == overlap->second ? overlap->distance : 0;
    const std::int64_t end = start + extents[p].size() * width;
    Region& region = request.regions[number];
    region.writable = region.writable || std::ranges::count(written, parameter) != 0;
    region.bytes.resize(std::max(std::ssize(region.bytes), end));
    for (std::int64_t k = 0; k < extents[p].size(); ++k) {
      const std::int64_t bits = to_bits(contents[p].at(extents[p].first + k), parameter->type);
      std::memcpy(&region.bytes[start + k * width], &bits, width);
    }
    request.arguments.push_back(
        {static_cast<std::int64_t>(number), start - extents[p].first * width});
  }
  return request;
}

}  // namespace lw::runner
