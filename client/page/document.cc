#include "client/page/document.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "common/connections/token.h"
#include "common/errors/error.h"
#include "common/files/checksum.h"
#include "common/files/file.h"
#include "common/files/installation.h"

namespace faro {
namespace {

std::string JoinFiles(const fs::path& folder, std::string_view extension) {
  std::set<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.insert(entry);
  }
  std::string text;
  for (const fs::path& path : paths) text += ReadFile(path) + '\n';
  return text;
}

// JSON has "<" only within strings. Without it, no text can end the element that holds it.
std::string ForScriptElement(std::string_view json) {
  std::string safe;
  for (const char byte : json) safe += byte == '<' ? "\\u003c" : std::string_view(&byte, 1);
  return safe;
}

// Replaces each {{name}}, and does not look within what it puts there.
std::string Fill(std::string_view form, const std::map<std::string_view, std::string>& values) {
  std::string text;
  for (size_t open = 0; (open = form.find("{{")) != std::string_view::npos;) {
    const size_t close = form.find("}}", open);
    text.append(form.substr(0, open)).append(values.at(form.substr(open + 2, close - open - 2)));
    form.remove_prefix(close + 2);
  }
  return text.append(form);
}

}  // namespace

std::string PageDocument(std::string_view view, std::string_view trace) {
  const fs::path folder = PageFolder();
  if (!StatEntry(folder / "index.html")) {
    throw FatalError(
        "the job page's files are not in " + folder.string(),
        "faro finds its files from its own place, so move its whole tree, or link to it");
  }
  // A page that holds its data takes no more, so it may be the same bytes each time.
  const std::string nonce = view == "null"
                                ? RandomHex(16)
                                : fmt::format("{:016x}{:016x}", Checksum(view), Checksum(trace));
  return Fill(ReadFile(folder / "index.html"), {{"nonce", nonce},
                                                {"styles", JoinFiles(folder / "styles", ".css")},
                                                {"scripts", JoinFiles(folder / "scripts", ".js")},
                                                {"view", ForScriptElement(view)},
                                                {"trace", ForScriptElement(trace)}});
}

}  // namespace faro
