// The SystemVerilog files, in the order of their use. Give this list to a simulator with -F.
flitsim_cxl_pkg.sv
flitsim_message_pkg.sv
flitsim_pkg.sv
flitsim_mem_bridge.sv
flitsim_flit_bridge.sv
