-- Works out what an offer means for a project, and touches nothing.
--
-- A part is a stretch of a track that plays a stretch of a source. Parts that are linked, pooled or passes of a loop
-- have the same source. It has `start` and `finish` in ticks, `first` and `last` in the source's own unit, `locate`
-- from the one to the other, and the `notes` and `points` that sound in it.

-- More than any DAW rounds a position by.
local SLACK = 8064000 // 400
local plan = {}

local function find_track(tracks, offered)
  for _, track in ipairs(tracks) do
    if offered.id ~= "" and track.id == offered.id then
      return track
    end
  end
  for _, track in ipairs(tracks) do
    -- A new track is not poured into a namesake that has music of its own.
    local is_free = not offered.is_new or track.is_empty
    if offered.id == "" and track.name:lower() == offered.name:lower() and is_free then
      return track
    end
  end
  return nil
end

local function is_same(a, b)
  return a.key == b.key and math.abs(a.velocity - b.velocity) <= 1
    and math.abs(a.start - b.start) <= SLACK and math.abs(a.length - b.length) <= 2 * SLACK
end

local function each_within(track, list, start, finish, visit)
  for _, part in ipairs(track.parts) do
    if part.start < finish and part.finish > start then
      for _, event in ipairs(part[list]) do
        if event.start >= start and event.start < finish then
          visit(event, part)
        end
      end
    end
  end
end

-- The edits that take out what a passage replaces, or nothing if the project does not have what Barwright expects.
local function removals(track, offered, passage)
  local edits = {}
  if passage.control then
    each_within(track, "points", passage.start - SLACK // 4, passage.finish + SLACK // 4, function(point, part)
      if point.control == passage.control and point.channel == passage.channel then
        edits[#edits + 1] = { remove = point, part = part }
      end
    end)
    return track.stamp == offered.stamp and edits or nil
  end
  local present = {}
  each_within(track, "notes", passage.start - SLACK, passage.finish + SLACK, function(note, part)
    present[#present + 1] = { remove = note, part = part }
  end)
  local function take(note)
    local found
    for index, candidate in ipairs(present) do
      -- Some files lose channels, so they only tell twins apart.
      if is_same(candidate.remove, note) and (not found or candidate.remove.channel == note.channel) then
        found = index
      end
    end
    return found and table.remove(present, found)
  end
  for _, list in ipairs({ passage.remove, passage.keep }) do
    for _, note in ipairs(list) do
      local edit = take(note)
      if not edit then
        return nil
      end
      edits[#edits + 1] = list == passage.remove and edit or nil
    end
  end
  for _, other in ipairs(present) do
    if other.remove.start >= passage.start and other.remove.start < passage.finish - SLACK then
      return nil
    end
  end
  return edits
end

-- The part that has room for an event, or else the gap that has, or else nothing.
local function find_room(track, event)
  local finish, gap = event.start + (event.length or 0), { start = math.mininteger, finish = math.maxinteger }
  local is_covered = false
  for _, part in ipairs(track.parts) do
    if event.start >= part.finish - SLACK // 4 then
      gap.start = math.max(gap.start, part.finish)
    elseif event.start < part.start - SLACK // 4 then
      gap.finish = math.min(gap.finish, part.start)
    elseif finish <= part.finish + SLACK then
      return part, nil
    else
      is_covered = true
    end
  end
  return nil, not is_covered and finish - SLACK <= gap.finish and gap or nil
end

local function add_additions(edits, track, passage, daw)
  for _, event in ipairs(passage.add) do
    local part, gap = find_room(track, event)
    if not part and not (gap and daw.can_create) then
      return ("it does not fit in one %s; make or lengthen one there"):format(daw.part)
    end
    edits[#edits + 1] = { add = event, part = part, gap = gap, track = track }
  end
  return nil
end

-- Says where in its source an edit lands, and what it does there.
local function place(edit)
  local event, part = edit.add or edit.remove, edit.part
  edit.at = math.max(part.locate(event.start), part.first)
  edit.length = edit.add and event.length and math.max(part.locate(event.start + event.length) - edit.at, 1)
  local what = edit.add and ("add %s %s"):format(edit.length, event.velocity or event.value) or "remove"
  edit.name = ("%s %s %s %s %s"):format(part.source, edit.at, event.key or event.control, event.channel, what)
end

-- An edit to a source is heard in every part that plays that place, so each of them must want it. The first makes it.
local function leave_unshared(jobs, tracks, daw)
  local sharers = {}
  for _, track in ipairs(tracks) do
    for _, part in ipairs(track.parts) do
      sharers[part.source] = sharers[part.source] or {}
      table.insert(sharers[part.source], part)
    end
  end
  repeat
    local wanted, is_settled = {}, true
    for _, job in ipairs(jobs) do
      for _, edit in ipairs(job.why and {} or job.edits) do
        if edit.part then
          place(edit)
          wanted[edit.name] = wanted[edit.name] or {}
          wanted[edit.name][edit.part] = true
        end
      end
    end
    for _, job in ipairs(jobs) do
      for _, edit in ipairs(job.why and {} or job.edits) do
        local maker
        for _, part in ipairs(edit.part and sharers[edit.part.source] or {}) do
          if edit.at >= part.first and edit.at < part.last then
            maker = maker or part
            if not wanted[edit.name][part] then
              job.why, is_settled = ("%s, so other bars would change too"):format(daw.shared), false
            end
          end
        end
        edit.is_repeat = maker ~= nil and maker ~= edit.part
      end
    end
  until is_settled
end

-- One line for each track and reason.
local function list_left(jobs, left)
  local groups = {}
  for _, job in ipairs(jobs) do
    if job.why then
      local name = job.track.name .. "\n" .. job.why
      if not groups[name] then
        groups[name] = { job = job }
        groups[#groups + 1] = groups[name]
      end
      table.insert(groups[name], job.label)
    end
  end
  for _, group in ipairs(groups) do
    local more = #group > 3 and (" and %d more"):format(#group - 3) or ""
    local labels = table.concat(group, ", ", 1, math.min(#group, 3))
    left[#left + 1] = ("%s, %s%s: %s"):format(group.job.track.name, labels, more, group.job.why)
  end
end

-- Gives the `edits` to make, the `new_tracks`, the project's `tracks` that the offer is about, and a `message` if
-- something is refused or left out.
function plan.make(offer, tracks, daw)
  local result, jobs, changed = { edits = {}, new_tracks = {}, tracks = {} }, {}, nil
  local left = table.move(offer.left, 1, #offer.left, 1, {})
  for _, offered in ipairs(offer.tracks) do
    local track = find_track(tracks, offered)
    if track then
      table.insert(result.tracks, track)
    elseif offered.is_new and daw.can_create then
      track = { name = offered.name, parts = {}, stamp = "" }
      table.insert(result.new_tracks, track)
    else
      left[#left + 1] = offered.name .. ": this project has no such track"
    end
    for _, passage in ipairs(track and offered.passages or {}) do
      local job = { track = track, label = passage.label }
      if passage.control and not daw.has_controllers then
        job.why = "this script carries only notes"
      else
        job.edits = removals(track, offered, passage)
        changed = changed or not job.edits and track.name .. ", " .. passage.label
        job.why = job.edits and add_additions(job.edits, track, passage, daw)
      end
      jobs[#jobs + 1] = job
    end
  end
  if changed then
    result.new_tracks = {}
    result.message = ("Nothing was applied, as %s has changed since Barwright saw it. "
      .. "Barwright is being sent the change: listen again, then apply."):format(changed)
    return result
  end
  leave_unshared(jobs, tracks, daw)
  for _, job in ipairs(jobs) do
    for _, edit in ipairs(job.why and {} or job.edits) do
      result.edits[#result.edits + 1] = not edit.is_repeat and edit or nil
    end
  end
  list_left(jobs, left)
  if #left > 0 then
    result.message = "Not applied, and still in Barwright:\n" .. table.concat(left, "\n")
  elseif #result.edits + #result.new_tracks == 0 then
    result.message = "There is nothing to apply: this project has all that Barwright has."
  end
  return result
end

return plan
