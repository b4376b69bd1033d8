// Child processes, for the engine, for the jobs that run commands, and for the test fixture.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/files/fd.h"

namespace faro {

struct ExitStatus {
  int raw = 0;  // As waitpid gives it.

  bool Succeeded() const { return raw == 0; }
  std::optional<int> Signal() const;
  std::optional<int> Code() const;
  // "exited with status 1", or "was killed by SIGSEGV (Segmentation fault)".
  std::string Describe() const;
};

struct SpawnOptions {
  static constexpr int kNothing = -1;  // The child gets /dev/null.

  std::filesystem::path program;
  std::vector<std::string> arguments;
  // The child's descriptors 0, 1, 2 and on. It inherits no others.
  std::vector<int> descriptors = {kNothing, kNothing, kNothing};
  std::optional<std::vector<std::string>> environment;  // NAME=value. By default, this process's.
  std::filesystem::path folder;                         // By default, this process's.
  enum class Grouping : uint8_t { kInherit, kOwnGroup, kOwnSession } grouping = Grouping::kOwnGroup;
  int signal_on_parent_death = 0;   // It also comes when the spawning thread ends.
  std::optional<std::string> name;  // Its argv[0]. By default, the program.
};

// Destroying a child that still runs kills it, with its group if it has its own, and waits for it.
class Child {
 public:
  // Throws Error if the program cannot be started.
  explicit Child(const SpawnOptions& options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t Pid() const { return pid_; }

  // Does nothing once the child has been waited for, since its ID may be another's by then.
  void Signal(int signal) const;

  // As by SIGSTOP.
  bool IsStopped() const;

  // Both kill what is left of the child's own group once the child has ended.
  std::optional<ExitStatus> TryWait();
  ExitStatus Wait();

  ExitStatus Kill();

  // Leaves it running.
  void Release() { status_ = ExitStatus{}; }

 private:
  std::optional<ExitStatus> Reap(int flags);

  pid_t pid_ = 0;
  bool own_group_;
  std::optional<ExitStatus> status_;
};

// The first executable file of that name on `search_path`; a name with a slash stands for itself.
std::optional<std::filesystem::path> FindProgram(const std::string& name,
                                                 std::string_view search_path);

// The end to read from, and the end to write to.
std::pair<Fd, Fd> MakePipe();

// A descriptor that can be read once the process has ended. Throws Error if there is none such.
Fd WatchProcess(pid_t pid);

// Waits for any process to end. Returns false if it has not within `patience`.
bool AwaitExit(pid_t pid, std::chrono::milliseconds patience);

// Makes this process the parent of any descendant that loses its own.
void AdoptOrphans();

// Kills and waits for every child of this process that no Child stands for. It spares those that
// this process inherited, and any in its own process group.
void EndOrphans();

// The variable's value, or `fallback` if it is unset or empty.
std::string Environment(const char* name, const std::string& fallback = {});

}  // namespace faro
