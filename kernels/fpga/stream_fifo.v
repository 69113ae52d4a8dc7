// A queue of 2 ** DEPTH_BITS words. Neither handshake depends on the other in the same cycle.
module stream_fifo #(
    parameter WIDTH      = 8,
    parameter DEPTH_BITS = 1
) (
    input wire clk,
    input wire reset,

    input  wire             in_valid,
    output wire             in_ready,
    input  wire [WIDTH-1:0] in_data,

    output wire             out_valid,
    input  wire             out_ready,
    output wire [WIDTH-1:0] out_data
);
  reg [WIDTH-1:0] words[0:(1<<DEPTH_BITS)-1];

  // One bit more than an address, which tells full from empty.
  reg [DEPTH_BITS:0] written, read;

  assign in_ready  = written != {~read[DEPTH_BITS], read[DEPTH_BITS-1:0]};
  assign out_valid = written != read;
  assign out_data  = words[read[DEPTH_BITS-1:0]];

  always @(posedge clk) begin
    if (in_valid && in_ready) begin
      words[written[DEPTH_BITS-1:0]] <= in_data;
      written <= written + 1'b1;
    end
    if (out_valid && out_ready) read <= read + 1'b1;
    if (reset) begin
      written <= 0;
      read    <= 0;
    end
  end
endmodule
