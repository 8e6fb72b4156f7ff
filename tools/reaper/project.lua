-- Reads the REAPER project that is in front.
-- luacheck: read globals reaper

local protocol = require("common.protocol")
local ticks = protocol.ticks
local project = {}

-- Where `msg2` and `msg3` go, for each kind of channel message.
local CONTROLS = {
  [0xA0] = function(key, value) return "pressure" .. key, value end,
  [0xB0] = function(number, value) return "cc" .. number, value end,
  [0xC0] = function(value) return "program", value end,
  [0xD0] = function(value) return "pressure", value end,
  [0xE0] = function(low, high) return "bend", high * 128 + low end,
}

local function round(number)
  return math.floor(number + 0.5)
end

function project.current()
  local handle, path = reaper.EnumProjects(-1)
  local name = path:match("([^/\\]+)%.[^.]*$") or "Untitled"
  local identity = path ~= "" and path or reaper.GetTrackGUID(reaper.GetMasterTrack(handle))
  return { daw = "REAPER", name = name, identity = identity, handle = handle }
end

local function read_events(take)
  local _, note_count, point_count = reaper.MIDI_CountEvts(take)
  local notes, points = {}, {}
  for index = 0, note_count - 1 do
    local _, is_selected, is_muted, from, to, channel, key, velocity = reaper.MIDI_GetNote(take, index)
    notes[#notes + 1] = not is_muted and {
      index = index, from = from, to = to, channel = channel, key = key, velocity = velocity, is_selected = is_selected,
    } or nil
  end
  for index = 0, point_count - 1 do
    local _, _, is_muted, from, kind, channel, first, second = reaper.MIDI_GetCC(take, index)
    if not is_muted and CONTROLS[kind] then
      local control, value = CONTROLS[kind](first, second)
      local _, shape = reaper.MIDI_GetCCShape(take, index)
      points[#points + 1] =
        { index = index, from = from, channel = channel, control = control, value = value, is_ramp = shape ~= 0 }
    end
  end
  return notes, points
end

-- What a take plays from `first` to `last` of its source, which has been round its loop for `passed` already.
local function read_pass(take, notes, points, first, last, passed)
  local function time(position)
    return ticks(reaper.MIDI_GetProjQNFromPPQPos(take, position + passed))
  end
  local function played(event)
    return event.from >= first and event.from < last and setmetatable({ start = time(event.from) }, { __index = event })
  end
  local part = { take = take, start = time(first), finish = time(last), first = first, last = last }
  function part.locate(at)
    return round(reaper.MIDI_GetPPQPosFromProjQN(take, at / protocol.BEAT) - passed)
  end
  part.notes, part.points = {}, {}
  for _, stored in ipairs(notes) do
    local note = played(stored)
    if note then
      note.length = time(math.min(note.to, last)) - note.start
      table.insert(part.notes, note)
    end
  end
  local last_points = {}
  for _, stored in ipairs(points) do
    local point = played(stored)
    if point then
      last_points[point.control .. " " .. point.channel] = point
      table.insert(part.points, point)
    end
  end
  -- A ramp does not run on into the next item.
  for _, point in pairs(last_points) do
    point.is_ramp = false
  end
  return part
end

local function read_item(handle, item, take, parts)
  local position = reaper.GetMediaItemInfo_Value(item, "D_POSITION")
  local start = reaper.TimeMap2_timeToQN(handle, position)
  local finish = reaper.TimeMap2_timeToQN(handle, position + reaper.GetMediaItemInfo_Value(item, "D_LENGTH"))
  local from, to = reaper.MIDI_GetPPQPosFromProjQN(take, start), reaper.MIDI_GetPPQPosFromProjQN(take, finish)
  local rate = reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")
  local resolution = (reaper.MIDI_GetPPQPosFromProjQN(take, start + 1) - from) / rate
  local length, is_in_beats = reaper.GetMediaSourceLength(reaper.GetMediaItemTake_Source(take))
  local period = is_in_beats and reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") ~= 0 and round(length * resolution)
  local notes, points = read_events(take)
  from, to = round(from), round(to)
  local passed = period and period > 0 and from // period * period
  repeat
    local first, last = from, to
    if passed then
      first, last = math.max(from - passed, 0), math.min(to - passed, period)
    end
    local part = read_pass(take, notes, points, first, last, passed or 0)
    part.item, part.source = item, tostring(take)
    parts[#parts + 1] = part
    passed = passed and passed + period
  until not passed or passed >= to
end

local function stamp(parts)
  local words = {}
  for _, part in ipairs(parts) do
    for _, point in ipairs(part.points) do
      words[#words + 1] = ("%s %d %d %d %s"):format(point.control, point.channel, point.start // 100, point.value,
        point.is_ramp)
    end
  end
  return words[1] and protocol.hash(table.concat(words, " ")) or ""
end

-- Every track. Those with a MIDI item or an instrument are `is_midi`.
function project.tracks(current)
  local tracks = {}
  for index = 0, reaper.CountTracks(current.handle) - 1 do
    local handle = reaper.GetTrack(current.handle, index)
    local _, name = reaper.GetTrackName(handle)
    local count = reaper.CountTrackMediaItems(handle)
    local track = { handle = handle, id = reaper.GetTrackGUID(handle), name = name, parts = {}, is_empty = count == 0 }
    track.is_midi = reaper.TrackFX_GetInstrument(handle) >= 0
    for item_index = 0, count - 1 do
      local item = reaper.GetTrackMediaItem(handle, item_index)
      local take = reaper.GetActiveTake(item)
      if take and reaper.TakeIsMIDI(take) then
        track.is_midi = true
        local is_lane_off = reaper.GetMediaTrackInfo_Value(handle, "I_FREEMODE") == 2
          and reaper.GetMediaItemInfo_Value(item, "C_LANEPLAYS") <= 0
        if reaper.GetMediaItemInfo_Value(item, "B_MUTE_ACTUAL") == 0 and not is_lane_off then
          read_item(current.handle, item, take, track.parts)
        end
      end
    end
    track.stamp = stamp(track.parts)
    tracks[#tracks + 1] = track
  end
  return tracks
end

local function time_selection(current)
  local from, to = reaper.GetSet_LoopTimeRange2(current.handle, false, false, 0, 0, false)
  if from < to then
    return ticks(reaper.TimeMap2_timeToQN(current.handle, from)), ticks(reaper.TimeMap2_timeToQN(current.handle, to))
  end
  return nil, nil
end

-- Marks the tracks of the notes selected in the MIDI editor, or else of the selected items, or else the selected
-- tracks. Gives the range: that of the notes, or else the time selection, or else that of the items.
local function mark_selection(current, tracks)
  local editor = reaper.MIDIEditor_GetActive()
  local edited, start, finish = editor and reaper.MIDIEditor_GetTake(editor), nil, nil
  local function include(track, from, to)
    track.is_selected, start, finish = true, math.min(start or from, from), math.max(finish or to, to)
  end
  for _, track in ipairs(tracks) do
    for _, part in ipairs(track.parts) do
      for _, note in ipairs(part.take == edited and part.notes or {}) do
        if note.is_selected then
          include(track, note.start, note.start + note.length)
        end
      end
    end
  end
  if start then
    return start, finish
  end
  for _, track in ipairs(tracks) do
    for _, part in ipairs(track.parts) do
      if reaper.IsMediaItemSelected(part.item) then
        include(track, part.start, part.finish)
      end
    end
  end
  for _, track in ipairs(start and {} or tracks) do
    track.is_selected = reaper.IsTrackSelected(track.handle)
  end
  local from, to = time_selection(current)
  return from or start, to or finish
end

local function add_maps(handle, records)
  local function at(time)
    return ticks(reaper.TimeMap2_timeToQN(handle, time))
  end
  local numerator, denominator, bpm = reaper.TimeMap_GetTimeSigAtTime(handle, 0)
  local opening_tempo = { "tempo", 0, bpm * 1e6, false }
  table.insert(records, opening_tempo)
  table.insert(records, { "meter", 0, numerator, denominator })
  for index = 0, reaper.CountTempoTimeSigMarkers(handle) - 1 do
    local _, time, _, _, tempo, top, bottom, is_ramp = reaper.GetTempoTimeSigMarker(handle, index)
    if at(time) <= 0 then
      opening_tempo[4] = is_ramp
    else
      table.insert(records, { "tempo", at(time), tempo * 1e6, is_ramp })
      records[#records + 1] = top > 0 and bottom > 0 and { "meter", at(time), top, bottom } or nil
    end
  end
  for index = 0, math.maxinteger do
    local next_index, _, time, _, name = reaper.EnumProjectMarkers3(handle, index)
    if next_index == 0 then
      break
    end
    table.insert(records, { "marker", at(time), name })
  end
end

-- Writes the whole project for Barwright, with anything that the user was told. Gives why, if it fails.
function project.report(current, kind, message)
  local records, tracks = {}, project.tracks(current)
  for index, listed in ipairs({ "tracks", "controllers", "tempo", "meter", "markers" }) do
    records[index] = { "all", listed }
  end
  local start, finish = mark_selection(current, tracks)
  records[#records + 1] = start and start < finish and { "range", start, finish } or nil
  records[#records + 1] = message and { "message", message }
  add_maps(current.handle, records)
  for _, track in ipairs(tracks) do
    if track.is_midi then
      protocol.add_track(records, track)
    end
  end
  return protocol.write(current, kind, records)
end

-- Text that changes whenever a report would. It is quick, as it reads no notes.
function project.fingerprint(current)
  local handle, editor = current.handle, reaper.MIDIEditor_GetActive()
  local words = { current.identity, reaper.GetProjectStateChangeCount(handle), time_selection(current) }
  for index = 0, reaper.CountSelectedTracks(handle) - 1 do
    words[#words + 1] = tostring(reaper.GetSelectedTrack(handle, index))
  end
  for index = 0, reaper.CountSelectedMediaItems(handle) - 1 do
    words[#words + 1] = tostring(reaper.GetSelectedMediaItem(handle, index))
  end
  local take = editor and reaper.MIDIEditor_GetTake(editor)
  local note = take and reaper.MIDI_EnumSelNotes(take, -1) or -1
  while note >= 0 do
    words[#words + 1] = note
    note = reaper.MIDI_EnumSelNotes(take, note)
  end
  return table.concat(words, " ")
end

function project.say(message)
  if message then
    reaper.ShowMessageBox(message, "Barwright", 0)
  end
end

return project
