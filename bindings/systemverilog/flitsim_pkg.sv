// flitsim in a SystemVerilog testbench, through DPI-C and flitsim_dpi.c. See docs/rtl.md.
//
// There is one flitsim in a simulation, with any number of devices, and it keeps to the
// simulator's time. An error is printed and ends the simulation, so no function returns one.
package flitsim_pkg;
    timeunit 1ps;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;
    import flitsim_message_pkg::*;

    // A device's functions, as in flitsim.h. Each gives 0 if there is nothing, or no room.

    import "DPI-C" flitsim_dpi_receive = function bit receive(
        chandle device, int channel, output message_t message);
    import "DPI-C" flitsim_dpi_receive_flit = function bit receive_flit(
        chandle device, output bit [527:0] flit);
    import "DPI-C" flitsim_dpi_can_send = function bit can_send(chandle device, int channel);

    // For a link layer whose retry goes unanswered: the link retrains or, with `aborts`, fails.
    import "DPI-C" flitsim_dpi_retry_failed = function void retry_failed(
        chandle device, bit aborts);

    // The rest of the glue is for this package alone.

    import "DPI-C" function chandle flitsim_dpi_new();
    import "DPI-C" function void flitsim_dpi_free(chandle session);
    import "DPI-C" function chandle flitsim_dpi_add_device(chandle session, string component);
    import "DPI-C" function void flitsim_dpi_load(chandle session, string scenario);
    import "DPI-C" function void flitsim_dpi_set(chandle session, string path, string value);
    import "DPI-C" function void flitsim_dpi_output(chandle session, int kind, string path);
    import "DPI-C" function void flitsim_dpi_start_run(chandle session);
    import "DPI-C" function void flitsim_dpi_start_comply(chandle session, string only);
    import "DPI-C" function bit flitsim_dpi_advance(chandle session, longint unsigned span_ps);
    import "DPI-C" function bit flitsim_dpi_is_at_rest(chandle session);
    import "DPI-C" function string flitsim_dpi_finish(chandle session, output bit passed);
    import "DPI-C" function int flitsim_dpi_error_status(chandle session);
    import "DPI-C" function string flitsim_dpi_error_location(chandle session);
    import "DPI-C" function string flitsim_dpi_error_message(chandle session);
    import "DPI-C" function bit flitsim_dpi_notice(chandle device, output bit [671:0] notice);
    import "DPI-C" function bit flitsim_dpi_decode(
        chandle device, longint unsigned hpa, output longint unsigned dpa);
    import "DPI-C" function void flitsim_dpi_send(
        chandle session, chandle device, message_t message);
    import "DPI-C" function void flitsim_dpi_send_flit(
        chandle session, chandle device, bit [527:0] flit);

    localparam int STDERR = 32'h8000_0002;
    localparam int EXIT_FAILED = 1, EXIT_USAGE = 2;
    localparam int PCAP = 0, HTML = 2, JSON = 3;  // of enum flitsim_output

    typedef enum { NOT_STARTED, RUNNING, OVER, FINISHED } phase_e;

    // None has an initialiser, which might run after that of a bridge has called plug().
    chandle session;
    phase_e phase;
    time reached_ps;  // the simulator's time that flitsim has come to

    // These are a program's variables, although clocked blocks call the functions.
    // verilator lint_off BLKSEQ

    // Ends the simulation. The standard has no exit status, and Verilator's $fatal dumps core.
    function automatic void quit(int status);
        phase = FINISHED;
        flitsim_dpi_free(session);
        session = null;
`ifdef VERILATOR
        if (status != 0) begin
            $c("Verilated::runFlushCallbacks(); Verilated::runExitCallbacks();");
            $c("std::exit(", status, ");");
        end
`else
        if (status != 0) $fatal(0, "flitsim failed with status %0d", status);
`endif
        $finish(0);
    endfunction

    // Ends it for a wrong argument, of flitsim's or of the testbench's own.
    function automatic void refuse(string message);
        $fdisplay(STDERR, "flitsim: error: %s", message);
        quit(EXIT_USAGE);
    endfunction

    function automatic void quit_on_error();
        int status = flitsim_dpi_error_status(session);

        if (status == 0) return;
        $fdisplay(STDERR, "%s: error: %s", flitsim_dpi_error_location(session),
                  flitsim_dpi_error_message(session));
        quit(status);
    endfunction

    // Gives the device that stands for a component of kind `external`. Call it before start().
    function automatic chandle plug(string component);
        chandle device;

        if (phase != NOT_STARTED) refuse({"plug '", component, "' in before start()"});
        if (session == null) session = flitsim_dpi_new();
        device = flitsim_dpi_add_device(session, component);
        quit_on_error();
        return device;
    endfunction

    // Gives the length of the text if the character is not in it.
    function automatic int index_of(string text, byte character);
        for (int i = 0; i < text.len(); i++) if (text[i] == character) return i;
        return text.len();
    endfunction

    // Only the first plusarg of a name can be read, so one holds them all: PATH=VALUE;PATH=VALUE.
    function automatic void apply_settings(string settings);
        while (settings != "") begin
            string setting = settings.substr(0, index_of(settings, ";") - 1);
            int equals = index_of(setting, "=");

            if (equals == setting.len())
                refuse({"+flitsim_set has '", setting, "'; use PATH=VALUE;PATH=VALUE"});
            flitsim_dpi_set(session, setting.substr(0, equals - 1),
                            setting.substr(equals + 1, setting.len() - 1));
            settings = settings.substr(setting.len() + 1, settings.len() - 1);
        end
    endfunction

    function automatic void ask_for(int kind, string path);
        if ($test$plusargs("flitsim_comply")) refuse("+flitsim_comply writes no files");
        flitsim_dpi_output(session, kind, path);
    endfunction

    // Boots the system of a scenario file as the plusargs say. Its time zero is now.
    function automatic void start(string scenario);
        string value;

        if (phase != NOT_STARTED) refuse("start() was called twice");
        if (session == null) refuse("no device is plugged in; add a bridge, or call plug()");
        if ($value$plusargs("flitsim_scenario=%s", value)) scenario = value;
        flitsim_dpi_load(session, scenario);
        if ($value$plusargs("flitsim_set=%s", value)) apply_settings(value);
        if ($value$plusargs("flitsim_json=%s", value)) ask_for(JSON, value);
        if ($value$plusargs("flitsim_pcap=%s", value)) ask_for(PCAP, value);
        if ($value$plusargs("flitsim_html=%s", value)) ask_for(HTML, value);

        if ($value$plusargs("flitsim_comply=%s", value)) flitsim_dpi_start_comply(session, value);
        else if ($test$plusargs("flitsim_comply")) flitsim_dpi_start_comply(session, "");
        else flitsim_dpi_start_run(session);
        phase = RUNNING;
        reached_ps = $time;
        quit_on_error();
    endfunction

    // Brings flitsim to the simulator's time, and says whether it is running. Call it at each clock
    // edge, and use a device only if it gives 1. Any number of callers may share an edge.
    function automatic bit advance();
        if (phase == RUNNING && $time > reached_ps) begin
            if (!flitsim_dpi_advance(session, $time - reached_ps)) phase = OVER;
            reached_ps = $time;
            quit_on_error();
        end
        return phase == RUNNING;
    endfunction

    // Whether the run is over, or has nothing left to do unless a device starts something.
    function automatic bit is_done();
        if (advance()) return flitsim_dpi_is_at_rest(session);
        return phase == OVER;
    endfunction

    // Ends the run, prints its report, and ends the simulation: with a failure unless all is well.
    function automatic void finish();
        bit passed;
        string report;

        if (phase == NOT_STARTED) refuse("call start() before finish()");
        if (phase == FINISHED) return;
        report = flitsim_dpi_finish(session, passed);
        quit_on_error();
        $write("%s", report);
        quit(passed ? 0 : EXIT_FAILED);
    endfunction

    // verilator lint_on BLKSEQ

    function automatic bit receive_notice(chandle device, output notice_t notice);
        bit [$bits(notice_t)-1:0] bits;
        bit found = flitsim_dpi_notice(device, bits);

        notice = bits;
        return found;
    endfunction

    function automatic decoded_t decode(chandle device, longint unsigned hpa);
        longint unsigned dpa;
        bit hit = flitsim_dpi_decode(device, hpa, dpa);

        return '{hit: hit, dpa: dpa};
    endfunction

    // Each needs the room that can_send() promises.

    function automatic void send(chandle device, message_t message);
        flitsim_dpi_send(session, device, message);
        quit_on_error();
    endfunction

    function automatic void send_flit(chandle device, flit_t flit);
        flitsim_dpi_send_flit(session, device, flit);
        quit_on_error();
    endfunction
endpackage
