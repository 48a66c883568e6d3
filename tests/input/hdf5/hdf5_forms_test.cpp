// The types, shapes and conventions in which HDF5 files hold columns.
#include <array>
#include <cmath>

#include "hdf5_fixture.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;
using Hdf5Forms = Hdf5Files;
const ExtraColumns kQuestion = {{"question"}, {}, {}};
const ExtraColumns kTime = {{}, {"time"}, {}};
constexpr Time kNewYear = 1'704'067'200'000'000;

TEST_F(Hdf5Forms, AnyNumericTypeServes) {
  const Hdf5Handle half(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(half.get(), 15, 10, 5, 0, 10);
  H5Tset_size(half.get(), 2);
  H5Tset_ebias(half.get(), 15);
  for (const hid_t type : {H5T_IEEE_F32BE, H5T_IEEE_F64BE, H5T_NATIVE_LDOUBLE, half.get(),
                           H5T_STD_U8LE, H5T_STD_I16BE, H5T_STD_U32LE, H5T_STD_U64BE}) {
    const bool is_float = H5Tget_class(type) == H5T_FLOAT;
    const auto file = make([&](FileMaker& maker) {
      maker.numbers("probability", is_float ? std::vector{0.3, 0.7} : std::vector{30., 70.}, type);
      maker.numbers("outcome", {0, 1}, type);
    });
    EXPECT_THAT(read_file(file, with(&InputPlan::percent, !is_float)).keys(), kPairKeys)
        << H5Tget_size(type);
  }
}

TEST_F(Hdf5Forms, LabelsKeepEveryByte) {
  const auto labels = [&](hid_t type, const void* values) {
    const auto file = make([&](FileMaker& maker) {
      maker.pair();
      maker.add("question", type, {2}, values);
    });
    return read_file(file, {}, kQuestion).labels();
  };
  EXPECT_THAT(labels(text_type(3).get(), std::array<char, 6>{"qèb"}.data()),
              ElementsAre("qè", "b"));
  EXPECT_THAT(labels(text_type(H5T_VARIABLE).get(), std::array{"qè", "b "}.data()),
              ElementsAre("qè", "b "));
  EXPECT_THAT(labels(H5T_FORTRAN_S1, "ab"), ElementsAre("a", "b"));
  EXPECT_THAT(labels(H5T_NATIVE_UINT64, std::array{UINT64_MAX, 7UL}.data()),
              ElementsAre("18446744073709551615", "7"));
  const Hdf5Handle names(H5Tenum_create(H5T_NATIVE_INT));
  const std::array codes = {5, 2};
  H5Tenum_insert(names.get(), "five", codes.data());
  H5Tenum_insert(names.get(), "two", &codes[1]);
  EXPECT_THAT(labels(names.get(), codes.data()), ElementsAre("five", "two"));
}

TEST_F(Hdf5Forms, MatrixColumnsAreNamedByIndex) {
  const auto file = make([](FileMaker& maker) {
    maker.numbers("Proba", {0.7, 0.3, 0.3, 0.7}, H5T_NATIVE_DOUBLE, chunked({2, 1}).get(), {2, 2});
    maker.numbers("outcome", {0, 1}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, {1, 2});
  });
  EXPECT_THAT(read_file(file, with(&InputPlan::probability, "proba[1]")).keys(), kPairKeys);
  for (const char* name : {"proba", "proba[2]"}) {
    EXPECT_THAT(refusal(file, with(&InputPlan::probability, name)), HasSubstr("'Proba[1]'"));
  }
}

TEST_F(Hdf5Forms, PandasTablesHaveTheirOwnNames) {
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

TEST_F(Hdf5Forms, NetcdfPackingGapsAndUnitsApply) {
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
  EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNewYear + 3'600'000'000, kNoTime));
  EXPECT_THAT(refusal(with_calendar("360_day"), {}, kTime), HasSubstr("360_day"));
}

TEST_F(Hdf5Forms, FillThatIsAnOutcomeStaysOne) {
  const auto file = make([](FileMaker& maker) {
    const double zero = 0;
    maker.numbers("probability", {0.3, 0.7});
    set_attribute(maker.numbers("outcome", {0, 1}), "_FillValue", H5T_NATIVE_DOUBLE, &zero);
  });
  EXPECT_THAT(read_file(file).keys(), kPairKeys);
}

TEST_F(Hdf5Forms, MatlabIsTransposedBehindAUserBlock) {
  {
    const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation.get(), 512);
    FileMaker maker(folder / "a.mat", creation.get());
    maker.pair();
    set_attribute(
        maker.numbers("time", {739252, 739252.25}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, {1, 2}),
        "MATLAB_class", "double");
    set_attribute(maker.add("question", H5T_NATIVE_UINT16, {3, 2}, u"aγb c "), "MATLAB_class",
                  "char");
  }
  const ReadBack read = read_file(folder / "a.mat", {}, {{"question"}, {"time"}, {}});
  EXPECT_THAT(read.keys(), kPairKeys);
  EXPECT_THAT(read.labels(), ElementsAre("abc", "γ"));
  EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNewYear + 6 * 3'600'000'000));
}

TEST_F(Hdf5Forms, TableIsTheOnePlaceWithProbabilities) {
  const auto one = make([](FileMaker& maker) {
    maker.pair("runs/a");
    H5Lcreate_soft("/runs", maker.id(), "runs/a/loop", H5P_DEFAULT, H5P_DEFAULT);
  });
  EXPECT_THAT(read_file(one).keys(), kPairKeys);
  const auto two = make([](FileMaker& maker) {
    maker.pair("a");
    maker.pair("b");
  });
  EXPECT_THAT(refusal(two), AllOf(HasSubstr("--table"), HasSubstr("/a: "), HasSubstr("/b: ")));
  EXPECT_THAT(read_file(two, with(&InputPlan::table, "b/")).keys(), kPairKeys);
  EXPECT_THAT(refusal(two, with(&InputPlan::table, "c")), HasSubstr("no table \"c\""));
}

TEST_F(Hdf5Forms, FilesAreOneArchive) {
  const auto plain = [](FileMaker& maker) { maker.pair(); };
  const auto clustered = [](FileMaker& maker) {
    maker.pair();
    maker.numbers("question_id", {1, 2});
  };
  const auto read = [](const std::vector<std::filesystem::path>& files) {
    return read_back(*open_archive(files, {}, {}));
  };
  const ReadBack both = read({make(clustered), make(clustered, "b.h5")});
  EXPECT_EQ(both.rows.at(3).cluster, hash_label("2"));
  EXPECT_EQ(both.report.inputs.at(1).bytes, file_size(folder / "b.h5"));
  EXPECT_THAT(refusal_of([&] {
                read({make(plain), folder / "b.h5"});
              }),
              HasSubstr("only one has the column"));
  EXPECT_THAT(refusal_of([&] { read({folder / "b.h5", folder / "./b.h5"}); }), HasSubstr("twice"));
}

}  // namespace
}  // namespace calsweep
