#include "analyses/verdict/residual_sums.hpp"
#include "analyses/verdict/residuals_over_time.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::SumResiduals>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumRowsOverTime>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumClustersOverTime>;
