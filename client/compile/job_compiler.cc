#include "client/compile/job_compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <sstream>

#include "client/compile/compiler_message.h"
#include "client/session/user_folders.h"
#include "common/connections/token.h"
#include "common/errors/error.h"
#include "common/files/checksum.h"
#include "common/files/installation.h"
#include "common/processes/process.h"

namespace faro {
namespace {

constexpr size_t kMostCacheEntries = 200;

std::vector<std::string> Words(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

// The compiler's path, and then its arguments.
std::vector<std::string> CommandFor(const fs::path& source, const std::string& flags) {
  std::vector<std::string> command = Words(Environment("CXX", "c++"));
  const auto compiler =
      FindProgram(command.empty() ? "" : command[0], Environment("PATH", "/usr/bin"));
  if (!compiler) {
    throw FatalError(
        "a .cc job needs a C++20 compiler, and there is none on PATH",
        "install g++ and Boost's headers, of 1.81 or later, or name a compiler in CXX");
  }
  command[0] = *compiler;
  command.insert(command.end(), {"-std=c++20", "-O2", "-fPIC", "-shared", "-fvisibility=hidden",
                                 "-fvisibility-inlines-hidden", "-Wl,-z,defs",
                                 "-Werror=return-type", "-I" + IncludeFolder().string(), source});
  for (std::string& flag : Words(flags)) command.push_back(std::move(flag));
  return command;
}

// The files that a compiler's make rule names after its colon.
std::vector<std::string> Prerequisites(const std::string& rule) {
  std::vector<std::string> files(1);
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view two = std::string_view(rule).substr(at, 2);
    if (two == "\\ " || two == "\\#" || two == "$$") {
      files.back() += rule[++at];
    } else if (two == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

// Names the shared object after the contents of all that went into it.
std::optional<fs::path> LibraryFor(const fs::path& entry, const fs::path& rule_file) {
  try {
    uint64_t checksum = 0;
    for (const std::string& file : Prerequisites(ReadFile(rule_file))) {
      checksum = Checksum(ReadFile(file), checksum);
    }
    return entry / fmt::format("{:016x}.so", checksum);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void ForgetOldEntries(const fs::path& cache) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(cache, error)) {
    entries.emplace_back(entry.last_write_time(error), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  for (size_t i = kMostCacheEntries; i < entries.size(); ++i) RemoveTree(entries[i].second);
}

std::optional<std::string> LineOf(const fs::path& file, uint64_t number) {
  if (number == 0) return std::nullopt;
  std::error_code error;
  std::istringstream lines(fs::exists(file, error) ? ReadFile(file) : "");
  std::string line;
  while (std::getline(lines, line) && --number != 0) {
  }
  if (number != 0) return std::nullopt;
  return line.erase(0, line.find_first_not_of(" \t"));
}

[[noreturn]] void Refuse(const fs::path& source, const fs::path& log) {
  const CompilerComplaint complaint = FirstComplaint(ReadFile(log), IncludeFolder().string());
  std::string message = fmt::format("{} does not compile\n", ShortPath(source, fs::current_path()));
  if (complaint.line != 0) {
    message +=
        fmt::format("{}:{}: ", ShortPath(complaint.file, fs::current_path()), complaint.line);
  }
  message += complaint.message;
  if (const auto line = LineOf(complaint.file, complaint.line)) {
    message += fmt::format("\n{:>5} | {}", complaint.line, line->substr(0, 200));
  }
  throw FatalError(message, "the compiler's whole output is in " + log.string());
}

// Its own words, since the program that is named may only pass the work on, as ccache does.
std::string VersionOf(const std::vector<std::string>& command) {
  auto [printed, output] = MakePipe();
  std::vector<std::string> words(command.begin() + 1, std::ranges::find(command, "-std=c++20"));
  words.emplace_back("--version");
  const Child compiler(
      {.program = command[0],
       .arguments = words,
       .descriptors = {SpawnOptions::kNothing, output.Get(), SpawnOptions::kNothing}});
  output = Fd();
  std::string text(4096, '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(::read(printed.Get(), text.data(), text.size()), 0)));
  return text.substr(0, text.find('\n'));
}

void Compile(std::vector<std::string> command, const fs::path& source, const fs::path& draft) {
  const fs::path log_path = draft / "compiler.log";
  const File log = File::Create(log_path, Disk::kOutput);
  command.insert(command.end(),
                 {"-MD", "-MT", "job", "-MF", draft / "rule", "-o", draft / "job.so"});
  // Messages are read by their English words.
  std::vector<std::string> environment = {"LC_ALL=C"};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  Child compiler({.program = command[0],
                  .arguments = {command.begin() + 1, command.end()},
                  .descriptors = {SpawnOptions::kNothing, log.Descriptor(), log.Descriptor()},
                  .environment = std::move(environment),
                  .grouping = SpawnOptions::Grouping::kInherit,
                  .signal_on_parent_death = SIGTERM});
  if (compiler.Wait().Succeeded()) return;
  const fs::path kept = draft.parent_path() / log_path.filename();
  fs::rename(log_path, kept);
  RemoveTree(draft);
  Refuse(source, kept);
}

}  // namespace

fs::path CompileJob(const fs::path& source, const std::string& flags,
                    const std::function<void()>& on_compile) {
  const std::vector<std::string> command = CommandFor(source, flags);
  // Flags may name paths from the current folder.
  uint64_t key = Checksum(flags.empty() ? "" : fs::current_path().string());
  for (const std::string& word : command) key = Checksum(word, key);
  key = Checksum(std::to_string(fs::last_write_time(command[0]).time_since_epoch().count()), key);
  key = Checksum(FARO_VERSION + VersionOf(command), key);
  const std::string text = ReadFile(source);
  const fs::path cache = UserCacheFolder() / "jobs";
  const fs::path entry = cache / fmt::format("{:016x}", Checksum(text, key));
  if (auto library = LibraryFor(entry, entry / "rule"); library && fs::exists(*library))
    return *library;

  on_compile();
  // Two runs may build one job at once, so each has a folder of its own and ends with renames.
  const fs::path draft = entry / RandomHex(8);
  std::error_code error;
  fs::create_directories(draft, error);
  if (error) {
    throw FatalError(
        SystemError(error.value(), "cannot write to the cache " + cache.string()).what(),
        "name another folder in XDG_CACHE_HOME");
  }
  const auto started = fs::last_write_time(draft);
  Compile(command, source, draft);
  const auto library = LibraryFor(entry, draft / "rule");
  const bool edited =
      std::ranges::any_of(Prerequisites(ReadFile(draft / "rule")), [&](const auto& file) {
        const auto written = fs::last_write_time(file, error);
        return written > started && written <= fs::file_time_type::clock::now();
      });
  // What was built from files that have since changed serves this run, and is never found again.
  if (!library || edited) return draft / "job.so";
  fs::rename(draft / "job.so", *library);
  fs::rename(draft / "rule", entry / "rule");
  RemoveTree(draft);
  ForgetOldEntries(cache);
  return *library;
}

}  // namespace faro
