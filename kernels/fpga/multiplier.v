// One multiplier with its own weights. A weight is read one cycle after its address is given, when
// `value` must be there, and the product follows one cycle later.
module multiplier #(
    parameter DEPTH = 2
) (
    input wire clk,
    input wire advance,

    input wire                     write,
    input wire [$clog2(DEPTH)-1:0] write_address,
    input wire [              7:0] write_weight,

    input  wire        [$clog2(DEPTH)-1:0] address,
    input  wire signed [              7:0] value,
    output reg signed  [             15:0] product
);
  reg [7:0] weights[0:DEPTH-1];
  reg signed [7:0] weight;

  always @(posedge clk) begin
    if (write) weights[write_address] <= write_weight;
    if (advance) begin
      weight  <= weights[address];
      product <= weight * value;
    end
  end
endmodule
