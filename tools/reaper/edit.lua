-- Makes a plan's edits in REAPER.
-- luacheck: read globals reaper

local BEAT = require("common.protocol").BEAT
local SQUARE = 0
local edit = {}

-- Pooled items play one source. Only an item's chunk says which pool it is in, and reading that is slow.
function edit.find_pools(tracks)
  local pools = {}
  for _, track in ipairs(tracks) do
    for _, part in ipairs(track.parts) do
      if pools[part.item] == nil then
        local _, chunk = reaper.GetItemStateChunk(part.item, "", false)
        -- The active take's lines follow TAKE SEL, unless it is the first.
        local active = chunk:match("\n%s*TAKE SEL(.*)") or chunk
        pools[part.item] = active:match("<SOURCE[^>]-POOLEDEVTS%s+(%S+)") or false
      end
      part.source = pools[part.item] or part.source
    end
  end
end

local function message_of(point)
  local name, number = point.control:match("^(%a+)(%d*)$")
  number = tonumber(number)
  if name == "bend" then
    return 0xE0, point.value % 128, point.value // 128
  elseif number then
    return name == "cc" and 0xB0 or 0xA0, number, point.value
  end
  return name == "program" and 0xC0 or 0xD0, point.value, 0
end

local function change_take(take, changes)
  reaper.MIDI_DisableSort(take)
  local removed = {}
  for _, change in ipairs(changes) do
    removed[#removed + 1] = change.remove
  end
  -- Deleting renumbers what follows.
  table.sort(removed, function(a, b) return a.index > b.index end)
  for _, event in ipairs(removed) do
    (event.key and reaper.MIDI_DeleteNote or reaper.MIDI_DeleteCC)(take, event.index)
  end
  local _, _, point_count = reaper.MIDI_CountEvts(take)
  for _, change in ipairs(changes) do
    local event, at = change.add, change.at
    if event and event.key then
      reaper.MIDI_InsertNote(take, false, false, at, at + change.length, event.channel, event.key, event.velocity, true)
    elseif event then
      local kind, first, second = message_of(event)
      reaper.MIDI_InsertCC(take, false, false, at, kind, event.channel, first, second)
      -- Otherwise it would have the shape that the user's preferences give.
      reaper.MIDI_SetCCShape(take, point_count, SQUARE, 0, true)
      point_count = point_count + 1
    end
  end
  reaper.MIDI_Sort(take)
end

local function new_take(track, start, finish)
  return reaper.GetActiveTake(reaper.CreateNewMIDIItemInProj(track.handle, start / BEAT, finish / BEAT, true))
end

-- Makes one item, of whole beats where there is room, for all that goes in one gap between items.
local function fill_gap(changes)
  local gap, start, finish = changes[1].gap, math.maxinteger, math.mininteger
  for _, change in ipairs(changes) do
    start = math.min(start, change.add.start)
    finish = math.max(finish, change.add.start + (change.add.length or 1))
  end
  start, finish = math.max(start // BEAT * BEAT, gap.start), math.min(-(-finish // BEAT) * BEAT, gap.finish)
  local take = new_take(changes[1].track, start, finish)
  local function locate(at)
    return math.floor(reaper.MIDI_GetPPQPosFromProjQN(take, at / BEAT) + 0.5)
  end
  for _, change in ipairs(changes) do
    change.at = math.max(locate(change.add.start), 0)
    change.length = change.add.length and math.max(locate(change.add.start + change.add.length) - change.at, 1)
  end
  return take
end

function edit.apply(current, plan)
  if #plan.edits + #plan.new_tracks == 0 then
    return
  end
  reaper.Undo_BeginBlock2(current.handle)
  for _, track in ipairs(plan.new_tracks) do
    local index = reaper.CountTracks(current.handle)
    reaper.InsertTrackAtIndex(index, true)
    track.handle = reaper.GetTrack(current.handle, index)
    reaper.GetSetMediaTrackInfo_String(track.handle, "P_NAME", track.name, true)
  end
  local groups = {}
  for _, change in ipairs(plan.edits) do
    local name = change.part and change.part.source or ("%s %d"):format(change.track, change.gap.start)
    if not groups[name] then
      groups[name] = {}
      groups[#groups + 1] = groups[name]
    end
    table.insert(groups[name], change)
  end
  for _, changes in ipairs(groups) do
    change_take(changes[1].part and changes[1].part.take or fill_gap(changes), changes)
  end
  for _, track in ipairs(plan.new_tracks) do
    -- With no item it would not count as a MIDI track.
    if reaper.CountTrackMediaItems(track.handle) == 0 then
      new_take(track, 0, 4 * BEAT)
    end
  end
  -- The undo step takes in only the MIDI of items that are marked.
  for _, track in ipairs(plan.tracks) do
    if reaper.CountTrackMediaItems(track.handle) > 0 then
      reaper.MarkTrackItemsDirty(track.handle, reaper.GetTrackMediaItem(track.handle, 0))
    end
  end
  reaper.Undo_EndBlock2(current.handle, "Barwright", -1)
  reaper.UpdateArrange()
end

return edit
