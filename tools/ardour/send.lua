-- luacheck: read globals ardour
-- luacheck: globals factory

ardour {
  ["type"] = "EditorAction",
  name = "Barwright: Send",
  license = "MIT",
  author = "Barwright",
  description = [[Points Barwright at the selected MIDI regions, or the selected tracks and range.]],
}

function factory()
  return function()
    local protocol = require("common.protocol")
    local project = require("ardour.project")
    local tracks, selected = project.tracks(), {}
    local start, finish = project.select(tracks)
    for _, track in ipairs(tracks) do
      selected[#selected + 1] = track.is_selected and track or nil
    end
    if #selected == 0 then
      return project.say("Select a MIDI region or track, then send again.")
    end
    local records = project.records(selected)
    records[#records + 1] = start and start < finish and { "range", start, finish } or nil
    project.say(protocol.write(project, "send", records))
  end
end
