-- The flits of CXL.cache and CXL.mem. Nothing in a flit says that it is all data, so each
-- direction is followed as its receiver follows it. Its state has:
--
--   owed        the chunks of data that are still to come, in order; nil while that is not known
--   is_waiting  the receiver discards flits until a RETRY.Ack
--   frames      the RETRY.Frame flits in a row so far
--   replays     how many of the next flits are sent again
--   depth       of the sender's retry buffer, if known
--   has_ide     protocol flits are encrypted
local fields = require("fields")
local tables = require("flit_tables")

local SLOTS, SLOT_BYTES = tables.slots, tables.slot_bytes
local PAYLOAD_BYTES = SLOTS * SLOT_BYTES
local EMPTY_SLOTS = ("\0"):rep(PAYLOAD_BYTES - SLOT_BYTES)

local cxl = fields.protocol("cxl", "Compute Express Link flit")
local cachemem = { protocol = cxl }

local declared = {
    kind = fields.declare(cxl, "Kind", ProtoField.string),
    channel = fields.declare(cxl, "Channel", ProtoField.string),
    mem = fields.declare(cxl, "Mem", ProtoField.none),
    cache = fields.declare(cxl, "Cache", ProtoField.none),
    data = fields.declare(cxl, "Data", ProtoField.bytes),
    enables = fields.declare(cxl, "ByteEnables", ProtoField.bytes),
    header_in = fields.declare(cxl, "Header in", ProtoField.framenum),
    crc = fields.declare(cxl, "CRC", ProtoField.uint16, base.HEX),
}

local notes = {
    bad_crc = fields.expert(cxl, "bad_crc", "Bad CRC", expert.group.CHECKSUM,
        expert.severity.ERROR),
    discarded = fields.expert(cxl, "discarded", "Discarded: the receiver awaits a replay",
        expert.group.SEQUENCE, expert.severity.NOTE),
    replay = fields.expert(cxl, "replay", "Sent again", expert.group.SEQUENCE,
        expert.severity.NOTE),
    guessed = fields.expert(cxl, "guessed", "Judged by its looks: the data owed is not known",
        expert.group.SEQUENCE, expert.severity.CHAT),
    unexpected = fields.expert(cxl, "unexpected",
        "Does not fit the flits before it: it is illegal, or some are missing",
        expert.group.PROTOCOL, expert.severity.WARN),
}

-- Layouts

local function layout_of(rows)
    for _, row in ipairs(rows) do
        if row[1]:find("Crd$") then
            row.names = {}
            for value, credits in pairs(tables.credits) do
                row.names[value] = credits.count == 0 and "none"
                    or ("%d for CXL.%s"):format(credits.count, credits.is_mem and "mem" or "cache")
            end
        end
    end
    return fields.layout(rows, cxl)
end

local header_layout = layout_of(tables.header)
local kind_layout = fields.layout(tables.control_kind)

for _, control in pairs(tables.controls) do
    control.layout = layout_of(control.rows)
end
for _, formats in ipairs({ tables.down.header, tables.down.generic, tables.up.header,
                           tables.up.generic }) do
    for _, format in pairs(formats) do
        for _, place in ipairs(format) do
            place.valid = table.remove(place.rows, 1)[2]
            place.layout = layout_of(place.rows)
            place.valid_layout = fields.layout({ { "Valid", place.valid, 1, 0 } })
        end
    end
end

local crcs = fields.crc_table(tables.crc_bits)

-- It takes the last byte first.
local function crc_of(view)
    local crc, bytes, bxor = 0, view.bytes, bit.bxor
    for i = view.start + PAYLOAD_BYTES, view.start + 1, -1 do
        local low = crc % 256
        crc = bxor(low * 256, crcs[bxor((crc - low) / 256, bytes[i])])
    end
    return crc
end

-- Reading. A reading has the flit's `kind`, its slots, and what is `owed` after it.

local ID_NAMES = { "Addr", "Tag", "CQID", "UQID", unless_zero = { "LD-ID", "Poison" } }

local function read_message(view, place)
    local values = fields.read(view, place.layout)
    local opcode = fields.name_of(place.layout, "Opcode", values)
    local name = opcode == "GO" and tables.go_names[values.RspData] or opcode

    return {
        place = place,
        values = values,
        is_reserved = values.Opcode and not opcode,
        text = fields.words(name or place.channel, fields.summary(values, ID_NAMES)),
    }
end

local function owe_data(owed, message, header, frame)
    local count = header.Sz == 1 and tables.line_chunks or tables.half_chunks
    for i = 1, count do
        table.insert(owed, { text = ("Data %d/%d of %s"):format(i, count, message.text),
                             frame = frame })
    end
    if header.BE == 1 then
        table.insert(owed, { text = "Byte enables of " .. message.text, frame = frame,
                             is_enables = true })
    end
end

-- Gives nil if the slots do not fit what is owed.
local function read_protocol_flit(view, context, owed)
    local header = fields.read(view, header_layout)
    local reading = { kind = "protocol", layout = header_layout, values = header,
                      owed = { table.unpack(owed) } }

    for i = 0, SLOTS - 1 do
        local number = header["Slot" .. i]
        local format = tables[context.direction][i == 0 and "header" or "generic"][number]
        local is_data = i > 0 and number == tables.data_format
        local slot = { view = fields.from(view, i * SLOT_BYTES), format = format,
                       name = fields.name_of(header_layout, "Slot" .. i, header),
                       has_mac = i == 0 and number == tables.mac_format }

        if not format or (i > 0 and is_data ~= (#reading.owed > 0)) then
            return nil
        end
        slot.chunk = is_data and table.remove(reading.owed, 1)
        for _, place in ipairs(format) do
            if fields.bits(slot.view, place.valid, 1) == 1 then
                table.insert(slot, read_message(slot.view, place))
                if place.has_data then
                    owe_data(reading.owed, slot[#slot], header, context.frame)
                end
            end
        end
        reading[i + 1] = slot
    end
    return reading
end

local function read_all_data(view, owed)
    local reading = { kind = "all-data", owed = { table.unpack(owed, SLOTS + 1) } }
    for i = 1, SLOTS do
        reading[i] = { view = fields.from(view, (i - 1) * SLOT_BYTES), chunk = owed[i] }
    end
    return reading
end

-- Gives nil unless it has a known kind and three empty slots, which tell it from data.
local function read_control(view, owed)
    local values = fields.read(view, kind_layout)
    local control = values.Type == 1 and tables.controls[values.Kind]

    if not control or fields.range(view, SLOT_BYTES, #EMPTY_SLOTS):raw() ~= EMPTY_SLOTS then
        return nil
    end
    return { kind = control.name, layout = control.layout, is_control = true, owed = owed,
             values = fields.read(view, control.layout) }
end

local function read_in_step(view, context, owed)
    if #owed >= SLOTS then
        return read_all_data(view, owed)
    elseif fields.read(view, kind_layout).Type == 1 then
        return read_control(view, owed)
    end
    return read_protocol_flit(view, context, owed)
end

-- Guessing

local function unknown_chunks(count)
    local owed = {}
    for i = 1, count do
        owed[i] = { text = "Data" }
    end
    return owed
end

-- Data seldom has clear reserved bits and known opcodes where a format wants them.
local function looks_sound(reading)
    for i, slot in ipairs(reading) do
        local layouts = { i == 1 and header_layout or nil }
        for _, message in ipairs(slot) do
            if message.is_reserved then
                return false
            end
            table.insert(layouts, message.place.layout)
            table.insert(layouts, message.place.valid_layout)
        end
        local is_opaque = slot.chunk or slot.has_mac
        if not is_opaque and not fields.explain_all(slot.view, SLOT_BYTES, layouts) then
            return false
        end
    end
    return true
end

local function has_messages(reading)
    for _, slot in ipairs(reading) do
        if #slot > 0 then
            return true
        end
    end
    return false
end

-- Tries each rollover. What is owed is known again once a flit with messages fits only one.
local function guess(view, context)
    local fitting = {}
    local is_protocol = fields.read(view, kind_layout).Type == 0

    for rollover = 0, is_protocol and SLOTS - 1 or -1 do
        local reading = read_protocol_flit(view, context, unknown_chunks(rollover))
        if reading and looks_sound(reading) then
            table.insert(fitting, reading)
        end
    end

    local reading = fitting[#fitting]
    if reading and has_messages(reading) and #fitting == 1 then
        return reading
    elseif not reading or not has_messages(reading) and fields.bits(view, 0, 32) == 0 then
        reading = read_all_data(view, unknown_chunks(SLOTS))
    end
    reading.owed, reading.is_guessed = nil, true
    return reading
end

local function read(view, context, state)
    local in_step = state.owed and not view.is_void and not state.has_ide
    local reading = in_step and read_in_step(view, context, state.owed)

    if reading then
        return reading
    end
    reading = read_control(view) or state.has_ide and { kind = "encrypted" } or guess(view, context)
    reading.is_unexpected = in_step
    return reading
end

-- Retry

local function take_retry(state, reading)
    if reading.kind == "RETRY.Ack" and state.frames >= tables.retry_frames then
        local count = reading.values.WrPtr - reading.values.ESeq

        state.replays = count >= 0 and count or state.depth and count + state.depth or 0
        if not state.is_waiting and count ~= 0 then -- the error came before the capture
            state.owed = nil
        end
        state.is_waiting = false
    end
    state.frames = reading.kind == "RETRY.Frame" and state.frames + 1 or 0
end

-- Moves the state on past a flit with a good CRC, and gives the note that it deserves, if any.
local function take(state, reading)
    take_retry(state, reading)
    if reading.kind:find("^RETRY") then
        return nil
    elseif state.is_waiting then
        return notes.discarded
    end
    state.owed = reading.owed
    state.has_ide = state.has_ide or reading.kind == "IDE.Start"
    state.depth = reading.kind == "INIT.Param" and reading.values.Wrap + 1 or state.depth
    if state.replays > 0 then
        state.replays = state.replays - 1
        return notes.replay
    end
    return nil
end

-- Showing

local function show_chunk(tree, slot, title)
    local chunk, range = slot.chunk, fields.range(slot.view, 0, SLOT_BYTES)
    local item = fields.add(tree, slot.view, chunk.is_enables and declared.enables or declared.data,
        range, title .. ": " .. chunk.text)

    if chunk.frame and not slot.view.is_void then
        item:add(declared.header_in, chunk.frame):set_generated()
    end
end

local function show_message(tree, view, message)
    local place = message.place
    local range = fields.span(view, place.layout)
    local item = fields.add(tree, view, place.is_mem and declared.mem or declared.cache, range,
        message.values.Opcode and place.channel .. ": " .. message.text or message.text)

    if not view.is_void then
        item:add(declared.channel, range, place.channel):set_generated()
    end
    fields.show(item, view, place.layout, message.values)
end

-- Returns the words for the Info column.
local function show_slots(tree, reading)
    local texts, chunks = {}, 0

    for i, slot in ipairs(reading) do
        local title = fields.words("Slot " .. i - 1, slot.name and "(" .. slot.name .. ")")
        if slot.chunk then
            chunks = chunks + 1
            show_chunk(tree, slot, title)
        else
            local item = tree:add(fields.range(slot.view, 0, SLOT_BYTES),
                title .. (slot.has_mac and ": MAC" or #slot == 0 and ": empty" or ""))
            for _, message in ipairs(slot) do
                show_message(item, slot.view, message)
                table.insert(texts, message.text)
            end
        end
    end
    if chunks > 0 then
        table.insert(texts, ("data x%d"):format(chunks))
    end
    return #texts > 0 and table.concat(texts, ", ") or reading.kind
end

local CONTROL_NAMES = { "ESeq", "NUM_RETRY", "WrPtr", "Version", "Wrap", unless_zero = { "Viral" } }

local function show(tree, view, reading)
    local range = fields.range(view, 0, PAYLOAD_BYTES)

    if not view.is_void then
        tree:add(declared.kind, range, reading.kind):set_generated()
    end
    if reading.layout then
        fields.show(tree:add(fields.span(view, reading.layout), "Header"), view, reading.layout,
            reading.values)
    end
    if reading.is_control then
        return fields.words(reading.kind, fields.summary(reading.values, CONTROL_NAMES))
    end
    return show_slots(tree, reading)
end

-- The interface

-- `notes_given` are those of the capture's interface.
function cachemem.start(is_from_reset, notes_given)
    return { owed = is_from_reset and {} or nil, frames = 0, replays = 0,
             depth = tonumber(notes_given.retry_buffer or ""),
             has_ide = (notes_given.ide or "none") ~= "none" }
end

-- Flits have been lost, so a retry follows.
function cachemem.lose(state)
    state.is_waiting, state.frames, state.replays = true, 0, 0
end

local MARKS = { [notes.bad_crc] = "[bad CRC]", [notes.discarded] = "[discarded]",
                [notes.replay] = "[replay]" }

-- `view` starts after the protocol ID. Returns the text for the Info column.
function cachemem.dissect(view, tree, context, state)
    local crc_range, crc = fields.range(view, PAYLOAD_BYTES, 2), crc_of(view)
    local is_intact = crc_range:le_uint() == crc
    local note = notes.bad_crc

    view.is_void = not is_intact or state.is_waiting

    local reading = read(view, context, state)

    if is_intact then
        note = take(state, reading)
        view.is_void = note == notes.discarded
    else
        cachemem.lose(state)
    end

    local text = show(tree, view, reading)

    fields.show_crc(tree, declared.crc, crc_range, crc, notes.bad_crc)
    if note and is_intact then
        tree:add_proto_expert_info(note)
    end
    if reading.is_unexpected then
        tree:add_proto_expert_info(notes.unexpected)
    elseif reading.is_guessed and not view.is_void then
        tree:add_proto_expert_info(notes.guessed)
    end
    return fields.words(MARKS[note], text)
end

return cachemem
