find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)

cagtp_sources(sources)
cagtp_library(ui ${sources})
set_target_properties(cagtp_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(cagtp_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(cagtp_ui
  PUBLIC cagtp::datasets cagtp::profiler Qt6::Widgets
  PRIVATE QCustomPlotQt6::QCustomPlotQt6 ${CAGTP_CSV_LIBRARY})
qt_add_resources(cagtp_ui tour PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/tour.json)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
qt_add_resources(cagtp_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR}
                 FILES ${pages} ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md)
qt_add_resources(cagtp_ui experiment_template PREFIX / BASE ${PROJECT_SOURCE_DIR}/docs/examples
                 FILES ${PROJECT_SOURCE_DIR}/docs/examples/first_experiment.cu)

# Builds resources/recordings into a program. They are large, so most tests go without.
function(cagtp_add_recordings target)
  set(folder ${PROJECT_SOURCE_DIR}/resources/recordings)
  file(GLOB_RECURSE recordings CONFIGURE_DEPENDS ${folder}/*.cagtp)
  qt_add_resources(${target} recordings PREFIX /recordings BASE ${folder} OPTIONS --no-compress
                   FILES ${recordings})
endfunction()
