// Binds expressions to the rows that one stage reads.
#pragma once

#include "proto/query.pb.h"
#include "query/expressions/compiler.h"
#include "query/plan/binder.h"
#include "query/plan/scope.h"

namespace faro::query {

// An expression as the user wrote it. Everything here throws a usage Error with a caret.
struct Expression {
  // The title is as in "--add total".
  Expression(std::string its_title, std::string its_text);

  std::string title;
  std::string text;
  expressions::Syntax syntax;
};

// All that an operator has.
std::vector<Expression> ExpressionsIn(const proto::Operator& op);

// Everything here throws a usage Error. What adds a column defines it in the scope.
class CalculationBuilder final : expressions::Names {
 public:
  CalculationBuilder(Catalog& catalog, Binder& binder, Calculation& plan)
      : catalog_(catalog), binder_(binder), plan_(plan) {}

  AttributeId Add(const std::string& name, const Expression& expression, Scope& scope);
  // Takes a part of the expression. Returns its instruction.
  uint32_t Filter(const Expression& expression, const expressions::Syntax& part,
                  const Scope& scope);
  std::vector<AttributeId> Scan(const proto::Scan& scan, Scope& scope);

  // The column that an instruction of Kind::kColumn reads.
  AttributeId SourceOf(const expressions::Instruction& load) const {
    return binder_.RequestOf(load.column).index;
  }

  // Has the stage write a column that was added.
  void Write(AttributeId id);

 private:
  std::optional<Meaning> Find(const std::string& name) override;
  Meaning Require(const std::string& name) override;
  std::optional<expressions::Instruction> Read(uint32_t column,
                                               expressions::Reading reading) override;

  std::optional<expressions::Instruction> Probe(AttributeId id, expressions::Reading reading);
  expressions::Instruction ReadAs(AttributeId id, std::optional<ColumnType> type);
  uint32_t Compile(const Expression& expression, const expressions::Syntax& part,
                   const std::optional<CellType>& wanted = {});
  std::vector<CellType> SettleScans(const proto::Scan& scan,
                                    const std::vector<Expression>& expressions,
                                    const std::vector<CellType>& starts);
  void BeginScans(const proto::Scan& scan, const std::vector<CellType>& types,
                  size_t first_instruction);
  // `made_of` has the instructions whose columns decide the type of an open number.
  AttributeId Declare(const std::string& name, uint32_t result,
                      const std::vector<uint32_t>& made_of);

  Catalog& catalog_;
  Binder& binder_;
  Calculation& plan_;
  const Scope* scope_ = nullptr;  // Of the expression that is being bound.
  std::string flag_;
  std::map<std::pair<AttributeId, expressions::Reading>, std::optional<expressions::Instruction>>
      probed_;
  std::map<AttributeId, Meaning> added_;
  std::map<AttributeId, CellType> written_types_;
  std::map<std::string, uint32_t> scans_;  // By their folded names.
};

}  // namespace faro::query
