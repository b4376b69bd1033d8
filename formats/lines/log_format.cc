#include "formats/lines/log_format.h"

#include "common/text/text.h"
#include "formats/lines/line_reader.h"
#include "formats/values/pattern.h"

namespace faro {
namespace {

class LogRows final : public Source {
 public:
  LogRows(const RowRange& range, const Layout& layout, uint64_t memory)
      : lines_(range, memory, {}, Expected::kPlainText), pattern_(layout.dialect.pattern) {
    std::vector<size_t> named;
    for (size_t group = 1; const std::string& name : pattern_.GroupNames()) {
      if (!name.empty()) named.push_back(group);
      ++group;
    }
    for (const uint32_t source : layout.sources) wanted_.push_back(named.at(source));
    groups_.resize(wanted_.empty() ? 0 : std::ranges::max(wanted_) + 1);
  }

  SourceBatch Next() override {
    texts_.clear();
    cells_.clear();
    std::optional<BadRow> bad;
    while (!bad &&
           (!unread_.empty() || (texts_.empty() && !(unread_ = lines_.Next().Texts()).empty()))) {
      const raw::Record line = std::exchange(unread_, unread_.subspan(1))[0];
      if (Trim(line.KeyBytes()).empty()) continue;
      if (!pattern_.Find(line.KeyBytes(), groups_)) {
        bad = {line, BadRecord("the line does not match --pattern")};
        break;
      }
      texts_.push_back(line);
      for (const size_t group : wanted_)
        cells_.push_back(groups_[group].empty() ? Cell(line.data, 0) : Cell::Of(groups_[group]));
    }
    return {{texts_.data(), cells_.data(), texts_.size(), wanted_.size()}, std::move(bad)};
  }

  ReadPosition Position() const override { return lines_.Position(); }

 private:
  LineReader lines_;
  Pattern pattern_;
  std::vector<size_t> wanted_;  // The group of each cell.
  std::vector<std::string_view> groups_;
  raw::Records unread_;
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
};

std::vector<std::string> ColumnsOfPattern(const std::string& pattern) {
  std::vector<std::string> names = Pattern(pattern, " for --pattern").GroupNames();
  std::erase(names, "");
  if (names.empty())
    throw UsageError("--pattern has no named group",
                     "write one for each column, as in (?P<level>\\w+)");
  return names;
}

std::optional<Shape> DetectLog(const TableFile& /*file*/, const TableOptions& options,
                               const std::set<std::string>& /*expected*/) {
  Shape shape{.format = std::string(kLogFormat),
              .dialect = {.pattern = options.pattern},
              .names = ColumnsOfPattern(options.pattern),
              .findings = "lines, by --pattern"};
  shape.width = static_cast<uint32_t>(shape.names.size());
  return shape;
}

}  // namespace

TableFormat LogFormat() {
  return {.name = kLogFormat,
          .as_text = "csv",
          .is_internal = true,
          .recognises = [](const TableFile& /*file*/, std::string_view /*head*/) { return false; },
          .detect = DetectLog,
          .read = [](const RowRange& range, const Layout& layout,
                     uint64_t memory) -> std::unique_ptr<Source> {
            return std::make_unique<LogRows>(range, layout, memory);
          }};
}

void CheckLogPattern(const std::string& pattern) { ColumnsOfPattern(pattern); }

}  // namespace faro
