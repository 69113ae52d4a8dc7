// Slides the filters along the spectrum. It takes a pixel band by band, and for each position gives
// the bands from 2 × position on, with `out_last` on the last tap. One pixel is read while the next
// is written.
module band_window #(
    parameter WIDTH = 72
) (
    input wire clk,
    input wire reset,

    input wire [4:0] last_tap,
    input wire [7:0] last_position,

    input  wire             in_valid,
    output wire             in_ready,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_last,

    output reg              out_valid,
    input  wire             out_ready,
    output reg  [WIDTH-1:0] out_data,
    output reg              out_last
);
  reg [WIDTH-1:0] bands[0:1023];  // two banks of 512
  reg [1:0] full;
  reg write_bank, read_bank;
  reg [8:0] band;
  reg [7:0] position;
  reg [4:0] tap;

  wire may_send = !out_valid || out_ready;
  wire [8:0] tapped = {position, 1'b0} + {4'd0, tap};
  assign in_ready = !full[write_bank];

  always @(posedge clk) begin
    if (in_valid && in_ready) begin
      bands[{write_bank, band}] <= in_data;
      band <= in_last ? 9'd0 : band + 9'd1;
      if (in_last) begin
        full[write_bank] <= 1;
        write_bank <= !write_bank;
      end
    end

    if (may_send) begin
      out_valid <= full[read_bank];
      out_data  <= bands[{read_bank, tapped}];
      out_last  <= tap == last_tap;
    end
    if (may_send && full[read_bank]) begin
      tap <= tap == last_tap ? 5'd0 : tap + 5'd1;
      if (tap == last_tap) position <= position == last_position ? 8'd0 : position + 8'd1;
      if (tap == last_tap && position == last_position) begin
        full[read_bank] <= 0;
        read_bank <= !read_bank;
      end
    end

    if (reset) begin
      full       <= 0;
      write_bank <= 0;
      read_bank  <= 0;
      band       <= 0;
      position   <= 0;
      tap        <= 0;
      out_valid  <= 0;
    end
  end
endmodule
