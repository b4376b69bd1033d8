// Cuts a C++ compiler's output down to what the author of a job needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace faro {

struct CompilerComplaint {
  std::string message;  // The first error, without its template arguments.
  std::string file;     // Where in the author's own code it arose, if that is known.
  uint64_t line = 0;
};

// Files under `library_folder` or /usr are not the author's.
CompilerComplaint FirstComplaint(std::string_view output, std::string_view library_folder);

}  // namespace faro
