// Every column that a query has at any point, with where its values come from.
#pragma once

#include <faro/raw/table.h>

#include <deque>
#include <map>

#include "formats/values/time_bucket.h"
#include "query/plan/type_rules.h"

namespace faro::query {

// A column keeps its number through all the stages that pass it on. Until the plan is finished,
// that is the index of a request for it.
using AttributeId = uint32_t;

struct Attribute {
  // A column of an input table.
  struct Origin {
    uint32_t table;
    uint32_t index;

    auto operator<=>(const Origin&) const = default;
  };

  std::string name;
  std::string heading;  // Empty if the column goes by its number.
  // If its cells are those of an input's column, which are read by one rule wherever they go.
  std::optional<Origin> origin;

  // The rest is for one that a stage makes.
  const TypeRule* rule = nullptr;
  CellType cell_type;
  raw::ColumnRequest argument;
  Column argument_column;
  // For a group's key: whose values it has, so that rows in the one's order are in the other's.
  std::optional<std::pair<AttributeId, Period>> key_of;

  // An expression over numbers in text has the type that all their values allow.
  struct OpenNumber {
    struct Source {
      raw::ColumnRequest request;
      uint8_t places;  // As a sample had them.
      uint8_t uses;
    };
    CellType by_samples;
    std::vector<Source> sources;
  };
  std::optional<OpenNumber> open_number;
};

// For the planning task. Everything here throws Error.
class Catalog {
 public:
  explicit Catalog(raw::Host host) : host_(host) {}

  raw::Host Host() const { return host_; }
  raw::Table& Open(const raw::TableChoice& choice);
  raw::Table& TableAt(uint32_t number) { return tables_.at(number); }

  AttributeId OfInput(uint32_t table, uint32_t index);
  // `argument` was read for it as `column`.
  AttributeId AddComputed(std::string name, std::string heading, const TypeRule& rule,
                          const raw::ColumnRequest& argument, const Column& column);
  AttributeId AddDeclared(std::string name, std::string heading, CellType type);
  Attribute& operator[](AttributeId id) { return attributes_.at(id); }

  // From --types.
  void GiveKind(AttributeId id, CellKind kind);
  std::optional<CellKind> GivenKind(AttributeId id) const;

  // For cells that are only passed on.
  const Column& AsItIs(AttributeId id);
  // Settles how each is read, with at most one look at each table. Their cells are numbered in
  // turn.
  std::vector<Column> Infer(std::vector<raw::ColumnRequest> requests);
  // The Column::value_type of each. A computed column's follows from its argument's.
  std::vector<CellType> ValueTypes(std::vector<raw::ColumnRequest> requests,
                                   raw::ColumnRequest::Typing typing);

 private:
  CellType TypeOfOpenNumber(const Attribute& attribute, raw::ColumnRequest::Typing typing);

  raw::Host host_;
  std::deque<raw::Table> tables_;
  std::deque<Attribute> attributes_;
  std::map<Attribute::Origin, AttributeId> of_inputs_;
  std::map<Attribute::Origin, CellKind> given_;
  std::map<AttributeId, Column> as_they_are_;
};

}  // namespace faro::query
