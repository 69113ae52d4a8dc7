if(CAGTP_STUDIO)
  include(Studio.cmake)
endif()
