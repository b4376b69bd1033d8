// The job page as one file.
#pragma once

#include "client/options/command.h"
#include "client/session/master_link.h"

namespace faro {

Option ReportFileOption();

// Does nothing unless it was given a path. Everything here throws Error.
class ReportFile {
 public:
  // Refuses at once a path that cannot be written, that is in or at the job's `output`, or that
  // holds anything but an earlier report. "-" is stdout.
  ReportFile(const std::string& option, const std::optional<std::string>& path,
             const std::string& output);

  // For --report.
  ReportFile(const Arguments& arguments, const std::string& output);

  bool Wanted() const { return path_.has_value(); }

  // Gets the job's timeline, which has to be done before a private cluster ends.
  void Collect(Channel& master, const proto::JobStatus& status);
  void SetTimeline(std::string encoded) { timeline_ = std::move(encoded); }

  // For a command that failed before it could write its report. It writes nothing to a path that
  // the constructor refuses.
  static void WriteFailure(const Arguments& arguments, const proto::JobStatus& failure) noexcept;

  // `trace` is the JSON of `faro explain`, if there is any.
  void Write(const proto::JobStatus& status, std::string_view trace = "null") const;
  void WriteView(const proto::JobView& view, std::string_view trace = "null") const;

 private:
  std::optional<std::string> path_;
  std::string timeline_;
};

}  // namespace faro
