#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace calsweep {

/// How rows are read. Each member is the command-line option of the same name.
struct InputPlan {
  std::string probability = "probability";
  std::string outcome = "outcome";
  std::string time = "time";
  std::string table;  ///< Empty: the one place that has the probability column.
  bool percent = false;
  std::int64_t decimals = 9;
  std::string outcomes;  ///< "YES,NO". Empty: 1,0 and true/false and yes/no.
  std::string invalid = "refuse";
  std::string cluster;     ///< A column or "none". Empty: question or question_id if there is one.
  std::string time_unit;   ///< Of times that are bare numbers. Empty: Unix seconds.
  std::string date_order;  ///< "dmy", "mdy" or "ymd". Empty: as the dates prove.
  std::string decimal_mark;          ///< "point" or "comma". Empty: as the numbers prove.
  std::string missing_label;         ///< A label, such as NA, that stands for none.
  std::string unwritten = "refuse";  ///< Or "fill": unwritten HDF5 rows hold the fill value.
  std::string encoding = "utf-8";
  std::string delimiter;          ///< A character, "tab" or "space". Empty: comma, tab, ; or |.
  std::int64_t header_line = 0;   ///< From 1. 0: found, below any title.
  std::string ragged = "refuse";  ///< Or "pad" short CSV rows, or "skip" short and long ones.
  std::string quote;              ///< A character or "none". Empty: the double quote.
  std::vector<std::string> questions;    ///< Files with a row for each question.
  std::vector<std::string> forecasters;  ///< Columns of probabilities; * matches any text.
  std::string classes;                   ///< "top" or "each". Empty: the outcomes are binary.
  std::vector<std::string> derive;       ///< Each is "NAME: EXPRESSION".
  std::string scale = "unit";            ///< Or "percent", "logit", "log", "odds", or a number.
  std::string baseline_scale;            ///< Empty: that of the probability.
  std::string unmatched = "refuse";      ///< Or "open": `questions` may lack many rows' outcomes.
  std::string count;                     ///< The column of how many forecasts a row stands for,
  std::string events;                    ///< and of how many of them came true.
  std::vector<std::string> class_names;  ///< Of a list's places.
};

/// Everything but the rows that decides the tables. Each member is the command-line option of the
/// same name.
struct Plan {
  InputPlan input;
  std::string bins = "width:10";
  std::string sweep = "width:5..20,quantile:5..20,width:10:left";
  std::int64_t replicates = 2000;
  std::uint64_t seed = 0;
  double confidence = 0.95;
  bool keep_replicates = false;
  std::int64_t min_support = 30;
  std::vector<std::string> by;
  std::string period;
  std::vector<std::string> population;  ///< Each is "NAME@VERSION: EXPRESSION".
  std::string compare;
  bool recalibrate = false;
  std::string question;  ///< Empty: question or question_id, else the clusters, or one found.
  std::vector<std::string> pair_by;  ///< Empty: the question, and the day where both sides have it.
  std::string deadline;              ///< A column or "none". Empty: deadline if there is one.
  std::string as_of;                 ///< A date or a time. Empty: read from the outcomes.
  std::string fail_if;  ///< The slices that meet it are listed in `RunRecord::failed_slices`.
  std::string baseline;
  std::string weight;
  bool first = false;
  std::vector<std::string> search;
  double detect = 0.05;
  bool monitor = false;
  std::string diagrams =
      "primary";                ///< Or "all". It matters only where a result folder is written.
  std::string shocks = "auto";  ///< Or "none".
  double tolerance = 0.025;
  std::string late = "drop";  ///< Or "keep".
};

}  // namespace calsweep
