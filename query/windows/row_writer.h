// Output with a row for each row of input: the chosen cells, and then the added ones.
#pragma once

#include "query/group_sink.h"
#include "query/rows/spilling_deque.h"
#include "query/windows/added_column.h"

namespace faro::query {

class RowWriter final : public GroupSink {
 public:
  RowWriter(const RowPlan& plan, raw::Host host, raw::Writer& out);

  // A row may wait for later ones, until EndGroup.
  void Add(const raw::Record& record, uint64_t number) override;
  void EndGroup() override {
    if (!waiting_.Empty()) Release(nullptr);
  }

 private:
  void Release(const RowView* coming);
  void ReadWaiting(std::string_view entry, RowView& row) const;
  void Write(const RowView& row, const RowView* next);

  const RowPlan& plan_;
  raw::Host host_;
  raw::Writer& out_;
  RowStart start_;
  std::vector<std::unique_ptr<AddedColumn>> columns_;
  std::vector<AddedColumn*> looking_ahead_;
  RowView coming_;
  RowView current_;
  RowView next_;
  SpillingDeque waiting_;  // Each record after its key's size.
  ByteBuilder entry_;
};

}  // namespace faro::query
