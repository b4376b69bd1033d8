// The only file that knows CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "client/options/command.h"
#include "client/options/shown_command.h"
#include "client/page/report_file.h"
#include "client/report/report.h"
#include "common/errors/error.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"

namespace faro {
namespace {

// CLI11 would take a word in square brackets for a list, but it is a file's name or a glob. No
// argument can hold this byte, so it marks such words through the parser.
constexpr char kShield = '\0';

// CLI11 knows a long name only after two dashes.
std::string ForParser(const std::string& name) {
  return name.size() > 2 && name[0] == '-' && name[1] != '-' ? '-' + name : name;
}

// Undoes that for the name that opens `text`.
std::string AsDeclared(const Command& command, const std::string& text) {
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (text.substr(0, text.find_first_of(": ")) == '-' + option.name) return text.substr(1);
    }
  }
  return text;
}

bool IsOptionName(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

// -Dname=value and --name=value hold their value.
void Respell(const Command& command, std::span<std::string> words) {
  for (std::string& word : words) {
    if (!IsOptionName(word) || word.starts_with("-D")) continue;
    const size_t end = std::min(word.find('='), word.size());
    word.replace(0, end, ForParser(command.respell(command, word.substr(0, end))));
  }
}

class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(const Command& command) : command_(command) { column_width(28); }

  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    return AsDeclared(command_, Formatter::make_option_name(option, positional));
  }
  std::string make_usage(const CLI::App* app, std::string name) const override {
    return Formatter::make_usage(app, std::move(name)) +
           (command_.examples.empty() ? "" : "\nExamples:\n" + command_.examples + '\n');
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    const bool is_list = option->get_allow_extra_args();
    if (option->get_positional()) return is_list ? "..." : "";
    const std::string value = option->get_type_name();
    return value.empty() ? "" : " " + value + (is_list ? "..." : "");
  }

 private:
  const Command& command_;
};

void Declare(CLI::App& app, const Command& command) {
  app.formatter(std::make_shared<HelpFormatter>(command));

  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      const std::string name = ForParser(option.name);
      const std::string title = option.help.empty() ? "" : group.title;
      if (option.value.empty()) {
        app.add_flag(name, option.help)->group(title)->disable_flag_override();
        continue;
      }
      CLI::Option* added = app.add_option(name)->description(option.help);
      added->type_name(option.value)->required(option.required);
      if (option.name.starts_with('-')) added->group(title);
      if (option.count != Option::Count::kOnce || name != option.name) added->take_all();
      if (option.count == Option::Count::kList) added->expected(1, -1)->allow_extra_args();
    }
  }
  for (const Command& sub : command.subcommands)
    Declare(*app.add_subcommand(sub.name, sub.summary), sub);
  app.require_subcommand(0, 1);
}

Arguments Collect(const CLI::App& app, const Command& command) {
  Arguments arguments;
  std::map<const CLI::Option*, std::string> names;
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      const CLI::Option* const parsed = app.get_option(ForParser(option.name));
      names[parsed] = option.name;
      std::vector<std::string> values = parsed->results();
      if (command.respell && std::ranges::any_of(values, IsOptionName)) {
        throw UsageError(fmt::format("{} needs a value: {}", option.name, option.value));
      }
      for (std::string& value : values) std::erase(value, kShield);
      if (!values.empty()) arguments.Set(option.name, std::move(values));
    }
  }
  for (const CLI::Option* parsed : app.parse_order()) {
    if (names.contains(parsed)) arguments.Note(names[parsed]);
  }
  return arguments;
}

// Names the word that was probably mistyped, if there is one.
void RefuseUnknownWord(const CLI::App& app, const Command& command, const std::string& path) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  const std::string word =
      extras[0].starts_with('-') ? extras[0].substr(0, extras[0].find('=')) : extras[0];
  std::vector<std::string> known;
  known.reserve(command.subcommands.size());
  for (const Command& sub : command.subcommands) known.push_back(sub.name);
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (option.name.starts_with('-') && word.starts_with('-')) known.push_back(option.name);
    }
  }
  if (command.respell) {
    throw UsageError(fmt::format("{} does not take {}", path, ShellQuote(word)),
                     "put quotes around a value of several words, as in -mapper 'python3 map.py'");
  }
  const auto nearest = NearestWord(word, known);
  throw UsageError(
      fmt::format("{} does not take {}", path, ShellQuote(word)),
      nearest ? fmt::format("did you mean {}?", *nearest) : fmt::format("see {} --help", path));
}

// What a report needs to know if the words cannot be parsed.
Arguments ReportArgumentsIn(const std::vector<std::string>& words) {
  Arguments arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    if ((words[i - 1] == "--report" || words[i - 1] == "-output") && !IsOptionName(words[i]))
      arguments.Set(words[i - 1], {words[i]});
  }
  return arguments;
}

// `arguments` gets those of the command, as soon as they are known.
int ParseAndRun(const Command& root, std::vector<std::string> words, const std::string& line,
                Arguments& arguments) {
  for (const Command& sub : root.subcommands) {
    if (!sub.respell || words.empty() || words[0] != sub.name) continue;
    arguments = ReportArgumentsIn(words);
    Respell(sub, words);
  }
  CLI::App app(root.summary, root.name);

  app.set_version_flag("--version", "faro " FARO_VERSION, "Print the version and exit");
  Declare(app, root);
  for (std::string& word : words) {
    if (word.ends_with(']')) word += kShield;
  }
  std::ranges::reverse(words);

  std::optional<std::string> complaint;
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    complaint = error.what();
  }

  const CLI::App* chosen = &app;
  const Command* command = &root;
  std::string path = root.name;
  while (!chosen->get_subcommands().empty()) {
    RefuseUnknownWord(*chosen, *command, path);
    chosen = chosen->get_subcommands().front();
    command = &*std::ranges::find(command->subcommands, chosen->get_name(), &Command::name);
    path += " " + command->name;
  }
  arguments = Collect(*chosen, *command);
  arguments.SetCommandLine(line);
  RefuseUnknownWord(*chosen, *command, path);
  if (complaint)
    throw UsageError(AsDeclared(*command, *complaint), fmt::format("see {} --help", path));
  if (command->run) return command->run(arguments);
  PrintToStderr(chosen->help(chosen == &app ? "" : root.name));
  return kExitUsage;
}

}  // namespace

int RunCommandLine(const Command& root, std::vector<std::string> words) {
  const bool json = std::ranges::count(words, "--json") != 0;
  const std::string line = ShownCommand(words);
  Arguments arguments;
  try {
    return ParseAndRun(root, std::move(words), line, arguments);
  } catch (const std::exception&) {
    proto::JobStatus status;
    status.set_state(proto::JobStatus::FAILED);
    *status.mutable_problem() = ProblemOf(std::current_exception());
    status.set_command(line);
    ReportFile::WriteFailure(arguments, status);
    return ReportResult(status, {.json = json});
  }
}

}  // namespace faro
