// Follows a job on a master to its end.
#pragma once

#include <csignal>
#include <functional>

#include "client/master_link.h"
#include "client/page/report_file.h"
#include "client/report.h"

namespace faro {

// While this exists, the given signals are held back until they are taken.
class Interrupts {
 public:
  explicit Interrupts(std::initializer_list<int> signals);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  // If it took one, the process now ends by that signal, so that a shell's loop ends too.
  ~Interrupts();

  // From now on, one ends the process at once.
  void Release();

  // Waits until `fd` can be read, or a signal comes. Returns true for a signal.
  bool Await(int fd) { return Poll(fd, -1); }

  // Takes a signal if one has come.
  bool Pending() { return Poll(-1, 0); }

 private:
  bool Poll(int fd, int timeout_ms);

  sigset_t before_{};
  Fd signals_;
  int taken_ = 0;
};

using OnProgress = std::function<void(const proto::JobStatus&)>;

proto::Request SubmitRequest(const proto::JobSpec& spec, const ReportStyle& style);
proto::Request WatchRequest(JobId job, const ReportStyle& style);

// Sends either request, shows the job's progress, and returns its last status. An interrupt kills a
// job that this request submitted. Throws Error if the request is refused, or the master dies.
proto::JobStatus Follow(Channel& master, const proto::Request& request, const ReportStyle& style,
                        Interrupts& interrupts, const OnProgress& on_progress = {});

}  // namespace faro
