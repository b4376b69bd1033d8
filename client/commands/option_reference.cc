#include "client/commands/option_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

namespace faro {
namespace {

using NamedCommands = std::vector<std::pair<std::string, const Command*>>;

std::string ListItem(const Option& option) {
  std::string usage = option.name.starts_with('-') ? option.name : "";
  if (!option.value.empty()) usage += (usage.empty() ? "" : " ") + option.value;
  if (usage.empty()) usage = option.name;
  if (option.count == Option::Count::kList) usage += "...";
  std::string help;
  for (const char byte : option.help) {
    if (std::string_view(R"(\<*_[)").find(byte) != std::string_view::npos) help += '\\';
    help += byte;
  }
  return fmt::format("- `{}`{}: {}\n", usage, option.required ? " (required)" : "", help);
}

bool Offers(const OptionGroup& group, const Option& option) {
  return std::ranges::any_of(
      group.options, [&](const Option& each) { return ListItem(each) == ListItem(option); });
}

// The options that several commands have in a group of the same title.
std::vector<OptionGroup> SharedGroups(const NamedCommands& commands) {
  std::vector<OptionGroup> shared;
  std::map<std::string, int> uses;
  for (const auto& [path, command] : commands) {
    for (const OptionGroup& group : command->options) {
      if (group.title == "Options") continue;  // The title of those that belong to no group.
      for (const Option& option : group.options) {
        if (option.help.empty() || ++uses[group.title + ListItem(option)] != 2) continue;
        auto place = std::ranges::find(shared, group.title, &OptionGroup::title);
        if (place == shared.end()) place = shared.insert(place, {group.title, {}});
        place->options.push_back(option);
      }
    }
  }
  return shared;
}

// Says which of a shared group a command takes. Empty if it takes none.
std::string LinkTo(const OptionGroup& shared, const Command& command) {
  std::vector<std::string> taken;
  std::vector<std::string> left;
  for (const Option& option : shared.options) {
    const bool takes = std::ranges::any_of(command.options, [&](const OptionGroup& group) {
      return group.title == shared.title &&
             std::ranges::find(group.options, option.name, &Option::name) != group.options.end();
    });
    (takes ? taken : left).push_back('`' + option.name + '`');
  }
  if (taken.empty()) return "";
  std::string anchor;
  for (const unsigned char byte : shared.title) {
    if (byte != '\'') anchor += byte == ' ' ? '-' : static_cast<char>(std::tolower(byte));
  }
  std::string link = fmt::format("[{}](#{})", shared.title, anchor);
  if (left.empty()) return link;
  return taken.size() <= left.size() ? fmt::format("{} (only {})", link, fmt::join(taken, ", "))
                                     : fmt::format("{} (not {})", link, fmt::join(left, ", "));
}

std::string OwnOptions(const Command& command, const std::vector<OptionGroup>& shared) {
  std::string text;
  for (const OptionGroup& group : command.options) {
    const auto common = std::ranges::find(shared, group.title, &OptionGroup::title);
    for (const Option& option : group.options) {
      if (!option.help.empty() && (common == shared.end() || !Offers(*common, option)))
        text += ListItem(option);
    }
  }
  return text;
}

}  // namespace

std::string OptionReference(const Command& root) {
  NamedCommands commands;
  ForEachCommand(root, root.name, [&](const Command& command, const std::string& path) {
    if (command.subcommands.empty()) commands.emplace_back(path, &command);
  });
  const std::vector<OptionGroup> shared = SharedGroups(commands);
  std::string text =
      "# Options\n\nThis page is generated from the table behind `faro COMMAND --help`. Options "
      "that several commands\ntake are at the end.\n";
  for (const auto& [path, command] : commands) {
    text += fmt::format("\n## {}\n\n{}.\n", path, command->summary);
    const std::string own = OwnOptions(*command, shared);
    if (!own.empty()) text += '\n' + own;
    std::vector<std::string> links;
    for (const OptionGroup& group : shared) {
      std::string link = LinkTo(group, *command);
      if (!link.empty()) links.push_back(std::move(link));
    }
    if (!links.empty()) text += fmt::format("\nSee {}.\n", fmt::join(links, ", "));
  }
  for (const OptionGroup& group : shared) {
    text += fmt::format("\n## {}\n\n", group.title);
    for (const Option& option : group.options) text += ListItem(option);
  }
  return text;
}

}  // namespace faro
