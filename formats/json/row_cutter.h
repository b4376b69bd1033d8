// Cuts the cells that a job wants out of lines of JSON.
#pragma once

#include <map>
#include <memory_resource>

#include "formats/json/object_parser.h"
#include "formats/table_format.h"

namespace faro::json {

// Most lines have the same text between their values as an earlier one. So it keeps those texts
// from the lines that the parser has checked, and follows them while each value is plain.
class RowCutter {
 public:
  // They outlive it.
  explicit RowCutter(const std::vector<Layout::Field>& fields);

  // The line is padded, is not blank, and is followed by its ending. Both set a cell for each
  // field. The fast path, for a line that is UTF-8. It returns false where it cannot tell.
  bool CutKnown(std::string_view line, raw::Cell* cells);
  // Throws BadRecord. `also` sees every member, and may be empty.
  void Cut(std::string_view line, raw::Cell* cells, const ObjectParser::Visit& also = {});

  // Ends the life of the cells so far.
  void Release() { memory_.release(); }

 private:
  struct Place;

  // What follows a value: up to the next one, or to the end of the line.
  struct Passage {
    std::string text;  // Padded.
    size_t size;
    const Place* to;  // Null at the end.
  };

  // Where a route leads.
  struct Place {
    std::vector<uint32_t> cells;
    std::vector<Passage> passages;
  };

  void Begin(std::string_view line, raw::Cell* cells) const;
  Place* PlaceAt(std::string_view route);
  std::vector<uint32_t> CellsAt(std::string_view route) const;
  Cell CellOf(std::string_view text, CellKind kind, uint32_t cell) const;
  std::string_view Kept(std::string_view text);

  const std::vector<Layout::Field>& fields_;
  size_t longest_name_ = 0;
  ObjectParser parser_;
  Place start_;
  std::map<std::string, Place, std::less<>> places_;
  std::map<uint32_t, std::string> first_routes_;  // To the cells with dotted names.
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace faro::json
