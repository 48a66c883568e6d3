#include "kernels/cpu/host_device.hpp"

#include "upload_checks.hpp"

namespace calsweep::test {
namespace {

TEST(HostUploads, PartsLieOneAfterAnother) {
  kernels::HostDevice device;
  expect_parts_in_order(device);
}

TEST(HostUploads, AWrongOrFailingPartIsThrown) {
  kernels::HostDevice device;
  expect_faults_to_be_thrown(device);
}

}  // namespace
}  // namespace calsweep::test
