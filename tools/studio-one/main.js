// Two edit tasks for Studio One's note editor. They see the open part, and any others that have selected notes.
// The API is unofficial, and its descriptions differ, so a value is read in each form that has been reported.
/* global Host, Protocol, include_file */
/* exported createSend, createApply */

include_file("protocol.js");

// More than any DAW rounds a position by.
var SLACK = Protocol.BEAT / 400;

function ticks(time) {
  var beats = typeof time === "number" ? time : time.musical;
  return Math.round((typeof beats === "number" ? beats : beats.value) * Protocol.BEAT);
}

function drain(iterator) {
  var events = [];
  while (iterator && !iterator.done()) events.push(iterator.next());
  return events.filter(function (event) { return event && typeof event.pitch === "number"; });
}

function currentProject() {
  var song = Host.Objects.getObjectByUrl("://hostapp/DocumentManager/ActiveDocument");
  var name = String(song && (song.title || song.name) || "Untitled");
  return { name: name, identity: name };
}

function readPart(region) {
  var track = region.getTrack();
  var stored = drain(region.createSequenceIterator());
  var part = {
    region: region, trackName: String(track.name), trackId: String(track.trackID || track.name),
    start: ticks(region.startTime), end: ticks(region.endTime), template: stored[0],
  };
  var scale = stored.some(function (note) { return note.velocity > 1; }) ? 1 : 127;
  part.notes = stored.filter(function (note) { return !note.isMuted; }).map(function (note) {
    var start = ticks(note.startTime);
    var length = Math.min(ticks(note.endTime), part.end) - start;
    var velocity = Math.max(1, Math.round(note.velocity * scale));
    return { start: start, length: length, key: note.pitch, velocity: velocity, stored: note, part: part };
  }).filter(function (note) { return note.start >= part.start && note.start < part.end; });
  // A note is moved in the same time as its `start` counts, which may be the part's and not the song's.
  part.shift = part.template ? ticks(part.template.startTime) - ticks(part.template.start) : 0;
  return part;
}

// The tracks in view, each with the parts of it that are.
function readTracks(context, selected) {
  var tracks = [];
  var seen = {};
  var regions = selected.map(function (note) { return note.region; }).concat([context.editor.activeRegion]);
  regions.forEach(function (region, index) {
    var owner = region && region.getTrack();
    var place = owner && [owner.trackID || owner.name, ticks(region.startTime), ticks(region.endTime)].join(" ");
    if (!place || seen[place]) return;
    seen[place] = true;
    var part = readPart(region);
    var track = tracks.filter(function (other) { return other.id === part.trackId; })[0];
    if (!track) {
      track = { id: part.trackId, name: part.trackName, parts: [], notes: [] };
      track.isSelected = index < selected.length || selected.length === 0;
      tracks.push(track);
    }
    track.parts.push(part);
    track.notes = track.notes.concat(part.notes);
  });
  return tracks;
}

function trackRecords(tracks, isPointing) {
  var records = [];
  tracks.forEach(function (track) {
    records.push(["track", track.id, track.name, isPointing && track.isSelected, ""]);
    track.parts.forEach(function (part) { records.push(["window", part.start, part.end]); });
    track.notes.forEach(function (note) {
      records.push(["note", note.start, note.length, note.key, note.velocity, 0]);
    });
  });
  return records;
}

function send(context) {
  var selected = drain(context.iterator);
  var tracks = readTracks(context, selected);
  if (tracks.length === 0) return "Open a part in the note editor, then send again.";
  var range = selected.length ? [Infinity, -Infinity] : [tracks[0].parts[0].start, tracks[0].parts[0].end];
  selected.forEach(function (note) {
    range = [Math.min(range[0], ticks(note.startTime)), Math.max(range[1], ticks(note.endTime))];
  });
  var records = range[0] < range[1] ? [["range", range[0], range[1]]] : [];
  return Protocol.write(currentProject(), "send", records.concat(trackRecords(tracks, true)));
}

function isSame(a, b) {
  return a.key === b.key && Math.abs(a.velocity - b.velocity) <= 1 &&
    Math.abs(a.start - b.start) <= SLACK && Math.abs(a.length - b.length) <= 2 * SLACK;
}

function partAt(track, start, length) {
  return track.parts.filter(function (part) {
    return start >= part.start && start < part.end && start + length <= part.end + SLACK;
  })[0];
}

// Gives the passage's `edits`, or `why` it is left, or that it `hasChanged`.
function planPassage(track, passage) {
  var present = track.notes.filter(function (note) {
    return note.start >= passage.start - SLACK && note.start < passage.end + SLACK;
  });
  var result = { edits: [], why: null, hasChanged: false };
  passage.edits.forEach(function (edit) {
    var isInView = !edit.was || partAt(track, edit.was.start, 0);
    var found = edit.was && present.filter(isSame.bind(null, edit.was))[0];
    if (found) present.splice(present.indexOf(found), 1);
    if (edit.was && isInView && !found) result.hasChanged = true;
    if (edit.was === edit.now) return;
    var part = edit.now && partAt(track, edit.now.start, edit.now.length);
    if (!isInView || (edit.now && !part)) {
      result.why = "it is not inside the open part; open or lengthen the part there";
    } else if (part && !part.template) {
      result.why = "a script cannot write in an empty part; draw a note in it and send that";
    }
    result.edits.push({ was: found, now: edit.now, part: part });
  });
  if (present.some(function (note) { return note.start >= passage.start && note.start < passage.end - SLACK; })) {
    result.hasChanged = true;
  }
  return result;
}

function planOffer(offer, tracks) {
  var plan = { edits: [], left: offer.left.slice(), changed: null };
  offer.tracks.forEach(function (offered) {
    var track = tracks.filter(function (other) {
      if (offered.id) return other.id === offered.id;
      return other.name.toLowerCase() === offered.name.toLowerCase();
    })[0];
    if (offered.hasLanes) plan.left.push(offered.name + ": controllers, which a script cannot reach");
    if (!track) {
      var advice = offered.isNew ? "a new track, which this script cannot make" : "open its part and apply again";
      if (offered.isNew || offered.passages.length) plan.left.push(offered.name + ": " + advice);
      return;
    }
    var labels = {};
    offered.passages.forEach(function (passage) {
      var result = planPassage(track, passage);
      if (result.hasChanged) plan.changed = plan.changed || track.name + ", " + passage.label;
      if (result.why) labels[result.why] = (labels[result.why] || []).concat([passage.label]);
      else plan.edits.push.apply(plan.edits, result.edits);
    });
    Object.keys(labels).forEach(function (why) {
      var more = labels[why].length > 3 ? " and " + (labels[why].length - 3) + " more" : "";
      plan.left.push(track.name + ", " + labels[why].slice(0, 3).join(", ") + more + ": " + why);
    });
  });
  return plan;
}

// A changed note stays the same object, and so keeps its articulation, lyric and expression.
function makeEdits(functions, edits) {
  var removed = [];
  functions.beginMultiple("Barwright");
  functions.executeImmediately = true;
  // New notes are clones, so they are made before their template can be changed or removed.
  var notes = edits.map(function (edit) {
    if (edit.was && edit.was.part === edit.part) return edit.was.stored;
    if (edit.was) removed.push(edit.was.stored);
    if (!edit.now) return null;
    var note = edit.part.template.clone();
    functions.insertEvent(edit.part.region, note);
    functions.muteEvent(note, false);
    return note;
  });
  edits.forEach(function (edit, index) {
    var note = notes[index];
    if (!note) return;
    var was = edit.was && note === edit.was.stored ? edit.was : {};
    var now = edit.now;
    if (now.start !== was.start) functions.moveEvent(note, (now.start - edit.part.shift) / Protocol.BEAT);
    if (now.length !== was.length) functions.resizeEvent(note, now.length / Protocol.BEAT);
    if (now.key !== was.key) functions.modifyPitch(note, now.key);
    if (now.velocity !== was.velocity) functions.modifyVelocity(note, now.velocity / 127);
  });
  removed.forEach(function (note) { functions.deleteEvent(note); });
  functions.endMultiple(false);
}

function apply(context) {
  var project = currentProject();
  var offer = Protocol.readOffer(project);
  if (typeof offer === "string") return offer;
  var tracks = readTracks(context, drain(context.iterator));
  var plan = planOffer(offer, tracks);
  var message = null;
  if (plan.changed) {
    message = "Nothing was applied, as " + plan.changed + " has changed since Barwright saw it. " +
      "Barwright is being sent the change: listen again, then apply.";
  } else if (plan.left.length) {
    message = "Not applied, and still in Barwright:\n" + plan.left.join("\n");
  } else if (plan.edits.length === 0) {
    message = "There is nothing to apply: this song has all that Barwright has.";
  }
  if (!plan.changed && plan.edits.length) makeEdits(context.functions, plan.edits);
  tracks.forEach(function (track) {
    track.notes = Array.prototype.concat.apply([], track.parts.map(function (part) {
      return readPart(part.region).notes;
    }));
  });
  var records = trackRecords(tracks, false).concat(message ? [["message", message]] : []);
  return Protocol.write(project, "update", records) || message;
}

function createTask(run) {
  return {
    interfaces: [Host.Interfaces.IEditTask],
    prepareEdit: function () { return Host.Results.kResultOk; },
    performEdit: function (context) {
      var message = context.editor ? run(context) : "Open a part in the note editor first.";
      if (message) Host.GUI.alert(message);
      return Host.Results.kResultOk;
    },
  };
}

function createSend() {
  return createTask(send);
}

function createApply() {
  return createTask(apply);
}
