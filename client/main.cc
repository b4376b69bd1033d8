// One program plays every role: the `faro` command, the master, a worker and a task process.
#include <fcntl.h>

#include <csignal>
#include <cstdio>

#include "client/commands/commands.h"
#include "client/commands/manual.h"
#include "client/page/live_page.h"
#include "client/report/report.h"
#include "client/spark/executor_main.h"
#include "common/errors/error.h"
#include "common/files/installation.h"
#include "master/master_main.h"
#include "worker/task_main.h"
#include "worker/worker_main.h"

namespace faro {
namespace {

Command Faro() {
  return {
      .name = "faro",
      .summary = "Faro: MapReduce with secondary sort, on a cluster of local processes",
      .examples =
          "  faro run max-temp --input weather.txt --output out\n"
          "  faro run --help",
      .subcommands = {RunCommand(), ClusterCommand(), SubmitCommand(), JobCommand(),
                      ExplainCommand(), StreamingCommand(), GroupCommand(), SchemaCommand(),
                      SimulateCommand(), CheckCommand(), CheckStreamingCommand(), NewCommand()}};
}

// For an exception that nothing can catch, as when memory runs out. It allocates nothing.
[[noreturn]] void GiveUp() {
  const char* cause = "it met a fault that it cannot recover from";
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    cause = "it is out of memory";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  for (const char* text : {"error: faro cannot go on: ", cause, "\n"})
    std::ignore = std::fputs(text, stderr);
  std::_Exit(kExitFailed);
}

// Libraries allocate as they start, and this section is run before any of them.
std::terminate_handler usual_handler = nullptr;
void HandleFaults() { usual_handler = std::set_terminate(GiveUp); }
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kRunFirst = &HandleFaults;

int Main(std::vector<std::string> words) {
  // Were one of these closed, a socket could take its number and get what is meant for the user.
  // A write to stdout still has to fail.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_RDWR);
  }
  // These then show as errors from write, which can name their file or pipe.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  std::ignore =
      std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, children could not be awaited.

  const std::string role = words.empty() ? "" : words[0];
  if (role == kTaskRole) {
    std::set_terminate(usual_handler);  // What a job's code lets escape is a crash.
    return TaskMain();
  }
  if (role == kMasterRole) return MasterMain(ServeLivePage);
  if (role == kWorkerRole) return WorkerMain();
  if (role == kSparkTaskRole) return SparkExecutorMain({words.begin() + 1, words.end()});
  if (role == kManualRole) return WriteManual(Faro(), words.at(1), words.at(2), words.at(3));
  // Hadoop's options are parsed in their own way, so that job has its own command.
  if (role == "check" && words.size() > 1 && words[1] == "streaming")
    *words.erase(words.begin()) = "check-streaming";
  return RunCommandLine(Faro(), words);
}

}  // namespace
}  // namespace faro

int main(int argc, char** argv) try {
  return faro::Main({argv + 1, argv + argc});
} catch (const std::exception&) {
  faro::GiveUp();
}
