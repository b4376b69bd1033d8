#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "client/options/command.h"
#include "common/errors/error.h"
#include "common/text/text.h"

namespace faro {

std::vector<OptionGroup> WithoutOptions(std::vector<OptionGroup> groups,
                                        std::initializer_list<std::string_view> names) {
  for (OptionGroup& group : groups)
    std::erase_if(group.options, [&](const Option& option) {
      return std::ranges::count(names, option.name) != 0;
    });
  return groups;
}

std::vector<std::string> Arguments::All(const std::string& name) const {
  return Has(name) ? given_.at(name) : std::vector<std::string>();
}

std::vector<Arguments> Arguments::SplitAt(const std::string& flag) const {
  std::vector<Arguments> parts(1);
  std::map<std::string, size_t> taken;
  for (const std::string& name : order_) {
    if (name == flag) {
      parts.emplace_back();
    } else {
      parts.back().given_[name].push_back(given_.at(name).at(taken[name]++));
      parts.back().Note(name);
    }
  }
  return parts;
}

std::vector<std::pair<std::string, std::string>> Arguments::InOrder(
    std::initializer_list<std::string_view> names) const {
  std::vector<std::pair<std::string, std::string>> values;
  std::map<std::string, size_t> taken;
  for (const std::string& name : order_) {
    if (std::ranges::count(names, name) != 0)
      values.emplace_back(name, given_.at(name).at(taken[name]++));
  }
  return values;
}

std::optional<std::string> Arguments::Text(const std::string& name) const {
  if (!Has(name)) return std::nullopt;
  const std::string& text = given_.at(name).back();
  if (text.empty()) throw UsageError(fmt::format("{} is empty", name));
  return text;
}

std::optional<uint64_t> Arguments::Number(const std::string& name, uint64_t least,
                                          uint64_t most) const {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  uint64_t number = 0;
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (stop == end && error == std::errc() && number >= least && number <= most) return number;
  const std::string limit =
      most > INT64_MAX ? "" : " to the limit of " + FormatCount(static_cast<int64_t>(most));
  throw UsageError(
      fmt::format("{} must be a whole number from {}{}, not {}", name, least, limit, *text));
}

std::optional<uint64_t> Arguments::Size(const std::string& name, uint64_t least) const {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  const auto size = ParseSize(*text);
  if (!size)
    throw UsageError(fmt::format("{} must be a size such as 64M or 2G, not {}", name, *text));
  if (*size >= least) return size;
  throw UsageError(
      fmt::format("{} must be at least {}, not {}", name, FormatSize(least), FormatSize(*size)),
      "a size is in bytes unless it ends in K, M or G");
}

std::optional<std::chrono::milliseconds> Arguments::Duration(const std::string& name) const {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  if (const auto duration = ParseDuration(*text)) return duration;
  throw UsageError(fmt::format("{} must be a time such as 500ms, 30s or 10m, not {}", name, *text));
}

}  // namespace faro
