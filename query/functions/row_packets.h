// Puts groups of rows in packets for Python, as docs/internals/formats.md describes them.
#pragma once

#include <functional>

#include "query/functions/values.h"
#include "query/plan/step_plan.h"

namespace faro::query {

// A packet has whole groups, and then perhaps the start of a large one, whose further pieces each
// have a packet of their own. So how a group is cut depends on nothing but its rows.
class RowPackets {
 public:
  using Send = std::function<void(std::string_view packet, size_t rows)>;

  // It first sends the packet that says what the columns are.
  RowPackets(const Apply& option, const Passing& passing, raw::Host host, Send send);

  // Throws an Error at the row's place.
  void Add(const raw::Record& record);
  void EndGroup();
  void Finish();

 private:
  void Flush(bool is_continued);
  void SendPacket(const batches::Buffers& buffers, size_t rows);

  Send send_;
  size_t most_rows_;  // Both are of a piece.
  size_t most_bytes_;
  std::vector<ValueColumn> columns_;
  const ValueColumn* in_key_ = nullptr;
  ByteBuilder key_cell_;
  std::vector<uint32_t> ends_;  // Of the groups.
  std::vector<InputPlace> places_;
  size_t bytes_ = 0;
  size_t bytes_before_group_ = 0;
  size_t rows_before_group_ = 0;
  bool was_continued_ = false;
  ByteBuilder packet_;
};

}  // namespace faro::query
