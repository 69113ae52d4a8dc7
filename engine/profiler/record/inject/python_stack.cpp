// A launch is made without the GIL, and taking it there could deadlock. So Python reports each call
// and return, and a launch only asks the frames of its own thread, which stand still, for their
// lines.

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>
#include <unordered_map>

#include <dlfcn.h>
#include <fmt/core.h>

#include "engine/profiler/record/inject/stacks.hpp"

namespace cagtp::trace::detail {
namespace {

using PyObject = void;

template <class Function>
Function* python_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// The same in every version since 3.9, so no header of Python is needed.
struct Python {
  using Profile = int(PyObject*, PyObject*, int, PyObject*);
  static constexpr int call = 0;
  static constexpr int leave = 3;

  void (*set_profile)(Profile*,
                      PyObject*) = python_function<void(Profile*, PyObject*)>("PyEval_SetProfile");
  PyObject* (*code_of)(PyObject*) = python_function<PyObject*(PyObject*)>("PyFrame_GetCode");
  int (*line_of)(PyObject*) = python_function<int(PyObject*)>("PyFrame_GetLineNumber");
  PyObject* (*attribute)(PyObject*, const char*) =
      python_function<PyObject*(PyObject*, const char*)>("PyObject_GetAttrString");
  const char* (*utf8)(PyObject*) = python_function<const char*(PyObject*)>("PyUnicode_AsUTF8");
  void (*clear_error)() = python_function<void()>("PyErr_Clear");
  void (*hold)(PyObject*) = python_function<void(PyObject*)>("Py_IncRef");
  void (*release)(PyObject*) = python_function<void(PyObject*)>("Py_DecRef");

  std::string text_of(PyObject* object, const char* name) const {
    PyObject* value = attribute(object, name);
    const char* found = value != nullptr ? utf8(value) : nullptr;
    const std::string text = found != nullptr ? found : "";
    release(value);
    if (found == nullptr) {
      clear_error();
    }
    return text;
  }
};

const Python& python() {
  static const Python found;
  return found;
}

struct Code {
  std::string file;  // without its folder, which may name a user; empty for a framework's
  std::string function;
};

struct PythonThread {
  std::unordered_map<PyObject*, Code> codes;            // each is held
  std::vector<std::pair<PyObject*, const Code*>> open;  // frames, each held
};

thread_local PythonThread python_thread;
std::atomic<bool> python_followed{false};

bool is_framework(std::string_view path) {
  static constexpr std::array packages{"/torch/", "/triton/", "/cupy/", "/numba/", "/jax/"};
  const std::size_t installed = path.find("-packages/");
  if (installed == std::string_view::npos) {
    return path.starts_with("<frozen") || path.find("/lib/python3") != std::string_view::npos ||
           path.ends_with("/sitecustomize.py");
  }
  return std::ranges::any_of(packages, [&](const char* package) {
    return path.find(package, installed) != std::string_view::npos;
  });
}

const Code& code_of(PyObject* frame) {
  PyObject* code = python().code_of(frame);
  const auto [entry, fresh] = python_thread.codes.try_emplace(code);
  if (!fresh) {
    python().release(code);
  } else if (const std::string path = python().text_of(code, "co_filename"); !is_framework(path)) {
    entry->second = {path.substr(path.rfind('/') + 1), python().text_of(code, "co_name")};
  }
  return entry->second;
}

int on_python_event(PyObject* /*own*/, PyObject* frame, int what, PyObject* /*value*/) {
  auto& open = python_thread.open;
  if (what == Python::call) {
    if (const Code& code = code_of(frame); !code.file.empty()) {
      python().hold(frame);
      open.emplace_back(frame, &code);
    }
  } else if (what == Python::leave) {
    // It is the innermost, unless coroutines of the kind that switch stacks are at work.
    const auto found = std::find_if(open.rbegin(), open.rend(),
                                    [&](const auto& each) { return each.first == frame; });
    if (found != open.rend()) {
      open.erase(std::next(found).base());
      python().release(frame);
    }
  }
  return 0;
}

}  // namespace

bool follows_python() { return python_followed; }

std::string python_stack() {
  std::string text;
  const auto& open = python_thread.open;
  for (std::size_t depth = 0; depth < std::min(open.size(), most_frames); ++depth) {
    // Of a deep stack it keeps both ends, since the script's own lines are the outermost.
    constexpr std::size_t outermost = 3;
    const std::size_t left = std::min(open.size(), most_frames) - 1 - depth;
    const auto& [frame, code] = open[left < outermost ? left : open.size() - 1 - depth];
    text += fmt::format("{}{}:{} {}", depth == 0 ? "" : "\n", code->file, python().line_of(frame),
                        code->function);
  }
  return text;
}

}  // namespace cagtp::trace::detail

/// Called by each thread of Python, with the GIL.
extern "C" void cagtp_follow_python() {
  using namespace cagtp::trace::detail;
  if (python().code_of != nullptr) {
    python_followed = true;
    python().set_profile(on_python_event, nullptr);
  }
}
