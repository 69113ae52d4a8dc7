#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/ranks.hpp"
#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::data {
struct Table;
}

namespace cagtp {

using trace::DatasetKind;

/// A scene, with its ground truth if it has one, a matrix, or a table.
struct Dataset {
  data::Scene scene;
  std::optional<data::GroundTruth> truth;
  std::optional<data::Matrix> matrix;             // then there is no scene
  std::shared_ptr<const data::Table> table = {};  // likewise
  std::shared_ptr<const data::Table> test = {};   // with the columns and classes of `table`
  std::vector<std::uint8_t> split = {};  // of each pixel: 0 unused, 1 train, 2 test; or empty
  bool classes_by_name = false;          // the labels are texts or colours, so their ids are ours
  std::vector<std::string> notes = {};   // what was passed over or assumed in a scene's labels
  Ranks ranks = {};                      // that share the work on it
};

/// The files of a dataset, and how to read them. Any field may be empty.
struct DatasetFiles {
  std::string input;
  std::string labels;
  std::string test;
  std::string split;
  std::string variable;          // of a MATLAB file
  std::string label;             // a table's label column: a name, a position, first, last or none
  bool takes_table = false;      // the input may be a table
  bool in_strips = false;        // a large scene may stay on disk
  std::string axes = {};         // the order of an array's sides, as in "bands,rows,columns"
  std::string label_field = {};  // of polygons and points, or the array of a MATLAB file of labels
  std::string label_layer = {};
  std::optional<bool> zero_is_class = {};
  std::string drop_columns = {};  // these three are as in data::TableChoices
  std::string keep_columns = {};
  bool drop_missing = false;
  std::string model = {};  // an SVM that is loaded, whose columns a table follows
  Ranks ranks = {};        // if there are several, a scene stays on disk
};

/// Keeps the latest dataset, and reads it again only when a file or the choice has changed.
class Datasets {
 public:
  /// With no `input`, the built-in scene. Throws InputError, and then keeps the earlier dataset.
  std::shared_ptr<const Dataset> open_scene(const std::string& input, const std::string& labels,
                                            const std::string& variable);

  /// A scene, or a table where that is allowed. Fails as `open_scene` does.
  std::shared_ptr<const Dataset> open(const DatasetFiles& files);

  /// With no `input`, null: the experiment generates its own. Fails as `open_scene` does.
  std::shared_ptr<const Dataset> open_matrix(const std::string& input);

 private:
  std::string key_;
  std::shared_ptr<const Dataset> latest_;
};

/// Sends trace::Dataset and the pictures of a scene or a matrix.
void send_preview(const Dataset& dataset, trace::Sink& sink);

}  // namespace cagtp
