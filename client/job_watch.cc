#include "client/job_watch.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <array>

#include "client/progress.h"
#include "common/errors/error.h"
#include "proto/cluster.pb.h"

namespace faro {

Interrupts::Interrupts(std::initializer_list<int> signals) {
  sigset_t held;
  ::sigemptyset(&held);
  for (const int signal : signals) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    const bool under_nohup = signal == SIGHUP && action.sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaddset(&held, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &held, &before_);
  signals_ = Fd(::signalfd(-1, &held, SFD_CLOEXEC));
}

Interrupts::~Interrupts() {
  if (taken_ != 0) {
    std::ignore = std::signal(taken_, SIG_DFL);
    std::ignore = std::raise(taken_);
  }
  Release();
}

void Interrupts::Release() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

bool Interrupts::Poll(int fd, int timeout_ms) {
  std::array<pollfd, 2> waits{{{signals_.Get(), POLLIN, 0}, {fd, POLLIN, 0}}};
  TEMP_FAILURE_RETRY(::poll(waits.data(), waits.size(), timeout_ms));
  signalfd_siginfo signal{};
  if (waits[0].revents == 0 || ::read(signals_.Get(), &signal, sizeof signal) <= 0) return false;
  // A second one ends the process at once, in case the cluster does not answer.
  taken_ = static_cast<int>(signal.ssi_signo);
  Release();
  return true;
}

proto::Request SubmitRequest(const proto::JobSpec& spec, const ReportStyle& style) {
  proto::Request request;
  *request.mutable_submit()->mutable_spec() = spec;
  request.mutable_submit()->set_with_log(style.verbose);
  return request;
}

proto::Request WatchRequest(JobId job, const ReportStyle& style) {
  proto::Request request;
  request.mutable_watch()->set_job(job);
  request.mutable_watch()->set_with_log(style.verbose);
  return request;
}

proto::JobStatus Follow(Channel& master, const proto::Request& request, const ReportStyle& style,
                        Interrupts& interrupts, const OnProgress& on_progress) {
  master.Send(request);
  ProgressDisplay display(style);
  for (;;) {
    if (interrupts.Await(master.Descriptor())) {
      proto::Request kill;
      kill.set_kill(0);
      master.Send(kill);
      continue;
    }
    const proto::Reply reply = ReceiveReply(master);
    if (reply.has_log()) display.Note(reply.log());
    if (reply.has_printed()) display.Show(reply.printed());
    if (!reply.has_status()) continue;
    const proto::JobStatus& status = reply.status();
    display.ShowNews(status);
    if (status.state() != proto::JobStatus::RUNNING) return status;
    display.Show(status);
    if (on_progress) on_progress(status);
  }
}

}  // namespace faro
