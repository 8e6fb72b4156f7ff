//! The edit-task package, in a stand-in for Studio One.

use std::fs::File;

use super::{Daw, NOTHING_TO_APPLY, driver, edit, notes, sync};
use crate::bridge::support::Running;

#[test]
fn parts_go_round_the_loop_one_at_a_time() {
    let sandbox = super::sandbox("studio-one");
    let package = File::open(sandbox.path("daw/barwright.package")).unwrap();
    zip::ZipArchive::new(package).unwrap().extract(sandbox.path("package")).unwrap();
    let mut studio = Daw(Running::start(sandbox.command("node").arg(driver("studio_one.js"))));
    let mut run = |line: &str| studio.run(&sandbox, line);
    assert!(run("action('Send')").starts_with("Open a part"));
    assert!(run("action('Apply')").starts_with("Barwright has nothing for this song"));

    run("verse = addPart('Bäss', 4, 12, [[0, 36], [4, 38], [5, 40]]); chorus = addPart('Bäss', 16, 4, [[0, 43]])");
    assert_eq!(run("song.open = verse; action('Send', verse.notes.slice(1))"), "");
    assert!(sync(&sandbox).starts_with("From Night Drive in Studio One: Bäss, bar 3\n"));
    run("song.open = chorus; action('Send')");
    assert!(sync(&sandbox).starts_with("From Night Drive in Studio One: Bäss, bar 5\n"));
    assert_eq!(notes(&sandbox, "Bäss"), [(4.0, 36), (8.0, 38), (9.0, 40), (16.0, 43)]);

    edit(&sandbox, "transpose|--track|Bäss|--by|12");
    edit(&sandbox, "write|--track|Bäss|--notes|3: D3/4\n4: C2/4");
    let left = "Not applied, and still in Barwright:\n\
        Bäss, bar 5: it is not inside the open part; open or lengthen the part there";
    assert_eq!(run("first = verse.notes[0]; song.open = verse; action('Apply')"), left);
    assert_eq!(run("song.undo + ' ' + show(verse)"), "Barwright 0:48 4:50 8:36");
    assert_eq!(run("verse.notes[0] === first && first.velocity"), "0.63", "a changed note keeps the rest of itself");
    sync(&sandbox);

    let refusal = run("song.open = chorus; chorus.notes[0].state.length = 2; action('Apply')");
    assert!(refusal.starts_with("Nothing was applied, as Bäss, bar 5 has changed"), "{refusal}");
    assert_eq!(run("song.undo.length + ' ' + show(chorus)"), "1 0:43");
    assert!(sync(&sandbox).contains("Conflict"));
    assert!(run("action('Apply')").starts_with(NOTHING_TO_APPLY));
}
