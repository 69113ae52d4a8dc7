// For each filter, the larger of two neighbouring positions. An odd last position stands alone.
// `in_last` ends a position, and `out_last` a pixel.
module max_pool #(
    parameter FILTERS = 20
) (
    input wire clk,
    input wire reset,

    input wire [7:0] last_position,

    input  wire              in_valid,
    output wire              in_ready,
    input  wire signed [7:0] in_data,
    input  wire              in_last,

    output wire       out_valid,
    input  wire       out_ready,
    output wire [7:0] out_data,
    output wire       out_last
);
  localparam FILTER_BITS = $clog2(FILTERS);

  reg [7:0] earlier[0:FILTERS-1];
  reg [FILTER_BITS-1:0] filter;
  reg [7:0] position;

  wire signed [7:0] held = earlier[filter];
  wire second = position[0];
  wire at_end = position == last_position;
  wire sends = second || at_end;
  wire has_room;
  assign in_ready = has_room || !sends;

  // Results come in bursts, every other position, and the dense layer takes them evenly.
  stream_fifo #(
      .WIDTH     (9),
      .DEPTH_BITS(FILTER_BITS)
  ) queue (
      .clk      (clk),
      .reset    (reset),
      .in_valid (in_valid && sends),
      .in_ready (has_room),
      .in_data  ({in_last && at_end, second && held > in_data ? held : in_data}),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .out_data ({out_last, out_data})
  );

  always @(posedge clk) begin
    if (in_valid && in_ready) begin
      earlier[filter] <= in_data;
      filter <= in_last ? {FILTER_BITS{1'b0}} : filter + 1'b1;
      if (in_last) position <= at_end ? 8'd0 : position + 8'd1;
    end
    if (reset) begin
      filter   <= 0;
      position <= 0;
    end
  end
endmodule
