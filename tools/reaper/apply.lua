-- Writes Barwright's edits into the project, as one undo step.
-- luacheck: read globals reaper

local protocol = require("common.protocol")
local planner = require("common.plan")
local project = require("reaper.project")
local edit = require("reaper.edit")

local REAPER = { part = "item", shared = "the item is looped or pooled", can_create = true, has_controllers = true }

local current = project.current()
local offer, why = protocol.read_offer(current)
if offer then
  local tracks = project.tracks(current)
  edit.find_pools(tracks)
  local plan = planner.make(offer, tracks, REAPER)
  edit.apply(current, plan)
  why = project.report(current, "update", plan.message)
  project.say(plan.message)
end
project.say(why)
-- A script that defers leaves no undo step but its own.
reaper.defer(function() end)
