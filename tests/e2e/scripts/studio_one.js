// A stand-in for the calls of Studio One's scripting that the package uses, as its users have described them.
// It is not Studio One. Each line of stdin is JavaScript, and its value is left in result.txt.
"use strict";

const fs = require("fs");
const readline = require("readline");
const vm = require("vm");

const song = { undo: [], said: "", isGrouped: false, open: null };
const time = (beats) => ({ musical: beats });

function iterate(list) {
  const rest = [...list];
  return { done: () => rest.length === 0, next: () => rest.shift() };
}

// A note's `start` counts from its part's. Its properties cannot be written.
function makeNote(state) {
  return Object.freeze({
    state,
    get region() { return state.region; },
    get start() { return state.start; },
    get pitch() { return state.pitch; },
    get velocity() { return state.velocity; },
    get isMuted() { return state.isMuted; },
    get startTime() { return time(state.region.start + state.start); },
    get endTime() { return time(state.region.start + state.start + state.length); },
    clone: () => makeNote({ ...state, region: null }),
  });
}

function addPart(name, start, length, notes) {
  const part = { start, startTime: time(start), endTime: time(start + length), getTrack: () => ({ name }) };
  part.notes = notes.map(([at, pitch]) => makeNote({ region: part, start: at, length: 1, pitch, velocity: 0.63 }));
  part.createSequenceIterator = () => iterate(part.notes);
  return part;
}

function edited(note) {
  if (!song.isGrouped) throw new Error("an edit outside an undo group");
  return note.state;
}

const functions = {
  beginMultiple(name) { song.isGrouped = true; song.undo.push(name); },
  endMultiple() { song.isGrouped = false; },
  insertEvent(region, note) { Object.assign(edited(note), { region, isMuted: true }); region.notes.push(note); },
  deleteEvent(note) { edited(note).region.notes = note.region.notes.filter((other) => other !== note); },
  moveEvent(note, start) { edited(note).start = start; },
  resizeEvent(note, length) { edited(note).length = length; },
  modifyPitch(note, pitch) { edited(note).pitch = pitch; },
  modifyVelocity(note, velocity) { edited(note).velocity = velocity; },
  muteEvent(note, isMuted) { edited(note).isMuted = isMuted; },
};

const Host = {
  Interfaces: { IEditTask: {} },
  Results: { kResultOk: 0 },
  GUI: { alert(text) { song.said = text; } },
  Objects: { getObjectByUrl: () => ({ title: "Night Drive" }) },
  Url: (url) => ({ path: url.replace(/^file:\/\/(\/(?=[A-Z]:))?/, "") }),
  IO: {
    File: (url) => ({ exists: () => fs.existsSync(url.path) }),
    createTextFile(url) {
      fs.writeFileSync(url.path, "\ufeff");
      return { writeLine: (line) => fs.appendFileSync(url.path, line + "\r\n"), close() {} };
    },
    openTextFile(url) {
      const lines = iterate(fs.readFileSync(url.path, "utf8").split("\n"));
      return { get endOfStream() { return lines.done(); }, readLine: lines.next, close() {} };
    },
  },
};

function action(name, selected = []) {
  const classes = fs.readFileSync("package/classfactory.xml", "utf8");
  const [, file, factory] = classes.match(new RegExp(`name="${name}[^"]*" sourceFile="(.*?)" functionName="(.*?)"`));
  const include = (source) => vm.runInContext(fs.readFileSync(`package/${source}`, "utf8"), script);
  const script = vm.createContext({ Host, include_file: include });
  include(file);
  const task = script[factory]();
  const context = { functions, editor: { activeRegion: song.open }, iterator: iterate(selected) };
  song.said = "";
  if (task.prepareEdit({}) !== 0 || task.performEdit(context) !== 0 || song.isGrouped) throw new Error("it failed");
  return song.said;
}

function show(part) {
  return part.notes.filter((note) => !note.isMuted).map((note) => `${note.start}:${note.pitch}`).join(" ");
}

const test = vm.createContext({ song, addPart, action, show });
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  fs.writeFileSync("result.txt", String(vm.runInContext(line, test)));
  console.log("done");
});
