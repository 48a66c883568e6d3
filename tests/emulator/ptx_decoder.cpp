// From the text of one PTX entry to a Kernel.
#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include "fault.hpp"
#include "kernel.hpp"
#include "operations.hpp"

namespace calsweep::emulator {
namespace {

using Words = std::vector<std::string_view>;
constexpr std::string_view kBlanks = " \t\r\n";

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t end = 0, start = 0;
       (start = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

/// PTX writes floating-point numbers as their bits, after 0f or 0d.
std::uint64_t number_of(std::string_view word) {
  const bool bits = word.starts_with("0f") || word.starts_with("0d");
  return std::stoull(std::string(word.substr(bits ? 2 : 0)), nullptr, bits ? 16 : 0);
}

std::size_t aligned(std::size_t bytes, std::size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

bool is_atomic(std::string_view opcode) {
  static const Words orders = {"volatile", "relaxed", "acquire", "release"};
  const Words parts = split(opcode, ".");
  return std::ranges::find_first_of(parts, orders) != parts.end();
}

/// Caching and ordering change no value where one thread runs at a time.
std::string without_hints(std::string_view opcode) {
  static const Words hints = {"nc",  "ca",  "cg",  "cs",   "volatile", "relaxed",
                              "cta", "gpu", "sys", "weak", "acquire",  "release"};
  const Words parts = split(opcode, ".");
  std::string name(parts[0]);
  const bool memory = name == "ld" || name == "st" || name == "atom" || name == "red";
  for (std::size_t at = 1; at < parts.size(); ++at) {
    if (!memory || std::ranges::count(hints, parts[at]) == 0) (name += '.') += parts[at];
  }
  return name;
}

class Decoder {
 public:
  Decoder(std::string_view ptx, const std::string& name) : name_(name) {
    const std::size_t entry = ptx.find(".entry " + name + "(");
    if (entry == std::string_view::npos) fault("there is no PTX for {}", name);
    for (std::size_t at = 0; (at = ptx.find(".extern .shared", at)) < entry; ++at) {
      launch_shared_names_.push_back(split(ptx.substr(at, ptx.find('[', at) - at), kBlanks).back());
    }
    before_entry_ = ptx.substr(0, entry);
    rest_ = ptx.substr(entry);
  }

  Kernel decode() {
    take_until("(");
    for (const std::string_view parameter : split(take_until(")"), ",")) {
      if (parameter.find(".param") == std::string_view::npos) continue;
      const std::size_t offset = declare(parameter, kernel_.parameter_bytes);
      kernel_.parameters.push_back({offset, kernel_.parameter_bytes - offset});
    }
    const Words directives = split(take_until("{"), " \t\n,");
    if (const auto most = std::ranges::find(directives, ".maxntid"); most != directives.end()) {
      kernel_.most_threads = number_of(most[1]);
    }
    decode_body();
    for (const auto& [at, label] : branches_) kernel_.code[at].target = labels_.at(label);
    declare_module_shared();
    kernel_.shared_bytes = aligned(kernel_.shared_bytes, 16);
    for (const std::string_view name : launch_shared_names_) symbols_[name] = kernel_.shared_bytes;
    for (const auto& [name, number] : symbol_registers_) {
      if (!symbols_.contains(name)) fault("unknown symbol {} in {}", name, name_);
      kernel_.constants.emplace_back(number, symbols_[name]);
    }
    return std::move(kernel_);
  }

 private:
  std::string_view take_until(std::string_view ends) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
    last_end_ = rest_[taken.size()];
    rest_.remove_prefix(taken.size() + 1);
    return taken;
  }

  void decode_body() {
    for (scopes_.emplace_back(); scopes_.size() > 1;) {
      rest_.remove_prefix(rest_.find_first_not_of(kBlanks));
      if (rest_.starts_with("//")) {
        take_until("\n");
      } else if (rest_.starts_with('{') || rest_.starts_with('}')) {
        take_until("{}");
        scopes_.resize(last_end_ == '{' ? scopes_.size() + 1 : scopes_.size() - 1);
      } else if (const std::string_view text = take_until(rest_[0] == '$' ? ":" : ";");
                 last_end_ == ':') {
        labels_[text] = kernel_.code.size();
      } else if (text[0] == '.') {
        decode_directive(text);
      } else {
        decode_instruction(text);
      }
    }
  }

  /// Places `.SPACE [.align N] .TYPE NAME[COUNT]` after `end` bytes, and returns its offset.
  std::size_t declare(std::string_view text, std::size_t& end) {
    const Words words = split(text, " \t\n[]");
    const bool has_alignment = words[1] == ".align";
    const bool is_array = text.find('[') != std::string_view::npos;
    const std::size_t element = number_of(words[has_alignment ? 3 : 1].substr(2)) / 8;
    const std::size_t offset = aligned(end, has_alignment ? number_of(words[2]) : element);
    symbols_[words[words.size() - (is_array ? 2 : 1)]] = offset;
    end = offset + element * (is_array ? number_of(words.back()) : 1);
    return offset;
  }

  /// Shared variables that several kernels use are declared before them all, at a line's start.
  void declare_module_shared() {
    for (const char* start : {"\n.shared ", "\n.weak .shared ", "\n.visible .shared "}) {
      for (std::size_t at = 0; (at = before_entry_.find(start, at)) != std::string_view::npos;) {
        at = before_entry_.find(".shared", at);
        const std::string_view text = before_entry_.substr(at, before_entry_.find(';', at) - at);
        const std::string_view name = split(text.substr(0, text.find('[')), kBlanks).back();
        const auto is_it = [&](const auto& symbol) { return symbol.first == name; };
        if (std::ranges::any_of(symbol_registers_, is_it)) declare(text, kernel_.shared_bytes);
      }
    }
  }

  void decode_directive(std::string_view text) {
    const Words words = split(text, " \t\n,\"");
    if (words[0] == ".shared") {
      declare(text, kernel_.shared_bytes);
    } else if (words[0] == ".local") {
      declare(text, kernel_.local_bytes);
    } else if (words[0] == ".reg") {
      // A numbered range, as in %r<9>, gets its registers as they are used.
      for (std::size_t at = 2; at < words.size(); ++at) scopes_.back()[words[at]] = new_register();
    } else if (words[0] == ".pragma") {
      if (words[1] == "used_bytes_mask") next_used_bytes_ = number_of(words[2]);
    } else {
      fault("unknown directive \"{}\" in {}", text, name_);
    }
  }

  void decode_instruction(std::string_view text) {
    Instruction instruction;
    instruction.text = text;
    instruction.used_bytes = std::exchange(next_used_bytes_, ~0U);
    Words words = split(text, " \t\n,{}|");
    if (text[0] == '@') {
      instruction.guard_value = text[1] != '!';
      instruction.guard = register_of(words[0].substr(instruction.guard_value ? 1 : 2));
      words.erase(words.begin());
    }
    instruction.is_atomic = is_atomic(words[0]);
    std::string opcode = without_hints(words[0]);
    if (opcode.starts_with("mov") && words.size() > 3) {
      opcode += fmt::format(".{}{}", text.ends_with('}') ? "join" : "split", words.size() - 2);
    }
    if (text.find('|') != std::string_view::npos) opcode += ".flagged";
    const auto known = operations().find(opcode);
    if (known == operations().end()) fault("unknown instruction \"{}\" in {}", text, name_);
    static_cast<Operation&>(instruction) = known->second;
    if (instruction.flow == Flow::branch) {
      branches_.emplace_back(kernel_.code.size(), words[1]);
      words.pop_back();
    }
    for (std::size_t at = 1; at < words.size(); ++at) {
      const Words parts = split(words[at], "[]+");
      if (parts.size() > 1) instruction.offset = static_cast<std::int32_t>(number_of(parts[1]));
      instruction.operands.at(instruction.operand_count++) = register_of(parts[0]);
    }
    kernel_.code.push_back(instruction);
  }

  Register new_register() { return kernel_.registers++; }

  Register register_of(std::string_view word) {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(word); found != scope->end()) return found->second;
    }
    const Register number = scopes_[1][word] = new_register();
    if (std::isdigit(word[0]) != 0 || word[0] == '-') {
      kernel_.constants.emplace_back(number, number_of(word));
    } else if (word[0] != '%' || std::isdigit(word.back()) == 0) {
      symbol_registers_.emplace_back(word, number);
    }
    return number;
  }

  using Names = std::unordered_map<std::string_view, Register>;

  const std::string& name_;
  std::string_view before_entry_, rest_;
  char last_end_ = 0;
  Kernel kernel_;
  std::vector<Names> scopes_ = {{{"_", kDiscarded},
                                 {"%tid.x", kThreadIndex},
                                 {"%ctaid.x", kBlockIndex},
                                 {"%ntid.x", kBlockSize},
                                 {"%nctaid.x", kGridSize},
                                 {"%ctaid.y", kZero},
                                 {"%nctaid.y", kOne},
                                 {"%tid.y", kZero},
                                 {"%ntid.y", kOne},
                                 {"%tid.z", kZero},
                                 {"%ntid.z", kOne},
                                 {"%laneid", kLane},
                                 {"%lanemask_lt", kLanesBelow},
                                 {"%lanemask_le", kLanesUpTo},
                                 {"%lanemask_ge", kLanesFrom},
                                 {"%lanemask_gt", kLanesAbove}}};
  std::map<std::string_view, std::size_t> symbols_, labels_;
  Words launch_shared_names_;
  std::vector<std::pair<std::string_view, Register>> symbol_registers_;
  std::vector<std::pair<std::size_t, std::string_view>> branches_;
  std::uint32_t next_used_bytes_ = ~0U;
};

}  // namespace

Kernel decode_kernel(std::string_view ptx, const std::string& name) {
  return Decoder(ptx, name).decode();
}

}  // namespace calsweep::emulator
