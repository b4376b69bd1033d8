// The fast path for lines of JSON, against the parser that it stands in for.
#include <faro/raw/bytes.h>

#include "formats/json/row_cutter.h"
#include "tests/sdk/any.h"

namespace faro::test {
namespace {

using Cells = std::optional<std::vector<std::string>>;

const std::vector<Layout::Field> kFields = {{"a", {}, CellKind::kText, CellForm::kJson},
                                            {"b", {}, CellKind::kJson, CellForm::kJson},
                                            {"a.b"},
                                            {"c.a"},
                                            {std::nullopt, {}, CellKind::kRow}};

std::string AnyOfThese(const std::vector<std::string>& texts) { return texts[Pick(texts.size())]; }

std::string AnyObject(int depth) {  // NOLINT(misc-no-recursion)
  std::string object;
  for (size_t members = Pick(4); members > 0; --members) {
    object +=
        (object.empty() ? "" : ",") + AnyOfThese({R"("a":)", R"("b":)", R"("c": )", R"("a.b":)"});
    object += depth < 2 && Pick(5) == 0 ? AnyObject(depth + 1)
                                        : AnyOfThese({R"("x")", R"("")", R"("é,}")", R"("\n")", "0",
                                                      "-1.50e3", "true", "null", "[1]"});
  }
  return '{' + object + '}';
}

Cells Cut(json::RowCutter& cutter, std::string_view text, bool quickly) {
  raw::ByteBuilder line;
  line.Add(text);
  line.Add('\n');
  std::vector<raw::Cell> cells(kFields.size());
  try {
    if (!quickly) cutter.Cut(line.View().substr(0, text.size()), cells.data());
    if (quickly && !cutter.CutKnown(line.View().substr(0, text.size()), cells.data()))
      return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const Cell& cell : cells) {
    const bool is_string = cell.kind == CellKind::kText;
    texts.emplace_back(cell.View()) += is_string                      ? " as text"
                                       : cell.kind == CellKind::kJson ? " as JSON"
                                                                      : "";
  }
  return texts;
}

RC_GTEST_PROP(JsonRows, TheFastPathTakesOnlySoundLinesAndGivesTheParsersCells, ()) {
  json::RowCutter cutter(kFields);
  for (int i = 0; i < 60; ++i) {
    std::string line = AnyObject(0);
    if (Pick(4) == 0)
      line.replace(1 + Pick(line.size() - 1), Pick(2), AnyText("\"\\{}[:,0e. \t", 1));
    if (!json::IsUtf8(line)) continue;
    const Cells quick = Cut(cutter, line, true);
    const Cells careful = Cut(cutter, line, false);
    RC_ASSERT(!quick || quick == careful);
  }
}

TEST(JsonRows, ALineLikeAnEarlierOneTakesTheFastPath) {
  json::RowCutter cutter(kFields);
  ASSERT_TRUE(Cut(cutter, R"({"b": 1, "c": {"a": "x"}})", false));
  const std::string line = R"({"b": "7", "c": {"a": 1e400}})";
  EXPECT_EQ(Cut(cutter, line, true), Cells({"", "7 as text", "", "1e400", line}));
}

}  // namespace
}  // namespace faro::test
