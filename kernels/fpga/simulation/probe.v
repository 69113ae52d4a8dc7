// For simulation only: the accelerator, with its inner streams brought out. Bit n of `sends`,
// `works` and `stalls` belongs to stage n of the pipeline.
module probe #(
    parameter FILTER_LANES = 10,
    parameter DENSE_LANES  = 25
) (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        s_axis_model_tvalid,
    output wire        s_axis_model_tready,
    input  wire [63:0] s_axis_model_tdata,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,
    input  wire [71:0] s_axis_tdata,
    input  wire        s_axis_tlast,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    output wire [31:0] m_axis_tdata,
    output wire        m_axis_tlast,

    output wire [ 6:0] sends,
    output wire [ 6:0] works,
    output wire [ 6:0] stalls,
    output wire [31:0] filtered,
    output wire [ 7:0] activated,
    output wire [ 7:0] pooled,
    output wire [31:0] summed,
    output wire [ 7:0] features
);
  cube_cnn #(
      .FILTER_LANES(FILTER_LANES),
      .DENSE_LANES (DENSE_LANES)
  ) core (
      .aclk               (aclk),
      .aresetn            (aresetn),
      .s_axis_model_tvalid(s_axis_model_tvalid),
      .s_axis_model_tready(s_axis_model_tready),
      .s_axis_model_tdata (s_axis_model_tdata),
      .s_axis_tvalid      (s_axis_tvalid),
      .s_axis_tready      (s_axis_tready),
      .s_axis_tdata       (s_axis_tdata),
      .s_axis_tlast       (s_axis_tlast),
      .m_axis_tvalid      (m_axis_tvalid),
      .m_axis_tready      (m_axis_tready),
      .m_axis_tdata       (m_axis_tdata),
      .m_axis_tlast       (m_axis_tlast)
  );

  assign filtered  = core.filtered_data;
  assign activated = core.activated_data;
  assign pooled    = core.pooled_data;
  assign summed    = core.summed_data;
  assign features  = core.features_data;

  wire [6:0] valid = {m_axis_tvalid, core.features_valid, core.summed_valid, core.pooled_valid,
                      core.activated_valid, core.filtered_valid, core.bands_valid};
  wire [6:0] ready = {m_axis_tready, core.features_ready, core.summed_ready, core.pooled_ready,
                      core.activated_ready, core.filtered_ready, core.bands_ready};
  assign sends = valid & ready;

  // A layer works while it multiplies, and stalls when it has nowhere to put a result. Any other
  // stage works when it sends, and stalls when the next one is not ready.
  localparam [6:0] LAYERS = 7'b1010010;
  wire [6:0] held = {!core.scores.advance, 1'b0, !core.dense.advance, 2'b0,
                     !core.convolution.advance, 1'b0};
  assign works  = LAYERS & {valid[5:0], 1'b0} & ~held | ~LAYERS & sends;
  assign stalls = held | ~LAYERS & valid & ~ready;
endmodule
