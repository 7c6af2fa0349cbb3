#pragma once

// The clgate commands that reports suggest.

#include <string>

#include "model/device.hpp"
#include "model/options.hpp"

namespace clgate::report {

/// "clgate <subcommand> ..." for a shell, with each option that is not a default and that the subcommand takes.
std::string run_command(const model::Options& options);
std::string update_command(const model::Options& options);

/// The command that takes the results of a run into its baseline, with its failures if `with_failures`.
std::string accept_command(const model::Options& options, bool with_failures);

/// The command that runs one check, or those of a filter, again on one card. It names the driver and the
/// variables that steered it, so that it does not depend on the shell.
std::string rerun_command(model::Options options, const model::DeviceInfo& device, const std::string& checks);

/// What --filter must be to run these checks, which differs for those that a run adds by itself.
std::string filter_for(const std::string& checks);

}  // namespace clgate::report
