# What a task is: one header, which the pool library installs.
add_library(cagtp_task INTERFACE)
add_library(cagtp::task ALIAS cagtp_task)
set_target_properties(cagtp_task PROPERTIES EXPORT_NAME task)
target_include_directories(cagtp_task INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
