#include "ui/model/unsaved_training.hpp"

namespace cagtp::ui {

void UnsavedTraining::follow(const trace::Request& request, trace::Done::Status status,
                             const trace::ExperimentInfo* experiment) {
  using Status = trace::Done::Status;
  using Verb = trace::Request::Verb;
  if (request.id == request_) {
    trained_ = trained_ || status == Status::ok ||
               (status == Status::stopped && request.verb == Verb::loop);
  } else if (request.verb == Verb::save && status == Status::ok && experiment != nullptr) {
    const trace::FileInfo* output = experiment->output_for(request.path);
    trained_ = trained_ && (output == nullptr || output->role != trace::FileInfo::Role::model);
  }
}

}  // namespace cagtp::ui
