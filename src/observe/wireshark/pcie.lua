-- The stream of CXL.io or PCIe, which comes in pieces. A TLP or DLLP is shown with the piece in
-- which it ends. The state of a direction has:
--
--   open        the packet that has begun: its `size`, its `bytes` so far, and its first `frame`
--   is_lost     it is not known where packets begin
--   expected    the sequence number that the receiver takes next, if known
--   is_waiting  a TLP may have been lost, so later ones are discarded until it comes again
local fields = require("fields")
local tables = require("io_tables")

local DW = 4

local tlp = fields.protocol("tlp", "PCI Express Transaction Layer Packet")
local dllp = fields.protocol("dllp", "PCI Express Data Link Layer Packet")
local pcie = {}

local declared = {
    payload = fields.declare(tlp, "Payload", ProtoField.bytes),
    prefix = fields.declare(tlp, "Prefix", ProtoField.uint32, base.HEX),
    ecrc = fields.declare(tlp, "ECRC", ProtoField.uint32, base.HEX),
    lcrc = fields.declare(tlp, "LCRC", ProtoField.uint32, base.HEX),
    begins_in = fields.declare(tlp, "Begins in", ProtoField.framenum),
    crc = fields.declare(dllp, "CRC", ProtoField.uint16, base.HEX),
}

local notes = {
    bad_lcrc = fields.expert(tlp, "bad_crc", "Bad LCRC", expert.group.CHECKSUM,
        expert.severity.ERROR),
    bad_framing = fields.expert(tlp, "bad_framing", "Bytes that begin no packet",
        expert.group.MALFORMED, expert.severity.ERROR),
    malformed = fields.expert(tlp, "malformed", "Its header is reserved, or gives another size",
        expert.group.MALFORMED, expert.severity.ERROR),
    discarded = fields.expert(tlp, "discarded", "Discarded: nullified, or out of sequence",
        expert.group.SEQUENCE, expert.severity.NOTE),
    bad_crc = fields.expert(dllp, "bad_crc", "Bad CRC", expert.group.CHECKSUM,
        expert.severity.ERROR),
}

local function layouts_of(lists, protocol)
    local layouts = {}
    for key, rows in pairs(lists) do
        layouts[key] = fields.layout(rows, protocol)
    end
    return layouts
end

local stp_layout = fields.layout(tables.stp, tlp)
local ld_layout = fields.layout(tables.ld_id, tlp)
local pm_layout = fields.layout(tables.pm, tlp)
local pm_layouts = layouts_of(tables.pm_kinds, tlp)
local parts = layouts_of(tables.tlp_parts, tlp)
local dllp_layouts = layouts_of({ dllp = tables.dllp, dllp_ack = tables.dllp_ack,
                                  dllp_credits = tables.dllp_credits }, dllp)

fields.register(tlp)
fields.register(dllp)

local lcrc_of = fields.reflected_crc(tables.lcrc_bits, DW)
local dllp_crc_of = fields.reflected_crc(tables.dllp_crc_bits, 2)

-- DLLPs

local function is_intact_dllp(view)
    return fields.range(view, 2 + DW, 2):le_uint() == dllp_crc_of(fields.range(view, 2, DW):raw())
end

-- `view` starts at the token, as it does for a TLP.
local function show_dllp(view, tree)
    view.is_void = not is_intact_dllp(view)

    local content = fields.big_endian(fields.from(view, 2))
    local values = fields.read(content, dllp_layouts.dllp)
    local kind = tables.dllp_kinds[values.Opcode] or { name = fields.hex(values.Opcode) }
    local layout = dllp_layouts[kind.layout] or {}
    local item = tree:add(dllp.proto, fields.range(view, 0, tables.framed_dllp_bytes))

    fields.show(item, content, dllp_layouts.dllp, values, kind.name)
    fields.show(item, content, layout, fields.read(content, layout, values))
    fields.show_crc(item, declared.crc, fields.range(view, 2 + DW, 2),
        dllp_crc_of(fields.range(view, 2, DW):raw()), notes.bad_crc)

    local text = fields.words(view.is_void and "[bad CRC]", kind.name,
        fields.summary(values, { "Seq", "HdrFC", "DataFC", unless_zero = { "VC" } }))

    item:append_text(": " .. text)
    return text
end

-- TLPs

local function length_bytes(values)
    return values.Length == 0 and tables.most_payload_bytes or values.Length * DW
end

-- Reads the first DW of the header, and gives where that is, its kind, and the size that it says.
local function read_start(view)
    local at, values = DW, fields.read(fields.big_endian(fields.from(view, DW)), parts.common)

    if values.Fmt == tables.prefix_fmt then
        at = at + DW
        values = fields.read(fields.big_endian(fields.from(view, at)), parts.common)
    end

    local kind = tables.tlp_kinds[values.Opcode]
    local payload_bytes = kind and kind.has_data and length_bytes(values) or 0

    return { at = at, values = values, kind = kind, payload_bytes = payload_bytes,
             size = kind and at + kind.header_bytes + payload_bytes + values.TD * DW + DW }
end

local function show_prefix(item, view)
    local prefix = fields.big_endian(fields.from(view, DW))
    local range = fields.range(view, DW, DW)

    fields.add(item, view, declared.prefix, range, "Prefix: " .. tostring(range))
    if fields.read(prefix, parts.common).Opcode ~= tables.ld_prefix then
        return nil
    end

    local values = fields.read(prefix, ld_layout)

    fields.show(item, prefix, ld_layout, values)
    return values["LD-ID"]
end

local function show_pm_message(item, view)
    local values = fields.read(view, pm_layout)
    local layout = pm_layouts[values.PMOpcode] or {}

    fields.show(item, view, pm_layout, values)
    fields.show(item, view, layout, fields.read(view, layout, values))
    return fields.name_of(pm_layout, "PMOpcode", values)
end

local function show_header(item, header, start)
    local values = start.values
    local function show_part(name)
        fields.show(item, header, parts[name], fields.read(header, parts[name], values),
            start.kind.name)
    end

    show_part("common")
    for _, name in ipairs(start.kind) do
        show_part(name)
    end
    if tables.vendor_codes[values.Code] and not values.Addr then
        show_part("vendor")
    end
    if tables.cxl_vendors[values.Vendor] then
        show_part("cxl_vendor")
    end
end

local function pci_id(id)
    return id and ("%02x:%02x.%d"):format(bit.rshift(id, 8), bit.rshift(id, 3) % 32, id % 8)
end

-- Returns the words for the Info column.
local function show_content(item, view, start)
    local values, kind = start.values, start.kind
    local payload_at = start.at + kind.header_bytes
    local pm_name

    values["LD-ID"] = start.at > DW and show_prefix(item, view) or nil
    show_header(item, fields.big_endian(fields.from(view, start.at)), start)
    if start.payload_bytes > 0 then
        local payload = fields.add(item, view, declared.payload,
            fields.range(view, payload_at, start.payload_bytes),
            ("Payload: %d bytes"):format(start.payload_bytes))
        if values.VDMCode == tables.pm_code and start.payload_bytes == tables.pm_bytes then
            pm_name = show_pm_message(payload, fields.from(view, payload_at))
        end
    end
    if values.TD == 1 and not view.is_void then
        item:add_le(declared.ecrc, fields.range(view, payload_at + start.payload_bytes, DW))
    end
    return fields.words(kind.name, pm_name or fields.name_of(parts.message, "Code", values),
        fields.name_of(parts.completion, "Status", values), pci_id(values.Target),
        values.Register and "Offset=" .. fields.hex(values.Register * DW),
        fields.summary(values, { "Addr", "Tag", "LD-ID", unless_zero = { "EP" } }),
        (kind.has_data or values.Addr) and ("(%d B)"):format(length_bytes(values)))
end

-- Whether the receiver takes an intact TLP. A gap without an error is a gap in the capture.
local function take_in_sequence(state, sequence)
    local count = tables.sequence_numbers
    local ahead = state.expected and (sequence - state.expected) % count or 0

    if ahead >= count / 2 or ahead > 0 and state.is_waiting then
        return false
    end
    state.expected, state.is_waiting = (sequence + 1) % count, false
    return true
end

local function show_tlp(view, tree, state, first_frame)
    local token = fields.read(view, stp_layout)
    local lcrc_range = fields.range(view, token.Size - DW, DW)
    local lcrc = lcrc_of(string.char(bit.rshift(token.Seq, 8), token.Seq % 256)
        .. fields.range(view, DW, token.Size - 2 * DW):raw())
    local is_intact = lcrc_range:le_uint() == lcrc
    local is_nullified = lcrc_range:le_uint() == 0xFFFFFFFF - lcrc
    local item = tree:add(tlp.proto, fields.range(view, 0, token.Size))
    local start = read_start(view)
    local text = "TLP"

    view.is_void = not (is_intact and take_in_sequence(state, token.Seq))
    state.is_waiting = state.is_waiting or not (is_intact or is_nullified)
    state.is_lost = state.is_lost and not is_intact
    if first_frame then
        item:add(declared.begins_in, first_frame):set_generated()
    end
    fields.show(item, view, stp_layout, token)
    if start.size == token.Size then
        text = show_content(item, view, start)
    elseif is_intact then
        item:add_proto_expert_info(notes.malformed)
    end
    if not fields.show_crc(item, declared.lcrc, lcrc_range,
            is_nullified and lcrc_range:le_uint() or lcrc, notes.bad_lcrc) then
        text = "[bad LCRC] " .. text
    elseif view.is_void then
        item:add_proto_expert_info(notes.discarded)
        text = "[discarded] " .. text
    end
    item:append_text(": " .. text)
    return text
end

-- Framing

-- The size of the packet that the token at the start of a view begins; or nil.
local function size_after(view)
    if fields.bits(view, 0, 16) == tables.sdp then
        return tables.framed_dllp_bytes
    end

    local token = fields.read(view, stp_layout)
    local right = fields.xor(fields.code_of(token.Size / DW, tables.stp_length_bits),
        fields.xor(fields.code_of(token.Seq, tables.stp_sequence_bits), tables.empty_stp))

    return fields.bits(view, 0, 32) == right and token.Size >= tables.least_framed_tlp_bytes
        and token.Size <= tables.most_framed_tlp_bytes and token.Size or nil
end

-- A payload can hold what looks like a token, so what follows it in the piece must agree.
local function looks_sound(view, size, left)
    if size == tables.framed_dllp_bytes then
        return left < size or is_intact_dllp(view)
    end
    return left < 3 * DW or read_start(view).size == size
end

local function begin_packet(view, left, tree, context, state)
    local token = fields.bits(view, 0, 32)

    if token == 0 or token == tables.edb then
        return nil
    end

    local size = size_after(view)

    if size and (not state.is_lost or looks_sound(view, size, left)) then
        return { size = size, bytes = "", frame = context.frame }
    end
    if not state.is_lost then
        tree:add(fields.range(view, 0, DW), "Bad framing"):add_proto_expert_info(notes.bad_framing)
        state.is_lost, state.is_waiting = true, true
    end
    return nil
end

-- `view` starts at the last part of the packet, which is `open.bytes`.
local function show_packet(view, open, tree, context, state)
    local is_dllp = open.size == tables.framed_dllp_bytes
    local is_spread = open.frame ~= context.frame

    if is_spread then
        local bytes = ByteArray.new(open.bytes, true)
        view = fields.view(bytes:tvb(is_dllp and "Reassembled DLLP" or "Reassembled TLP"))
    end
    if is_dllp then
        return show_dllp(view, tree)
    end
    return show_tlp(view, tree, state, is_spread and open.frame)
end

-- The interface

function pcie.start(is_from_reset)
    return { is_lost = not is_from_reset, expected = is_from_reset and 0 or nil }
end

-- The link has been through Recovery, which starts the stream afresh.
function pcie.restart(state)
    state.open, state.is_lost, state.is_waiting = nil, false, true
end

-- Takes the piece at the start of `view`. Returns the text for the Info column.
function pcie.dissect(view, tree, context, state)
    local at, texts, is_idle = 0, {}, true

    while at < tables.piece_bytes do
        local rest, left = fields.from(view, at), tables.piece_bytes - at
        local open = state.open or begin_packet(rest, left, tree, context, state)
        local size = open and math.min(open.size - #open.bytes, left) or DW

        is_idle = is_idle and not open and fields.bits(rest, 0, 32) == 0
        state.open = open and { size = open.size, frame = open.frame,
                                bytes = open.bytes .. fields.range(rest, 0, size):raw() }
        if open and #state.open.bytes == open.size then
            table.insert(texts, show_packet(rest, state.open, tree, context, state))
            state.open = nil
        elseif open then
            local text = "part of a " .. (open.size == tables.framed_dllp_bytes and "DLLP" or "TLP")
            tree:add(fields.range(rest, 0, size), ("%s: bytes %d to %d of %d"):format(
                text:gsub("^.", string.upper), #open.bytes, #open.bytes + size - 1, open.size))
            table.insert(texts, text)
        end
        at = at + size
    end
    return #texts > 0 and table.concat(texts, ", ") or is_idle and "idle" or "unknown bytes"
end

return pcie
