#include "input/decode/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "core/figure_text.hpp"
#include "input/decode/scale_advice.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {
namespace {

/// If 0 is so many times rarer than both 1 and -1, it may be -1 that means no.
constexpr std::uint64_t kRareZeros = 10;

template <class Item>
void append_bytes(std::string& bytes, std::span<const Item> items) {
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

template <class Item>
void take_bytes(std::string_view& bytes, std::span<Item> items) {
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size_bytes());
  bytes.remove_prefix(items.size_bytes());
}

}  // namespace

void Fault::merge(const Fault& other) {
  if (other.count == 0) return;
  const std::uint64_t total = count + other.count;
  const bool mixed = varied || other.varied || (count > 0 && value != other.value);
  if (count == 0 || std::tie(other.file, other.place) < std::tie(file, place)) *this = other;
  count = total;
  varied = mixed;
}

Fault Fault::of(std::uint64_t count, std::uint64_t file, std::uint64_t place,
                std::string_view value) {
  Fault fault = {.count = count, .file = file, .place = place};
  value.copy(fault.value.data(), fault.value.size() - 1);
  return fault;
}

void WrongValues::add_number(double number) {
  merge({1, number == std::trunc(number) ? 0U : 1U, number, number});
}

void WrongValues::add_label(std::string_view text) {
  Label label{};
  text.copy(label.data(), label.size() - 1);
  if (std::ranges::count(labels, label) > 0) return;
  for (Label& kept : labels) {
    if (label[0] != '\0' && (kept[0] == '\0' || label < kept)) std::swap(kept, label);
  }
}

void WrongValues::merge(const WrongValues& other) {
  if (other.numbers > 0) {
    least = numbers == 0 ? other.least : std::min(least, other.least);
    greatest = numbers == 0 ? other.greatest : std::max(greatest, other.greatest);
  }
  numbers += other.numbers;
  fractions += other.fractions;
  for (const Label& label : other.labels) {
    if (label[0] != '\0') add_label(label.data());
  }
}

void ReshapeDoubts::merge(const ReshapeDoubts& other) {
  matched += other.matched;
  unmatched.merge(other.unmatched);
  class_sum.merge(other.class_sum);
  label.merge(other.label);
  time.merge(other.time);
}

void Audit::merge(const Audit& other) {
  totals.rows += other.totals.rows;
  totals.rounded += other.totals.rounded;
  totals.ragged.merge(other.totals.ragged);
  totals.reshaping.merge(other.totals.reshaping);
  totals.yes += other.totals.yes;
  totals.no += other.totals.no;
  totals.minus_one += other.totals.minus_one;
  totals.no_quotes += other.totals.no_quotes;
  for (std::size_t at = 0; at < other.probabilities.size(); ++at)
    probabilities[at] += other.probabilities[at];
  for (std::size_t at = 0; at < other.baselines.size(); ++at) baselines[at] += other.baselines[at];
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].wrong.merge(other.columns[at].wrong);
    columns[at].doubtful.merge(other.columns[at].doubtful);
    columns[at].packed.merge(other.columns[at].packed);
    columns[at].shortened.merge(other.columns[at].shortened);
    columns[at].counted_times += other.columns[at].counted_times;
    columns[at].values.merge(other.columns[at].values);
  }
  for (std::size_t at = 0; at < other.digests.size(); ++at) digests[at] += other.digests[at];
}

std::string Audit::pack() const {
  std::string bytes;
  append_bytes(bytes, std::span(&totals, 1));
  append_bytes(bytes, std::span(probabilities));
  append_bytes(bytes, std::span(baselines));
  append_bytes(bytes, std::span(columns));
  append_bytes(bytes, std::span(digests));
  return bytes;
}

void Audit::unpack(std::string_view bytes) {
  if (bytes.size() != pack().size()) {
    throw std::invalid_argument("The parts did not read the same archive with the same plan.");
  }
  take_bytes(bytes, std::span(&totals, 1));
  take_bytes(bytes, std::span(probabilities));
  take_bytes(bytes, std::span(baselines));
  take_bytes(bytes, std::span(columns));
  take_bytes(bytes, std::span(digests));
}

std::string ragged_warning(const Fault& ragged, std::string_view first_file) {
  return fmt::format("Ragged rows left out: {}. The first is line {} of {}.", ragged.count,
                     ragged.place, first_file);
}

Complaints judge(const Audit& audit, std::span<const ColumnUse> uses,
                 std::span<const AuditedFile> files, const InputSettings& settings) {
  Complaints complaints;
  const InputPlan& plan = settings.plan;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (uses[at].need == TimeNeed::unstated) continue;
    const Role role = uses[at].role;
    const auto where = [&](const Fault& fault) {
      const AuditedFile& file = files[fault.file];
      const bool is_stacked = role == Role::probability && uses[at].name == "probability" &&
                              (!plan.forecasters.empty() || !plan.classes.empty());
      return fmt::format(
          "{}, {}, {}: ", file.name,
          is_stacked ? "a column of probabilities" : "column " + in_quotes(uses[at].name),
          place_text(file.is_text, fault.place));
    };
    const ColumnFaults& faults = audit.columns[at];
    const auto refuse = [&](const std::string& message) {
      if (uses[at].need == TimeNeed::required) return complaints.refusals.push_back(message);
      complaints.warnings.push_back(
          message +
          (faults.wrong.count > 0 ? " Such rows are matched as if they had no time." : ""));
    };
    const Symptoms symptoms = {uses[at], faults, audit, files, settings};
    if (role == Role::probability || role == Role::baseline) {
      if (std::string refusal = fractions_refusal(scaled_column(symptoms)); !refusal.empty())
        complaints.refusals.push_back(std::move(refusal));
    }
    if (faults.packed.count > 0 && faults.counted_times == 0) {
      refuse(where(faults.packed) + doubt_text(uses[at], faults.packed, settings));
    } else if (faults.wrong.count > 0) {
      const std::string message =
          where(faults.wrong) + fault_text(uses[at], faults.wrong, settings);
      if (role > Role::cluster || !settings.skip_invalid || are_percents(symptoms)) {
        refuse(message + remedy_text(symptoms));
      } else {
        complaints.warnings.push_back(
            message + (role == Role::baseline ? " Such rows have no baseline."
                                              : " Such rows are counted as invalid and left out."));
      }
    }
    if (faults.shortened.count > 0) {
      refuse(where(faults.shortened) + lost_digits_text(faults.shortened.text()) +
             " If each row is a question of its own, pass --cluster none.");
    }
    if (faults.doubtful.count > 0) {
      const bool are_dates =
          uses[at].is_deadline || (role == Role::time && uses[at].need == TimeNeed::required &&
                                   may_count_days(faults.doubtful.text()));
      const bool has_no_unit = are_dates && faults.counted_times == 0 && !settings.time_scale;
      (has_no_unit ? complaints.refusals : complaints.warnings)
          .push_back(where(faults.doubtful) + doubt_text(uses[at], faults.doubtful, settings));
    }
  }
  if (const Fault& ragged = audit.totals.ragged; ragged.count > 0) {
    complaints.warnings.push_back(ragged_warning(ragged, files[ragged.file].name));
  }
  const std::string archive = files.size() == 1 ? files[0].name : "The archive";
  if (const RowTotals& all = audit.totals;
      plan.outcomes.empty() && kRareZeros * all.no < std::min(all.yes, all.minus_one)) {
    complaints.refusals.push_back(
        fmt::format("{}, column {}: the outcomes are -1 and 1, with {}. If -1 means no, pass "
                    "--outcomes 1,-1{}. If it means unresolved, pass --outcomes 1,0.",
                    archive, in_quotes(plan.outcome),
                    all.no == 0 ? "no 0" : fmt::format("only {} of 0", count_text(all.no)),
                    all.no == 0 ? "" : " --invalid skip"));
  }
  if (audit.totals.no_quotes > 0) {
    complaints.warnings.push_back(fmt::format(
        "A baseline of exactly 0 or 1 is no quote, and counts as missing. Rows with one: {}.",
        count_text(audit.totals.no_quotes)));
  }
  return complaints;
}

}  // namespace calsweep::input
