// What a stage does with its groups.
#pragma once

#include <faro/raw/records.h>

namespace faro::query {

class RecordMaker;

class GroupSink {
 public:
  virtual ~GroupSink() = default;

  // Takes a group's records in order, each with its number there from 1. A record is valid during
  // the call.
  virtual void Add(const raw::Record& record, uint64_t number) = 0;
  // In place of that: takes some rows that the maker has read, unless it needs their records.
  virtual bool AddRows(const RecordMaker& /*maker*/, std::span<const uint16_t> /*rows*/) {
    return false;
  }
  virtual void EndGroup() = 0;
  // After the task's last group.
  virtual void Finish() {}
};

}  // namespace faro::query
