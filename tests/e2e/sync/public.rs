//! Real pieces, changed as a DAW changes them.

use barwright_tests::corpus;

use super::*;
use crate::dawproject::{assert_valid, files, project};

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn two_real_exports_of_one_song_merge_with_our_edit() {
    let [old, new] = [1, 2].map(|rev| corpus(&format!("dawproject/bitwig-5.3.12-organ-rev{rev}.dawproject")));
    let sandbox = Sandbox::new();
    sandbox.import(&old);
    edit(&sandbox, "transpose --track Organ --bars 2 --by 12");
    let ours = sandbox.dump(SONG);
    let said = sandbox.ok(&["sync", SONG, new.to_str().unwrap()]);
    assert!(said.contains("FX 1: track added") && !said.contains("Conflict") && !said.contains("Master:"), "{said}");
    let mut wanted = sandbox.dump(&new);
    wanted["tracks"][0]["notes"] = ours["tracks"][0]["notes"].clone();
    assert_eq!(sandbox.dump(SONG), wanted);
    sandbox.ok(&["export", SONG, "out.dawproject"]);
    assert_valid(&sandbox, &sandbox.path("out.dawproject"));
    assert_eq!(sandbox.dump("out.dawproject"), wanted);
    assert!(project(&sandbox.path("out.dawproject")).contains(r#"id="id13" name="FX 1""#));
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Rename,
    SwapNames,
    Reorder,
    Add,
    RemoveAnother,
    MoveClips,
    MoveClipsToAnotherTrack,
}

use Change::*;

const SCENARIOS: [&[Change]; 10] = [
    &[],
    &[Rename],
    &[SwapNames],
    &[Reorder],
    &[Add],
    &[RemoveAnother],
    &[MoveClips],
    &[MoveClipsToAnotherTrack],
    &[Rename, Reorder, Add, RemoveAnother, MoveClips],
    &[Reorder, Add, MoveClips, MoveClipsToAnotherTrack],
];

/// The DAW, and where in it the music that we edited has got to.
struct Following {
    daw: Daw,
    edited: String,
    other: String,
    beats: f64,
}

impl Following {
    fn make(&mut self, change: Change) {
        let Self { daw, edited, other, beats } = self;
        match change {
            Rename => daw.track(edited).set("name", "Something else"),
            SwapNames => {
                let [one, two] = [&*edited, other].map(|id| daw.track(id).get("name").unwrap_or_default().to_owned());
                daw.track(edited).set("name", two);
                daw.track(other).set("name", one);
            }
            Reorder => daw.project.first("Structure").children.reverse(),
            Add => daw.add_track("Bells", [clip(4.0, &KEYS)]),
            RemoveAnother => daw.remove_track(other),
            MoveClips => {
                *beats += 8.0;
                let shift = |timed: &mut Element| timed.get("time").is_some().then(|| timed.add_to("time", 8.0));
                daw.clips(edited).iter_mut().for_each(|clip| _ = shift(clip));
            }
            MoveClipsToAnotherTrack => {
                // Past the end of every piece, where they overlap nothing.
                *beats += 1200.0;
                let mut clips = std::mem::take(daw.clips(edited));
                clips.iter_mut().for_each(|clip| clip.add_to("time", 1200.0));
                daw.clips(other).extend(clips);
                edited.clone_from(other);
            }
        }
    }
}

fn sounding(dump: &Value) -> Vec<(String, Vec<Heard>)> {
    let part = |track: &Value| (track["name"].as_str().unwrap().to_owned(), heard(track));
    tracks(dump).iter().map(part).filter(|(_, notes)| !notes.is_empty()).collect()
}

/// We edit one bar of the track at `places[0]`. Whatever the DAW did, the song must be its snapshot with that edit.
fn follows(piece: &str, places: [usize; 2]) {
    let sandbox = Sandbox::new();
    sandbox.import(corpus(piece));
    sandbox.ok(&["export", SONG, "old.dawproject"]);
    let (mut daw, before) =
        (Daw::open(&sandbox.path("old.dawproject")), heard(&sandbox.dump(SONG)["tracks"][places[0]]));
    let beat = before[before.len() / 2][0] / 480 / 4 * 4;
    edit(&sandbox, &format!("transpose --track #{} --bars {} --by 13", places[0] + 1, beat / 4 + 1));
    let (after, edited_song) =
        (heard(&sandbox.dump(SONG)["tracks"][places[0]]), std::fs::read(sandbox.path(SONG)).unwrap());
    assert_ne!(before, after);
    let ids = daw.track_ids();
    for (changes, file) in SCENARIOS.into_iter().flat_map(|changes| [(changes, PROJECT), (changes, MIDI)]) {
        std::fs::write(sandbox.path(SONG), &edited_song).unwrap();
        let [edited, other] = places.map(|place| ids[place].clone());
        let mut following = Following { daw: daw.clone(), edited, other, beats: 0.0 };
        changes.iter().for_each(|&change| following.make(change));
        let said = sync(&sandbox, &following.daw, file);
        assert!(!said.contains("Conflict"), "{changes:?} as {file}: {said}");

        let snapshot = sandbox.dump(PROJECT);
        let place = following.daw.track_ids().iter().position(|id| *id == following.edited).unwrap();
        let place = tracks(&snapshot)[..place].iter().filter(|track| !heard(track).is_empty()).count();
        let (mut wanted, by) = (sounding(&snapshot), following.beats as i64 * 480);
        let shifted = |&[start, key, end, velocity]: &Heard| [start + by, key, end + by, velocity];
        let notes = &mut wanted[place].1;
        let gone: Vec<Heard> = before.iter().filter(|note| !after.contains(note)).map(shifted).collect();
        notes.retain(|note| !gone.contains(note));
        notes.extend(after.iter().filter(|note| !before.contains(note)).map(shifted));
        notes.sort_unstable();
        let merged = sandbox.dump(SONG);
        let mut got = sounding(&merged);
        if file == MIDI && wanted.len() == 1 {
            // That is an export of one part, which says nothing of the others.
            continue;
        }
        if file == MIDI && piece.contains("groups") {
            // A MIDI file cannot reorder tracks that are in groups.
            got.sort();
            wanted.sort();
        }
        let sizes = |side: &[(String, Vec<Heard>)]| side.iter().map(|(n, h)| (n.clone(), h.len())).collect::<Vec<_>>();
        assert_eq!(sizes(&got), sizes(&wanted), "{changes:?} as {file}: {said}");
        assert!(got == wanted, "{changes:?} as {file}: {said}");
        if changes.len() > 1 {
            sandbox.ok(&["export", SONG, "out.dawproject"]);
            assert_eq!(sounding(&sandbox.dump("out.dawproject")), sounding(&merged), "{changes:?} as {file}");
        }
    }
}

macro_rules! pieces {
    ($($name:ident: $file:literal $places:expr;)*) => {$(
        #[test]
        #[cfg_attr(not(corpus), ignore = "needs the corpus")]
        fn $name() {
            follows($file, $places);
        }
    )*};
}

pieces! {
    looped_clips_are_followed: "dawproject/bitwig-5.3.12-note-loops-playstart.dawproject" [0, 1];
    tracks_in_groups_are_followed: "dawproject/bitwig-5.3.12-nested-groups.dawproject" [2, 3];
    a_short_midi_piece_is_followed: "midi/cc0-game-over.mid" [1, 4];
    a_long_midi_piece_is_followed: "midi/cc0-do-you-remember.mid" [1, 0];
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn each_piece_takes_itself_without_a_revision_and_refuses_every_other() {
    let is_piece = |path: &std::path::PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        !["test-", "legacy", "organ-rev2", "math-metal", "overture"].iter().any(|part| name.contains(part))
    };
    let pieces: Vec<_> =
        [files("dawproject", "dawproject"), files("midi", "mid")].concat().into_iter().filter(is_piece).collect();
    let (sandbox, mut accepted) = (Sandbox::new(), Vec::new());
    for song in &pieces {
        sandbox.import(song);
        let log = sandbox.ok(&["log", SONG]);
        for other in &pieces {
            let run = sandbox.run(&["sync", SONG, other.to_str().unwrap()]);
            if other == song {
                assert!(run.stdout.starts_with("Nothing changed"), "{song:?}: {run:?}");
                assert_eq!(sandbox.ok(&["log", SONG]), log, "{song:?}");
            } else if !(run.code == Some(1) && run.stderr.contains("--force")) {
                accepted.push(format!("{:?} took {:?}", song.file_name(), other.file_name()));
                sandbox.import(song);
            }
        }
    }
    assert!(accepted.is_empty(), "{accepted:#?}");
}
