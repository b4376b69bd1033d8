// The journal's file format, version 1. docs/internals/formats.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faro {

std::string JournalHeader();
std::string EncodeJournalRecord(std::string_view payload);

// Returns the payloads, which borrow from `bytes`. A torn last record is dropped. Damage anywhere
// else, or a later version of the format, throws an Error that calls the file `name`.
std::vector<std::string_view> DecodeJournal(std::string_view bytes, const std::string& name);

}  // namespace faro
