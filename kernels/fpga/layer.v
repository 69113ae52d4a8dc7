// A matrix times a vector, on INPUTS × LANES multipliers: out = (Σ weight × in + bias) >>> shift.
//
// The vector arrives as words of INPUTS values, and `in_last` ends it. The outputs form groups of
// LANES. A word stays on the input for one cycle per group, so no vector is stored. Finished groups
// wait in a queue and leave one output per cycle, while the next vector is multiplied.
module layer #(
    parameter INPUTS    = 1,
    parameter LANES     = 1,
    parameter MAX_WORDS = 2,
    parameter OUTPUTS   = 2   // at most; a multiple of LANES
) (
    input wire clk,
    input wire reset,

    input wire [7:0] last_group,

    // A weight's address is word × groups + group, and its unit is lane × INPUTS + input.
    // A bias's or a shift's address is its output.
    input wire        load_weight,
    input wire        load_bias,
    input wire        load_shift,
    input wire [ 7:0] load_unit,
    input wire [15:0] load_address,
    input wire [31:0] load_value,

    input  wire                in_valid,
    output wire                in_ready,
    input  wire [8*INPUTS-1:0] in_data,
    input  wire                in_last,

    output reg         out_valid,
    input  wire        out_ready,
    output reg  [31:0] out_data,
    output reg         out_last
);
  localparam DEPTH = MAX_WORDS * (OUTPUTS / LANES);
  localparam ADDRESS_BITS = $clog2(DEPTH);
  localparam GROUPS = OUTPUTS > LANES ? OUTPUTS / LANES : 2;
  localparam GROUP_BITS = $clog2(GROUPS);
  localparam OUTPUT_BITS = $clog2(OUTPUTS);

  // ---- Multiply. Bit n of these shift registers belongs to the term that entered n + 1 cycles ago.
  reg [2:0] valid, first, last, ends_groups;
  reg [3*GROUP_BITS-1:0] groups;
  reg [8*INPUTS-1:0] values;

  reg [7:0] group;
  reg [ADDRESS_BITS-1:0] address;
  reg first_word;

  wire has_room;
  wire finished = valid[2] && last[2];
  wire advance = has_room || !finished;
  wire in_last_group = group == last_group;
  assign in_ready = advance && in_last_group;

  always @(posedge clk) begin
    if (advance) begin
      valid       <= {valid[1:0], in_valid};
      first       <= {first[1:0], first_word};
      last        <= {last[1:0], in_last};
      ends_groups <= {ends_groups[1:0], in_last_group};
      groups      <= {groups[2*GROUP_BITS-1:0], group[GROUP_BITS-1:0]};
      values      <= in_data;
    end
    if (advance && in_valid) begin
      group   <= in_last_group ? 8'd0 : group + 8'd1;
      address <= in_last_group && in_last ? {ADDRESS_BITS{1'b0}} : address + 1'b1;
      if (in_last_group) first_word <= in_last;
    end
    if (reset) begin
      valid      <= 0;
      group      <= 0;
      address    <= 0;
      first_word <= 1;
    end
  end

  wire writes_weight = load_weight && {16'd0, load_address} < DEPTH;
  wire [INPUTS*LANES-1:0] write = {{(INPUTS * LANES - 1) {1'b0}}, writes_weight} << load_unit;
  wire [32*LANES-1:0] totals;

  genvar l;
  generate
    for (l = 0; l < LANES; l = l + 1) begin : lanes
      layer_lane #(
          .INPUTS(INPUTS),
          .DEPTH (DEPTH),
          .GROUPS(GROUPS)
      ) sums (
          .clk          (clk),
          .advance      (advance),
          .write        (write[INPUTS*l+:INPUTS]),
          .write_address(load_address[ADDRESS_BITS-1:0]),
          .write_weight (load_value[7:0]),
          .address      (address),
          .values       (values),
          .accumulate   (valid[2]),
          .first        (first[2]),
          .group        (groups[2*GROUP_BITS+:GROUP_BITS]),
          .total        (totals[32*l+:32])
      );
    end
  endgenerate

  // ---- Hand out the finished groups.
  wire done_valid, done_last;
  wire [32*LANES-1:0] done;
  reg [7:0] lane;
  reg [OUTPUT_BITS-1:0] index;

  wire may_send = !out_valid || out_ready;
  wire last_lane = {24'd0, lane} == LANES - 1;

  stream_fifo #(
      .WIDTH     (32 * LANES + 1),
      .DEPTH_BITS(GROUP_BITS)
  ) queue (
      .clk      (clk),
      .reset    (reset),
      .in_valid (finished),
      .in_ready (has_room),
      .in_data  ({ends_groups[2], totals}),
      .out_valid(done_valid),
      .out_ready(may_send && last_lane),
      .out_data ({done_last, done})
  );

  reg [31:0] biases[0:OUTPUTS-1];
  reg [ 4:0] shifts[0:OUTPUTS-1];
  wire signed [31:0] biased = done[32*lane+:32] + biases[index];

  always @(posedge clk) begin
    if (load_bias) biases[load_address[OUTPUT_BITS-1:0]] <= load_value;
    if (load_shift) shifts[load_address[OUTPUT_BITS-1:0]] <= load_value[4:0];
    if (may_send) out_valid <= done_valid;
    if (may_send && done_valid) begin
      out_data <= biased >>> shifts[index];
      out_last <= done_last && last_lane;
      lane     <= last_lane ? 8'd0 : lane + 8'd1;
      index    <= done_last && last_lane ? {OUTPUT_BITS{1'b0}} : index + 1'b1;
    end
    if (reset) begin
      out_valid <= 0;
      lane      <= 0;
      index     <= 0;
    end
  end
endmodule
