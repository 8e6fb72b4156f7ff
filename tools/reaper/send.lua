-- Sends Barwright the project's MIDI, and points it at the selection.
-- luacheck: read globals reaper

local project = require("reaper.project")

project.say(project.report(project.current(), "send"))
-- A script that defers leaves no undo step.
reaper.defer(function() end)
