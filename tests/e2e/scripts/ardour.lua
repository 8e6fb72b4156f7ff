-- Runs an installed action in Ardour 7 with no window, and so with stand-ins for only its editor and dialogs.
-- Each line of stdin is Lua. Its value, or else what the action said, is left in result.txt.
-- luacheck: read globals ARDOUR AudioEngine Temporal factory load_session
-- luacheck: globals Editor LuaDialog Session ardour action add_note selected

AudioEngine:set_backend("None (Dummy)", "", "")
Session = assert(load_session(assert(os.getenv("PWD")) .. "/project", "project"))
local said

local function regions(track)
  return Session:route_by_name(track):to_track():playlist():region_list()
end

Editor = { redo = function(_, count) assert(count == 0) end }
function Editor.get_selection()
  local none, zero = function() return { iter = function() return function() end end } end, function() return 0 end
  return {
    regions = { regionlist = selected and function() return regions(selected) end or none },
    tracks = { routelist = none },
    time = { start_sample = zero, end_sample = zero },
  }
end

LuaDialog = { MessageType = {}, ButtonType = {} }
function LuaDialog.Message(_, text)
  return { run = function() said = text end }
end

function ardour(description)
  assert(description.type == "EditorAction")
end

function action(name)
  dofile("daw/barwright_" .. name .. ".lua")
  -- Ardour keeps only the factory's bytecode, and takes these away.
  local environment = setmetatable({ require = false, dofile = false, debug = false }, { __index = _G })
  said = nil
  load(string.dump(factory, true), nil, nil, environment)()()
  Session:save_state("")
  return said
end

function add_note(track, beat, key)
  local model = regions(track):iter()():to_midiregion():midi_source(0):model()
  local command = model:new_note_diff_command("by hand")
  command:add(ARDOUR.LuaAPI.new_noteptr(0, Temporal.Beats(beat, 0), Temporal.Beats(0, 960), key, 90))
  model:apply_diff_command_as_commit(Session, command)
end

for line in io.lines() do
  local result = assert(load(line))()
  local file = assert(io.open("result.txt", "wb"))
  file:write(result or "")
  file:close()
  io.stdout:write("\ndone\n")
  io.stdout:flush()
end
