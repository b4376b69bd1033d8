// What `faro check` has found.
#pragma once

#include <algorithm>

#include "common/protocol/reporting.h"

namespace faro {

// The first record in which two outputs differ. One that has ended there has none.
struct Difference {
  std::string where;
  std::optional<std::string> expected;
  std::optional<std::string> found;
};

struct Verdict {
  struct Run {
    std::string name;
    std::string flags;  // With these, `faro run` repeats it.
    std::optional<proto::Problem> problem;
    std::optional<Difference> difference;
    std::string usual_cause;  // Of a difference. It may be empty.
  };

  bool Passed() const {
    return std::ranges::none_of(runs,
                                [](const Run& run) { return run.problem || run.difference; }) &&
           std::ranges::none_of(warnings, BreaksContract);
  }

  std::vector<Run> runs;
  Warnings warnings;  // The first of each kind.
};

std::string AsJson(const Verdict& verdict);

}  // namespace faro
