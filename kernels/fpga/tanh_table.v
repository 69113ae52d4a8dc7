// Looks a sum up in a table of 1024 entries. Entry 0 stands for -512, and sums beyond the table
// take the entry at its nearer end.
module tanh_table (
    input wire clk,
    input wire reset,

    input wire       load,
    input wire [9:0] load_address,
    input wire [7:0] load_value,

    input  wire        in_valid,
    output wire        in_ready,
    input  wire [31:0] in_data,
    input  wire        in_last,

    output reg        out_valid,
    input  wire       out_ready,
    output reg  [7:0] out_data,
    output reg        out_last
);
  reg [7:0] entries[0:1023];

  wire negative = in_data[31];
  wire in_range = in_data[30:9] == {22{negative}};
  wire [9:0] entry = {!negative, in_range ? in_data[8:0] : {9{!negative}}};
  assign in_ready = !out_valid || out_ready;

  always @(posedge clk) begin
    if (load) entries[load_address] <= load_value;
    if (in_ready) begin
      out_valid <= in_valid;
      out_data  <= entries[entry];
      out_last  <= in_last;
    end
    if (reset) out_valid <= 0;
  end
endmodule
