#include "analyses/recalibration/blend_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::SumBlendFolds>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumHeldOutBlends>;
