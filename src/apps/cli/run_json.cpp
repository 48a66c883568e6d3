#include "apps/cli/run_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/utc_now.hpp"
#include "core/words.hpp"
#include "plan/meaning.hpp"
#include "results/files/run_format.hpp"
#include "results/summary/policy_text.hpp"
#include "results/summary/screen.hpp"
#include "results/summary/verdict_text.hpp"

namespace calsweep::apps {
namespace {

using Json = nlohmann::ordered_json;

Json lines_of(const std::string& text) {
  Json lines = Json::array();
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Json verdict_json(const results::Summary& summary, const Plan& plan, const RunRecord& record) {
  const results::VerdictText verdict = results::verdict_text(summary, plan, record);
  Json doubts = Json::array(), worst = Json::array(), answers = Json::object();
  for (const results::Answer& doubt : verdict.doubts) doubts.push_back(doubt.in_full());
  for (const auto& row : summary.miscalibrated.rows) {
    worst.push_back(
        fmt::format("{} {}: error {}.", row.slice.text(", "), row.faults, figure_text(row.error)));
  }
  for (const results::Answer& answer : results::answers_of(summary, plan))
    answers[folded_name(answer.label)] = answer.in_full();
  return {{"headline", verdict.headline},
          {"doubts", doubts},
          {"figures", verdict.figures},
          {"slices", results::slice_counts(summary)},
          {"worst", worst},
          {"answers", answers}};
}

std::string run_json(const AnalysisRequest& request, const RunAccount& account, double seconds) {
  const RunRecord& record = account.record;
  const Plan& plan = request.instructions.plan;
  Json inputs = Json::array();
  for (const InputRecord& input : record.inputs) {
    inputs.push_back({{"name", input.name}, {"size", input.bytes}, {"checksum", input.checksum}});
    if (!input.role.empty()) inputs.back()["role"] = input.role;
  }
  Json lock;
  if (request.lock) {
    lock = {{"file", request.lock->file.string()},
            {"plan_sha256", request.lock->plan_sha256},
            {"locked_at", request.lock->locked_at},
            {"rules_added_afterwards", request.lock->rules_added},
            {"settings_changed_afterwards", request.lock->settings_changed}};
  }
  Json phases = Json::object();
  for (const auto& [phase, spent] : record.phase_seconds) {
    phases[phase] = phases.value(phase, 0.0) + spent;
  }
  const Json run = {
      {"format_version", results::kRunFormatVersion},
      {"version", CALSWEEP_VERSION},
      {"finished_at", utc_now()},
      {"plan", plan::meaning_of(plan)},
      {"plan_sha256", plan::plan_sha256(plan)},
      {"locked", request.lock.has_value()},
      {"lock", lock},
      {"inputs", inputs},
      {"boundary_policy", results::boundary_policy(plan)},
      {"rounding_policy", results::rounding_policy(plan.input)},
      {"rounded_values", record.rounded_values},
      {"resampling",
       {{"unit", record.cluster},
        {"method", record.resampling},
        {"pooled_strata", record.pooled_strata}}},
      {"device", record.device},
      {"threads", record.threads},
      {"memory", record.memory},
      {"spilled_bytes", record.spilled_bytes},
      {"ranks", record.ranks},
      {"exchanged_bytes", record.exchanged_bytes},
      {"notices", record.notices},
      {"phase_seconds", phases},
      {"seconds", seconds},
      {"as_of", record.as_of.empty() ? Json() : Json(record.as_of)},
      {"failed_slices", record.failed_slices},
      {"verdict", verdict_json(account.notes.summary, plan, record)},
      {"summary", lines_of(account.summary)},
  };
  return run.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

RunAccount account_of(const AnalysisRequest& request, const results::Summary& summary,
                      const RunRecord& record, double seconds) {
  RunAccount account = {record,
                        results::screen_text(summary, request.instructions, request.lock, record),
                        {request.lock.has_value(), summary, {}}};
  account.notes.json = run_json(request, account, seconds);
  return account;
}

}  // namespace calsweep::apps
