#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "engine/algorithms/svm/svm.hpp"
#include "engine/algorithms/svm/text_rows.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/words.hpp"
#include "engine/harness/parameters.hpp"

namespace cagtp::svm {
namespace {

using data::detail::excerpt;

constexpr std::array<std::string_view, 3> kernel_names{"linear", "polynomial", "rbf"};
constexpr int most_degree = 100;

/// Vectors are held with their zeros.
constexpr std::size_t most_values = std::size_t{1} << 28U;

class Reader {
 public:
  Reader(std::string_view text, const std::string& name) : rows_{text, name}, name_{name} {}

  Model read(std::size_t features, std::size_t first_index) {
    read_header();
    check_header();
    model_.features = std::max<std::size_t>(features, 1);
    std::size_t count = 0;
    for (; rows_.next(); ++count) {
      read_vector(count, first_index);
    }
    if (count != total_) {
      refuse(
          fmt::format("has {} support vectors, but its header says {}. The copy may be "
                      "incomplete.",
                      units::count(count), units::count(total_)));
    }
    if (count * model_.features > most_values) {
      refuse(fmt::format("has {} support vectors of {} features, and a model may hold {} values.",
                         units::count(count), units::count(model_.features),
                         units::count(most_values)));
    }
    model_.vectors.resize(count * model_.features);
    for (const Entry& entry : entries_) {
      model_.vectors[entry.vector * model_.features + entry.feature] = entry.value;
    }
    return std::move(model_);
  }

 private:
  struct Entry {
    std::uint32_t vector;
    std::uint32_t feature;
    float value;
  };

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError{fmt::format("{} {}", name_, cause)};
  }

  void read_header() {
    while (rows_.next()) {
      const std::string key = plain_name(std::string{rows_.words().front()});
      if (key == "sv") {
        return;
      }
      read_field(key, std::span{rows_.words()}.subspan(1));
      if (!seen_.insert(key).second) {
        rows_.refuse(fmt::format("{} is given twice. Keep one.", excerpt(rows_.words().front())));
      }
    }
    refuse(
        "is not a whole LIBSVM model: it has no line SV. Name a file that svm-train or this "
        "experiment wrote.");
  }

  void read_field(const std::string& key, std::span<const std::string_view> values) {
    const auto only = [&] {
      if (values.size() != 1) {
        rows_.refuse(
            fmt::format("{} takes one value, and has {}.", rows_.words()[0], values.size()));
      }
      return values.front();
    };
    if (key == "svm-type") {
      // A trained nu-SVC decides just as a C-SVC does.
      if (const auto type = plain_name(std::string{only()}); type != "c-svc" && type != "nu-svc") {
        rows_.refuse(fmt::format("{} is not a classifier. Use c_svc or nu_svc.", excerpt(only())));
      }
    } else if (key == "kernel-type") {
      const auto* const name = std::ranges::find(kernel_names, plain_name(std::string{only()}));
      if (name == kernel_names.end()) {
        rows_.refuse(fmt::format("the kernel {} is not one of {}.", excerpt(only()),
                                 fmt::join(kernel_names, ", ")));
      }
      model_.kernel.type = static_cast<Kernel::Type>(name - kernel_names.begin());
    } else if (key == "degree") {
      model_.kernel.degree = rows_.integer(only(), 1, most_degree);
    } else if (key == "gamma") {
      model_.kernel.gamma = rows_.real(only());
    } else if (key == "coef0") {
      model_.kernel.coef0 = rows_.real(only());
    } else if (key == "nr-class") {
      classes_ = static_cast<std::size_t>(rows_.integer(only(), 2, max_classes));
    } else if (key == "total-sv") {
      total_ = static_cast<std::size_t>(rows_.integer(only(), 0, INT_MAX));
    } else if (key == "rho") {
      std::ranges::transform(values, std::back_inserter(model_.rho),
                             [&](auto word) { return rows_.real(word); });
    } else if (key == "label") {
      std::ranges::transform(values, std::back_inserter(model_.labels),
                             [&](auto word) { return rows_.integer(word, INT_MIN, INT_MAX); });
    } else if (key == "nr-sv") {
      std::ranges::transform(values, std::back_inserter(model_.counts),
                             [&](auto word) { return rows_.integer(word, 0, INT_MAX); });
    } else if (key != "proba" && key != "probb") {
      rows_.refuse(
          fmt::format("{} is no field of a LIBSVM model. Name a file that svm-train or "
                      "this experiment wrote.",
                      excerpt(rows_.words().front())));
    }
  }

  void check_header() const {
    const Kernel::Type type = model_.kernel.type;
    for (const auto& [key, needed] : {std::pair{"svm_type", true},
                                      {"kernel_type", true},
                                      {"nr_class", true},
                                      {"total_sv", true},
                                      {"gamma", type != Kernel::Type::linear},
                                      {"degree", type == Kernel::Type::polynomial},
                                      {"coef0", type == Kernel::Type::polynomial}}) {
      if (needed && !seen_.contains(plain_name(key))) {
        refuse(fmt::format("has no line {}. Save the model again.", key));
      }
    }
    for (const auto& [key, found, needed] :
         {std::tuple{"label", model_.labels.size(), classes_},
          {"nr_sv", model_.counts.size(), classes_},
          {"rho", model_.rho.size(), classes_ * (classes_ - 1) / 2}}) {
      if (found != needed) {
        refuse(fmt::format("has {} values of {}, where {} classes need {}. Save the model again.",
                           found, key, classes_, needed));
      }
    }
    if (const auto sum = std::reduce(model_.counts.begin(), model_.counts.end(), std::size_t{0});
        sum != total_) {
      refuse(fmt::format("has total_sv {}, but its nr_sv add up to {}. Save the model again.",
                         total_, sum));
    }
    if (std::set(model_.labels.begin(), model_.labels.end()).size() != classes_) {
      refuse("has the same label for two classes. Save the model again.");
    }
    if (type == Kernel::Type::rbf && model_.kernel.gamma < 0) {
      refuse("has a negative gamma, which the RBF kernel cannot take.");
    }
  }

  void read_vector(std::size_t vector, std::size_t first_index) {
    const std::span words{rows_.words()};
    const auto is_entry = [](std::string_view word) { return word.find(':') != word.npos; };
    const auto found =
        static_cast<std::size_t>(std::ranges::find_if(words, is_entry) - words.begin());
    if (found != classes_ - 1) {
      rows_.refuse(
          fmt::format("a support vector has {} coefficients, where {} classes need {}. "
                      "The copy may be incomplete.",
                      found, classes_, classes_ - 1));
    }
    for (const std::string_view word : words.first(found)) {
      model_.coefficients.push_back(rows_.real(word));
    }
    int least = static_cast<int>(first_index);
    for (const std::string_view word : words.subspan(found)) {
      const std::size_t colon = word.find(':');
      const int index = rows_.integer(word.substr(0, colon), 0, most_values);
      if (colon == word.npos || index < least) {
        rows_.refuse(
            fmt::format("{} is out of place. Features are like 3:0.5, with indices that "
                        "ascend from {} as in the data.",
                        excerpt(word), first_index));
      }
      least = index + 1;
      const std::size_t feature = static_cast<std::size_t>(index) - first_index;
      model_.features = std::max(model_.features, feature + 1);
      entries_.push_back({static_cast<std::uint32_t>(vector), static_cast<std::uint32_t>(feature),
                          static_cast<float>(rows_.real(word.substr(colon + 1)))});
    }
  }

  TextRows rows_;
  const std::string& name_;
  Model model_;
  std::set<std::string> seen_;
  std::size_t classes_ = 0;
  std::size_t total_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace

std::string to_text(const Model& model, std::size_t first_index) {
  const Kernel& kernel = model.kernel;
  std::string text = fmt::format("svm_type c_svc\nkernel_type {}\n",
                                 kernel_names.at(static_cast<std::size_t>(kernel.type)));
  const auto out = std::back_inserter(text);
  if (kernel.type == Kernel::Type::polynomial) {
    fmt::format_to(out, "degree {}\ngamma {}\ncoef0 {}\n", kernel.degree, kernel.gamma,
                   kernel.coef0);
  } else if (kernel.type == Kernel::Type::rbf) {
    fmt::format_to(out, "gamma {}\n", kernel.gamma);
  }
  fmt::format_to(out, "nr_class {}\ntotal_sv {}\nrho {}\nlabel {}\nnr_sv {}\nSV\n",
                 model.labels.size(), model.support_vectors(), fmt::join(model.rho, " "),
                 fmt::join(model.labels, " "), fmt::join(model.counts, " "));
  const std::size_t others = model.labels.size() - 1;
  for (std::size_t v = 0; v < model.support_vectors(); ++v) {
    fmt::format_to(out, "{}",
                   fmt::join(std::span{model.coefficients}.subspan(v * others, others), " "));
    for (std::size_t f = 0; f < model.features; ++f) {
      if (const float value = model.vectors[v * model.features + f]; value != 0) {
        fmt::format_to(out, " {}:{}", f + first_index, value);
      }
    }
    text += '\n';
  }
  return text;
}

Model from_text(std::string_view text, const std::string& name, std::size_t features,
                std::size_t first_index) {
  return Reader{text, name}.read(features, first_index);
}

}  // namespace cagtp::svm
