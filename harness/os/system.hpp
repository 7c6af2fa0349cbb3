#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/files.hpp"

namespace clgate::os {

/// The value of an environment variable. An empty one counts as unset.
std::optional<std::string> environment(const std::string& name);

/// For this process and those that it starts.
void set_environment(const std::string& name, const std::string& value);
void unset_environment(const std::string& name);

std::vector<std::string> environment_names(std::string_view prefix);

/// A file of /proc or /sys, or nothing if it cannot be read.
std::optional<std::string> read_kernel_file(const Path& path);

/// What a folder of /proc or /sys holds, or nothing if it cannot be read.
std::vector<Path> kernel_folder(const Path& folder);

/// The whole number at the start of `text`, in decimal or after "0x". A negative number counts as none, since the
/// kernel writes -1 for "unknown" and for "no limit".
std::optional<std::uint64_t> leading_number(std::string_view text);

/// The number that is word `index` after `label`, on the first line of the file that starts with the label.
std::optional<std::uint64_t> kernel_number(const Path& file, std::string_view label = "", int index = 0);

std::string host_name();
std::string kernel_release();
std::string utc_now();

/// Of a time in that form, the seconds since 1970; 0 for other text.
double seconds_of(const std::string& utc);

Path own_executable();
int thread_id();

// `root` stands for "/", so that tests can supply their own /proc and /sys.

/// Vendor, family and model, such as "AuthenticAMD-25-1".
std::string cpu_model(const Path& root = "/");

/// What the affinity mask and the cgroup's quota leave to this process.
int usable_cores(const Path& root = "/");

/// Bytes that can still be used without swapping or passing the cgroup's limit.
std::uint64_t available_memory(const Path& root = "/");

/// The resident set of a process, in bytes; 0 if it is gone.
std::uint64_t resident_memory(int pid);

}  // namespace clgate::os
