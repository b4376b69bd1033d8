#include "common/processes/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <mutex>
#include <set>
#include <sstream>

#include "common/errors/error.h"
#include "common/processes/launcher.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  siginfo_t any{};
  if (::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return children;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator("/proc", error)) {
    pid_t pid = 0;
    std::istringstream(entry.path().filename()) >> pid;
    // Asking to wait succeeds for our own children, and for no other process.
    if (pid > 0 &&
        ::waitid(P_PID, static_cast<id_t>(pid), &any, WEXITED | WNOHANG | WNOWAIT) == 0) {
      children.push_back(pid);
    }
  }
  return children;
}

}  // namespace

std::optional<int> ExitStatus::Signal() const {
  return WIFSIGNALED(raw) ? std::optional(WTERMSIG(raw)) : std::nullopt;
}

std::optional<int> ExitStatus::Code() const {
  return WIFEXITED(raw) ? std::optional(WEXITSTATUS(raw)) : std::nullopt;
}

std::string ExitStatus::Describe() const {
  const auto signal = Signal();
  if (!signal) return "exited with status " + std::to_string(WEXITSTATUS(raw));
  if (::sigabbrev_np(*signal) == nullptr) return "was killed by signal " + std::to_string(*signal);
  return std::string("was killed by SIG") + ::sigabbrev_np(*signal) + " (" +
         ::sigdescr_np(*signal) + ")";
}

namespace {

// The children that a Child stands for, on any thread. The rest are orphans.
struct Owned {
  std::mutex mutex;
  std::multiset<pid_t> pids;
  bool adopts = false;
};

Owned& OwnedChildren() {
  static auto* const kOwned = new Owned();  // A Child may outlive the other statics.
  return *kOwned;
}

void Disown(pid_t pid) {
  Owned& owned = OwnedChildren();
  const std::lock_guard lock(owned.mutex);
  owned.pids.erase(owned.pids.find(pid));
}

}  // namespace

Child::Child(const SpawnOptions& options)
    : own_group_(options.grouping != SpawnOptions::Grouping::kInherit) {
  const std::lock_guard lock(OwnedChildren().mutex);
  pid_ = Launch(options);
  OwnedChildren().pids.insert(pid_);
}

Child::~Child() {
  Kill();
  Disown(pid_);
}

void Child::Signal(int signal) const {
  if (!status_) ::kill(pid_, signal);
}

bool Child::IsStopped() const {
  siginfo_t stopped{};
  return !status_ &&
         ::waitid(P_PID, static_cast<id_t>(pid_), &stopped, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         stopped.si_pid != 0;
}

ExitStatus Child::Kill() {
  Signal(SIGKILL);
  return Wait();
}

std::optional<ExitStatus> Child::TryWait() { return Reap(WNOHANG); }

ExitStatus Child::Wait() { return Reap(0).value_or(ExitStatus{}); }

std::optional<ExitStatus> Child::Reap(int flags) {
  if (status_) return status_;
  // While the child is a zombie, its ID still names its group and no other.
  siginfo_t ended{};
  const auto waited = TEMP_FAILURE_RETRY(
      ::waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOWAIT | flags));
  if (waited == 0 && ended.si_pid == 0) return std::nullopt;
  status_ = ExitStatus{};
  if (waited == 0) {
    if (own_group_) ::kill(-pid_, SIGKILL);
    ::waitpid(pid_, &status_->raw, 0);
  }
  return status_;
}

std::optional<fs::path> FindProgram(const std::string& name, std::string_view search_path) {
  const auto runnable = [](const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error) && ::access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) {
    return runnable(name) ? std::optional(name) : std::nullopt;
  }
  std::istringstream folders{std::string(search_path)};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (runnable(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return std::nullopt;
}

std::pair<Fd, Fd> MakePipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError(errno, "cannot make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd WatchProcess(pid_t pid) {
  Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  const int error = errno;
  if (!process) throw SystemError(error, "cannot watch process " + std::to_string(pid));
  return process;
}

bool AwaitExit(pid_t pid, std::chrono::milliseconds patience) {
  const Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!process) return errno == ESRCH;
  pollfd ended{process.Get(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(::poll(&ended, 1, static_cast<int>(patience.count()))) == 1;
}

void AdoptOrphans() {
  Owned& owned = OwnedChildren();
  const std::lock_guard lock(owned.mutex);
  if (std::exchange(owned.adopts, true)) return;
  // A shell that became this process may have left it some, as for 2> >(cat).
  for (const pid_t child : Children()) {
    if (!owned.pids.contains(child)) owned.pids.insert(child);
  }
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void EndOrphans() {
  Owned& owned = OwnedChildren();
  const std::lock_guard lock(owned.mutex);
  // Each death may hand us more orphans.
  for (bool found = true; std::exchange(found, false);) {
    for (const pid_t child : Children()) {
      if (owned.pids.contains(child) || ::getpgid(child) == ::getpgrp() ||
          ::kill(child, SIGKILL) != 0)
        continue;
      found = TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0)) == child || found;
    }
  }
}

std::string Environment(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace faro
