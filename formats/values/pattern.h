// A regular expression in RE2's syntax. In a text that is not UTF-8, each byte is a character of
// Latin-1.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace re2 {
class RE2;
}

namespace faro {

class Pattern {
 public:
  // Throws a usage Error. `purpose` is for its message, as in " for page".
  explicit Pattern(std::string_view text, std::string_view purpose = {});

  // Of its groups in order, with an empty one for each that has none.
  std::vector<std::string> GroupNames() const;

  // Looks for a match that starts at `from` or later. The first of `groups` is the whole match. One
  // that took no part in it has no address.
  bool Find(std::string_view text, std::span<std::string_view> groups = {}, size_t from = 0) const;

  // With the first match replaced, or all. In the replacement, \1 is the first group.
  std::string Replace(std::string_view text, std::string_view replacement, bool all) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace faro
