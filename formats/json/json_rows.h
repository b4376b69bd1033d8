// The rows of a range of a JSON Lines file.
#pragma once

#include "formats/json/row_cutter.h"
#include "formats/lines/line_reader.h"

namespace faro::json {

// The parser takes several times a line's size, so a line may be half of what other records may.
constexpr uint64_t MaxLineSize(uint64_t memory) { return MaxRecordSize(memory) / 2; }

class JsonRows final : public Source {
 public:
  // `on_member` may be empty. It sees every member that is the first of its route, and some others.
  JsonRows(const FileRange& range, const std::vector<Layout::Field>& fields, uint64_t memory,
           ObjectParser::Visit on_member = {});

  SourceBatch Next() override;
  ReadPosition Position() const override { return lines_.Position(); }

 private:
  bool Fill();
  // Returns false for a blank line.
  bool CutWithCare(std::string_view line, raw::Cell* cells);

  LineReader lines_;
  size_t width_;
  uint64_t memory_;
  ObjectParser::Visit on_member_;
  RowCutter cutter_;
  raw::Records unread_;
  bool may_be_quick_ = false;  // Whether those are UTF-8, and none is too long.
  std::vector<raw::Record> texts_;
  std::vector<raw::Cell> cells_;
};

}  // namespace faro::json
