#include "memory/own_check.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "memory/own_sequence.hpp"
#include "memory/words.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/process.hpp"

namespace clgate::memory {
namespace {

constexpr int kSkipStatus = 77;
constexpr std::size_t kLongestOutput = 1500;

std::map<std::string, std::string> variables_of_program() {
  const model::DeviceInfo& device = job().device;
  return {{"CLGATE_DEVICE", device.selector},
          {"CLGATE_DEVICE_NAME", device.name},
          {"CLGATE_PLATFORM_INDEX", std::to_string(device.platform_index)},
          {"CLGATE_DEVICE_INDEX", std::to_string(device.device_index)},
          {"CLGATE_PCI_ADDRESS", device.pci_address},
          {"CLGATE_SEED", std::to_string(job().seed())}};
}

/// Passes on what the program prints, and keeps the end of it. The parent ends one that hangs, with this worker.
os::Ending run_to_end(const os::Path& program, std::string& output) {
  os::Pipe pipe;
  os::Child child({.program = program,
                   .environment = variables_of_program(),
                   .descriptors = {{1, pipe.writing.number()}, {2, pipe.writing.number()}}});
  pipe.writing = os::Descriptor();
  while (true) {
    const std::optional<os::Ending> ending = child.poll();
    const std::string bytes = pipe.read_some();
    os::write_all(STDERR_FILENO, bytes);
    output += bytes;
    output.erase(0, output.size() - std::min(output.size(), kLongestOutput));
    if (ending) return *ending;
    os::wait_for_input({&pipe}, std::chrono::milliseconds(5));
  }
}

/// A shell and the dynamic loader exit with 126 or 127, but for a library that is too old the loader exits with 1.
bool could_not_start(const os::Ending& ending, const std::string& last_line) {
  return ending.status == 126 || ending.status == 127 ||
         (ending.status == 1 && model::matches_glob("*: version `*' not found (required by *", last_line));
}

void run_program(const os::Path& program) {
  std::string output;
  const protocol::Call as_call(program.filename().string());
  device::call_board->enter(as_call);
  os::Ending ending;
  try {
    ending = run_to_end(program, output);
  } catch (const Error& error) {
    ending.status = 127;
    output = error.what();
  }
  device::call_board->leave(as_call);
  if (ending.is_clean()) return;

  output = model::trim(model::clean_text(output));
  const std::string last_line = output.substr(output.rfind('\n') + 1);
  require(ending.status != kSkipStatus, last_line.empty() ? "the program exited with 77" : last_line);
  const std::string printed = output.empty() ? "" : "\nthe end of its output:\n" + output;
  if (could_not_start(ending, last_line)) {
    // This says nothing about the driver, so it must not pass as a known failure, or as one that two drivers share.
    const std::string cause = last_line.empty() ? fmt::format("it exited with {}", ending.status) : last_line;
    stop({.outcome = model::Outcome::violated,
          .detail = fmt::format("the program cannot start: {}{}", cause, output == last_line ? "" : printed),
          .signature = "cannot start",
          .external = true});
  }
  if (ending.signal == 0)
    fail(fmt::format("exit {}", ending.status),
         fmt::format("the program exited with status {}{}", ending.status, printed));
  const std::string signal = os::signal_name(ending.signal);
  stop({.outcome = model::Outcome::broken,
        .detail = fmt::format("the program crashed with {}{}", signal, printed),
        .signature = signal,
        .symptom = model::Symptom::crash});
}

}  // namespace

void run_own_check(const protocol::OwnCheck& own) {
  if (own.info.kind == model::Kind::rate) return time_own_sequence(own);
  if (own.commands) return check_own_sequence(*own.commands);
  run_program(own.file);
}

}  // namespace clgate::memory
