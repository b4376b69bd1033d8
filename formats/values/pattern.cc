#include "formats/values/pattern.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "common/errors/error.h"

namespace faro {
namespace {

// Older releases of RE2 know (?P<name>...) and not (?<name>...).
std::string WithPythonsGroups(std::string_view text) {
  std::string pattern;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool opens_group = text.substr(at).starts_with("(?<") && text.substr(at + 3, 1) != "=" &&
                             text.substr(at + 3, 1) != "!";
    const size_t size = opens_group || text[at] == '\\' ? 2 : 1;
    pattern += text.substr(at, size);
    if (opens_group) pattern += 'P';
    at += size - 1;
  }
  return pattern;
}

// RE2 matches no byte that is not UTF-8. Returns nothing if there is none.
std::optional<std::string> RecodedFromLatin1(std::string_view text) {
  if (simdjson::validate_utf8(text.data(), text.size())) return std::nullopt;
  std::string recoded;
  for (const char each : text) {
    const auto byte = static_cast<uint8_t>(each);
    if (byte >= 0x80) recoded += static_cast<char>(0xC0 | byte >> 6);
    recoded += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return recoded;
}

}  // namespace

Pattern::Pattern(std::string_view text, std::string_view purpose)
    : compiled_(std::make_shared<RE2>(WithPythonsGroups(text), RE2::Quiet)) {
  if (compiled_->ok()) return;
  throw UsageError(
      fmt::format("{} is no pattern{}: {}", raw::Quote(text), purpose, compiled_->error()),
      "write it in RE2's syntax, with \\ before a sign that stands for itself");
}

std::vector<std::string> Pattern::GroupNames() const {
  std::vector<std::string> names(static_cast<size_t>(compiled_->NumberOfCapturingGroups()));
  for (const auto& [number, name] : compiled_->CapturingGroupNames())
    names[static_cast<size_t>(number - 1)] = name;
  return names;
}

bool Pattern::Find(std::string_view text, std::span<std::string_view> groups, size_t from) const {
  const std::optional<std::string> recoded = RecodedFromLatin1(text);
  const std::string_view searched = recoded ? *recoded : text;
  if (recoded) {
    from += static_cast<size_t>(
        std::ranges::count_if(text.substr(0, from), [](char byte) { return (byte & 0x80) != 0; }));
  }
  thread_local std::vector<re2::StringPiece> found;
  found.resize(groups.size());
  if (!compiled_->Match({searched.data(), searched.size()}, from, searched.size(), RE2::UNANCHORED,
                        found.data(), static_cast<int>(found.size())))
    return false;
  const auto in_text = [&](const char* at) {
    const auto is_own = [](char byte) { return (byte & 0xC0) != 0x80; };
    return recoded ? text.data() + std::count_if(searched.data(), at, is_own) : at;
  };
  for (size_t i = 0; i < groups.size(); ++i) {
    const char* const begin = found[i].data();
    groups[i] = begin != nullptr
                    ? std::string_view(in_text(begin), in_text(begin + found[i].size()))
                    : std::string_view();
  }
  return true;
}

std::string Pattern::Replace(std::string_view text, std::string_view replacement, bool all) const {
  std::string result = RecodedFromLatin1(text).value_or(std::string(text));
  const re2::StringPiece rewrite(replacement.data(), replacement.size());
  const bool has_match = all ? RE2::GlobalReplace(&result, *compiled_, rewrite) != 0
                             : RE2::Replace(&result, *compiled_, rewrite);
  return has_match ? result : std::string(text);
}

}  // namespace faro
