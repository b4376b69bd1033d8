// The row index and the search for a row's start, against the reader that they stand in for.
#include <hwy/targets.h>

#include <random>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/csv/csv_format.h"
#include "formats/csv/csv_reader.h"
#include "formats/csv/row_index.h"
#include "tests/folder_fixture.h"
#include "tests/sdk/any.h"

namespace faro::test {
namespace {

using Described =
    std::vector<std::string>;  // A row's cells with bars after them, or "!" and its text.

constexpr uint64_t kSmallMemory = 16 * kKiB;

std::string AnyTable(const Layout& layout, size_t rows) {
  const char delimiter = layout.dialect.delimiter;
  // A draw from RapidCheck for each byte would be slow.
  std::mt19937_64 random(AnyBits());
  const auto pick = [&](size_t count) { return random() % count; };
  const auto any_text = [&](std::string_view alphabet, size_t longest) {
    std::string text(pick(longest + 1), ' ');
    for (char& byte : text) byte = alphabet[pick(alphabet.size())];
    return text;
  };
  const size_t rarity = 2 + pick(200);
  std::string text;
  for (; rows > 0; --rows) {
    for (uint32_t cell = 0; cell < layout.width; ++cell) {
      if (cell != 0) text += delimiter;
      if (cell >= layout.used_width && pick(rarity) != 0) continue;
      if (pick(3) != 0) {
        text += any_text("ab ", 30);
        continue;
      }
      text += '"';
      for (const char byte : any_text("ab,;\"\n\r ", 12)) text.append(byte == '"' ? 2 : 1, byte);
      text += '"';
    }
    if (pick(rarity) == 0) text += any_text("a,;\"\n\r\t ", 6);
    if (pick(rarity) == 0) text += '\n' + std::string(pick(2) == 0 ? kUtf8Bom : "") + layout.header;
    text += std::array{"\n", "\r\n", "\r"}[pick(3)];
  }
  return text.substr(0, text.size() - pick(std::min<size_t>(text.size(), 3) + 1));
}

Layout AnyLayout() {
  Layout layout{"csv",
                {Pick(2) == 0 ? ',' : ';', Pick(8) != 0, Pick(8) == 0},
                static_cast<uint32_t>(1 + Pick(5))};
  layout.used_width = layout.width - (layout.width > 1 && Pick(4) == 0 ? 1 : 0);
  for (size_t count = Pick(5); count > 0; --count)
    layout.sources.push_back(static_cast<uint32_t>(Pick(layout.used_width)));
  for (uint32_t cell = 0; layout.width > 1 && cell < layout.width; ++cell) {
    layout.header += (cell == 0 ? "" : std::string(1, layout.dialect.delimiter)) +
                     (cell < layout.used_width ? "ba" : "");
  }
  return layout;
}

Described ReadRowByRow(std::string_view text, const Layout& layout) {
  CsvReader reader(
      [&](std::span<char> buffer) {
        const size_t size = text.copy(buffer.data(), buffer.size());
        text.remove_prefix(size);
        return size;
      },
      0, layout.dialect, MaxRecordSize(kSmallMemory));
  Described rows;
  while (reader.Next()) {
    if (reader.IsBlank() ||
        (reader.Text() == "\"\"" && layout.dialect.quoting && layout.used_width > 1))
      continue;
    const auto cells = reader.Cells();
    const bool is_sound =
        reader.RowFlaw() == CsvReader::Flaw::kNone && cells.size() >= layout.used_width &&
        reader.Text() != layout.header &&
        (layout.header.empty() || reader.Text() != std::string(kUtf8Bom) + layout.header) &&
        std::ranges::all_of(cells.subspan(layout.used_width),
                            [](auto cell) { return Trim(cell).empty(); });
    std::string& row = rows.emplace_back(is_sound ? "" : "!" + std::string(reader.Text()));
    for (const uint32_t source : layout.sources)
      row += is_sound ? std::string(cells[source]) + '|' : "";
  }
  return rows;
}

class FastRowsTest : public FolderTest {
 protected:
  ~FastRowsTest() override { hwy::SetSupportedTargetsForTest(0); }

  static Described ReadInSplits(const fs::path& path, const Layout& layout, uint64_t split_size,
                                uint64_t memory = kSmallMemory) {
    Described rows;
    for (uint64_t begin = 0; begin < fs::file_size(path); begin += split_size) {
      const auto source = CsvFormat().read({{path, begin, begin + split_size}}, layout, memory);
      for (SourceBatch batch; !(batch = source->Next()).Empty();) {
        for (size_t i = 0; i < batch.rows.count; ++i) {
          std::string& row = rows.emplace_back();
          for (const raw::Cell& cell : batch.rows[i]) row += std::string(cell.View()) + '|';
        }
        if (batch.then) rows.push_back("!" + std::string(batch.then->text.KeyBytes()));
      }
    }
    return rows;
  }
};

RC_GTEST_FIXTURE_PROP(FastRowsTest, AreThoseOfThePlainReaderAtEveryInstructionSet, ()) {
  const Layout layout = AnyLayout();
  const std::string text = AnyTable(layout, Pick(300));
  const fs::path path = Store("t.csv", text);
  const Described expected = ReadRowByRow(text, layout);
  hwy::SetSupportedTargetsForTest(0);
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    RC_ASSERT(ReadInSplits(path, layout, text.size() + 1) == expected);
  }
}

RC_GTEST_FIXTURE_PROP(FastRowsTest, AreTheSameAtEverySplitSize, ()) {
  const Layout layout = AnyLayout();
  const std::string text = Pick(2) == 0 ? AnyTable(layout, Pick(8)) : AnyText("a,\"\"\n\r ", 60);
  const fs::path path = Store("t.csv", text);
  const Described expected = ReadRowByRow(text, layout);
  for (const uint64_t split_size : {1U, 2U, 7U, 50U})
    RC_ASSERT(ReadInSplits(path, layout, split_size) == expected);
}

TEST_F(FastRowsTest, ASplitMayStartDeepWithinACellThatLooksLikeRows) {
  std::string cell;
  while (cell.size() < 5 * kMiB) cell += "false,row\n";
  const fs::path path = Store("t.csv", "a,\"" + cell + "\"\nb,c\n");
  EXPECT_EQ(ReadInSplits(path, {"csv", {}, 2, 2, {0}}, kMiB, kDefaultMemory),
            (Described{"a|", "b|"}));
}

TEST(RowIndex, TakesSoundRowsItselfAndLeavesTheOthers) {
  std::string_view text = "first,row\na,\"b\"\"\"\r\nc,d\nshort\ne,f\n";
  CsvReader reader(
      [&](std::span<char> buffer) {
        return std::exchange(text, {}).copy(buffer.data(), buffer.size());
      },
      0, {}, kKiB);
  const Layout layout{"csv", {}, 2, 2, {1}};
  RowIndex index(reader, layout);
  std::array<raw::Record, 4> texts{};
  std::array<raw::Cell, 4> cells{};
  ASSERT_TRUE(reader.Next());
  ASSERT_EQ(index.Take(kEndOfFile, texts, cells.data()), 2);
  EXPECT_EQ(cells[0].View(), "b\"");
  EXPECT_EQ(index.Take(kEndOfFile, texts, cells.data()), 0);
  ASSERT_TRUE(reader.Next());
  ASSERT_EQ(index.Take(kEndOfFile, texts, cells.data()), 1);
  EXPECT_EQ(cells[0].View(), "f");
}

}  // namespace
}  // namespace faro::test
