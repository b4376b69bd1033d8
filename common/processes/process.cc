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
#include <span>
#include <sstream>

#include "common/errors/error.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

std::vector<char*> Pointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 2);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, where only async-signal-safe calls are allowed. `report` is moved
// clear of the descriptors that the child is given.
bool PrepareChild(const SpawnOptions& options, pid_t parent, std::span<int> descriptors,
                  int& report) {
  using enum SpawnOptions::Grouping;
  const int count = static_cast<int>(descriptors.size());
  if (const int moved = ::fcntl(report, F_DUPFD_CLOEXEC, count); moved >= 0) report = moved;
  for (int signal = 1; signal < NSIG; ++signal) std::ignore = std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);

  if (options.grouping == kOwnGroup) ::setpgid(0, 0);
  if (options.grouping == kOwnSession) ::setsid();
  if (options.signal_on_parent_death != 0) {
    ::prctl(PR_SET_PDEATHSIG, options.signal_on_parent_death);
    if (::getppid() != parent) ::_exit(127);
  }
  if (!options.folder.empty() && ::chdir(options.folder.c_str()) != 0) return false;

  // Copies first, so that placing one descriptor cannot overwrite the source of another.
  for (int& fd : descriptors) {
    if (fd == SpawnOptions::kNothing) fd = ::open("/dev/null", O_RDWR | O_CLOEXEC);
    fd = ::fcntl(fd, F_DUPFD_CLOEXEC, count);
    if (fd < 0) return false;
  }
  for (int target = 0; target < count; ++target) {
    if (::dup2(descriptors[static_cast<size_t>(target)], target) < 0) return false;
  }
  ::close_range(static_cast<unsigned>(count), ~0U, CLOSE_RANGE_CLOEXEC);
  return true;
}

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
  const std::string name = options.name.value_or(options.program);
  std::vector<char*> words = Pointers(options.arguments);
  words.insert(words.begin(), const_cast<char*>(name.c_str()));
  const std::vector<char*> environment =
      options.environment ? Pointers(*options.environment) : std::vector<char*>();
  std::vector<int> descriptors = options.descriptors;
  auto [failure, failure_report] = MakePipe();
  const pid_t parent = ::getpid();

  std::unique_lock lock(OwnedChildren().mutex);
  pid_ = ::fork();
  int error = errno;
  if (pid_ == 0) {
    int report = failure_report.Get();
    if (PrepareChild(options, parent, descriptors, report)) {
      ::execve(options.program.c_str(), words.data(),
               options.environment ? environment.data() : environ);
    }
    error = errno;
    std::ignore = ::write(report, &error, sizeof error);
    ::_exit(127);
  }
  OwnedChildren().pids.insert(pid_);
  lock.unlock();
  failure_report = Fd();
  if (pid_ > 0 && TEMP_FAILURE_RETRY(::read(failure.Get(), &error, sizeof error)) <= 0) return;
  if (pid_ > 0) ::waitpid(pid_, nullptr, 0);
  Disown(pid_);
  throw SystemError(error, "cannot start " + options.program.string());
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
