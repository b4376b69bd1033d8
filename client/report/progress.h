// Shows a running job on stderr: one live line on a terminal, and plain lines in a pipe.
#pragma once

#include <string>

#include "client/report/report.h"

namespace faro {

// It is 100 only once every task is done.
int Percent(const proto::PhaseProgress& phase);

// "map 100% (8/8)  reduce 45% (0/2)", after "step 2/3" in a job of several.
std::string DescribeProgress(const proto::JobStatus& status);

class ProgressDisplay {
 public:
  explicit ProgressDisplay(const ReportStyle& style);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { Erase(); }

  void Show(const proto::JobStatus& status);
  void Show(const proto::Printed& printed);

  // Prints what was detected in the input and what chaos drew, when each is new.
  void ShowNews(const proto::JobStatus& status);

  // Prints text that stays, above the live line.
  void Note(std::string_view text);

 private:
  void Erase();

  ReportStyle style_;
  bool live_;
  int notes_shown_ = 0;
  std::string chaos_shown_;
  std::string shown_;
  uint64_t shown_at_ms_ = 0;
};

}  // namespace faro
