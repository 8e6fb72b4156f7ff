//! Maps as text and as other programs' files.

use crate::articulations::{import, text};

fn imported(name: &str, content: &str, bank: Option<&str>) -> (String, String, String) {
    let found = import::pick(import::read(name, content, 4).unwrap(), bank).unwrap();
    let printed = text::print(&found.map, 4);
    assert_eq!(text::parse(&found.map.name, &printed, 3).unwrap(), found.map, "it reads back under any setting");
    let lines = printed.replace("middle c: C4\n", "").replace('\n', "; ");
    (found.map.name, lines, Vec::from_iter(found.left_out).join("; "))
}

#[test]
fn a_cubase_map_gives_its_outputs_and_not_its_remote_keys() {
    let (name, lines, left_out) = imported("v.expressionmap", include_str!("maps/violins.expressionmap"), None);
    assert_eq!(
        [name, lines, left_out],
        ["Violins & Violas", "Détaché: C1 v120 cc58=6; Pizzicato: ch3", "transposition"]
    );
}

#[test]
fn studio_one_gives_plain_keys_sequences_and_folders() {
    let (name, lines, left_out) = imported("C:\\Maps\\Guitar.keyswitch", include_str!("maps/guitar.keyswitch"), None);
    assert_eq!(lines, "Open: C1 v127; Palm muted: C#1 v90 held; Slide Up: cc3=127 pc4; Open 2: Eb1 v127");
    assert_eq!([name, left_out], ["Guitar", "the step \"unknown\""]);
}

#[test]
fn a_reabank_gives_the_bank_that_is_named_with_its_clones_and_groups() {
    let file = include_str!("maps/winds.reabank");
    let (name, lines, left_out) = imported("w.reabank", file, Some("flute 2"));
    assert_eq!(lines, "long: C0 v64 cc32=1; staccato: C#0 v127 ch3 held; vibrato on: cc20=127 group2");
    assert_eq!([name, left_out], ["Flute 2", "outputs that depend on another group"]);
    assert_eq!(imported("w.reabank", &file.replace('\n', "\r\n"), Some("#3")).1, "plain: pc5");
    let unclear = import::pick(import::read("w.reabank", file, 4).unwrap(), Some("flute")).err().unwrap();
    assert!(unclear.0.ends_with("#1 Flute 1, #2 Flute 2"), "{unclear}");
}

#[test]
fn a_map_is_read_as_people_type_it() {
    let (_, lines, _) = imported("cello.articulations", include_str!("maps/cello.articulations"), None);
    assert_eq!(lines, "legato: C-1 100ms; spiccato: D-1 v1 60ms; détaché: cc32=42; dynamics: cc1");
    let (_, lines, _) = imported("x", "Legato = c♯0, −100 ms\r\nShort\tCC 32 = 42 channel 2;", None);
    assert_eq!(lines, "Legato: C#0 100ms; Short: cc32=42 ch2");
}

#[test]
fn what_is_not_a_map_is_refused_with_the_fix() {
    let why = |content| import::read("m.keyswitch", content, 4).err().unwrap().0;
    assert!(why("legato: C-2").contains("start with \"middle c: C3\""));
    assert!(why("legato: loud").contains("\"loud\" is not a switch"));
    assert!(why("a: cc32=200").contains("0 to 127"));
    assert!(why("a: C0; A: D0").contains("twice"));
    assert!(why(&include_str!("maps/guitar.keyswitch")[..109]).contains("export"));
    assert!(why("<html/>").contains("neither"));
}
