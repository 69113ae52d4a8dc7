cagtp_library(pool
  cpu/crew.cpp
  host/dispatcher.cpp host/feeder.cpp host/prepare.cpp host/queue_feeder.cpp host/routes.cpp
  host/scheduler.cpp host/slot_feeder.cpp host/stages.cpp host/stamp_reader.cpp
  options.cpp pool_base.cpp)
target_include_directories(cagtp_pool PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cagtp_pool PUBLIC cagtp::runtime PRIVATE fmt::fmt)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_pool PRIVATE cuda/crew.cpp)
else()
  target_sources(cagtp_pool PRIVATE cuda/no_crew.cpp)
endif()
