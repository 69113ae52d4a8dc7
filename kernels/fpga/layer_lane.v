// The sums of one output of each group: INPUTS multipliers, an adder and the accumulators.
// `address` leads `values` by one cycle, and `group` and `first` follow `values` by two.
module layer_lane #(
    parameter INPUTS = 1,
    parameter DEPTH  = 2,
    parameter GROUPS = 2
) (
    input wire clk,
    input wire advance,

    input wire [       INPUTS-1:0] write,
    input wire [$clog2(DEPTH)-1:0] write_address,
    input wire [              7:0] write_weight,

    input wire [$clog2(DEPTH)-1:0] address,
    input wire [     8*INPUTS-1:0] values,

    input  wire                      accumulate,
    input  wire                      first,
    input  wire [$clog2(GROUPS)-1:0] group,
    output wire [              31:0] total
);
  // Holds 16 products of 8-bit numbers.
  localparam SUM_BITS = 20;

  wire [15:0] products[0:INPUTS-1];

  genvar i;
  generate
    for (i = 0; i < INPUTS; i = i + 1) begin : inputs
      multiplier #(
          .DEPTH(DEPTH)
      ) unit (
          .clk          (clk),
          .advance      (advance),
          .write        (write[i]),
          .write_address(write_address),
          .write_weight (write_weight),
          .address      (address),
          .value        (values[8*i+:8]),
          .product      (products[i])
      );
    end
  endgenerate

  reg [SUM_BITS-1:0] next_sum, sum;
  integer k;
  always @* begin
    next_sum = 0;
    for (k = 0; k < INPUTS; k = k + 1)
      next_sum = next_sum + {{(SUM_BITS - 16) {products[k][15]}}, products[k]};
  end

  reg [31:0] totals[0:GROUPS-1];
  assign total = (first ? 32'd0 : totals[group]) + {{(32 - SUM_BITS) {sum[SUM_BITS-1]}}, sum};

  always @(posedge clk) begin
    if (advance) sum <= next_sum;
    if (advance && accumulate) totals[group] <= total;
  end
endmodule
