// What takes batches of rows.
#pragma once

#include <faro/raw/records.h>

namespace faro::query {

class RowSink {
 public:
  virtual ~RowSink() = default;

  // There is at least one row. They are valid during the call.
  virtual void Add(const raw::Rows& rows) = 0;
  // After the task's last row. It does not finish any sink that it feeds.
  virtual void Finish() {}
};

}  // namespace faro::query
