// The files that a script and Barwright exchange. docs/daw-scripts.md defines them.
// Studio One shows a dialog for every exception, even one that is caught, so nothing here throws.
/* global Host */
/* exported Protocol */

var Protocol = (function () {
  // The installer writes the path in.
  var FOLDER = "@FOLDER@";

  function field(value) {
    if (typeof value !== "string") return String(Math.round(Number(value)));
    // Half a surrogate pair cannot be encoded.
    return encodeURIComponent(value.replace(/[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]/g, function (units) {
      return units.length === 2 ? units : "\ufffd";
    }));
  }

  function url(project, kind) {
    var bytes = field(project.identity);
    var hash = 5381;
    for (var index = 0; index < bytes.length; index++) hash = (hash * 33 + bytes.charCodeAt(index)) % 1099511627689;
    return Host.Url(FOLDER + "/studio-one-" + hash.toString(16) + "." + kind);
  }

  // Each record is a list of a word and its fields. `kind` is "send" or "update". Gives why, if it fails.
  function write(project, kind, records) {
    var file = Host.IO.createTextFile(url(project, kind));
    if (!file) return "Cannot write in " + FOLDER + ". Run `barwright scripts install`, then try again.";
    [["barwright", 1], ["project", "Studio One", project.name]].concat(records, [["end"]]).forEach(function (record) {
      file.writeLine(record.map(field).join("\t"));
    });
    file.close();
    return null;
  }

  function readNote(fields, at) {
    var numbers = fields.slice(at, at + 4).map(Number);
    if (numbers.length < 4 || numbers.some(isNaN)) return null;
    return { start: numbers[0], length: numbers[1], key: numbers[2], velocity: numbers[3] };
  }

  function parse(lines) {
    var offer = { tracks: [], left: [] };
    var track = null;
    var passage = null;
    for (var index = 1; index < lines.length; index++) {
      var fields = lines[index].split("\t").map(decodeURIComponent);
      var word = fields[0];
      if (word === "end") {
        return offer;
      } else if (word === "left") {
        offer.left.push(fields[1]);
      } else if (word === "track") {
        track = { id: fields[1], name: String(fields[2]), isNew: fields[3] === "1", passages: [], hasLanes: false };
        offer.tracks.push(track);
      } else if (word === "lane" && track) {
        track.hasLanes = true;
      } else if (word === "passage" && track) {
        passage = { start: Number(fields[1]), end: Number(fields[2]), label: fields[3], edits: [] };
        track.passages.push(passage);
      } else if (["keep", "remove", "add", "change"].indexOf(word) >= 0) {
        var first = readNote(fields, 1);
        var second = word === "change" ? readNote(fields, 6) : first;
        if (!passage || !first || !second) return null;
        passage.edits.push({ was: word === "add" ? null : first, now: word === "remove" ? null : second });
      }
    }
    return null;
  }

  // Gives the offer, or why there is none.
  function readOffer(project) {
    var path = url(project, "offer");
    var file = Host.IO.File(path).exists() && Host.IO.openTextFile(path);
    if (!file) return "Barwright has nothing for this song yet. Send some notes, and open their song or sync it.";
    var lines = [];
    while (!file.endOfStream) lines.push(String(file.readLine()));
    file.close();
    var offer = lines[0] === "barwright\t1" && parse(lines);
    return offer || "This script cannot read what Barwright offers. Run `barwright scripts install` to update it.";
  }

  return { BEAT: 8064000, write: write, readOffer: readOffer };
})();
