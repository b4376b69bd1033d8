#include "formats/json/json_writer.h"

#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/columns/json_values.h"
#include "formats/json/object_parser.h"
#include "formats/outputs/typed_sink.h"
#include "formats/values/missing.h"

namespace faro::json {
namespace {

class JsonSink final : public TypedSink {
 public:
  JsonSink(ByteSink& out, const TableStyle& style) : TypedSink(style), out_(out) {}

 private:
  void Begin(const TableStyle& style) override {
    for (const std::string& heading : style.headings) {
      raw::ByteBuilder name;
      name.Add(heading);
      AddJsonString(name.View(), text_);
      keys_.push_back(std::string(text_.View()) + ':');
      text_.Clear();
    }
  }

  void PutRows(const raw::Rows& rows) override {
    for (size_t row = 0; row < rows.count; ++row) PutRow(rows[row]);
  }

  void PutRow(std::span<const Cell> row) {
    const size_t start = text_.Size();
    const std::vector<CellType>& types = Style().types;
    if (row.size() == 1 && types[0].kind == CellKind::kRow) {
      text_.Add(row[0].View());
    } else {
      text_.Add('{');
      for (size_t i = 0; i < row.size(); ++i)
        AddMember(keys_[i], types[i], row[i], text_.Size() != start + 1);
      text_.Add('}');
      if (!IsUtf8(text_.View().substr(start))) {
        throw FatalError("JSON has to be UTF-8, and this row of output is not: " +
                             Legible(text_.View().substr(start), 200),
                         "name the input's encoding with --encoding, or write CSV");
      }
    }
    text_.Add('\n');
    if (text_.Size() > 256 * kKiB) Flush(false);
  }

  void AddMember(std::string_view key, const CellType& type, Cell cell, bool follows_another) {
    if (type.kind == CellKind::kRow) {
      std::string_view members = cell.View();
      members = members.substr(0, members.rfind('}')).substr(members.find('{') + 1);
      if (members.find('"') == std::string_view::npos) return;
      text_.Add(follows_another ? "," : "");
      return text_.Add(members);
    }
    if (follows_another) text_.Add(',');
    text_.Add(key);
    // Older writers of Parquet store text as bytes.
    if (type.kind == CellKind::kBytes && !cell.IsNull() && IsUtf8(cell.View()))
      return AddJsonString(cell.View(), text_);
    const size_t start = text_.Size();
    AddJsonValue(type, cell, text_);
    // JSON has no NaN, and to Faro it is a missing value.
    if ((type.kind == CellKind::kReal || cell.kind == CellKind::kReal) &&
        IsMissingWord(text_.View().substr(start + 1, 3))) {
      text_.Truncate(start);
      text_.Add("null");
    }
  }

  void Flush(bool /*is_last*/) override {
    out_.Write(text_.View());
    text_.Clear();
  }

  ByteSink& out_;
  std::vector<std::string> keys_;
  raw::ByteBuilder text_;
};

}  // namespace

std::unique_ptr<Sink> MakeSink(ByteSink& out, const TableStyle& style, bool /*opens_file*/,
                               const std::string& /*scratch_folder*/) {
  return std::make_unique<JsonSink>(out, style);
}

}  // namespace faro::json
