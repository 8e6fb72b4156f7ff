//! Files that DAWs and other libraries wrote.

use barwright_tests::{Sandbox, corpus};

use super::*;

const LOOPS: &str = "dawproject/bitwig-5.3.12-note-loops-playstart.dawproject";

fn projects() -> impl Iterator<Item = PathBuf> {
    let all = ["dawproject", "dialects"].into_iter().flat_map(|folder| files(folder, "dawproject"));
    all.filter(|path| !path.ends_with("legacy-2020-json-sends.dawproject"))
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn looped_clips_are_transposed_exported_and_undone() {
    let sandbox = Sandbox::new();
    sandbox.import(corpus(LOOPS));
    let before = all_notes(&sandbox.dump(SONG));
    assert_eq!(before.iter().map(Vec::len).collect::<Vec<_>>(), [16, 12, 15]);
    edit(&sandbox, &["transpose", "--track", "Inst 1", "--by", "12"]);
    let out = export(&sandbox, &[]);
    assert_valid(&sandbox, &out);
    let (source, written) = (project(&corpus(LOOPS)), project(&out));
    assert_eq!(written.matches("loopEnd=").count(), 3);
    let changed = source.lines().zip(written.lines()).filter(|(old, new)| old != new);
    assert_eq!(changed.inspect(|(_, new)| assert!(new.contains("<Note "), "{new}")).count(), 8);
    let raised: Vec<_> = before[0].iter().map(|&[beat, length, key]| [beat, length, key + 12.0]).collect();
    assert_eq!(all_notes(&sandbox.dump(&out)), [raised, before[1].clone(), before[2].clone()]);
    sandbox.ok(&["undo", SONG]);
    assert_eq!(project(&export(&sandbox, &[])), source);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn with_no_edit_every_entry_comes_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    for source in projects() {
        sandbox.import(&source);
        let out = export(&sandbox, &[]);
        for name in zip::ZipArchive::new(File::open(&source).unwrap()).unwrap().file_names().map(Result::unwrap) {
            assert!(entry(&source, &name) == entry(&out, &name), "{name} of {}", source.display());
        }
        assert!(!entry(&out, "metadata.xml").is_empty());
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn edited_or_unrolled_each_sounds_as_the_song_does_and_stays_valid() {
    let sandbox = Sandbox::new();
    for source in projects() {
        println!("{}", source.display());
        let was_valid = schema_errors(&sandbox, &source, "project.xml", "schema/Project.xsd").is_none();
        sandbox.import(&source);
        edit(&sandbox, &["tempo", "--bpm", "77"]);
        edit(&sandbox, &["add-track", "--name", "Viola & <Cello>"]);
        let song = sandbox.dump(SONG);
        if let Some(track) = tracks(&song).iter().find(|track| !notes(track).is_empty()) {
            edit(&sandbox, &["transpose", "--track", track["name"].as_str().unwrap(), "--by", "2"]);
        }
        let song = sandbox.dump(SONG);
        for flags in [&[][..], &["--unroll"]] {
            let out = export(&sandbox, flags);
            assert_eq!(sandbox.dump(&out), song);
            if was_valid {
                assert_valid(&sandbox, &out);
            }
        }
        let unrolled = project(&sandbox.path(OUT));
        assert!(!unrolled.contains("loopEnd") && !unrolled.contains("reference="));
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn of_five_masters_one_is_the_master() {
    let dump = Sandbox::new().dump(corpus("dawproject/bitwig-5.3.12-nested-groups.dawproject"));
    let with_role = |role| {
        tracks(&dump).iter().filter(|track| track["role"] == role).map(|track| &track["name"]).collect::<Vec<_>>()
    };
    assert_eq!(with_role("master"), ["Master"]);
    assert_eq!(with_role("group"), ["Main Group", "Synth Group", "Empty Group", "Faulty Group"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_json_draft_is_refused_by_name() {
    let (sandbox, draft) = (Sandbox::new(), corpus("dawproject/legacy-2020-json-sends.dawproject"));
    assert!(sandbox.fails(&["import", draft.to_str().unwrap(), SONG]).contains("JSON draft"));
    assert!(!sandbox.path(SONG).exists());
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_new_song_and_songs_from_midi_files_export_valid() {
    let sandbox = Sandbox::new();
    let check = || {
        let out = export(&sandbox, &[]);
        assert_valid(&sandbox, &out);
        assert_eq!(schema_errors(&sandbox, &out, "metadata.xml", "schema/MetaData.xsd"), None);
        assert_eq!(all_notes(&sandbox.dump(&out)), all_notes(&sandbox.dump(SONG)));
    };
    sandbox.ok(&["new", SONG]);
    check();
    for source in
        files("dialects", "mid").into_iter().chain(["midi/claire_de_lune.mid", "midi/test-karaoke-kar.mid"].map(corpus))
    {
        println!("{}", source.display());
        sandbox.import(source);
        check();
    }
}
