#include "client/commands/manual.h"

#include <fmt/core.h>

#include <fstream>

#include "client/commands/option_reference.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

std::string Roff(std::string_view text) {
  std::string escaped = "\\&";  // So that no line is a request.
  for (const char byte : text) {
    const bool special = byte == '\\' || byte == '-' || byte == '\'';
    if (special) escaped += byte == '\\' ? "\\e" : (byte == '-' ? "\\-" : "\\(aq");
    if (!special) escaped += byte;
    if (byte == '\n') escaped += "\\&";
  }
  return escaped;
}

std::string ManSection(const Command& command, const std::string& path) {
  std::string text = fmt::format(".SS {}\n{}.\n", Roff(path), Roff(command.summary));
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (option.help.empty()) continue;
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR{}{}\n{}\n", Roff(option.name),
                          Roff(option.name.starts_with('-') ? option.value : ""),
                          option.count == Option::Count::kList ? "..." : "",
                          option.required ? " (required)" : "", Roff(option.help));
    }
  }
  return text + fmt::format(".PP\n.EX\n{}\n.EE\n", Roff(command.examples));
}

std::string ManPage(const Command& root) {
  std::string text =
      ".TH FARO 1 \"\" \"faro " FARO_VERSION
      "\"\n"
      ".SH NAME\nfaro \\- MapReduce with secondary sort, on a cluster of local processes\n"
      ".SH SYNOPSIS\n\\fBfaro\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n"
      ".SH COMMANDS\n";
  ForEachCommand(root, root.name, [&](const Command& command, const std::string& path) {
    if (command.subcommands.empty()) text += ManSection(command, path);
  });
  return text +
         ".SH EXIT STATUS\n0 for success, 1 if the job failed or was refused, and 2 for wrong "
         "usage.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/faro.\n";
}

// Where it offers nothing, bash completes a file's name.
std::string BashCompletion(const Command& root) {
  std::string cases;
  ForEachCommand(root, root.name, [&](const Command& command, const std::string& path) {
    std::string subcommands;
    std::string options = "--help";
    for (const Command& sub : command.subcommands) subcommands += sub.name + ' ';
    for (const OptionGroup& group : command.options) {
      for (const Option& option : group.options) {
        if (option.name.starts_with('-') && !option.help.empty()) options += ' ' + option.name;
      }
    }
    // A subcommand's case must come before that of its parent.
    cases.insert(
        0, fmt::format("    '{} '*) commands='{}' options='{}' ;;\n", path, subcommands, options));
  });
  return "_faro() {\n"
         "  local commands options word=${COMP_WORDS[COMP_CWORD]}\n"
         "  case \"faro ${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n" +
         cases +
         "  esac\n"
         "  [[ $word != -* ]] || commands=$options\n"
         "  mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _faro faro\n";
}

bool Write(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

}  // namespace

int WriteManual(const Command& root, const fs::path& man_page, const fs::path& bash_completion,
                const fs::path& option_reference) {
  const bool written = Write(man_page, ManPage(root)) &&
                       Write(bash_completion, BashCompletion(root)) &&
                       Write(option_reference, OptionReference(root));
  return written ? 0 : kExitFailed;
}

}  // namespace faro
