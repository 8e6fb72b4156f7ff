use barwright_song::{Key, Ticks};
use proptest::prelude::*;

use crate::harmony::{Classes, Keys, Scale, Symbol};
use crate::tests::{Bench, beats, seeded};

fn symbol(text: &str) -> Symbol {
    Symbol::parse(text).unwrap().unwrap()
}

fn scale(text: &str) -> Scale {
    Scale::parse(text).unwrap()
}

#[test]
fn symbols_print_one_way_however_they_are_typed() {
    let forms = [
        ("Abmaj7", "A♭Δ7 AbM7 Ab△ abmaj7 AbMaj7 Abma7 Ab^7"),
        ("Cm7", "C-7 Cmin7 Cmi7 CMI7 c–7"),
        ("Bm7b5", "Bø Bø7 BØ B-7(♭5) Bm7-5"),
        ("F#m7b5/A", "F♯ø/a"),
        ("G7sus4", "G7sus Gsus7"),
        ("C6/9", "C69 C6add9 C6(9)"),
        ("C6/9/E", "C69/E"),
        ("E7b9#11", "E7(b9,#11) E7(#11)(b9) E7-9+11"),
        ("Cm(maj7)", "CmM7 C-Δ Cm/maj7 Cminmaj7"),
        ("Cdim7", "Co7 C°7 Cº7"),
        ("Caug", "C+ C(#5)"),
        ("C7#5", "C+7 C7+ Caug7 C7+5"),
        ("Cadd9", "C2 C(9) Cadd2 CMadd9"),
        ("Cmadd9", "Cm(add9)"),
        ("C", "Cmaj CM C/C Cmajor"),
        ("C13b9", "C7(b9,13)"),
        ("C9", "C7(9) Cdom9"),
        ("C5", "C(omit3)"),
        ("C7alt", "Calt"),
        ("Bb5", "bb5"),
        ("B(b5)", "B(-5)"),
    ];
    for (printed, typed) in forms {
        for text in typed.split(' ').chain([printed]) {
            assert_eq!(symbol(text).to_string(), printed, "{text}");
        }
    }
    assert_eq!(Symbol::parse("N.C."), Ok(None));
    for wrong in ["", "H7", "C4", "C3", "Cmaj8", "C/H", "é", "C7b11"] {
        assert!(Symbol::parse(wrong).unwrap_err().0.contains("is not a chord"), "{wrong}");
    }
}

#[test]
fn symbols_know_their_tones_and_tensions() {
    assert_eq!(symbol("Abmaj7").tones(), Classes::of([8, 0, 3, 7]));
    assert_eq!(symbol("Abmaj7").tensions(), Classes::of([10, 2, 5]));
    assert_eq!(symbol("E7(b9,#11)").tones(), Classes::of([4, 8, 11, 2, 5, 10]));
    assert_eq!(symbol("E7b9").tensions(), Classes::of([10, 1]));
    assert_eq!(symbol("F/G").tones(), Classes::of([5, 9, 0, 7]));
}

#[test]
fn transposed_chords_are_spelt_as_in_the_new_key() {
    let moved = |text: &str, by: i32| symbol(text).transposed(by, Scale::C_MAJOR).to_string();
    assert_eq!([moved("Em7", 2), moved("G/B", 2), moved("F", 1), moved("Am", 1)], ["F#m7", "A/C#", "Gb", "Bbm"]);
    assert_eq!([moved("Bb", 1), moved("Ab/C", 1), moved("Db", -12)], ["B", "A/C#", "Db"]);
}

#[test]
fn scales_move_by_step() {
    let step = |name: &str, key: u8, steps: i32| scale(name).step(Key::from_bits(key), steps).map(Key::number);
    assert_eq!([60, 62, 64, 71].map(|key| step("C", key, 2)), [64, 65, 67, 74].map(Some));
    assert_eq!(step("B flat minor", 58, -1), Some(56));
    assert_eq!(step("Am", 68, 2), Some(71), "the leading note is a seventh");
    assert_eq!(step("C", 70, 2), Some(74), "so is the flat seventh");
    assert_eq!(
        [step("C", 61, 7), step("C", 127, 1), step("B", 0, -1), step("C", 1, i32::MAX)],
        [Some(73), None, None, None]
    );
    assert_eq!(scale("f# Harmonic-Minor").to_string(), "F# harmonic minor");
    assert_eq!(scale("Bb mix").transposed(3).to_string(), "Db mixolydian");
}

#[test]
fn the_key_comes_from_the_notes_until_it_is_set() {
    let mut bench = Bench::with_tracks(&["Keys", "Drums"]);
    bench.write("Drums", "1-16: hat xxxxxxxx");
    assert_eq!(Keys::of(&bench.song.score).at(Ticks::ZERO), None);
    bench.write("Keys", "1,4,5,8: C3+Eb+G/1; 2,6: F3+Ab+C/1; 3,7: G3+B+D/1");
    bench.write("Keys", "9,12,13,16: D3+F#+A/1; 10,14: G3+B+D/1; 11,15: A3+C#+E/1");
    assert_eq!(Keys::of(&bench.song.score).changes, [(Ticks::ZERO, scale("Cm")), (beats(32.0), scale("D"))]);
    bench.song.score.keys.insert(scale("Eb").placed(barwright_song::Id(1), beats(4.0)));
    assert_eq!(Keys::of(&bench.song.score).at(Ticks::ZERO), Some(scale("Eb")));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn what_is_printed_reads_back_the_same(
        text in "[A-G][b#]?(m|dim|aug|ø|Δ|maj|mM|é)?(5|6|7|9|11|13|69)?(sus2|sus|b5|#5|b9|#9|#11|b13|add9|add11|add13|no3|no5|alt){0,3}(/[A-G])?"
    ) {
        if let Ok(Some(read)) = Symbol::parse(&text) {
            prop_assert_eq!(symbol(&read.to_string()).tones(), read.tones(), "{} printed as {}", text, read);
        }
    }
}
