find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(cagtp-studio main.cpp)
cagtp_configure(cagtp-studio)
target_link_libraries(cagtp-studio PRIVATE cagtp::ui CLI11::CLI11)

cagtp_add_recordings(cagtp-studio)

set(desktop ${PROJECT_SOURCE_DIR}/resources/desktop)
set(icons ${CMAKE_INSTALL_DATAROOTDIR}/icons/hicolor)
install(TARGETS cagtp-studio OPTIONAL)
install(FILES ${desktop}/cagtp-studio.desktop DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/applications)
install(FILES ${desktop}/cagtp.xml DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/mime/packages)
install(FILES ${desktop}/cagtp-studio.svg DESTINATION ${icons}/scalable/apps)
