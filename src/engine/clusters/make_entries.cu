#include "engine/clusters/entries_to_resample.hpp"
#include "engine/clusters/make_entries.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::engine::MakeEntries>;
template struct calsweep::kernels::OnCard<calsweep::engine::EntriesToResample>;
template struct calsweep::kernels::OnCard<calsweep::engine::FetchClusterTimes>;
template struct calsweep::kernels::OnCard<calsweep::engine::TimeClusters>;
