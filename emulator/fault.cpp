#include "emulator/fault.h"

#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "emulator/block.h"

namespace lw::emulator {

std::string formatted(const char* format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

std::string source_line(Site site) {
  const std::string command = formatted("addr2line -i -e /proc/%d/exe %x 2>/dev/null",
                                        static_cast<int>(::getpid()), site - 1);
  std::vector<std::string> places;
  if (FILE* pipe = ::popen(command.c_str(), "r")) {
    for (char line[4096]; std::fgets(line, sizeof line, pipe) != nullptr;) {
      std::string place = line;
      if (place.starts_with("??") || place.find("emulator/include/") != std::string::npos) continue;
      place = place.substr(0, std::min(place.find(" (discr"), place.find('\n')));
      places.push_back(place.substr(place.rfind('/') + 1));
    }
    ::pclose(pipe);
  }
  if (places.empty()) return formatted("code 0x%x", site);
  return places.size() == 1 ? places.back() : places.back() + " (through " + places.front() + ")";
}

void report(const std::string& what, const std::vector<std::string>& details) {
  std::fflush(nullptr);
  std::fprintf(stderr, "EMULATION ERROR: %s\n", what.c_str());
  for (const std::string& line : details) std::fprintf(stderr, "  %s\n", line.c_str());
  ::_exit(1);
}

void fault(const std::string& what, Site site) {
  const std::string who = running != nullptr ? running->name() : "the host";
  report(what, {"in " + who + " at " + source_line(site)});
}

}  // namespace lw::emulator
