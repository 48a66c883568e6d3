#include "input/decode/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "core/printable.hpp"
#include "input/source/limits.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {
namespace {

/// Why the value is no number, if a decimal mark is the cause.
std::string mark_advice(std::string_view value) {
  if (!parse_number(trimmed(value), DecimalMark::point) || parse_number(trimmed(value))) return {};
  return " Its comma could mark decimals or thousands: pass --decimal-mark comma or point.";
}

std::string probability_advice(std::string_view value, bool percent) {
  const auto number = parse_number(trimmed(value));
  if (!number) return mark_advice(value);
  const bool could_be_percent = !number->percent && number->value > 1 && number->value <= 100;
  return could_be_percent && !percent ? " If the column runs from 0 to 100, pass --percent." : "";
}

std::string time_advice(std::string_view value) {
  if (is_missing_text(trimmed(value))) {
    return " A row with no time is in no cluster. To leave such rows out, pass --invalid skip.";
  }
  if (parse_number(trimmed(value))) {
    return " It is outside the years 0 to 9999. Name its unit, as in --time-unit ms.";
  }
  if (parse_time(value, DateOrder::dmy) || parse_time(value, DateOrder::mdy)) {
    return " The order of its day and month is not settled, or differs from that of other rows: "
           "pass --date-order dmy or --date-order mdy.";
  }
  return " Write times as 2025-04-21 or 2025-04-21T09:30:00Z.";
}

std::string describe_wrong(Role role, const Fault& fault, const InputPlan& plan) {
  const std::string_view value = fault.value.data();
  const std::string shown = parse_number(value) ? printable(value) : in_quotes(value);
  const auto tally = [&](std::string_view noun) -> std::string {
    if (fault.count == 1) return {};
    if (fault.varied) return fmt::format(" It is the first of {} such {}.", fault.count, noun);
    return fmt::format(" It is the first of {} {} of {}.", fault.count, noun, shown);
  };
  switch (role) {
    case Role::weight:
      return fmt::format("{} is no weight. One is 0, or from {} to {}.{}{}", shown, kLeastWeight,
                         kGreatestWeight, tally("values"), mark_advice(value));
    case Role::probability:
    case Role::baseline:
      return fmt::format("{} is no probability from 0 to {}.{}{}", shown, plan.percent ? 100 : 1,
                         tally("values"), probability_advice(value, plan.percent));
    case Role::outcome:
      return fmt::format(
          "the outcome {} is not one of {}.{} Name the labels with --outcomes YES,NO.", shown,
          plan.outcomes.empty() ? "1,0, true,false or yes,no" : plan.outcomes, tally("outcomes"));
    case Role::time:
      return fmt::format("{} cannot be read as a time.{}{}", shown, tally("values"),
                         time_advice(value));
    case Role::decimal:
      return fmt::format("{} is no number of size at most 1e19.{}{}", shown, tally("values"),
                         mark_advice(value));
    default:
      return fmt::format(
          "the row has no cluster label.{} Name another column with --cluster.",
          fault.count == 1 ? "" : fmt::format(" It is the first of {} such rows.", fault.count));
  }
}

std::string describe_doubtful(Role role, const Fault& fault) {
  const std::string_view value = fault.value.data();
  if (role == Role::time) {
    return fmt::format(
        "{} is read as Unix seconds, a time before 1974. If that is wrong, pass --time-unit "
        "(yyyymmdd, excel, matlab).",
        printable(value));
  }
  return fmt::format("{} is read as a label. If it stands for none, pass --missing-label '{}'.",
                     in_quotes(value), printable(value));
}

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

void Audit::merge(const Audit& other) {
  totals.rows += other.totals.rows;
  totals.rounded += other.totals.rounded;
  totals.largest_tick = std::max(totals.largest_tick, other.totals.largest_tick);
  totals.outcome_flags |= other.totals.outcome_flags;
  totals.ragged.merge(other.totals.ragged);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].wrong.merge(other.columns[at].wrong);
    columns[at].doubtful.merge(other.columns[at].doubtful);
  }
  for (std::size_t at = 0; at < other.digests.size(); ++at) digests[at] += other.digests[at];
}

std::string Audit::pack() const {
  std::string bytes;
  append_bytes(bytes, std::span(&totals, 1));
  append_bytes(bytes, std::span(columns));
  append_bytes(bytes, std::span(digests));
  return bytes;
}

void Audit::unpack(std::string_view bytes) {
  if (bytes.size() != pack().size()) {
    throw std::invalid_argument("The parts did not read the same archive with the same plan.");
  }
  take_bytes(bytes, std::span(&totals, 1));
  take_bytes(bytes, std::span(columns));
  take_bytes(bytes, std::span(digests));
}

std::string ragged_warning(const Fault& ragged, std::string_view first_file) {
  return fmt::format("Ragged rows left out: {}. The first is line {} of {}.", ragged.count,
                     ragged.place, first_file);
}

Verdict judge(const Audit& audit, std::span<const ColumnUse> uses,
              std::span<const AuditedFile> files, const InputSettings& settings) {
  Verdict verdict;
  const InputPlan& plan = settings.plan;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (uses[at].need == TimeNeed::unstated) continue;
    const Role role = uses[at].role;
    const auto where = [&](const Fault& fault) {
      const AuditedFile& file = files[fault.file];
      return fmt::format("{}, column {}, {}: ", file.name, in_quotes(uses[at].name),
                         place_text(file.is_text, fault.place));
    };
    const auto& [wrong, doubtful] = audit.columns[at];
    if (wrong.count > 0) {
      const std::string message = where(wrong) + describe_wrong(role, wrong, plan);
      if (uses[at].need == TimeNeed::optional) {
        verdict.warnings.push_back(message + " Such rows are matched as if they had no time.");
      } else if (role > Role::cluster) {
        verdict.refusals.push_back(message);
      } else if (settings.skip_invalid && role == Role::baseline) {
        verdict.warnings.push_back(message + " Such rows have no baseline.");
      } else if (settings.skip_invalid) {
        verdict.warnings.push_back(message + " Such rows are counted as invalid and left out.");
      } else {
        verdict.refusals.push_back(message + " To leave such rows out, pass --invalid skip.");
      }
    }
    if (doubtful.count > 0) {
      verdict.warnings.push_back(where(doubtful) + describe_doubtful(role, doubtful));
    }
  }
  if (const Fault& ragged = audit.totals.ragged; ragged.count > 0) {
    verdict.warnings.push_back(ragged_warning(ragged, files[ragged.file].name));
  }
  const std::string archive = files.size() == 1 ? files[0].name : "The archive";
  const auto seen = audit.totals.outcome_flags & (kSawNo | kSawYes | kSawMinusOne);
  if (plan.outcomes.empty() && seen == (kSawYes | kSawMinusOne)) {
    verdict.refusals.push_back(
        fmt::format("{}, column {}: the outcomes are -1 and 1, with no 0. If -1 means no, pass "
                    "--outcomes 1,-1. If it means unresolved, pass --outcomes 1,0.",
                    archive, in_quotes(plan.outcome)));
  }
  const Tick largest = audit.totals.largest_tick;
  if (plan.percent && largest > 0 && largest <= kTicksInOne / 100) {
    verdict.warnings.emplace_back(
        "No probability is above 1%. If the column runs from 0 to 1, leave out --percent.");
  }
  return verdict;
}

}  // namespace calsweep::input
