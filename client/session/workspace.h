// Where a command keeps files of its own while its job runs.
#pragma once

#include "client/session/job_watch.h"
#include "master/scratch_folder.h"

namespace faro {

// Ctrl-C is held back while this exists, so that the folder is removed. Whatever can take long
// calls one of the two checks, which throw Error once the user has asked to stop.
class Workspace {
 public:
  explicit Workspace(fs::path scratch_root,
                     std::initializer_list<int> signals = {SIGINT, SIGTERM, SIGHUP})
      : interrupts_(signals), root_(std::move(scratch_root)) {}

  // Made when it is first needed.
  const fs::path& Folder() { return (folder_ ? *folder_ : folder_.emplace(root_)).Path(); }
  Interrupts& Signals() { return interrupts_; }

  // Removes the folder. With nothing left to clear up, Ctrl-C and a slow reader need no more care.
  void Close() {
    folder_.reset();
    interrupts_.Release();
  }

  void AwaitInput(int fd) { StopIf(interrupts_.Await(fd)); }
  void StopIfInterrupted() { StopIf(interrupts_.Pending()); }

 private:
  static void StopIf(bool interrupted) {
    if (interrupted) throw FatalError("interrupted");
  }

  Interrupts interrupts_;
  fs::path root_;
  std::optional<ScratchFolder> folder_;
};

}  // namespace faro
