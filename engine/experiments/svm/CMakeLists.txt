target_sources(cagtp_experiments PRIVATE
  experiment.cpp input.cpp instance.cpp model_files.cpp model_text.cpp predictor.cpp reference.cpp
  report.cpp samples.cpp search.cpp tasks.cu text_rows.cpp trainer.cpp whole_pairs.cpp
  working_sets.cpp)
