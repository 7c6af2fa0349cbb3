#pragma once

// The JSON names of the model. They are API: a name is never changed or reused.

#include "model/health.hpp"
#include "model/json.hpp"
#include "model/results.hpp"

namespace clgate::model {

void fields(auto& a, CheckInfo& check) {
  a.required("id", check.id);
  a.required("kind", check.kind);
  a.required("profile", check.profile);
  a.optional("purpose", check.purpose);
  a.optional("rule", check.rule);
  a.optional("since", check.since);
  a.optional("per_host", check.per_host);
  a.optional("needs_peer", check.needs_peer);
  a.optional("exhausts_memory", check.exhausts_memory);
  a.optional("runs_alone", check.runs_alone);
  a.optional("runs_first", check.runs_first);
  a.optional("bytes", check.bytes);
}

void fields(auto& a, Sample& sample) {
  a.required("value", sample.value, Bounds::rate);
  a.optional("event_value", sample.event_value, Bounds::rate);
  a.optional("host_ratio", sample.host_ratio, Bounds::rate);
  a.optional("start_delay_us", sample.start_delay_us, Bounds::not_negative);
  a.optional("link_ratio", sample.link_ratio, Bounds::rate);
  a.optional("store_ratio", sample.store_ratio, Bounds::rate);
}

void fields(auto& a, Curve& curve) {
  a.required("operation", curve.operation);
  a.optional("memory", curve.memory);
  a.optional("object", curve.object);
  a.optional("aspect", curve.aspect);
}

void fields(auto& a, Measurement& measurement) {
  a.required("unit", measurement.unit);
  a.derived("better", measurement.unit == Unit::microseconds ? "lower" : "higher");
  a.required("bytes", measurement.bytes, Bounds::positive);
  a.optional("curve", measurement.curve);
  a.optional("blocking", measurement.blocking, Bounds::any, true);
  a.optional("overhead", measurement.overhead);
  a.optional("series", measurement.series);
  a.optional("host_bound", measurement.host_bound);
  a.optional("host_mimics", measurement.host_mimics);
  a.required("samples", measurement.samples, Bounds::not_empty);
  a.optional("against", measurement.against);
}

void fields(auto& a, Trait& trait) {
  a.required("value", trait.value);
  a.required("evidence", trait.evidence);
  a.optional("meaning", trait.meaning);
  a.optional("ratios", trait.ratios, Bounds::positive);
  a.optional("unanimous", trait.unanimous, Bounds::any, true);
}

void fields(auto& a, ShrunkFailure& shrunk) {
  a.required("features", shrunk.features);
  a.required("avoid", shrunk.avoid);
  a.required("commands", shrunk.commands);
  a.optional("intermittent", shrunk.is_intermittent);
}

void fields(auto& a, WrongBytes& wrong) {
  a.required("first", wrong.first);
  a.required("last", wrong.last);
  a.required("size", wrong.size, Bounds::positive);
}

void fields(auto& a, Observation& observation) {
  a.required("outcome", observation.outcome);
  a.optional("detail", observation.detail);
  a.optional("signature", observation.signature);
  a.optional("symptom", observation.symptom);
  a.optional("call", observation.call);
  a.optional("error", observation.error);
  a.optional("not_run", observation.not_run);
  a.optional("ended_run", observation.ended_run);
  a.optional("suspect", observation.suspect);
  a.optional("processes", observation.processes, Bounds::positive, 1);
  a.optional("trait", observation.trait);
  a.optional("measurement", observation.measurement);
  a.optional("facts", observation.facts);
  a.optional("topic", observation.topic);
  a.optional("external", observation.external);
  a.optional("lost_device", observation.lost_device);
  a.optional("left_out", observation.left_out);
  a.optional("shrunk", observation.shrunk);
  a.optional("wrong_bytes", observation.wrong_bytes);
  a.optional("met", observation.met);
  a.optional("recorded_step", observation.recorded_step);
}

void fields(auto& a, Link& link) {
  a.required("generation", link.generation, Bounds::positive);
  a.required("width", link.width, Bounds::positive);
}

void fields(auto& a, Ceiling& ceiling) {
  a.required("gb_per_s", ceiling.gigabytes_per_second, Bounds::positive);
  a.required("source", ceiling.source);
}

void fields(auto& a, DeviceInfo& device) {
  a.required("key", device.key);
  a.required("selector", device.selector);
  a.required("platform", device.platform);
  a.required("name", device.name);
  a.required("type", device.type);
  a.required("driver_version", device.driver_version);
  a.optional("opencl_version", device.opencl_version);
  a.optional("library", device.library);
  a.optional("fingerprint", device.fingerprint);
  a.optional("pci_address", device.pci_address);
  a.optional("uuid", device.uuid);
  a.optional("unified_memory", device.unified_memory);
  a.optional("link", device.link);
  a.optional("ceiling", device.ceiling);
  a.optional("no_ceiling_reason", device.no_ceiling_reason);
  a.optional("platform_index", device.platform_index);
  a.optional("device_index", device.device_index);
}

void fields(auto& a, KernelLine& line) {
  a.required("seconds", line.seconds);
  a.required("text", line.text);
  a.optional("record", line.record);
  a.optional("warning", line.is_warning, Bounds::any, true);
}

void fields(auto& a, BusCard& card) {
  a.required("address", card.address);
  a.required("model", card.model);
  a.optional("driver", card.driver);
  a.optional("role", card.role);
}

void fields(auto& a, Survey& survey) {
  a.optional("boot", survey.boot);
  a.optional("confined", survey.is_confined);
  a.optional("cards", survey.cards);
  a.optional("log", survey.log);
  a.optional("next_record", survey.next_record);
}

void fields(auto& a, CardState& state) {
  a.optional("counts", state.counts);
  a.optional("counts_ecc_since_boot", state.counts_ecc_since_boot);
  a.optional("throttling", state.throttling);
  a.optional("slowed_by_hardware", state.is_slowed_by_hardware);
  a.optional("users", state.users);
  a.optional("reserved", state.reserved);
  a.optional("permitted", state.is_permitted);
  a.optional("fault", state.fault);
  a.optional("recovery", state.recovery);
  a.optional("log", state.log);
}

void fields(auto& a, Shard& shard) {
  a.required("index", shard.index, Bounds::positive);
  a.required("count", shard.count, Bounds::positive);
  a.optional("plan", shard.plan);
}

void fields(auto& a, Selection& selection) {
  a.optional("devices", selection.devices);
  a.optional("icd", selection.icd);
  a.required("filter", selection.filter);
  a.optional("exclude", selection.exclude);
  a.optional("calls", selection.calls);
  a.required("profile", selection.profile);
  a.optional("no_timing", selection.no_timing);
  a.optional("exhaust_memory", selection.exhaust_memory);
  a.optional("checks", selection.checks);
  a.optional("shard", selection.shard);
}

void fields(auto& a, Execution& execution) {
  a.required("timeout_seconds", execution.timeout_seconds, Bounds::positive);
  a.optional("bus_limit", execution.bus_limit, Bounds::positive);
  a.required("seed", execution.seed);
  a.optional("trace", execution.trace);
  a.optional("resume", execution.resume);
  a.optional("fail_fast", execution.fail_fast);
  a.optional("jobs", execution.jobs, Bounds::positive, 1);
  a.optional("lock_timeout_seconds", execution.lock_timeout_seconds, Bounds::not_negative);
  a.optional("environment", execution.environment);
}

void fields(auto& a, Judging& judging) {
  a.optional("no_built_in", judging.no_built_in);
  a.optional("retry_avoided", judging.retry_avoided);
  a.required("baselines", judging.baselines);
  a.optional("strict", judging.strict);
  a.optional("tolerance_percent", judging.tolerance_percent, Bounds::percent);
  a.optional("overhead_tolerance_percent", judging.overhead_tolerance_percent, Bounds::percent);
  a.optional("host_class", judging.host_class);
  a.optional("expect_devices", judging.expect_devices);
  a.optional("expect_driver", judging.expect_driver);
  a.optional("against", judging.against);
  a.optional("against_results", judging.against_results);
}

void fields(auto& a, Options& options) {
  fields(a, options.selection);
  fields(a, options.execution);
  fields(a, options.judging);
  a.optional("out", options.out);
}

void fields(auto& a, Comparison& comparison) {
  a.required("baseline", comparison.baseline, Bounds::positive);
  a.required("slowdown", comparison.slowdown);
  a.required("tolerance", comparison.tolerance, Bounds::not_negative);
  a.required("detectable", comparison.detectable, Bounds::not_negative);
  a.required("spread", comparison.spread, Bounds::not_negative);
  a.optional("ratio_spread", comparison.ratio_spread, Bounds::not_negative);
}

void fields(auto& a, CheckResult& check) {
  fields(a, check.info);
  a.required("observation", check.observation);
  a.required("verdict", check.judgement.verdict);
  a.optional("message", check.judgement.message);
  a.optional("cause", check.judgement.reason);
  a.optional("cause_id", check.judgement.cause);
  a.optional("comparison", check.judgement.comparison);
  a.optional("bug", check.judgement.bug);
  a.optional("inherited_from", check.judgement.inherited_from);
  a.required("seconds", check.seconds, Bounds::not_negative);
  a.optional("rerun", check.rerun);
  a.optional("reproducer", check.reproducer);
  a.optional("why_no_reproducer", check.why_no_reproducer);
  a.optional("files", check.files);
  a.optional("cells", check.cells);
  a.optional("calls", check.calls);
}

void fields(auto& a, CurveResult& result) {
  a.required("name", result.name);
  a.optional("curve", result.curve);
  a.required("verdict", result.verdict);
  a.optional("cause", result.cause);
  a.optional("message", result.message);
  a.required("slowdown", result.slowdown);
  a.required("tolerance", result.tolerance, Bounds::not_negative);
  a.required("detectable", result.detectable, Bounds::not_negative);
}

void fields(auto& a, Story& story) {
  a.required("subject", story.subject);
  a.required("headline", story.headline);
  a.optional("lines", story.lines);
  a.required("checks", story.checks, Bounds::not_empty);
  a.optional("rerun", story.rerun);
}

void fields(auto& a, Cliff& cliff) {
  a.required("series", cliff.series);
  a.required("kind", cliff.kind);
  a.required("from_bytes", cliff.from_bytes, Bounds::positive);
  a.required("to_bytes", cliff.to_bytes, Bounds::positive);
  a.required("from_gb_per_s", cliff.from_rate, Bounds::positive);
  a.required("to_gb_per_s", cliff.to_rate, Bounds::positive);
}

void fields(auto& a, Problem& problem) {
  a.required("id", problem.id);
  a.required("verdict", problem.verdict);
  a.required("message", problem.message);
}

void fields(auto& a, Doubt& doubt) {
  a.required("text", doubt.message);
  a.optional("cause", doubt.cause);
}

void fields(auto& a, Unlisted::Group& group) {
  a.required("verdict", group.verdict);
  a.optional("cause", group.reason);
  a.optional("cause_id", group.cause);
  a.required("count", group.count);
}

void fields(auto& a, Unlisted& unlisted) {
  a.required("groups", unlisted.groups);
  a.required("judged", unlisted.judged);
  a.optional("doubts", unlisted.doubts);
}

void fields(auto& a, DeviceResult& result) {
  fields(a, result.device);
  a.required("host_class", result.host_class);
  a.optional("baseline", result.baseline);
  a.optional("changes", result.changes);
  a.optional("driver_changed", result.driver_changed);
  a.optional("is_shard", result.is_shard);
  a.optional("problems", result.problems);
  a.optional("probes", result.probes);
  a.required("checks", result.checks);
  a.optional("unlisted", result.unlisted);
  a.optional("passes_by_cell", result.passes_by_cell);
  a.optional("cliffs", result.cliffs);
  a.optional("curves", result.curves);
  a.optional("stories", result.stories);
}

void fields(auto& a, HostRun& run) {
  a.required("host", run.host);
  a.optional("kernel", run.kernel);
  a.required("version", run.version);
  a.required("started", run.started);
  a.required("seconds", run.seconds, Bounds::not_negative);
  a.required("options", run.options);
  a.optional("notes", run.notes);
  a.optional("problems", run.problems);
  a.required("devices", run.devices);
}

void fields(auto& a, Outlier& outlier) {
  a.required("host", outlier.host);
  a.required("device", outlier.device);
  a.required("check", outlier.check);
  a.required("ratio", outlier.ratio, Bounds::not_negative);
  a.optional("curve", outlier.curve);
}

void fields(auto& a, Results& results) {
  a.required("runs", results.runs);
  a.optional("outliers", results.outliers);
}

}  // namespace clgate::model
