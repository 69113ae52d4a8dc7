// cube-cnn as a pipeline of seven stages, with AXI4-Stream ports:
//
//   band window → convolution → tanh → max-pool → dense → tanh → class scores
//
// It has 9 × FILTER_LANES + DENSE_LANES + 1 multipliers. The convolution and the dense layer keep
// pace with each other when DENSE_LANES is 2.5 times FILTER_LANES.
module cube_cnn #(
    parameter FILTER_LANES = 10,  // divides 20
    parameter DENSE_LANES  = 25   // divides 100
) (
    input wire aclk,
    input wire aresetn,

    // The model, a beat per number: {part[3:0], layer[3:0], unit[7:0], address[15:0], value[31:0]}.
    // Send it while no pixel is in the pipeline. A reset keeps it.
    input  wire        s_axis_model_tvalid,
    output wire        s_axis_model_tready,
    input  wire [63:0] s_axis_model_tdata,

    // One beat per band, with a signed byte for each of the 3 × 3 neighbours. TLAST ends the pixel.
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,
    input  wire [71:0] s_axis_tdata,
    input  wire        s_axis_tlast,

    // One beat per class, with its signed score. TLAST ends the pixel.
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    output wire [31:0] m_axis_tdata,
    output wire        m_axis_tlast
);
  localparam FILTERS = 20;
  localparam MAX_TAPS = 19;
  localparam MAX_POOLED = 102;  // positions after pooling: 426 bands
  localparam HIDDEN = 100;
  localparam MAX_CLASSES = 64;
  localparam LAST_FILTER_GROUP = FILTERS / FILTER_LANES - 1;
  localparam LAST_HIDDEN_GROUP = HIDDEN / DENSE_LANES - 1;

  wire reset = !aresetn;

  wire [3:0] load_part, load_layer;
  wire [ 7:0] load_unit;
  wire [15:0] load_address;
  wire [31:0] load_value;
  assign {load_part, load_layer, load_unit, load_address, load_value} = s_axis_model_tdata;
  assign s_axis_model_tready = aresetn;

  wire load = s_axis_model_tvalid && s_axis_model_tready;
  wire load_shape = load && load_part == 4'd0;
  wire load_weight = load && load_part == 4'd1;
  wire load_bias = load && load_part == 4'd2;
  wire load_shift = load && load_part == 4'd3;
  wire load_tanh = load && load_part == 4'd4;

  reg [4:0] last_tap;
  reg [7:0] last_position, last_class;
  always @(posedge aclk) if (load_shape) {last_tap, last_position, last_class} <= load_value[20:0];

  wire bands_valid, bands_ready, bands_last;
  wire [71:0] bands_data;
  wire filtered_valid, filtered_ready, filtered_last;
  wire [31:0] filtered_data;
  wire activated_valid, activated_ready, activated_last;
  wire [7:0] activated_data;
  wire pooled_valid, pooled_ready, pooled_last;
  wire [7:0] pooled_data;
  wire summed_valid, summed_ready, summed_last;
  wire [31:0] summed_data;
  wire features_valid, features_ready, features_last;
  wire [7:0] features_data;

  band_window window (
      .clk          (aclk),
      .reset        (reset),
      .last_tap     (last_tap),
      .last_position(last_position),
      .in_valid     (s_axis_tvalid),
      .in_ready     (s_axis_tready),
      .in_data      (s_axis_tdata),
      .in_last      (s_axis_tlast),
      .out_valid    (bands_valid),
      .out_ready    (bands_ready),
      .out_data     (bands_data),
      .out_last     (bands_last)
  );

  layer #(
      .INPUTS   (9),
      .LANES    (FILTER_LANES),
      .MAX_WORDS(MAX_TAPS),
      .OUTPUTS  (FILTERS)
  ) convolution (
      .clk         (aclk),
      .reset       (reset),
      .last_group  (LAST_FILTER_GROUP[7:0]),
      .load_weight (load_weight && load_layer == 4'd0),
      .load_bias   (load_bias && load_layer == 4'd0),
      .load_shift  (load_shift && load_layer == 4'd0),
      .load_unit   (load_unit),
      .load_address(load_address),
      .load_value  (load_value),
      .in_valid    (bands_valid),
      .in_ready    (bands_ready),
      .in_data     (bands_data),
      .in_last     (bands_last),
      .out_valid   (filtered_valid),
      .out_ready   (filtered_ready),
      .out_data    (filtered_data),
      .out_last    (filtered_last)
  );

  tanh_table first_tanh (
      .clk         (aclk),
      .reset       (reset),
      .load        (load_tanh),
      .load_address(load_address[9:0]),
      .load_value  (load_value[7:0]),
      .in_valid    (filtered_valid),
      .in_ready    (filtered_ready),
      .in_data     (filtered_data),
      .in_last     (filtered_last),
      .out_valid   (activated_valid),
      .out_ready   (activated_ready),
      .out_data    (activated_data),
      .out_last    (activated_last)
  );

  max_pool #(
      .FILTERS(FILTERS)
  ) pool (
      .clk          (aclk),
      .reset        (reset),
      .last_position(last_position),
      .in_valid     (activated_valid),
      .in_ready     (activated_ready),
      .in_data      (activated_data),
      .in_last      (activated_last),
      .out_valid    (pooled_valid),
      .out_ready    (pooled_ready),
      .out_data     (pooled_data),
      .out_last     (pooled_last)
  );

  layer #(
      .INPUTS   (1),
      .LANES    (DENSE_LANES),
      .MAX_WORDS(MAX_POOLED * FILTERS),
      .OUTPUTS  (HIDDEN)
  ) dense (
      .clk         (aclk),
      .reset       (reset),
      .last_group  (LAST_HIDDEN_GROUP[7:0]),
      .load_weight (load_weight && load_layer == 4'd1),
      .load_bias   (load_bias && load_layer == 4'd1),
      .load_shift  (load_shift && load_layer == 4'd1),
      .load_unit   (load_unit),
      .load_address(load_address),
      .load_value  (load_value),
      .in_valid    (pooled_valid),
      .in_ready    (pooled_ready),
      .in_data     (pooled_data),
      .in_last     (pooled_last),
      .out_valid   (summed_valid),
      .out_ready   (summed_ready),
      .out_data    (summed_data),
      .out_last    (summed_last)
  );

  tanh_table second_tanh (
      .clk         (aclk),
      .reset       (reset),
      .load        (load_tanh),
      .load_address(load_address[9:0]),
      .load_value  (load_value[7:0]),
      .in_valid    (summed_valid),
      .in_ready    (summed_ready),
      .in_data     (summed_data),
      .in_last     (summed_last),
      .out_valid   (features_valid),
      .out_ready   (features_ready),
      .out_data    (features_data),
      .out_last    (features_last)
  );

  layer #(
      .INPUTS   (1),
      .LANES    (1),
      .MAX_WORDS(HIDDEN),
      .OUTPUTS  (MAX_CLASSES)
  ) scores (
      .clk         (aclk),
      .reset       (reset),
      .last_group  (last_class),
      .load_weight (load_weight && load_layer == 4'd2),
      .load_bias   (load_bias && load_layer == 4'd2),
      .load_shift  (load_shift && load_layer == 4'd2),
      .load_unit   (load_unit),
      .load_address(load_address),
      .load_value  (load_value),
      .in_valid    (features_valid),
      .in_ready    (features_ready),
      .in_data     (features_data),
      .in_last     (features_last),
      .out_valid   (m_axis_tvalid),
      .out_ready   (m_axis_tready),
      .out_data    (m_axis_tdata),
      .out_last    (m_axis_tlast)
  );
endmodule
