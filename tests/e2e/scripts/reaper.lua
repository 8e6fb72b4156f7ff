-- A stand-in for the calls of REAPER 7's ReaScript that the scripts use, from its documentation. It is not REAPER.
-- Each line of stdin is Lua. Its value, or else what a script said, is left in result.txt.
-- luacheck: globals reaper project action wait show add_track add_item

local PPQ, SECONDS_A_BEAT = 960, 0.6
local said, deferred, clock, is_in_block = nil, {}, 0, false
project = { path = "/music/Night Drive.RPP", tracks = {}, tempo = {}, markers = {}, range = { 0, 0 }, changes = 0 }
project.undo = {}

function add_track(name)
  project.serial = (project.serial or 0) + 1
  table.insert(project.tracks, { name = name, guid = "{" .. project.serial .. "}", items = {} })
  return project.tracks[#project.tracks]
end

-- Notes are a beat and a key, and points a beat, a controller, a value and a shape. `source` is a pool or a length.
function add_item(track, start, length, notes, points, source)
  if type(source) ~= "table" then
    source = { beats = source or length, notes = {}, points = {} }
  end
  for _, note in ipairs(notes) do
    local from = note[1] * PPQ
    table.insert(source.notes, { from = from, to = from + PPQ, channel = 0, key = note[2], velocity = 96 })
  end
  for _, point in ipairs(points or {}) do
    table.insert(source.points, { from = point[1] * PPQ, message = { 0xB0, 0, point[2], point[3] }, shape = point[4] })
  end
  table.insert(track.items, { start = start, length = length, source = source })
  return track.items[#track.items]
end

local function edited(take)
  assert(is_in_block, "an edit outside an undo block")
  return take and take.source
end

local function sort(list)
  for index, event in ipairs(list) do
    event.order = index
  end
  table.sort(list, function(a, b) return a.from < b.from or a.from == b.from and a.order < b.order end)
end

local function selected(list)
  local found = {}
  for _, entry in ipairs(list) do
    found[#found + 1] = entry.is_selected and entry or nil
  end
  return found
end

local function selected_items()
  local items = {}
  for _, track in ipairs(project.tracks) do
    table.move(track.items, 1, #track.items, #items + 1, items)
  end
  return selected(items)
end

local function whole(...)
  for _, number in ipairs({ ... }) do
    assert(math.tointeger(number), "number has no integer representation")
  end
  return ...
end

-- An item is its own take.
reaper = {
  defer = function(call) table.insert(deferred, call) end,
  time_precise = function() return clock end,
  GetPlayState = function() return 0 end,
  ShowMessageBox = function(text) said = text end,
  UpdateArrange = function() end,
  EnumProjects = function(index) return assert(index == -1) and project, project.path end,
  GetProjectStateChangeCount = function(open) return open.changes end,
  GetMasterTrack = function() return { guid = "{master}" } end,
  CountTracks = function(open) return #open.tracks end,
  GetTrack = function(open, index) return open.tracks[index + 1] end,
  GetTrackGUID = function(track) return track.guid end,
  GetTrackName = function(track) return true, track.name end,
  GetMediaTrackInfo_Value = function(_, name) return assert(({ I_FREEMODE = 0.0 })[name]) end,
  TrackFX_GetInstrument = function() return -1 end,
  IsTrackSelected = function(track) return track.is_selected == true end,
  CountSelectedTracks = function(open) return #selected(open.tracks) end,
  GetSelectedTrack = function(open, index) return selected(open.tracks)[index + 1] end,
  CountSelectedMediaItems = function() return #selected_items() end,
  GetSelectedMediaItem = function(_, index) return selected_items()[index + 1] end,
  CountTrackMediaItems = function(track) return #track.items end,
  GetTrackMediaItem = function(track, index) return track.items[index + 1] end,
  IsMediaItemSelected = function(item) return item.is_selected == true end,
  GetActiveTake = function(item) return item end,
  TakeIsMIDI = function(take) return not take.is_audio end,
  GetMediaItemTake_Source = function(take) return take.source end,
  GetMediaSourceLength = function(source) return source.beats + 0.0, true end,
  GetMediaItemTakeInfo_Value = function(_, name) return assert(({ D_PLAYRATE = 1.0 })[name]) end,
  GetMediaItemInfo_Value = function(item, name)
    return assert(({
      D_POSITION = item.start * SECONDS_A_BEAT, D_LENGTH = item.length * SECONDS_A_BEAT, B_LOOPSRC = 1.0,
      B_MUTE_ACTUAL = item.is_muted and 1.0 or 0.0,
    })[name])
  end,
  GetItemStateChunk = function(item)
    return true, ("<ITEM\n<SOURCE MIDI\nHASDATA 1 960 QN\nPOOLEDEVTS {%p}\n>\n>\n"):format(item.source)
  end,
  TimeMap2_timeToQN = function(_, time) return time / SECONDS_A_BEAT end,
  TimeMap_GetTimeSigAtTime = function() return 4, 4, 60 / SECONDS_A_BEAT end,
  CountTempoTimeSigMarkers = function(open) return #open.tempo end,
  GetTempoTimeSigMarker = function(open, index)
    local beat, bpm, numerator, denominator = table.unpack(open.tempo[index + 1])
    return true, beat * SECONDS_A_BEAT, 0, 0.0, bpm, numerator, denominator, false
  end,
  EnumProjectMarkers3 = function(open, index)
    local marker = open.markers[index + 1]
    return marker and index + 1 or 0, false, marker and marker[1] * SECONDS_A_BEAT or 0.0, 0.0, marker and marker[2]
  end,
  GetSet_LoopTimeRange2 = function(open, is_set)
    return assert(not is_set) and open.range[1] * SECONDS_A_BEAT, open.range[2] * SECONDS_A_BEAT
  end,
  MIDIEditor_GetActive = function() return project.editor end,
  MIDIEditor_GetTake = function(editor) return editor end,
  MIDI_EnumSelNotes = function(take, after)
    for index = after + 2, #take.source.notes do
      if take.source.notes[index].is_selected then
        return index - 1
      end
    end
    return -1
  end,
  MIDI_GetPPQPosFromProjQN = function(take, beat) return (beat - take.start) * PPQ end,
  MIDI_GetProjQNFromPPQPos = function(take, position) return take.start + position / PPQ end,
  MIDI_CountEvts = function(take) return 1, #take.source.notes, #take.source.points, 0 end,
  MIDI_GetNote = function(take, index)
    local note = take.source.notes[index + 1]
    return true, note.is_selected == true, false, note.from + 0.0, note.to + 0.0, note.channel, note.key, note.velocity
  end,
  MIDI_GetCC = function(take, index)
    local point = take.source.points[index + 1]
    return true, false, false, point.from + 0.0, table.unpack(point.message)
  end,
  MIDI_GetCCShape = function(take, index) return true, take.source.points[index + 1].shape, 0.0 end,
  MIDI_SetCCShape = function(take, index, shape) edited(take).points[index + 1].shape = shape end,
  MIDI_DisableSort = function() end,
  MIDI_Sort = function(take) sort(take.source.notes) sort(take.source.points) end,
  MIDI_DeleteNote = function(take, index) assert(table.remove(edited(take).notes, index + 1)) end,
  MIDI_DeleteCC = function(take, index) assert(table.remove(edited(take).points, index + 1)) end,
  MIDI_InsertNote = function(take, _, _, from, to, channel, key, velocity)
    whole(channel, key, velocity)
    table.insert(edited(take).notes, { from = from, to = to, channel = channel, key = key, velocity = velocity })
  end,
  MIDI_InsertCC = function(take, _, _, from, ...)
    table.insert(edited(take).points, { from = from, message = { whole(...) }, shape = 1 })
  end,
  InsertTrackAtIndex = function(index) edited() assert(index == #project.tracks) add_track("") end,
  GetSetMediaTrackInfo_String = function(track, name, text, is_set)
    track.name = assert(name == "P_NAME" and is_set and text)
  end,
  CreateNewMIDIItemInProj = function(track, start, finish, is_in_beats)
    edited()
    return assert(is_in_beats) and add_item(track, start, finish - start, {})
  end,
  MarkTrackItemsDirty = function() edited() end,
  Undo_BeginBlock2 = function() is_in_block = true end,
  Undo_EndBlock2 = function(open, name)
    is_in_block, open.changes = false, open.changes + 1
    table.insert(open.undo, name)
  end,
}

function action(name)
  said = nil
  dofile("daw/Barwright - " .. name .. ".lua")
  assert(not is_in_block)
  return said
end

-- Lets what runs in the background have a few seconds.
function wait()
  for _ = 1, 90 do
    local calls = deferred
    deferred, clock = {}, clock + 1 / 30
    for _, call in ipairs(calls) do
      call()
    end
  end
end

-- Each item's span and its notes' beats and keys.
function show(index)
  local words = {}
  for _, item in ipairs(project.tracks[index].items) do
    words[#words + 1] = ("[%g %g]"):format(item.start, item.start + item.length)
    for _, note in ipairs(item.source.notes) do
      words[#words + 1] = ("%g:%d"):format(note.from / PPQ, note.key)
    end
  end
  return table.concat(words, " ")
end

for line in io.lines() do
  local result = assert(load(line))()
  local file = assert(io.open("result.txt", "wb"))
  file:write(result or "")
  file:close()
  print("done")
  io.stdout:flush()
end
