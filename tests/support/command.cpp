#include "support/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "fleet/inputs.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

constexpr double kLongestWaitSeconds = 300;

os::Descriptor create(const os::Path& file) {
  os::Descriptor descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  if (!descriptor.is_open()) throw_errno("cannot create " + file.string());
  return descriptor;
}

}  // namespace

std::string build_command(const std::string& file) {
  return fmt::format("{} -std=c11 -Wall -Wextra -Wpedantic -Werror {} -lOpenCL -o program",
                     model::shell_word(CLGATE_C_COMPILER), model::shell_word(file));
}

void wait_until(const std::function<bool()>& holds, const std::string& what) {
  for (const os::Stopwatch stopwatch; !holds(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (stopwatch.seconds() > kLongestWaitSeconds) throw Error("waited in vain for " + what);
  }
}

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "status " << finished.status << "\nstdout:\n" << finished.out << "stderr:\n" << finished.err;
}

Started::Started(os::Launch command, os::Path logs, bool has_faults) : logs_(std::move(logs)), has_faults_(has_faults) {
  fs::create_directories(logs_);
  const os::Descriptor in = os::memory_file({});
  const os::Descriptor out = create(logs_ / "out");
  const os::Descriptor err = create(logs_ / "err");
  create(logs_ / "faults");
  command.descriptors = {{0, in.number()}, {1, out.number()}, {2, err.number()}};
  command.environment["FAULT_LAYER_LOG"] = logs_ / "faults";
  for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    command.environment[name] =
        fmt::format("{}:log_path='{}'", os::environment(name).value_or(""), (logs_ / "sanitizer").string());
  }
  child_ = std::make_unique<os::Child>(command);
}

std::string Started::log(const char* name) const { return os::read_file(logs_ / name); }

void Started::signal(int number) const { ::kill(child_->pid(), number); }

void Started::wait_for_err(const std::string& text) const {
  wait_until([&] { return log("err").find(text) != std::string::npos; }, text);
}

void Started::wait_for_fault(const std::string& mode) const {
  wait_until([&] { return log("faults").find("fired " + mode) != std::string::npos; }, "the fault " + mode);
}

Finished Started::wait() {
  wait_until([&] { return !is_running(); }, "the command to end");
  const os::Ending ending = *child_->poll();
  Finished finished{ending.signal != 0 ? 128 + ending.signal : ending.status, log("out"), log("err")};
  // A worker that a sanitizer stops makes its check red, which many tests expect for another reason.
  for (const auto& file : fs::directory_iterator(logs_)) {
    if (file.path().stem() == "sanitizer") throw Error("a sanitizer reported:\n" + os::read_file(file));
  }
  if (has_faults_ && !log("faults").starts_with("loaded ")) {
    throw Error(fmt::format("no process loaded the fault layer\n{}{}", finished.out, finished.err));
  }
  return finished;
}

Sandbox::Sandbox() {
  write(".vendors/pocl.icd", os::read_file(CLGATE_POCL_ICD));
  for (const char* name : {".locks", ".tmp"}) fs::create_directory(path(name));
}

bool Sandbox::use_new_pocl() {
  const os::Path prefix = CLGATE_NEW_POCL;
  if (!exists(prefix / "etc/OpenCL/vendors/pocl.icd")) return false;
  write(".vendors/pocl.icd", os::read_file(prefix / "etc/OpenCL/vendors/pocl.icd"));
  driver_programs_ = prefix / "bin";
  return true;
}

Started Sandbox::start_script(const std::string& script, const Setting& setting) {
  os::Launch command{.program = "/usr/bin/env", .arguments = {"-C", path(), "/bin/sh", "-c", script}};
  auto& variables = command.environment;
  for (const char* prefix : {"CLGATE_", "OCL_ICD_", "OPENCL_", "FAULT_LAYER_", "GTEST_", "POCL_DEVICES"}) {
    for (const std::string& name : os::environment_names(prefix)) variables[name] = "";
  }
  variables["PATH"] =
      fmt::format("{}:{}", os::Path(CLGATE_PROGRAM).parent_path().string(), os::environment("PATH").value_or(""));
  if (!driver_programs_.empty()) variables["PATH"] += ":" + driver_programs_.string();  // PoCL calls its own linker
  variables["TMPDIR"] = path(".tmp");
  variables["CLGATE_LOCK_DIR"] = path(".locks");
  variables["OCL_ICD_VENDORS"] = path(".vendors");
  if (!setting.faults.empty()) {
    variables["OPENCL_LAYERS"] = CLGATE_FAULT_LAYER;
    variables["FAULT_LAYER_MODES"] = setting.faults;
  }
  for (const auto& [name, value] : setting.variables) variables[name] = value;
  return {std::move(command), path(".logs") / std::to_string(++commands_), !setting.faults.empty()};
}

Started Sandbox::start(const std::string& arguments, const Setting& setting) {
  return start_script("exec clgate " + arguments, setting);
}

Finished Sandbox::clgate(const std::string& arguments, const Setting& setting) {
  return start(arguments, setting).wait();
}

Finished Sandbox::shell(const std::string& script, const Setting& setting) {
  return start_script(script, setting).wait();
}

void Sandbox::write(const os::Path& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  os::write_file(path(name), text);
}

model::Results Sandbox::results(const os::Path& out) const { return fleet::read_results(path(out) / "results.json"); }

model::DeviceResult Sandbox::device(const os::Path& out) const { return results(out).runs.at(0).devices.at(0); }

model::CheckResult Sandbox::check(const std::string& id, const os::Path& out) const {
  for (const model::CheckResult& result : device(out).checks) {
    if (result.info.id == id) return result;
  }
  throw Error("the results have no check " + id);
}

std::vector<int> Sandbox::processes() const {
  const std::string mark = "TMPDIR=" + path(".tmp").string();
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const int pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && os::read_kernel_file(entry.path() / "environ").value_or("").find(mark) != std::string::npos) {
      found.push_back(pid);
    }
  }
  return found;
}

}  // namespace clgate::test
