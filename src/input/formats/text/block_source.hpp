// What CSV and JSON Lines share: blocks are cut in turn and parsed in parallel.
#pragma once

#include "input/formats/text/text_source.hpp"

namespace calsweep::input {

/// One worker's parser, which fills a `ParsedRows` that has been reset. Cells may lie in the block.
using BlockParser = std::function<void(TextBlock& block, ParsedRows& rows)>;

class BlockSource : public TextSource {
 public:
  SourceSize select(std::span<const ColumnRequest> requests) final;
  void read(const ReadOptions& options, const BatchConsumer& consume) final;

 protected:
  BlockSource(const TextHead& head, const InputSettings& settings);

  [[nodiscard]] virtual BlockParser make_parser(const Slots& slots) const = 0;

  /// The whole rows in the head.
  TextBlock first_block(const TextHead& head);
  void learn_from(TextBlock block);

  [[nodiscard]] BlockReader open_blocks() const { return {name, settings_.plan.encoding, layout_}; }

  TextLayout layout_;

 private:
  void refuse_swallowed_rows(std::uint64_t line) const;

  std::uint64_t expected_rows_;
};

}  // namespace calsweep::input
