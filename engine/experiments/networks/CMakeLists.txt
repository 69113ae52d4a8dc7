target_sources(cagtp_experiments PRIVATE
  architecture.cpp layers.cpp predictor.cpp reference.cpp tasks.cu trainer.cpp)
