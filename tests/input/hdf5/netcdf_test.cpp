// What the attributes of netCDF and CF make of stored values.
#include <array>

#include "column_readings.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;
using Netcdf = Hdf5Files;

TEST_F(Netcdf, PackingGapsAndUnitsApply) {
  const auto with_calendar = [&](const char* calendar) {
    return make([&](FileMaker& maker) {
      const Hdf5Handle packed = maker.numbers("probability", {30, -9999, 70}, H5T_STD_I16LE);
      const float scale = 0.01F;
      const float masked = 9.96921e36F;
      const short fill = -9999;
      set_attribute(packed, "scale_factor", H5T_NATIVE_FLOAT, &scale);
      set_attribute(packed, "_FillValue", H5T_NATIVE_SHORT, &fill);
      const Hdf5Handle creation = chunked({3});
      H5Pset_fill_value(creation.get(), H5T_NATIVE_FLOAT, &masked);
      maker.numbers("outcome", {0, 1, masked}, H5T_NATIVE_FLOAT, creation.get());
      const Hdf5Handle time = maker.numbers("time", {0, 1.0 / 24, NAN});
      set_attribute(time, "units", "days since 2024-1-1 0:0:0");
      set_attribute(time, "calendar", calendar);
    });
  };
  const ReadBack read = read_file(with_calendar("standard"), {}, kTime);
  EXPECT_THAT(read.keys(), ElementsAre(no(300'000'000), kMissingKey, unresolved(700'000'000)));
  EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNewYear + kHour, kNoTime));
  EXPECT_THAT(refusal(with_calendar("360_day"), {}, kTime), HasSubstr("360_day"));
}

TEST_F(Netcdf, FillThatIsAnOutcomeStaysOne) {
  const auto file = make([](FileMaker& maker) {
    const double zero = 0;
    maker.numbers("probability", {0.3, 0.7});
    set_attribute(maker.numbers("outcome", {0, 1}), "_FillValue", H5T_NATIVE_DOUBLE, &zero);
  });
  EXPECT_THAT(read_file(file).keys(), kPairKeys);
}

TEST_F(Netcdf, BytesHaveNoDefaultFill) {
  const auto with_scale = [&](double scale) {
    return make([&](FileMaker& maker) {
      set_numbers(maker.numbers("probability", {51, 255}, H5T_STD_U8LE, filled_with(255).get()),
                  "scale_factor", {scale});
      maker.numbers("outcome", {0, -127}, H5T_STD_I8LE, filled_with(-127).get());
    });
  };
  EXPECT_THAT(read_file(with_scale(1.0 / 255)).keys(),
              ElementsAre(no(200'000'000), unresolved(1'000'000'000)));
  // Where the fill can be no probability, it is still none.
  EXPECT_THAT(read_file(with_scale(0.01)).keys(), ElementsAre(no(510'000'000), kMissingKey));
}

TEST_F(Netcdf, EveryMarkIsAGap) {
  const auto file = beside_pair([](FileMaker& maker) {
    set_numbers(maker.numbers("list", {-9.9, -8}, H5T_IEEE_F32LE), "missing_value", {-8, -9.9});
    set_attribute(maker.numbers("spelt", {-999, 1}), "missing_value", "-999");
    set_numbers(maker.numbers("both", {-32767, -1}, H5T_STD_I16LE, filled_with(-32767).get()),
                "missing_value", {-1});
    set_attribute(maker.texts("text", {"none", "b"}), "_FillValue", "none");
  });
  EXPECT_THAT(numbers_in(file, "list"), ElementsAre(kGap, kGap));
  EXPECT_THAT(numbers_in(file, "spelt"), ElementsAre(kGap, 1));
  EXPECT_THAT(numbers_in(file, "both"), ElementsAre(kGap, kGap));
  EXPECT_THAT(labels_in(file, "text"), ElementsAre("", "b"));
}

TEST_F(Netcdf, ValuesOutsideTheValidRangeAreGaps) {
  const auto file = beside_pair([](FileMaker& maker) {
    set_numbers(maker.numbers("range", {-999, 0.1}, H5T_IEEE_F32LE), "valid_range", {0, 0.1});
    set_numbers(maker.numbers("least", {-1, 0}, H5T_STD_I8LE), "valid_min", {0}, H5T_STD_I8LE);
    for (const char* name : {"packed", "unpacked"}) {
      set_numbers(maker.numbers(name, {100, 101}, H5T_STD_I16LE), "scale_factor", {0.01});
    }
    set_numbers(maker.object("packed"), "valid_max", {100}, H5T_STD_I16LE);
    set_numbers(maker.object("unpacked"), "valid_range", {0, 1});
    set_numbers(maker.numbers("short", {0, 1}), "valid_range", {1});
    set_numbers(maker.numbers("reversed", {0, 1}), "valid_range", {1, 0});
  });
  EXPECT_THAT(numbers_in(file, "range"), ElementsAre(kGap, 0.1));
  EXPECT_THAT(numbers_in(file, "least"), ElementsAre(kGap, 0));
  EXPECT_THAT(numbers_in(file, "packed"), ElementsAre(1, kGap));
  EXPECT_THAT(numbers_in(file, "unpacked"), ElementsAre(1, kGap));
  EXPECT_THAT(refusal_of([&] { numbers_in(file, "short"); }),
              HasSubstr("valid_range that is not two numbers"));
  EXPECT_THAT(refusal_of([&] { numbers_in(file, "reversed"); }), HasSubstr("holds no value"));
}

TEST_F(Netcdf, UnsignedAppliesToValuesAndToAttributes) {
  const auto file = make([](FileMaker& maker) {
    const Hdf5Handle packed = maker.numbers("probability", {-56, -1, -55}, H5T_STD_I8LE);
    set_attribute(packed, "_Unsigned", "true");
    set_numbers(packed, "scale_factor", {0.005});
    set_numbers(packed, "valid_range", {0, -56}, H5T_STD_I8LE);
    const Hdf5Handle outcome = maker.numbers("outcome", {254, 0, 0}, H5T_STD_U8LE);
    set_attribute(outcome, "_Unsigned", "false");
    set_numbers(outcome, "_FillValue", {254}, H5T_STD_U8LE);
  });
  EXPECT_THAT(read_file(file).keys(),
              ElementsAre(unresolved(1'000'000'000), kMissingKey, kMissingKey));
}

TEST_F(Netcdf, ValuesUnpackInTheTypeOfTheirScale) {
  const auto with_scale = [&](const auto& set_scale) {
    return make([&](FileMaker& maker) {
      set_scale(maker.numbers("probability", {0, 51}, H5T_STD_I8LE));
      maker.numbers("outcome", {0, 1});
    });
  };
  // In double precision, 51 times this float32 is above 1.
  const auto single = with_scale([](const Hdf5Handle& packed) {
    set_numbers(packed, "scale_factor", {1.0 / 51}, H5T_IEEE_F32LE);
  });
  EXPECT_THAT(read_file(single).keys(), ElementsAre(no(0), yes(1'000'000'000)));
  const auto worded =
      with_scale([](const Hdf5Handle& packed) { set_attribute(packed, "scale_factor", "half"); });
  EXPECT_THAT(refusal(worded), HasSubstr("scale_factor that is not one number"));
}

TEST_F(Netcdf, ShortVariablesOfAnUnlimitedDimensionEndInGaps) {
  const auto with_dimension = [&](double outcome_dimension) {
    return make([&](FileMaker& maker) {
      const auto add = [&](const char* name, const std::vector<double>& values, double dimension) {
        const hsize_t rows = values.size();
        const hsize_t most = H5S_UNLIMITED;
        const Hdf5Handle dataset(H5Dcreate2(maker.id(), name, H5T_STD_I8LE,
                                            Hdf5Handle(H5Screate_simple(1, &rows, &most)).get(),
                                            H5P_DEFAULT, chunked({2}).get(), H5P_DEFAULT));
        H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
        set_numbers(dataset, "_Netcdf4Coordinates", {dimension}, H5T_STD_I32LE);
      };
      add("probability", {0, 1, 1, 0}, 0);
      add("outcome", {1}, outcome_dimension);
      add("model", {}, 0);
    });
  };
  const auto file = with_dimension(0);
  for (const std::size_t chunk_rows : {1, 3, 4}) {
    EXPECT_THAT(
        read_file(file, {}, {}, on_threads(1, chunk_rows)).keys(),
        ElementsAre(yes(0), unresolved(1'000'000'000), unresolved(1'000'000'000), unresolved(0)));
  }
  EXPECT_THAT(labels_in(file, "model"), ElementsAre("", "", "", ""));
  EXPECT_THAT(refusal(with_dimension(1)), HasSubstr("has 4 rows, but"));
}

TEST_F(Netcdf, UnitsOfTimeHaveManySpellings) {
  const auto with_units = [&](const std::string& units, double count) {
    return beside_pair([&](FileMaker& maker) {
      set_attribute(maker.numbers("time", {0, count}), "units", units);
    });
  };
  for (const auto& [units, count] : {std::pair{"sec since 2024-01-01", 3600.0},
                                     {"hr since 2024-1-1", 1},
                                     {"HRS SINCE 2024-01-01T00:00:00Z", 1},
                                     {"mins after 2023-12-31 18:00:00 -6", 60},
                                     {"msec @ 2024-01-01", 3.6e6},
                                     {"weeks from 2024-01-01", 1.0 / 168}}) {
    EXPECT_THAT(read_file(with_units(units, count), {}, kTime).times(),
                ElementsAre(kNewYear, kNewYear + kHour))
        << units;
  }
  for (const char* units : {"months since 2024-01-01", "Ms since 2024-01-01", "days since 1-1-1"}) {
    EXPECT_THAT(refusal(with_units(units, 1), {}, kTime), HasSubstr(units));
  }
  EXPECT_THAT(read_file(with_units("ms", 1'704'067'200'001), {}, kTime).times(),
              ElementsAre(0, kNewYear + 1000));
}

TEST_F(Netcdf, DurationsAreSecondsAndOtherUnitsAreNoted) {
  const auto file = beside_pair([](FileMaker& maker) {
    const Hdf5Handle lead = maker.numbers("lead", {72, -1}, H5T_STD_I64LE);
    set_attribute(lead, "units", "hours");
    set_numbers(lead, "_FillValue", {-1});
    set_attribute(maker.numbers("height", {2, 3}), "units", "m");
    set_attribute(maker.object("probability"), "units", "%");
  });
  EXPECT_THAT(numbers_in(file, "lead"), ElementsAre(259'200, kGap));
  EXPECT_THAT(numbers_in(file, "height"), ElementsAre(2, 3));
  EXPECT_THAT(read_file(file, {}, {{"lead"}, {}, {}}).report.warnings,
              ElementsAre(HasSubstr("--percent"), HasSubstr("read in seconds")));
}

}  // namespace
}  // namespace calsweep
