// Output to stdout, or to another device. A job can only commit a file, so it writes one first.
#pragma once

#include "client/session/workspace.h"

namespace faro {

// Such as -, /dev/null or a FIFO, which cannot be replaced as a file is.
bool IsDevice(const std::string& path);

// It does nothing for any other output. Everything here throws Error.
class DeviceOutput {
 public:
  // Refuses what cannot go to a device.
  DeviceOutput(const proto::JobSpec& spec, const ReportStyle& style);

  bool IsWanted() const { return !device_.empty(); }

  // Has the job write one file in the workspace.
  void Redirect(Workspace& workspace, proto::JobSpec& spec) const;

  // Opens that file, so that the workspace can go, and words the status as the user knows things.
  void Collect(proto::JobStatus& status);

  // It is no error if the reader leaves early.
  void Send() const;

 private:
  std::string device_;
  std::optional<File> file_;
};

}  // namespace faro
