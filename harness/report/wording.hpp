#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/results.hpp"
#include "model/text.hpp"

namespace clgate::report {

using model::clip;
using model::gist_of;

/// The sentence of its verdict, and else what the check said itself.
inline const std::string& message_of(const model::CheckResult& check) {
  return check.judgement.message.empty() ? check.observation.detail : check.judgement.message;
}

/// That by which results are grouped, at a length that a report can show.
inline std::string reason_of(const model::CheckResult& check) { return gist_of(check.judgement.reason); }

/// The lines of a message. Of a long one, the start and the end stay: a driver's last words are at the end.
std::vector<std::string> lines_of(std::string_view message);

/// "a, b, c and 4 more"
std::string list_some(const std::vector<std::string>& names, std::size_t most);

/// "46.2 GB/s, by events 47.0 GB/s, baseline 46.0 GB/s"; empty if nothing was measured.
std::string figures_of(const model::CheckResult& check);

/// For Markdown. Its fence is longer than any run of backticks in the text, and so cannot be closed by that.
std::string code_block(const std::string& text);

using Checks = std::vector<const model::CheckResult*>;

/// The words that all of these cases have in their ids: "Pinned" of Pinned_1MiB and Pinned_4MiB.
std::vector<std::string> shared_parameters(const Checks& checks);

/// Each family once, in order.
std::vector<std::string> families_of(const Checks& checks);

}  // namespace clgate::report
