cagtp_sources(sources)
cagtp_library(base ${sources})
target_link_libraries(cagtp_base PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
