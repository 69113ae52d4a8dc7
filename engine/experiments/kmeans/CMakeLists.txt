target_sources(cagtp_experiments PRIVATE
  agreement.cpp kmeans.cpp lloyd.cpp points.cpp reference.cpp report.cpp seeding.cpp starts.cpp
  tasks.cu)
