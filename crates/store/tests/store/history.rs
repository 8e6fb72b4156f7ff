use std::time::{Duration, SystemTime};

use barwright_song::{Point, Target};
use barwright_store::LogKind;

use super::*;

#[test]
fn another_store_sees_an_edit_once() {
    let (file, mut first) = Fixture::new(2);
    let mut second = file.open();
    assert!(!second.refresh().unwrap());
    set(&mut first, u64::MAX, 1, 62);
    assert!(second.refresh().unwrap());
    assert!(!second.refresh().unwrap());
    assert_eq!((keys(&second), second.revision()), (vec![60, 62], 1));
    let log: Vec<_> =
        second.log().unwrap().into_iter().map(|e| (e.revision, e.kind, e.author, e.turn, e.summary)).collect();
    let edit = (1, LogKind::Edit, Author::Agent, u64::MAX, "set a key".to_owned());
    assert_eq!(log, [(0, LogKind::Start, Author::Person, 0, String::new()), edit]);
    assert_eq!(file.file_count(), 1);
}

#[test]
fn a_file_that_was_at_rest_is_still_watched() {
    let (file, mut first) = Fixture::new(1);
    let long_ago = SystemTime::now() - Duration::from_secs(60);
    std::fs::File::options().write(true).open(&file.path).unwrap().set_modified(long_ago).unwrap();
    let mut second = file.open();
    assert!(!second.refresh().unwrap());
    set(&mut first, 1, 0, 62);
    assert!(second.refresh().unwrap());
}

#[test]
fn a_replaced_file_is_noticed_even_at_the_same_revision() {
    let (file, mut store) = Fixture::new(1);
    create(&file.path, true, song(3)).unwrap();
    assert!(store.refresh().unwrap());
    create(&file.path, true, song(2)).unwrap();
    set(&mut store, 1, 0, 62);
    assert_eq!(keys(&file.open()), [62, 60]);
}

#[test]
fn empty_and_stale_patches_commit_nothing() {
    let (file, mut store) = Fixture::new(1);
    let stale = setting(store.song(), 0, 64);
    set(&mut store, 1, 0, 62);
    let before = std::fs::read(&file.path).unwrap();
    set(&mut store, 2, 0, 62);
    let refused = store.commit(&turn(3), "", |_, _| Ok::<_, StoreError>((stale, ()))).unwrap_err();
    assert!(refused.to_string().contains("the notes of Bass in bar 1"), "{refused}");
    assert_eq!((std::fs::read(&file.path).unwrap(), store.revision()), (before, 1));
}

#[test]
fn stores_in_one_process_lose_no_edit() {
    let (file, _) = Fixture::new(0);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let mut store = file.open();
            scope.spawn(move || {
                for edit in 0..10 {
                    let append = |song: &Song| setting(song, song.score.timeline(TRACK).notes.len() as u64, 60);
                    store
                        .commit(&turn(thread * 10 + edit), "", |song, _| Ok::<_, StoreError>((append(song), ())))
                        .unwrap();
                }
            });
        }
    });
    assert_eq!((keys(&file.open()).len(), file.file_count()), (80, 1));
}

#[test]
fn the_file_grows_by_the_edit_and_not_the_song() {
    let (file, mut store) = Fixture::new(20_000);
    let before = file.size();
    (0..40).for_each(|beat| set(&mut store, beat, beat, 62));
    assert!(before > 100_000 && file.size() - before < 40 * 500, "{before} grew to {}", file.size());
}

#[test]
fn opening_replays_only_the_end_of_a_long_log() {
    let (file, mut store) = Fixture::new(4);
    let mut behind = file.open();
    (1..=300).for_each(|edit| set(&mut store, edit, edit % 4, (edit % 101) as u8));
    assert!(behind.refresh().unwrap());
    assert_eq!(behind.song(), store.song());
    assert_ne!(store.song().score, store.song().baseline);
    // The early patches can be wrecked without its mattering, until an undo reaches them.
    rusqlite::Connection::open(&file.path)
        .unwrap()
        .execute("UPDATE revisions SET patch = x'00' WHERE number < 100", [])
        .unwrap();
    assert_eq!(file.open().song(), store.song());
    assert!(matches!(store.undo_turn(50), Err(StoreError::Damaged { .. })));
}

#[test]
fn a_value_that_is_not_a_number_does_not_lock_a_song_out() {
    let (file, _) = Fixture::new(0);
    let mut odd = song(1);
    let point = Point::step(Id(9), Ticks::ZERO, f64::NAN);
    odd.score.edit_timeline(TRACK, |timeline| timeline.lane_mut(Target::Parameter(Id(1))).insert(point));
    create(&file.path, true, odd.clone()).unwrap();
    assert_eq!(file.open().song().baseline, odd.baseline);
}

#[test]
fn chats_keep_their_text_and_come_newest_first() {
    let (file, mut store) = Fixture::new(0);
    for (chat, json) in [(u64::MAX, "'; DROP TABLE messages"), (7, "{}"), (u64::MAX, "\"ドラム\0\"")] {
        store.append_message(chat, json).unwrap();
    }
    let store = file.open();
    assert_eq!(store.chats().unwrap(), [u64::MAX, 7]);
    assert_eq!(store.messages(u64::MAX).unwrap(), ["'; DROP TABLE messages", "\"ドラム\0\""]);
    assert_eq!(store.revision(), 0);
}
