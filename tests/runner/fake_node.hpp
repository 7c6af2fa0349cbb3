#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/system.hpp"
#include "report/health.hpp"
#include "runner/fake_workers.hpp"
#include "runner/health_check.hpp"

namespace clgate::runner {

struct FakeGpu {
  std::string address;
  std::string uuid = "uuid of " + address;
  std::optional<model::BusCard> on_bus = model::BusCard{address, "10de:2330", "nvidia"};
  bool is_offered = true;
  model::CardState state{.counts = {{"ecc_uncorrected", 0}, {"ecc_corrected", 0}, {"pcie_replays", 0}},
                         .throttling = "",
                         .users = "",
                         .fault = model::DriverFault::none};
  double speed = 50;
  std::map<std::string, model::Observation> failures;  ///< by the suite of the check
  int transfers = 0;
};

/// The workers of a node with two sound cards, and a folder for its state.
class FakeNode : public FakeWorkers {
 public:
  std::vector<FakeGpu> gpus{{"0000:01:00.0"}, {"0000:02:00.0"}};
  model::Survey kernel{.boot = "first", .next_record = 0};
  std::set<protocol::Task> hangs;
  std::function<void(const protocol::Job&)> before_worker;

  FakeNode() {
    room = SIZE_MAX;
    os::prepare_folder(folder_.path() / "vendors");
    os::write_file(folder_.path() / "vendors/fake.icd", "libfake.so\n");
    os::set_environment("OCL_ICD_VENDORS", folder_.path() / "vendors");
    os::set_environment("CLGATE_LOCK_DIR", folder_.path());
  }
  ~FakeNode() override {
    os::unset_environment("OCL_ICD_VENDORS");
    os::unset_environment("CLGATE_LOCK_DIR");
  }

  void log(const std::string& text) {
    const std::uint64_t record = kernel.next_record.value_or(0);
    kernel.log.push_back({static_cast<double>(record), text, record});
    kernel.next_record = record + 1;
  }
  void xid(const FakeGpu& gpu, const std::string& text) {
    log(fmt::format("NVRM: Xid (PCI:{}): {}", gpu.address.substr(0, 10), text));
  }
  void restart() { kernel = {.boot = kernel.boot + "+", .cards = kernel.cards, .next_record = 0}; }

  os::Path state_folder() const { return folder_.path() / "state"; }

  /// These workers know no clock, so the deadline only keeps the check's own waits short.
  model::NodeHealth check(HealthRequest request = {}) {
    request.deadline_seconds = 0.003;
    request.options.out = state_folder();
    if (request.options.judging.baselines == model::Judging().baselines) request.options.judging.baselines.clear();
    return check_node(*this, request);
  }

  /// The first line of the report.
  std::string says(const HealthRequest& request = {}) {
    return model::first_line(report::health_report(check(request)));
  }

  WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines&) override {
    if (const auto hook = before_worker) hook(job);
    if (hangs.contains(job.task)) return hang_in("");
    const auto send = [&](protocol::Message message) { on_message(message); };
    model::Survey survey = kernel;
    for (FakeGpu& gpu : gpus) {
      if (gpu.on_bus) survey.cards.push_back(*gpu.on_bus);
      if (job.task == protocol::Task::discover && gpu.is_offered) send({.found = device_of(gpu)});
      if (job.device.pci_address != gpu.address) continue;
      if (job.task == protocol::Task::inspect) send({.inspected = gpu.state});
      for (const std::string& id : job.checks) send({.finished = transfer(gpu, id)});
    }
    if (job.task == protocol::Task::survey) {
      send({.logged = survey.log});
      send({.surveyed = survey});
    }
    return {.was_done = true};
  }

 private:
  static model::DeviceInfo device_of(const FakeGpu& gpu) {
    return {.platform = "Fake",
            .name = "Fake GPU",
            .type = model::DeviceType::gpu,
            .driver_version = "1",
            .library = "libfake.so",
            .pci_address = gpu.address,
            .uuid = gpu.uuid};
  }

  static model::Observation transfer(FakeGpu& gpu, const std::string& id) {
    ++gpu.transfers;
    const std::string suite(model::suite_of(id));
    if (gpu.failures.contains(suite)) return gpu.failures.at(suite);
    if (suite == "Link") return {};
    const auto operation = suite == "Readback" ? model::Operation::read : model::Operation::write;
    return {.measurement = {{.bytes = 16 << 20, .curve = {operation}, .samples = {{.value = gpu.speed}}}}};
  }

  os::TemporaryFolder folder_;
};

}  // namespace clgate::runner
