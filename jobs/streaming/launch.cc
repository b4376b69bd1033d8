#include "jobs/streaming/launch.h"

#include <faro/raw.h>
#include <faro/raw/host.h>
#include <fcntl.h>
#include <unistd.h>

#include "jobs/streaming/command_text.h"

namespace faro::streaming {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBlanks = " \t";

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool CanRun(const fs::path& path) { return IsFile(path) && ::access(path.c_str(), X_OK) == 0; }

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// The language that a script's suffix promises, if sh could make nothing of it.
std::string LanguageOf(const fs::path& script) {
  const fs::path suffix = script.extension();
  if (suffix == ".py") return "python3";
  if (suffix == ".pl") return "perl";
  return suffix == ".rb" ? "ruby" : "";
}

class Launcher {
 public:
  Launcher(const Config& config, const RoleConfig& step, fs::path folder, std::string search_path)
      : config_(config),
        step_(step),
        folder_(std::move(folder)),
        search_path_(std::move(search_path)) {}

  Launch Prepare() {
    launch_.words = CommandWords(step_.command);
    if (launch_.words.empty()) Fail("its command is empty", "give -" + step_.role + " a program");
    name_ = launch_.words[0];
    launch_.program = Find();
    const fs::path file = folder_ / launch_.program;
    if (!CanRun(file)) LetRun(file);
    const std::string head = Peek(file, 4096);
    if (const std::optional<Interpreter> interpreter = InterpreterOf(head)) {
      CheckInterpreter(*interpreter);
    } else if (::access(file.c_str(), R_OK) == 0 && !head.starts_with("\177ELF")) {
      FallBackToShell(head);
    }
    return launch_;
  }

 private:
  std::string Find() const {
    const fs::path name = name_;
    if (name.is_relative() && IsFile(folder_ / name)) {
      return name_.starts_with("./") ? name_ : "./" + name_;
    }
    if (name.has_parent_path()) {
      // As in Hadoop, a shipped program may be named by the path that it was shipped from.
      for (const Shipped& shipped : config_.shipped) {
        std::error_code ignored;
        if (!shipped.archive &&
            fs::equivalent(config_.client_folder / name, shipped.original, ignored)) {
          if (IsFile(folder_ / shipped.name)) return "./" + shipped.name;
        }
      }
      if (IsFile(folder_ / name)) return name_;
    }
    if (std::string found = OnSearchPath(name_); !found.empty()) return found;
    ExplainAbsence();
  }

  std::string OnSearchPath(const std::string& name) const {
    for (size_t at = 0; at <= search_path_.size();) {
      const size_t end = std::min(search_path_.find(':', at), search_path_.size());
      const fs::path candidate = fs::path(search_path_.substr(at, end - at)) / name;
      if (CanRun(folder_ / candidate)) return candidate;
      at = end + 1;
    }
    return {};
  }

  [[noreturn]] void ExplainAbsence() const {
    const fs::path name = name_;
    std::error_code ignored;
    if (fs::is_directory(folder_ / name, ignored)) {
      Fail(name_ + " is a folder", "name a program in it");
    }
    if (name.is_relative() && IsFile(config_.client_folder / name)) {
      Fail(name_ + " is in " + config_.client_folder + " but was not shipped to the task",
           ShippingRemedy(config_, name_));
    }
    std::string hint = InstallRemedy(name_) + ", or ship it with -files";
    if (name_.find_first_of("=;|&(") != std::string::npos || name_ == "cd" || name_ == "export" ||
        name_ == "source" || name_ == "." || name_ == "for" || name_ == "while") {
      hint = "no shell reads the command: wrap it in sh -c \"...\", or set variables with -cmdenv";
    }
    Fail(name_ + " was not found" +
             (name.is_absolute() ? ""
                                 : " among the shipped files or on PATH (" + search_path_ + ")"),
         hint);
  }

  std::string InstallRemedy(const fs::path& program) const {
    for (const std::string& other :
         {program.filename().native(), program.filename().native() + "3"}) {
      if (const std::string found = OnSearchPath(other); !found.empty()) {
        return "this machine has " + found + ": name that instead";
      }
    }
    return "install " + program.filename().native();
  }

  // A link in an archive may lead anywhere.
  bool IsShipped(const fs::path& file) const {
    std::error_code error;
    const fs::path top =
        fs::canonical(folder_ / *std::next(fs::path(launch_.program).begin()), error);
    const fs::path real = fs::canonical(file, error);
    return std::ranges::mismatch(top, real).in1 == top.end();
  }

  // Hadoop makes the program executable, even one from an archive. The user's own files stay as
  // they are.
  void LetRun(const fs::path& file) const {
    std::error_code error;
    if (launch_.program.starts_with("./") && launch_.program.find("../") == std::string::npos &&
        IsShipped(file)) {
      fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add, error);
    }
    if (CanRun(file)) return;
    Fail(name_ + " may not be executed",
         "run chmod +x on it, and check that neither it nor --scratch is on a noexec mount");
  }

  void CheckInterpreter(const Interpreter& interpreter) {
    const std::string line = "the #! line of " + name_;
    const bool through_env = fs::path(interpreter.path).filename() == "env";
    if ((interpreter.path + interpreter.argument).find('\r') != std::string::npos) {
      const std::string fault = line + " ends in a carriage return, as lines do on Windows";
      const std::string remedy =
          LineEndingRemedy(OriginalOf(config_, launch_.program).value_or(name_));
      if (interpreter.path.find('\r') != std::string::npos || through_env) Fail(fault, remedy);
      launch_.caveat = fault + "; " + remedy;  // It lands in an option, where perl allows it.
    }
    const auto missing = [&](const std::string& program) {
      Fail(line + " names the interpreter " + program + ", which was not found",
           InstallRemedy(program));
    };
    if (!CanRun(folder_ / interpreter.path)) missing(interpreter.path);
    if (!through_env) return;

    std::string_view rest = interpreter.argument;
    const bool splits = rest.starts_with("-S");
    if (splits) rest = Trim(rest.substr(2));
    const std::string program(rest.substr(0, rest.find_first_of(kBlanks)));
    // Options, settings and quotes are env's own business.
    if (program.empty() || program[0] == '-' || program.find_first_of("=$'\"") != rest.npos) return;
    if (!splits && program != rest) {
      Fail(line + " has env seek an interpreter named " + raw::Quote(rest) + ", as one word",
           "write #!" + interpreter.path + " -S " + interpreter.argument);
    }
    const bool has_folder = program.find('/') != std::string::npos;
    if (has_folder ? !CanRun(folder_ / program) : OnSearchPath(program).empty()) missing(program);
  }

  // Java gives sh whatever the kernel will not run.
  void FallBackToShell(std::string_view head) {
    if (head.find('\0') != head.npos) {
      Fail(name_ + " is neither a script nor a Linux program",
           "build it for this machine, or name its interpreter first in the command");
    }
    std::string fault = name_ + " has no #! line";
    if (head.starts_with(kUtf8Bom) && head.substr(kUtf8Bom.size()).starts_with("#!")) {
      fault += " (a byte order mark comes before it)";
    } else if (head.find("#!/") != head.npos) {
      fault += " (#! counts only as the first two bytes)";
    }
    if (const std::string language = LanguageOf(name_); !language.empty()) {
      Fail(fault, "start it with #!/usr/bin/env " + language + ", or write -" + step_.role + " " +
                      ShellQuote(language + " " + step_.command));
    }
    launch_.caveat = fault + ", so /bin/sh ran it; if it is not written for sh, add one";
    launch_.words[0] = launch_.program;
    launch_.program = "/bin/sh";
    launch_.words.insert(launch_.words.begin(), launch_.program);
  }

  [[noreturn]] void Fail(const std::string& cause, const std::string& remedy) const {
    throw Error("the " + step_.role + " cannot start: " + cause, remedy);
  }

  const Config& config_;
  const RoleConfig& step_;
  fs::path folder_;
  std::string search_path_;
  std::string name_;  // Of the program, as the command has it.
  Launch launch_;
};

}  // namespace

Launch PrepareLaunch(const Config& config, const RoleConfig& step, const std::string& task_folder,
                     const std::string& search_path) {
  return Launcher(config, step, task_folder, search_path).Prepare();
}

std::string Peek(const fs::path& file, size_t size, uint64_t offset) {
  const int descriptor = IsFile(file) ? ::open(file.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0) return {};
  std::string bytes(size, '\0');
  const ssize_t got = ::pread(descriptor, bytes.data(), size, static_cast<off_t>(offset));
  ::close(descriptor);
  bytes.resize(got > 0 ? static_cast<size_t>(got) : 0);
  return bytes;
}

std::optional<Interpreter> InterpreterOf(std::string_view script) {
  if (!script.starts_with("#!")) return std::nullopt;
  const std::string_view line = Trim(script.substr(0, script.find('\n')).substr(2));
  if (line.empty()) return std::nullopt;
  const std::string_view path = line.substr(0, line.find_first_of(kBlanks));
  return Interpreter{std::string(path), std::string(Trim(line.substr(path.size())))};
}

std::string LineEndingRemedy(const fs::path& script) {
  return R"(convert it: perl -pi -e 's/\r\n?/\n/g' )" + ShellQuote(script.native());
}

std::optional<fs::path> OriginalOf(const Config& config, std::string_view word) {
  while (word.starts_with("./")) word.remove_prefix(2);
  const std::string_view name = word.substr(0, word.find('/'));
  for (const Shipped& shipped : config.shipped) {
    if (!shipped.archive && shipped.name == name) {
      return shipped.original + std::string(word.substr(name.size()));
    }
  }
  return std::nullopt;
}

}  // namespace faro::streaming
