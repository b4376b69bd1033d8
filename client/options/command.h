// A subcommand of `faro`, as plain data from which parsing and --help are both made.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace faro {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;

struct Option {
  enum class Count : uint8_t {
    kOnce,      // Or any number of times, for a long name after one dash, as in Hadoop.
    kRepeated,  // -D a=1 -D b=2
    kList,      // --input a b, which may be repeated too
  };

  std::string name;   // Without a leading dash, it is positional.
  std::string value;  // What --help calls its value. Empty for a flag.
  std::string help;   // With none, --help leaves it out.
  Count count = Count::kOnce;
  bool required = false;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

std::vector<OptionGroup> WithoutOptions(std::vector<OptionGroup> groups,
                                        std::initializer_list<std::string_view> names);

// What was given for each option. The typed getters throw a usage Error that names the option.
class Arguments {
 public:
  void Set(const std::string& name, std::vector<std::string> values) {
    given_[name] = std::move(values);
  }

  void Remove(const std::string& name) { given_.erase(name); }

  void Note(const std::string& name) { order_.push_back(name); }

  // The whole command, as ShownCommand gives it.
  void SetCommandLine(std::string line) { command_line_ = std::move(line); }
  const std::string& CommandLine() const { return command_line_; }

  // Those before the first use of a flag, between its uses, and after the last.
  std::vector<Arguments> SplitAt(const std::string& flag) const;

  // The values of some options, each after its name, in the order in which they were written.
  std::vector<std::pair<std::string, std::string>> InOrder(
      std::initializer_list<std::string_view> names) const;

  bool Has(const std::string& name) const { return given_.contains(name); }
  std::vector<std::string> All(const std::string& name) const;
  std::optional<std::string> Text(const std::string& name) const;
  std::optional<uint64_t> Number(const std::string& name, uint64_t least, uint64_t most) const;
  std::optional<uint64_t> Size(const std::string& name, uint64_t least) const;
  std::optional<std::chrono::milliseconds> Duration(const std::string& name) const;

 private:
  std::map<std::string, std::vector<std::string>> given_;
  std::vector<std::string> order_;  // An option's name for each of its values.
  std::string command_line_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<OptionGroup> options;
  // Returns the exit status, or throws Error. A command has this or subcommands.
  std::function<int(const Arguments&)> run;
  std::vector<Command> subcommands;
  // For a command just under the root whose options have other spellings, and whose values never
  // start as options do. It gives the declared name of an option, or throws a usage Error.
  std::function<std::string(const Command&, const std::string&)> respell;
};

// Visits a command and then all those under it, each with its path, as in "faro job list".
inline void ForEachCommand(
    const Command& command, const std::string& path,
    const std::function<void(const Command&, const std::string& path)>& visit) {
  visit(command, path);
  for (const Command& sub : command.subcommands) ForEachCommand(sub, path + ' ' + sub.name, visit);
}

// Parses the words after the program's name, runs the command that they name, and reports errors.
int RunCommandLine(const Command& root, std::vector<std::string> words);

}  // namespace faro
