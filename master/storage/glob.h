// Expands a shell pattern, and never takes a folder that it cannot read for an empty one.
#pragma once

#include <string>
#include <vector>

namespace faro {

// The part before its first special character.
std::string_view LiteralStart(std::string_view pattern);

// Whether it has any character that Glob treats specially.
bool IsPattern(std::string_view text);

// Matches relative paths that are not on a disk.
class PathPattern {
 public:
  explicit PathPattern(const std::string& pattern);

  // The size of the path if it matches, or else of a folder of it that does, or else 0.
  size_t MatchedSize(const std::string& path) const;

 private:
  std::vector<std::string> alternatives_;  // With no braces.
};

// The paths that match, in no order. A relative pattern starts from `folder`, which is taken
// literally. Throws if a match may lie where it cannot look.
std::vector<std::string> Glob(const std::string& folder, const std::string& pattern);

}  // namespace faro
