// Frames laid out as pandas' to_hdf lays them out.
#include <array>

#include "column_readings.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;

/// A table of two forecasts with one more member, and the group that describes it.
struct TableFrame {
  Hdf5Handle table;
  Hdf5Handle group;
};

template <class Value>
TableFrame add_table(FileMaker& maker, const char* member, hid_t member_type,
                     const std::array<Value, 2>& values, const std::string& path = "df") {
  struct Record {
    double probability;
    double outcome;
    Value value;
  };
  const Hdf5Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Record)));
  H5Tinsert(type.get(), "probability", 0, H5T_NATIVE_DOUBLE);
  if (path == "df") H5Tinsert(type.get(), "outcome", sizeof(double), H5T_NATIVE_DOUBLE);
  H5Tinsert(type.get(), member, 2 * sizeof(double), member_type);
  const std::array<Record, 2> records = {{{0.3, 0, values[0]}, {0.7, 1, values[1]}}};
  TableFrame frame = {maker.add((path + "/table").c_str(), type.get(), {2}, records.data()),
                      maker.object(path.c_str())};
  set_attribute(frame.group, "pandas_type", "frame_table");
  return frame;
}

/// The format "fixed", with two forecasts and as yet no index.
Hdf5Handle add_fixed(FileMaker& maker) {
  maker.texts("df/block0_items", {"probability", "outcome"});
  maker.numbers("df/block0_values", {0.3, 0, 0.7, 1}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, {2, 2});
  Hdf5Handle group = maker.object("df");
  set_attribute(group, "pandas_type", "frame");
  set_numbers(group, "nblocks", {1});
  return group;
}

void name_index(const Hdf5Handle& index, const char* name, const char* kind) {
  set_attribute(index, "name", name);
  set_attribute(index, "kind", kind);
}

using Pandas = Hdf5Files;
using Word = std::array<char, 8>;

TEST_F(Pandas, TablesHaveTheirOwnNames) {
  struct Record {
    std::array<double, 2> numbers;
    std::int64_t time;
  };
  const auto file = make([](FileMaker& maker) {
    const hsize_t two = 2;
    const Hdf5Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Record)));
    H5Tinsert(type.get(), "values_block_0", 0,
              Hdf5Handle(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &two)).get());
    H5Tinsert(type.get(), "time", offsetof(Record, time), H5T_NATIVE_INT64);
    const std::array<Record, 2> records = {{{{0, 0.3}, kNewYear}, {{1, 0.7}, INT64_MIN}}};
    const Hdf5Handle table = maker.add("df/table", type.get(), {2}, records.data());
    set_attribute(table, "values_block_0_kind", "(lp0\nVoutcome\np1\naVp\xE8\\u03b3\np2\na.");
    set_attribute(table, "time_dtype", "datetime64[us, UTC]");
    set_attribute(Hdf5Handle(H5Gopen2(maker.id(), "df", H5P_DEFAULT)), "pandas_type",
                  "frame_table");
  });
  for (const char* table : {"", "df", "/df/table"}) {
    const ReadBack read = read_file(
        file, with(&InputPlan::table, table, with(&InputPlan::probability, "pèγ")), kTime);
    EXPECT_THAT(read.keys(), kPairKeys);
    EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNoTime));
  }
  EXPECT_THAT(refusal(file), HasSubstr("Its columns are: outcome, pèγ, time."));
}

TEST_F(Pandas, MissingTextIsWhatTheColumnOrTheFrameSays) {
  const auto labels = [&](const char* shared, const char* own, bool by_column) {
    const auto file = make([&](FileMaker& maker) {
      const TableFrame frame =
          add_table<Word>(maker, "model", text_type(8).get(), {Word{"nan"}, Word{"_nan_"}});
      set_attribute(frame.group, "nan_rep", shared);
      if (own != nullptr) set_attribute(frame.table, "model_nan_rep", own);
      if (by_column) set_attribute(frame.group, "data_col_nan_rep", H5T_STD_B8LE, "\1");
    });
    return labels_in(file, "model");
  };
  EXPECT_THAT(labels("nan", nullptr, false), ElementsAre("", "_nan_"));
  EXPECT_THAT(labels("N.", nullptr, false), ElementsAre("", "_nan_"));
  EXPECT_THAT(labels("N.", "_nan_", true), ElementsAre("nan", ""));
  EXPECT_THAT(labels("N.", nullptr, true), ElementsAre("nan", "_nan_"));
}

TEST_F(Pandas, DurationsAreSecondsAndPeriodsAreRefused) {
  const auto with_dtype = [&](const char* dtype, std::int64_t count) {
    return make([&](FileMaker& maker) {
      const TableFrame frame =
          add_table<std::int64_t>(maker, "time", H5T_NATIVE_INT64, {count, INT64_MIN});
      set_attribute(frame.table, "time_dtype", dtype);
    });
  };
  for (const auto& [dtype, count] : {std::pair{"timedelta64", 259'200'000'000'000L},
                                     {"timedelta64[us]", 259'200'000'000},
                                     {"timedelta64[s]", 259'200}}) {
    EXPECT_THAT(numbers_in(with_dtype(dtype, count), "time"), ElementsAre(259'200, kGap)) << dtype;
  }
  EXPECT_THAT(refusal(with_dtype("timedelta64[s]", 1), {}, kTime), HasSubstr("holds durations"));
  EXPECT_THAT(refusal(with_dtype("period[M]", 648), {}, kTime), HasSubstr("to_timestamp()"));
  EXPECT_THAT(refusal(with_dtype("datetime64[as]", 1), {}, kTime), HasSubstr("datetime64[as]"));
}

TEST_F(Pandas, CategoriesOfATableHaveTheirLabels) {
  const auto with_list = [&](bool has_list) {
    return make([&](FileMaker& maker) {
      set_attribute(add_table<std::int8_t>(maker, "model", H5T_NATIVE_INT8, {1, -1}).table,
                    "model_meta", "category");
      if (!has_list) return;
      add_table<Word>(maker, "values", text_type(8).get(), {Word{"alpha"}, Word{"beta"}},
                      "df/meta/model/meta");
    });
  };
  EXPECT_THAT(labels_in(with_list(true), "model"), ElementsAre("beta", ""));
  EXPECT_THAT(refusal_of([&] { labels_in(with_list(false), "model"); }),
              HasSubstr("no list of its categories"));
}

TEST_F(Pandas, IndexOfATableIsNamedOnlyByItsOwnEntry) {
  const auto with_info = [&](const std::string& info) {
    return make([&](FileMaker& maker) {
      const TableFrame frame = add_table<std::int64_t>(maker, "index", H5T_NATIVE_INT64, {7, 8});
      set_attribute(frame.table, "index_kind", "integer");
      set_attribute(frame.group, "info",
                    "(dp0\nVindex\np1\n(dp2\n" + info + "ssVoutcome\np5\n(dp6\ns.");
    });
  };
  EXPECT_THAT(labels_in(with_info("Vindex_name\np3\nVid\np4\n"), "id"), ElementsAre("7", "8"));
  // A pickle refers back to a string that it has already given.
  EXPECT_THAT(labels_in(with_info("Vindex_name\np3\ng1\n"), "index"), ElementsAre("7", "8"));
  EXPECT_THAT(refusal_of([&] { labels_in(with_info("Vfreq\np3\ncpandas\nMonthEnd\n"), "index"); }),
              HasSubstr("periods"));
  EXPECT_THAT(refusal(with_info("Vtype\np3\nVMultiIndex\np4\n")), HasSubstr("MultiIndex"));
}

TEST_F(Pandas, LevelsOfAFixedMultiIndexAreColumns) {
  const auto file = make([](FileMaker& maker) {
    const Hdf5Handle group = add_fixed(maker);
    set_attribute(group, "axis1_variety", "multi");
    set_numbers(group, "axis1_nlevels", {3});
    name_index(maker.numbers("df/axis1_level0", {40, 50}, H5T_STD_I64LE), "question", "integer");
    name_index(maker.texts("df/axis1_level1", {"alpha"}), "model", "string");
    name_index(maker.numbers("df/axis1_level2", {1'704'067'200}, H5T_STD_I64LE), "time",
               "datetime64[s]");
    maker.numbers("df/axis1_label0", {1, 0}, H5T_STD_I16LE);
    maker.numbers("df/axis1_label1", {-1, 0}, H5T_STD_I8LE);
    maker.numbers("df/axis1_label2", {0, -1}, H5T_STD_I8LE);
  });
  const ReadBack read = read_file(file, {}, kTime);
  EXPECT_THAT(read.keys(), kPairKeys);
  EXPECT_EQ(read.rows[0].cluster, hash_label("50"));
  EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNoTime));
  EXPECT_THAT(numbers_in(file, "question"), ElementsAre(50, 40));
  EXPECT_THAT(labels_in(file, "model"), ElementsAre("", "alpha"));
}

TEST_F(Pandas, FixedIndexMayHoldCategoriesDatesOrMissingText) {
  const auto with_index = [&](const auto& add_index) {
    return make([&](FileMaker& maker) {
      add_fixed(maker);
      add_index(maker);
    });
  };
  const auto categories = [](FileMaker& maker) {
    name_index(maker.numbers("df/axis1", {1, 0}, H5T_STD_I8LE), "key", "category");
    maker.texts("df/axis1_categories", {"a", "b"});
  };
  const auto dates = [](FileMaker& maker) {
    name_index(maker.numbers("df/axis1", {738886, 738887}, H5T_STD_I32LE), "key", "date");
  };
  const auto texts = [](FileMaker& maker) {
    name_index(maker.texts("df/axis1", {"nan", "b"}), "key", "string");
  };
  EXPECT_THAT(labels_in(with_index(categories), "key"), ElementsAre("b", "a"));
  EXPECT_THAT(labels_in(with_index(dates), "key"), ElementsAre("2024-01-01", "2024-01-02"));
  EXPECT_THAT(labels_in(with_index(texts), "key"), ElementsAre("", "b"));
  EXPECT_THAT(refusal(with_index([](FileMaker&) {})), HasSubstr("/df is damaged"));
}

TEST_F(Pandas, FixedSeriesIsNamedWithItsIndex) {
  const auto file = make([](FileMaker& maker) {
    maker.numbers("s/values", {0.3, 0.7});
    name_index(maker.numbers("s/index", {0, 1}, H5T_STD_I64LE), "outcome", "integer");
    set_attribute(maker.object("s"), "pandas_type", "series");
    set_attribute(maker.object("s"), "name", "probability");
  });
  EXPECT_THAT(read_file(file).keys(), kPairKeys);
}

}  // namespace
}  // namespace calsweep
