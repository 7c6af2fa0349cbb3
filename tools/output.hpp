#pragma once

#include <functional>
#include <string>

#include "model/results.hpp"
#include "options/command_line.hpp"
#include "os/files.hpp"
#include "report/console.hpp"

namespace clgate::tools {

inline constexpr const char* kDefaultOut = "clgate-results";

void add_out_option(CommandLine& line, std::string& out, const std::string& default_text);

/// Throws Error if writing to `out` would replace a results file at `path`.
void keep_out_of(const std::string& path, const std::string& out);

void add_verbose_option(CommandLine& line, bool& verbose);

report::Style console_style(bool verbose = false);

/// Prints results. `folder` holds their reports; it is empty if none were written.
using Show = std::function<void(const model::Results&, const std::string& folder)>;

/// Calls `work` and writes its reports into `out`, unless that is empty. From the start until then, the folder holds
/// the reports of an unfinished run: an unwritable folder is found at once, and neither a kill nor an error leaves an
/// earlier run's green behind. `show` is called last, so that a stalled reader loses no report, and also
/// if the disk is full.
model::ExitStatus run_into(const std::string& out, const model::Options& options,
                           const std::function<model::Results()>& work, const Show& show);

Show show_verdicts(bool verbose = false);

}  // namespace clgate::tools
