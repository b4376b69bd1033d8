// The last stage of a step whose rows go to Python.
#pragma once

#include "query/functions/interpreter.h"
#include "query/functions/row_packets.h"
#include "query/group_sink.h"

namespace faro::query {

// Its output is what the function gives back, or with no function the packets themselves.
class Applier final : public GroupSink {
 public:
  Applier(const Apply& option, Passing passing, raw::Host host, raw::Writer& out);

  void Add(const raw::Record& record, uint64_t /*number*/) override { packets_.Add(record); }
  void EndGroup() override { packets_.EndGroup(); }
  void Finish() override;

 private:
  Passing passing_;
  std::unique_ptr<Interpreter> python_;
  RowPackets packets_;
};

// For the planning task, so that a function which cannot be found does not cost the maps.
void CheckFunction(const Apply& option, raw::Host host);

}  // namespace faro::query
