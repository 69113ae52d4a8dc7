#include "engine/experiments/registry.hpp"

#include "engine/harness/interface/declarations.hpp"

cagtp::Definition cagtp_quadrature();  // docs/examples/quadrature.cu

namespace cagtp::experiments {

// Each is defined in the folder of its name.
Experiment round_trip();
Experiment dispatch();
Experiment chain();
Experiment stencil();
Experiment granularity();
Experiment gemm();
Experiment batched_gemm();
Experiment cholesky();
Experiment mixed();
Experiment cg();
Experiment svm_experiment();
Experiment kmeans();
Experiment classify();
Experiment spectral();
Definition fft();
Definition match();

namespace {

/// Cases that share their runs are neighbours.
std::vector<BenchCase> bench_cases() {
  // clang-format off
  return {
    {"round-trip", "round-trip", "one empty task, from submitting it to seeing it end",
     {{"tasks", "2000"}}, {{"launches", 1.6}}, 2000},
    {"round-trip-default", "round-trip", "the same in a pool with no options",
     {{"tasks", "2000"}, {"follows", "default-stream"}}, {{"launches", 1.1}}, 2000,
     {"device-queue", "streams", "grid", "graph"}},
    {"round-trip-sparse", "round-trip", "the same, with tasks 1 ms apart",
     {{"tasks", "20"}, {"gap-us", "1000"}, {"follows", "default-stream"}}, {{"launches", 1}}, 20,
     {"device-queue", "streams", "grid", "graph"}},
    {"dispatch", "dispatch", "1 M empty tasks, a descriptor each",
     {{"tasks", "1e6"}}, {{"launches", 0.9}}},
    {"dispatch-slots", "dispatch", "the same, slot variants only",
     {{"tasks", "1e6"}}, {{"streams", 120}}, 1,
     {"queue", "direct", "double-slot", "partitioned", "streams"}},
    {"trace-cost", "dispatch", "1 M tasks of 5 µs, every one recorded",
     {{"tasks", "1e6"}, {"task-us", "5"}}, {{"untraced", 0.97}}, 1, {"device-queue"}},
    {"chain", "chain", "10,000 tasks, each after the last; building is timed",
     {{"tasks", "10000"}, {"build", "timed"}}, {{"launches", 4}}},
    {"chain-replay", "chain", "the same, built beforehand",
     {{"tasks", "10000"}, {"build", "beforehand"}}, {{"launches", 1.2}}},
    {"stencil", "stencil", "132 × 1,000 tasks of mean 5 µs, each after three; built beforehand",
     {{"tasks", "132000"}, {"width", "132"}, {"task-us", "5"}}, {{"launches", 1.75}}},
    {"gemm-f32", "gemm", "4096³, true FP32",
     {{"n", "4096"}, {"precision", "f32"}}, {{"library", 0.95}}},
    {"gemm-f64", "gemm", "4096³, FP64",
     {{"n", "4096"}, {"precision", "f64"}}, {{"library", 0.9}}},
    {"batched-gemm-32", "batched-gemm", "10,000 FP32 products, sizes 8 to 32",
     {{"n", "32"}}, {{"launches", 1}, {"library", 1.5}}},
    {"batched-gemm-128", "batched-gemm", "10,000 FP32 products, sizes 8 to 128",
     {{"n", "128"}}, {{"launches", 1}}},
    {"batched-gemm-replay", "batched-gemm", "sizes 8 to 128, the plan built beforehand",
     {{"n", "128"}, {"plan", "beforehand"}}, {{"launches", 1}}},
    {"cholesky-1024", "cholesky", "1024 × 1024, FP64",
     {{"n", "1024"}}, {{"launches", 1.1}, {"library", 1.9}}},
    {"cholesky-4096", "cholesky", "4096 × 4096, FP64", {{"n", "4096"}}, {{"launches", 1.05}}},
    {"cholesky-16384", "cholesky", "16384 × 16384, FP64",
     {{"n", "16384"}}, {{"launches", 1}, {"library", 0.97}}},
    {"mixed", "mixed", "2,000 SpMVs and 2,000 lots of 1,024 options, arriving one by one",
     {{"jobs", "4000"}}, {{"launches", 14}}},
    {"mixed-batched", "mixed", "the same work as two batches",
     {{"jobs", "4000"}, {"arrival", "batches"}}, {{"launches", 0.98}}},
    {"cg", "cg", "Poisson 128², FP64, 500 iterations",
     {{"n", "16384"}, {"iterations", "500"}, {"stop", "never"}},
     {{"launches", 1.3}, {"library", 5}}},
    {"quadrature", "quadrature", "sin(1/x) from 1e-5 to 1, each task spawning its halves",
     {{"from", "1e-5"}}, {{"launches", 1.4}}},
    {"fft", "fft", "10,000 complex FP32 transforms of 64 to 4,096 points",
     {{"transforms", "10000"}}, {{"library", 1.5}}},
    {"match", "match", "1,000 patterns in 10,000 texts of 100 B to 100 KB, arriving one by one",
     {{"texts", "10000"}}, {{"launches", 5}}, 1,
     // No graph: with one for each text, it takes long to build and is slower than streams.
     {"queue", "direct", "double-slot", "partitioned", "device-queue", "streams", "grid"}},
    {"neighbours", "spectral", "the exact 10 nearest others of all Indian Pines pixels",
     {{"until", "neighbours"}, {"neighbours", "10"}, {"itself", "excluded"}},
     {{"launches", 1}}},
    {"spectral", "spectral", "Indian Pines' 10,249 labelled pixels, k = 16, start to finish",
     {{"k", "16"}, {"pixels", "labelled"}}, {{"launches", 1.1}}},
    {"svm-fit", "svm", "8,200 pixels of Indian Pines, C = 100, gamma = 0.003",
     {{"c", "100"}, {"gamma", "0.003"}, {"split-by", "every-fifth"}, {"timed", "fit"}},
     {{"launches", 1}}},
    {"svm-predict", "svm", "all of Indian Pines with that model",
     {{"c", "100"}, {"gamma", "0.003"}, {"split-by", "every-fifth"}, {"timed", "predict"}},
     {{"launches", 0.98}}},
    {"kmeans", "kmeans", "Indian Pines, k = 16, one iteration of 100",
     {{"k", "16"}, {"starts", "1"}, {"iterations", "100"}, {"stop", "never"}},
     {{"launches", 1.3}}, 100},
    {"cube-cnn-step", "classify", "Indian Pines, batch 100, one training step of 100",
     {{"model", "cube-cnn"}, {"steps", "100"}, {"train-share", "0.1"}, {"timed", "training"}},
     {{"launches", 1.15}}, 100},
    {"residual-step", "classify", "Indian Pines, batch 100, one training step of 100",
     {{"model", "residual"}, {"steps", "100"}, {"train-share", "0.1"}, {"timed", "training"}},
     {{"launches", 1}}, 100}};
  // clang-format on
}

}  // namespace

const Registry& built_in() {
  static const Registry registry{
      {round_trip(), dispatch(), chain(), stencil(), granularity(), gemm(), batched_gemm(),
       cholesky(), mixed(), cg(), experiment_of(cagtp_quadrature()), experiment_of(fft()),
       experiment_of(match()), spectral(), svm_experiment(), kmeans(), classify()},
      bench_cases()};
  return registry;
}

}  // namespace cagtp::experiments
