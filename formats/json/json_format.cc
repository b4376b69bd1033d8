#include "formats/json/json_format.h"

#include <fmt/format.h>

#include "formats/columns/json_tokens.h"
#include "formats/json/json_rows.h"
#include "formats/json/json_writer.h"

namespace faro {
namespace {

using json::Member;

constexpr size_t kSampleLines = 1000;
constexpr size_t kMostFields = 10'000;
constexpr size_t kLongestFieldName = 1000;

// Without its byte order mark and spacing.
std::string StartOf(std::string_view head) {
  if (head.starts_with(kUtf8Bom)) head.remove_prefix(kUtf8Bom.size());
  std::string start;
  std::ranges::copy_if(head, std::back_inserter(start), [](char byte) {
    return json::kSpacing.find(byte) == std::string_view::npos;
  });
  return start;
}

bool IsJson(const TableFile& file, std::string_view head) {
  const std::string suffix = FormatSuffixOf(file.name);
  if (suffix == "jsonl" || suffix == "ndjson" || suffix == "json") return true;
  const std::string start = StartOf(head);
  if (start.starts_with("[{\"")) return true;
  if (!start.starts_with("{\"") && !start.starts_with("{}")) return false;
  // A table's first cell may be JSON too.
  const std::string_view line = Trim(head.substr(0, head.find_first_of("\r\n", head.find('{'))));
  return line.ends_with('}')
             ? line.find('\t') == std::string_view::npos
             : suffix != "csv" && suffix != "tsv" && line.find("}\t") == std::string_view::npos;
}

void RefuseOtherJson(const TableFile& file, uint64_t memory) {
  std::string head(kHeadSize, '\0');
  head.resize(InputStream(file.path, 0, memory, Expected::kPlainText).Read(head));
  const bool is_array = StartOf(head).starts_with('[');
  const std::string_view line =
      Trim(std::string_view(head).substr(0, head.find_first_of("\r\n", head.find('{'))));
  if (!is_array && !line.ends_with('{')) return;
  throw FatalError(
      fmt::format("{} is {}, and Faro reads JSON Lines, with an object on each line", file.name,
                  is_array ? "one JSON array" : "JSON that is spread over lines"),
      fmt::format("convert it: jq -c '{}' {} > rows.jsonl", is_array ? ".[]" : ".",
                  ShellQuote(file.name)));
}

// The fields in the order in which they first come.
class FieldList {
 public:
  explicit FieldList(std::optional<std::string> sought) : sought_(std::move(sought)) {}

  void Add(const Member& member) {
    const bool is_long = member.route.size() > kLongestFieldName + 1;
    const std::string name = is_long ? "" : json::NameOfRoute(member.route);
    if (!numbers_.contains(name) || is_long) {
      const bool is_sought = sought_ && !sought_->empty() && Fold(name) == sought_;
      has_sought_ = has_sought_ || is_sought;
      is_full_ = is_full_ || is_long || fields_.size() == kMostFields;
      if (is_long || (is_full_ && !is_sought)) return;
      numbers_.emplace(name, fields_.size());
      fields_.push_back({name, member.route.rfind('\0') != 0});
    }
    Field& field = fields_[numbers_.at(name)];
    if (member.kind == Member::Kind::kNull) return;
    if (!field.kind)
      field.kind =
          member.kind == Member::Kind::kString ? raw::CellKind::kText : raw::CellKind::kJson;
    field.has_value = field.has_value || member.kind != Member::Kind::kObject;
    field.has_members = field.has_members || (member.kind == Member::Kind::kObject &&
                                              member.written.find('"') != std::string_view::npos);
  }

  bool WantsMore(size_t lines) const {
    return sought_ ? !has_sought_ && !(sought_->empty() && is_full_) : lines < kSampleLines;
  }

  Shape AsShape(const TableFile& file, bool saw_all) const {
    if (is_full_ && sought_ && sought_->empty()) {
      throw FatalError(fmt::format("{} is over the limit of {}, of {} bytes in a name", file.name,
                                   Plural(kMostFields, "field"), FormatCount(kLongestFieldName)),
                       "choose some with --select, or write JSON Lines");
    }
    Shape shape{.format = "jsonl",
                .width = static_cast<uint32_t>(fields_.size()),
                .findings = "JSON Lines",
                .lacks_names = !saw_all || is_full_};
    for (const Field& field : fields_) {
      shape.names.push_back(field.name);
      shape.types.push_back({field.kind.value_or(CellKind::kText), CellForm::kJson});
      shape.nesting.push_back({field.has_members && !field.has_value, field.is_inner});
    }
    return shape;
  }

 private:
  struct Field {
    std::string name;
    bool is_inner = false;
    std::optional<raw::CellKind> kind;  // Of its first value.
    bool has_value = false;             // Other than an object.
    bool has_members = false;
  };

  std::optional<std::string> sought_;
  bool has_sought_ = false;
  bool is_full_ = false;
  std::vector<Field> fields_;
  std::map<std::string, size_t> numbers_;
};

std::optional<Shape> DetectJson(const TableFile& file, const TableOptions& options,
                                const std::set<std::string>& /*expected*/) {
  RefuseOtherJson(file, options.memory);
  FieldList fields(options.sought);
  const std::vector<Layout::Field> no_cells;
  json::JsonRows rows({file.path}, no_cells, options.memory,
                      [&](const Member& member) { fields.Add(member); });
  size_t lines = 0;
  std::optional<ErrorAt> first_fault;  // A map reports it, if there is a row to plan by.
  SourceBatch batch;
  while (!(batch = rows.Next()).Empty()) {
    lines += batch.rows.count;
    if (batch.then && !first_fault)
      first_fault.emplace(file.path, rows.Position().OffsetOf(batch.then->text.data),
                          FatalError(batch.then->error.what(), batch.then->error.hint));
    if (lines != 0 ? !fields.WantsMore(lines) : rows.Position().next_offset > 4 * kMiB) break;
  }
  if (lines == 0 && first_fault) throw ErrorAt(*first_fault);
  return lines == 0 ? std::nullopt : std::optional(fields.AsShape(file, batch.Empty()));
}

}  // namespace

TableFormat JsonLinesFormat() {
  return {.name = "jsonl",
          .keeps_types = true,
          .names_fields = true,
          .holds_rows = true,
          .recognises = IsJson,
          .detect = DetectJson,
          .read = [](const RowRange& range, const Layout& layout,
                     uint64_t memory) -> std::unique_ptr<Source> {
            return std::make_unique<json::JsonRows>(range, layout.fields, memory);
          },
          .write = json::MakeSink};
}

}  // namespace faro
