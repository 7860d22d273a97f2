-- A Gen-Z packet. Each can be read alone.
local fields = require("fields")
local tables = require("genz_tables")

local WORD = tables.word_bytes

local protocol = fields.protocol("genz", "Gen-Z packet")
local genz = {}

local declared = {
    payload = fields.declare(protocol, "Payload", ProtoField.bytes),
    uuid = fields.declare(protocol, "MGRUUID", ProtoField.guid),
    next_header = fields.declare(protocol, "NextHdr", ProtoField.bytes),
}

local notes = {
    bad_crc = fields.expert(protocol, "bad_crc", "Bad ECRC, PCRC or LEN", expert.group.CHECKSUM,
        expert.severity.ERROR),
    malformed = fields.expert(protocol, "malformed",
        "No packet with this OpCode and these flags has this length", expert.group.MALFORMED,
        expert.severity.ERROR),
}

for _, format in pairs(tables.formats) do
    format.layout = fields.layout(format.rows, protocol)
end
fields.register(protocol)

local opaque = tables.formats[tables.opaque]
local ecrc_of = fields.reflected_crc(tables.ecrc_bits, tables.ecrc_bytes)

-- `offsets` has the place of each word that the packet is known to have.
local function view_of_words(whole, offsets)
    local places = {}
    for word, offset in pairs(offsets) do
        for i = 0, WORD - 1 do
            places[word * WORD + i] = offset + i
        end
    end
    return fields.placed(whole, places)
end

local function fixed_words(size)
    local offsets = { [tables.last_word] = size - WORD }
    for word = 0, tables.sids_word - 1 do
        offsets[word] = word * WORD
    end
    return offsets
end

-- Gives the places of the words and of the byte strings; or nil if the size suits no such packet.
local function lay_out(format, values, size)
    local parts, at = { words = fixed_words(size) }, tables.sids_word * WORD
    local function add_word(word)
        parts.words[word], at = at, at + WORD
    end

    if values.GC == 1 then
        add_word(tables.sids_word)
    end
    if values.RK == 1 then
        add_word(tables.rkey_word)
    end
    for i = 1, format.body_words do
        add_word(tables.body_word + i - 1)
    end
    parts.next_header = size - WORD - values.NH * tables.next_header_bytes
    parts.uuid = parts.next_header - (format.has_uuid and tables.uuid_bytes or 0)
    parts.payload, parts.payload_bytes = at, parts.uuid - at - (values.PadCNT or 0)
    return parts.payload_bytes >= format.least_payload_bytes
        and parts.payload_bytes <= format.most_payload_bytes and parts or nil
end

local function is_intact(tvb, values)
    local covered = tvb:len() - tables.ecrc_bytes
    local pcrc = fields.xor(fields.code_of(values.VC, tables.pcrc_vc_bits),
        fields.xor(fields.code_of(values.LEN, tables.pcrc_len_bits), tables.empty_pcrc))

    return values.LEN * WORD == tvb:len() and values.PCRC == pcrc
        and values.ECRC == ecrc_of(tvb:raw(0, covered))
end

local function show_strings(item, view, format, parts, values)
    local function add(field, label, offset, size)
        fields.add(item, view, field, view.tvb(offset, size),
            label .. ": " .. view.tvb(offset, size):bytes():tohex(true))
    end

    if parts.payload_bytes > 0 then
        add(declared.payload, "Payload", parts.payload, parts.payload_bytes)
    end
    if format.has_uuid and not view.is_void then
        item:add(declared.uuid, view.tvb(parts.uuid, tables.uuid_bytes))
    end
    if values.NH == 1 then
        add(declared.next_header, "NextHdr", parts.next_header, tables.next_header_bytes)
    end
end

local function component(sid, cid)
    return sid and ("%04x:%03x"):format(sid, cid) or ("%03x"):format(cid)
end

local function summary(format, name, values, parts)
    local function meaning(field)
        return fields.name_of(format.layout, field, values)
    end

    return fields.words(meaning("OCL") or "OCL=" .. fields.hex(values.OCL), name,
        component(values.SSID, values.SCID), "->", component(values.DSID, values.DCID),
        fields.summary(values, { "Addr", "Tag", "RDSize", "EventID" }),
        meaning("Event") or meaning("Reason") or values.RRSPReason ~= 0 and meaning("RRSPReason"),
        parts and parts.payload_bytes > 0 and ("(%d B)"):format(parts.payload_bytes))
end

function genz.has_size(size)
    return size >= tables.least_bytes and size <= tables.most_bytes and size % WORD == 0
end

-- Returns the texts for the Protocol and Info columns.
function genz.dissect(tvb, tree)
    local item = tree:add(protocol.proto, tvb())
    local whole = fields.view(tvb)
    local ends = view_of_words(whole, fixed_words(tvb:len()))
    local common = fields.read(ends, opaque.layout)
    local kind = (tables.kinds[common.OCL] or {})[common.OpCode]
        or { name = fields.hex(common.OpCode), format = tables.opaque }
    local format = tables.formats[kind.format]
    local parts = lay_out(format, fields.read(ends, format.layout), tvb:len())
    local view = parts and view_of_words(whole, parts.words) or ends

    format = parts and format or opaque
    view.is_void = not is_intact(tvb, common)

    local values = fields.read(view, format.layout)

    fields.show(item, view, format.layout, values, kind.name)
    if parts then
        show_strings(item, view, format, parts, values)
    end
    if view.is_void or not parts then
        item:add_proto_expert_info(view.is_void and notes.bad_crc or notes.malformed)
    end
    return "Gen-Z", fields.words(view.is_void and "[bad CRC]" or not parts and "[malformed]",
        summary(format, kind.name, values, parts))
end

return genz
