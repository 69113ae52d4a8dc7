find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)

cagtp_library(ui
  common/class_legend.cpp
  common/file_dialog.cpp
  common/icons.cpp
  common/table_model.cpp
  common/theme.cpp
  common/widgets.cpp
  comparison/comparison_view.cpp
  details/details_view.cpp
  device/device_view.cpp
  experiments/experiment_list.cpp
  learning/heat_map_view.cpp
  learning/kept_result.cpp
  learning/layer_view.cpp
  learning/scatter_view.cpp
  link/file_feed.cpp
  link/inbox.cpp
  link/server.cpp
  matrix/matrix_picture.cpp
  matrix/matrix_view.cpp
  matrix/sparsity_plot.cpp
  matrix/tile_map.cpp
  matrix/tile_player.cpp
  model/controller.cpp
  model/cursor.cpp
  model/dataset_paths.cpp
  model/session.cpp
  model/trace_files.cpp
  occupancy/activity_strip.cpp
  occupancy/occupancy_view.cpp
  occupancy/sm_grid.cpp
  parameters/file_field.cpp
  parameters/parameter_form.cpp
  result/chart.cpp
  result/map_player.cpp
  result/page_panel.cpp
  result/picture_strip.cpp
  result/plot_panel.cpp
  result/result_view.cpp
  scene/band_chooser.cpp
  scene/scene_layers.cpp
  scene/scene_view.cpp
  timeline/layout.cpp
  timeline/painting.cpp
  timeline/timeline_canvas.cpp
  timeline/timeline_view.cpp
  toolbar/run_bar.cpp
  window/file_commands.cpp
  window/main_window.cpp
  window/messages.cpp
  window/result_commands.cpp
  window/result_room.cpp
  window/startup.cpp)
set_target_properties(cagtp_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(cagtp_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(cagtp_ui
  PUBLIC cagtp::trace_index Qt6::Widgets
  PRIVATE cagtp::trace_tools QCustomPlotQt6::QCustomPlotQt6)
