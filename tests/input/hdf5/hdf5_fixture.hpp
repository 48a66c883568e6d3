// Small HDF5 files, written with libhdf5 itself.
#pragma once

#include "../read_back.hpp"
#include "input/formats/hdf5/library.hpp"

namespace calsweep {

inline runtime::Hdf5Handle text_type(std::size_t bytes) {
  runtime::Hdf5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.get(), bytes);
  H5Tset_strpad(type.get(), H5T_STR_NULLPAD);
  return type;
}

inline runtime::Hdf5Handle space_of(const std::vector<hsize_t>& shape) {
  return runtime::Hdf5Handle(
      H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

inline runtime::Hdf5Handle chunked(const std::vector<hsize_t>& shape) {
  runtime::Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(creation.get(), static_cast<int>(shape.size()), shape.data());
  return creation;
}

inline void set_attribute(const runtime::Hdf5Handle& object, const char* name, hid_t type,
                          const void* value) {
  const runtime::Hdf5Handle space(H5Screate(H5S_SCALAR));
  const runtime::Hdf5Handle made(
      H5Acreate2(object.get(), name, type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  ASSERT_GE(H5Awrite(made.get(), type, value), 0);
}

inline void set_attribute(const runtime::Hdf5Handle& object, const char* name,
                          const std::string& text) {
  set_attribute(object, name, text_type(text.size() + 1).get(), text.c_str());
}

/// libhdf5 converts the values to `type`.
inline void set_numbers(const runtime::Hdf5Handle& object, const char* name,
                        const std::vector<double>& values, hid_t type = H5T_NATIVE_DOUBLE) {
  const runtime::Hdf5Handle made(H5Acreate2(
      object.get(), name, type, space_of({values.size()}).get(), H5P_DEFAULT, H5P_DEFAULT));
  ASSERT_GE(H5Awrite(made.get(), H5T_NATIVE_DOUBLE, values.data()), 0);
}

/// Chunks of one row, with a fill value.
inline runtime::Hdf5Handle filled_with(double fill) {
  runtime::Hdf5Handle creation = chunked({1});
  H5Pset_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill);
  return creation;
}

/// The file is complete when this and every handle from it are gone.
class FileMaker {
 public:
  explicit FileMaker(const std::filesystem::path& path, hid_t creation = H5P_DEFAULT,
                     hid_t access = H5P_DEFAULT)
      : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access)) {}

  [[nodiscard]] hid_t id() const { return file_.get(); }

  /// With null `bytes` it is left unwritten.
  runtime::Hdf5Handle add(const char* path, hid_t type, const std::vector<hsize_t>& shape,
                          const void* bytes, hid_t creation = H5P_DEFAULT) {
    const runtime::Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links.get(), 1);
    runtime::Hdf5Handle dataset(
        H5Dcreate2(id(), path, type, space_of(shape).get(), links.get(), creation, H5P_DEFAULT));
    EXPECT_TRUE(dataset) << path;
    if (bytes != nullptr) H5Dwrite(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes);
    return dataset;
  }

  /// libhdf5 converts the values to `type`.
  runtime::Hdf5Handle numbers(const char* path, const std::vector<double>& values,
                              hid_t type = H5T_NATIVE_DOUBLE, hid_t creation = H5P_DEFAULT,
                              const std::vector<hsize_t>& shape = {}) {
    runtime::Hdf5Handle dataset = add(
        path, type, shape.empty() ? std::vector<hsize_t>{values.size()} : shape, nullptr, creation);
    EXPECT_GE(
        H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
        0);
    return dataset;
  }

  runtime::Hdf5Handle texts(const char* path, const std::vector<const char*>& values) {
    return add(path, text_type(H5T_VARIABLE).get(), {values.size()},
               static_cast<const void*>(values.data()));
  }

  [[nodiscard]] runtime::Hdf5Handle object(const char* path) const {
    return runtime::Hdf5Handle(H5Oopen(id(), path, H5P_DEFAULT));
  }

  /// Two forecasts, whose keys are `kPairKeys`.
  void pair(const std::string& group = "") {
    numbers((group + "/probability").c_str(), {0.3, 0.7});
    numbers((group + "/outcome").c_str(), {0, 1});
  }

 private:
  runtime::Hdf5Handle file_;
};

inline const auto kPairKeys = ElementsAre(no(300'000'000), yes(700'000'000));

class Hdf5Files : public InFolder {
 protected:
  template <class Fill>
  std::filesystem::path make(const Fill& fill, const std::string& name = "a.h5") {
    FileMaker maker(folder / name);
    fill(maker);
    return folder / name;
  }

  /// The two forecasts of `pair`, and whatever `fill` adds.
  template <class Fill>
  std::filesystem::path beside_pair(const Fill& fill) {
    return make([&](FileMaker& maker) {
      maker.pair();
      fill(maker);
    });
  }
};

}  // namespace calsweep
