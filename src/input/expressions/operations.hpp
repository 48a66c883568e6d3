// An expression's steps on runs of values. Each leaves its result in its first run.
#pragma once

#include <cstdint>
#include <span>

#include "input/expressions/expression.hpp"

namespace calsweep::input {

/// In this order `and` is the minimum and `or` the maximum (Kleene's logic).
enum class Truth : std::uint8_t { no, unknown, yes };

using Decimals = std::span<Decimal>;

void apply_unary(const Step& step, Decimals values);
void apply_binary(Operation operation, Decimals left, Decimals right);
void apply_choice(Decimals truths, Decimals if_yes, Decimals if_no);

}  // namespace calsweep::input
