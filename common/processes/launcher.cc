#include "common/processes/launcher.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/version.hpp>
#include <csignal>

#include "common/errors/error.h"

namespace faro {
namespace {

using boost::system::error_code;
using Launcher = boost::process::v2::posix::default_launcher;

constexpr int kCannotRun = 127;  // As in a shell.

// Gives the child all that SpawnOptions asks for. Boost.Process calls the hooks by their names.
class ChildSetup {
 public:
  explicit ChildSetup(const SpawnOptions& options)
      : options_(options), descriptors_(options.descriptors) {
    words_.push_back(options.name ? options.name->c_str() : options.program.c_str());
    AddPointers(options.arguments, words_);
    if (options.environment) AddPointers(*options.environment, environment_);
  }

  // NOLINTBEGIN(readability-identifier-naming)
  error_code on_setup(Launcher& launcher, const auto& /*program*/, const char* const*& words) {
    words = words_.data();
    if (options_.environment) launcher.env = environment_.data();
    for (int fd = STDERR_FILENO + 1; fd < DescriptorCount(); ++fd)
      launcher.fd_whitelist.push_back(fd);
    return {};
  }

  // This and the next run between fork and exec, where only async-signal-safe calls are allowed.
  error_code on_exec_setup(Launcher& /*launcher*/, const auto& /*program*/, const auto& /*words*/) {
    ResetSignals();
    if (options_.grouping == SpawnOptions::Grouping::kOwnGroup) ::setpgid(0, 0);
    if (options_.grouping == SpawnOptions::Grouping::kOwnSession) ::setsid();
    if (options_.signal_on_parent_death != 0) {
      ::prctl(PR_SET_PDEATHSIG, options_.signal_on_parent_death);
      if (::getppid() != parent_) ::_exit(kCannotRun);
    }
    const bool is_ready =
        (options_.folder.empty() || ::chdir(options_.folder.c_str()) == 0) && PlaceDescriptors();
    return is_ready ? error_code() : error_code(errno, boost::system::system_category());
  }

#if BOOST_VERSION < 109100
  // These versions would call exit, which writes the parent's buffered output a second time.
  [[noreturn]] void on_exec_error(Launcher& /*launcher*/, const auto&... /*unused*/) {
    ::_exit(kCannotRun);
  }
#endif
#if BOOST_VERSION >= 108800
  // These versions go on to wait for the failed child for as long as errno is EINTR.
  void on_error(Launcher& /*launcher*/, const auto&... /*unused*/) { errno = 0; }
#endif
  // NOLINTEND(readability-identifier-naming)

  int DescriptorCount() const { return static_cast<int>(descriptors_.size()); }

 private:
  static void AddPointers(const std::vector<std::string>& words, std::vector<const char*>& to) {
    for (const std::string& word : words) to.push_back(word.c_str());
    to.push_back(nullptr);
  }

  static void ResetSignals() {
    for (int signal = 1; signal < NSIG; ++signal) std::ignore = std::signal(signal, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  }

  bool PlaceDescriptors() {
    // Copies first, so that placing one descriptor cannot overwrite the source of another.
    for (int& fd : descriptors_) {
      if (fd == SpawnOptions::kNothing) fd = ::open("/dev/null", O_RDWR | O_CLOEXEC);
      fd = ::fcntl(fd, F_DUPFD_CLOEXEC, DescriptorCount());
      if (fd < 0) return false;
    }
    for (int target = 0; target < DescriptorCount(); ++target) {
      if (::dup2(descriptors_[static_cast<size_t>(target)], target) < 0) return false;
    }
#if BOOST_VERSION < 108500
    // These versions leave the child some of the parent's other descriptors.
    ::close_range(static_cast<unsigned>(DescriptorCount()), ~0U, CLOSE_RANGE_CLOEXEC);
#endif
    return true;
  }

  const SpawnOptions& options_;
  pid_t parent_ = ::getpid();
  std::vector<int> descriptors_;
  std::vector<const char*> words_;
  std::vector<const char*> environment_;
};

// The launcher learns of a failed exec through a pipe, which must not get one of the numbers that
// the child's own descriptors are about to take.
std::vector<Fd> OccupyDescriptorsBelow(int count) {
  std::vector<Fd> held;
  for (Fd fd; (fd = Fd(::open("/dev/null", O_RDONLY | O_CLOEXEC))) && fd.Get() < count;)
    held.push_back(std::move(fd));
  return held;
}

}  // namespace

pid_t Launch(const SpawnOptions& options) {
  ChildSetup setup(options);
  const std::vector<Fd> held = OccupyDescriptorsBelow(setup.DescriptorCount());
  // A context that is in use would rebuild its descriptors in the child, under its own locks.
  boost::asio::io_context context;
  Launcher launcher;
  error_code error;
  try {
    // Child does the waiting, since it has to end the child's group before the ID is free again.
    launcher(context.get_executor(), error, options.program.native(), std::vector<std::string>(),
             setup)
        .detach();
  } catch (const boost::system::system_error& thrown) {
    // There was no descriptor for the handle of a child that may have started.
    if (!error && launcher.pid > 0) {
      ::kill(launcher.pid, SIGKILL);
      TEMP_FAILURE_RETRY(::waitpid(launcher.pid, nullptr, 0));
      launcher.pid = -1;
    }
    if (!error) error = thrown.code();
  }
  if (!error) return launcher.pid;
#if BOOST_VERSION < 108800
  // These versions leave a child that failed as a zombie.
  if (launcher.pid > 0) TEMP_FAILURE_RETRY(::waitpid(launcher.pid, nullptr, 0));
#endif
  throw SystemError(error.value(), "cannot start " + options.program.string());
}

}  // namespace faro
