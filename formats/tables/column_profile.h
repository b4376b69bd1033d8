// What a column's first values look like, and what that leaves in doubt about its type.
#pragma once

#include "formats/tables/scan.h"
#include "formats/values/cell_reader.h"

namespace faro {

class ColumnProfile {
 public:
  // What can be seen in one value.
  enum class Trait : uint8_t {
    kAny,
    kMissing,
    kValue,        // It is a number or a date.
    kQuantity,     // It starts as one does, as $8.2M, 21 days and Q1 2024 do.
    kOddlyShaped,  // A quantity that bytes may not order among the others.
    kVersion,      // As 1.4.10.
    kPaddedDate,   // As 01.04.10.
    kDayOrYear,    // As Mar-24.
    kSureYear,     // As Mar-87.
    kShortClock,   // As 4:30.
    kLongClock,    // As 1:04:30.
    kUnsureZone,   // As IST.
    kOtherRegion,  // A zone of another region than the first's.
    kCount,
  };

  // The text is trimmed and not empty. `date` is null unless it is one.
  void Add(const ScannedRow& row, std::string_view text, bool is_number, const DateNotes* date);
  void AddMissing(const ScannedRow& row, std::string_view text) {
    Note(Trait::kMissing, row, text);
  }

  uint64_t Count(Trait trait) const { return Of(trait).count; }
  const std::string& Example(Trait trait) const { return Of(trait).example; }
  const std::string& Unit() const { return unit_; }

  // Of a column whose type is settled.
  std::vector<InferenceWarning> Doubts(const ChosenColumn& chosen,
                                       const TableOptions& options) const;

 private:
  struct Sighting {
    uint64_t count = 0;
    std::string example;  // The first.
    std::string path;
    uint64_t offset = 0;
  };

  const Sighting& Of(Trait trait) const { return sightings_.at(static_cast<size_t>(trait)); }
  void Note(Trait trait, const ScannedRow& row, std::string_view text);
  void AddDate(const ScannedRow& row, std::string_view text, const DateNotes& date);

  std::array<Sighting, static_cast<size_t>(Trait::kCount)> sightings_;
  std::string first_shape_;
  std::string_view first_region_;
  std::string unit_;
};

}  // namespace faro
