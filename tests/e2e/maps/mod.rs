//! Articulation and drum maps that are kept across songs, or read from files.

use std::path::PathBuf;

use barwright_tests::Sandbox;

fn with_songs(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.ok(&["new", name]);
        sandbox.ok(&["edit", name, "add-track", "Cello"]);
    }
    sandbox
}

fn saved_file(said: &str) -> PathBuf {
    said.lines().last().unwrap().split_once("\", in ").expect(said).1.into()
}

#[test]
fn a_named_map_is_a_file_that_can_be_edited_and_used_in_another_song() {
    let sandbox = with_songs(&["a.barwright", "b.barwright"]);
    let define = |map, more: &[&str]| {
        sandbox.run(&[&["edit", "a.barwright", "articulation-map", map, "--name", "My Cello"], more].concat())
    };
    define("legato: C0", &["--dry-run"]);
    assert!(sandbox.ok(&["edit", "b.barwright", "maps"]).contains("Saved articulation maps: none"));
    let file = saved_file(&define("legato: C0", &[]).stdout);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "middle c: C4\nlegato: C0\n");
    assert!(define("legato: D0", &[]).stderr.contains("a different map is saved"));
    assert_eq!(saved_file(&define("legato: D0", &["--replace"]).stdout), file);

    let as_notepad_saves = "\u{feff}legato: D0\r\ndétaché: E0 40ms\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(&file, as_notepad_saves.collect::<Vec<u8>>()).unwrap();
    sandbox.ok(&["edit", "b.barwright", "articulation-map", "--name", "my cello"]);
    assert!(
        sandbox
            .ok(&["edit", "b.barwright", "maps"])
            .contains("legato: D0\ndétaché: E0 40ms\nSaved articulation maps: My Cello")
    );
    assert!(
        sandbox.fails(&["edit", "b.barwright", "articulation-map", "--name", "viola"]).contains("use one of My Cello")
    );
}

#[test]
fn any_name_stays_in_the_maps_folder() {
    let sandbox = with_songs(&["a.barwright"]);
    for name in ["../kit", "AC/DC: live", "con", "..", &"é".repeat(200)] {
        let file = saved_file(&sandbox.ok(&["edit", "a.barwright", "drum-map", "kick: 24", "--name", name]));
        assert!(file.is_file() && file.parent().unwrap().ends_with("maps"), "{}", file.display());
        assert_eq!(sandbox.ok(&["edit", "a.barwright", "maps", "--name", name]).trim(), "kick: 24");
    }
}

#[test]
fn only_map_files_are_read_and_an_imported_one_is_saved() {
    let sandbox = with_songs(&["a.barwright"]);
    let map = "<Music.KeySwitchList><Attributes pitch=\"24\" name=\"Long\"/></Music.KeySwitchList>";
    for name in ["Solo.KEYSWITCH", "notes.txt"] {
        std::fs::write(sandbox.path(name), map).unwrap();
    }
    let import = |file| ["edit", "a.barwright", "articulation-map", "--file", file];
    assert!(sandbox.fails(&import("notes.txt")).contains("choose a file that ends in .keyswitch"));
    assert!(sandbox.fails(&import("missing.reabank")).contains("missing.reabank"));
    assert!(saved_file(&sandbox.ok(&import("Solo.KEYSWITCH"))).ends_with("Solo.articulations"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("notes.txt", sandbox.path("link.keyswitch")).unwrap();
        assert!(sandbox.fails(&import("link.keyswitch")).contains("is not a map"));
    }
}
