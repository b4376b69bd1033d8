#include "client/trials/job_answer.h"

#include <fmt/format.h>

#include <set>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/any_file.h"
#include "master/storage/input_listing.h"

namespace faro {
namespace {

constexpr uint64_t kLargestAnswer = 256 * kMiB;

}  // namespace

JobAnswer::JobAnswer(const fs::path& output) {
  if (!fs::is_directory(output)) {
    Add(output, output.filename());
    return;
  }
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(output)) {
    if (entry.is_regular_file() && !IsHidden(entry.path())) files.insert(entry.path());
  }
  for (const fs::path& file : files) Add(file, file.lexically_relative(output));
}

void JobAnswer::Add(const fs::path& file, const fs::path& name) {
  Folder& folder = folders_[name.parent_path()];
  folder.parts.push_back({name, folder.lines.size()});
  const std::string suffix = fs::path(WithoutCodecSuffix(name.native())).extension();
  bool may_repeat_header = suffix == ".csv" || suffix == ".tsv";
  const auto lines = OpenLines({{file}}, kMemoryForLargestRecord, "", Expected::kNarrowText);
  for (SourceBatch batch; !(batch = lines->Next()).Empty();) {
    for (const raw::Record& line : batch.Texts()) {
      if (std::exchange(may_repeat_header, false)) {
        if (folder.header == line.KeyBytes()) continue;
        if (!folder.header) folder.header = line.KeyBytes();
      }
      bytes_ += line.key_size + sizeof(std::string);
      if (bytes_ > kLargestAnswer) {
        throw UsageError(
            "faro check holds each output in memory, and this one is over its limit of 256 MiB",
            "check the job on a smaller input");
      }
      folder.lines.emplace_back(line.KeyBytes());
    }
  }
}

size_t JobAnswer::Parts() const { return folders_.at("").parts.size(); }

void JobAnswer::DropBlankEnd(const JobAnswer& found) {
  const auto ends_blank = [](const JobAnswer& answer) {
    const std::vector<std::string>& lines = answer.folders_.at("").lines;
    return !lines.empty() && Trim(lines.back()).empty();
  };
  while (ends_blank(*this) && !ends_blank(found)) folders_.at("").lines.pop_back();
}

std::string JobAnswer::Folder::PlaceOf(size_t line) const {
  if (parts.empty()) return "the output";
  const auto part =
      std::ranges::upper_bound(parts, std::min(line, std::max<size_t>(lines.size(), 1) - 1), {},
                               &Part::first_line) -
      1;
  const bool lacks_header = header && part->first_line != 0;
  return fmt::format("{}, line {}", part->name, line - part->first_line + (lacks_header ? 2 : 1));
}

std::optional<Difference> JobAnswer::FirstDifferenceIn(const JobAnswer& found,
                                                       bool in_order) const {
  std::set<fs::path> names;
  for (const JobAnswer* answer : {this, &found}) {
    for (const auto& [name, folder] : answer->folders_) names.insert(name);
  }
  const Folder none;
  for (const fs::path& name : names) {
    const Folder& ours = folders_.contains(name) ? folders_.at(name) : none;
    const Folder& theirs = found.folders_.contains(name) ? found.folders_.at(name) : none;
    std::vector<std::string_view> expected(ours.lines.begin(), ours.lines.end());
    std::vector<std::string_view> got(theirs.lines.begin(), theirs.lines.end());
    // A named output has a part for each task that wrote to it, so its order is not the job's.
    const bool is_sorted = !in_order || !name.empty();
    if (is_sorted) {
      std::ranges::sort(expected);
      std::ranges::sort(got);
    }
    const auto [a, b] = std::ranges::mismatch(expected, got);
    if (a == expected.end() && b == got.end()) continue;
    const auto line = static_cast<size_t>(b - got.begin());
    Difference difference{is_sorted ? fmt::format("line {} of {}, sorted", line + 1,
                                                  name.empty() ? "the output" : name.string() + '/')
                                    : theirs.PlaceOf(line)};
    if (a != expected.end()) difference.expected = *a;
    if (b != got.end()) difference.found = *b;
    return difference;
  }
  return std::nullopt;
}

}  // namespace faro
