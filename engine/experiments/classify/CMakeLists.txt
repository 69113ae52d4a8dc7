find_package(nlohmann_json 3.11 REQUIRED)
target_sources(cagtp_experiments PRIVATE
  alternatives.cpp baseline.cpp classifier.cpp classify.cpp learner.cpp mapper.cpp model.cpp
  model_file.cpp preprocessing.cpp report.cpp simulation.cpp strip.cpp tasks.cu training_set.cpp)
target_link_libraries(cagtp_experiments PRIVATE nlohmann_json::nlohmann_json)

# Every value of a scene passes through these loops.
set_source_files_properties(preprocessing.cpp strip.cpp TARGET_DIRECTORY cagtp_experiments
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
