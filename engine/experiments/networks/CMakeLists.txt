target_sources(cagtp_experiments PRIVATE architecture.cpp reference.cpp)
