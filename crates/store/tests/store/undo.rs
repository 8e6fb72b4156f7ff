use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[test]
fn undoing_a_turn_keeps_a_hand_edit_made_in_the_middle_of_it() {
    let (file, mut agent) = Fixture::new(3);
    set(&mut agent, 1, 0, 61);
    set(&mut file.open(), 2, 1, 62);
    set(&mut agent, 1, 2, 63);
    let undone = file.open().undo().unwrap().unwrap();
    assert_eq!((undone.label.as_str(), undone.kept.len(), &undone.before), ("turn 1", 0, agent.song()));
    agent.refresh().unwrap();
    assert_eq!(
        (keys(&agent), agent.next_undo(), agent.next_redo()),
        (vec![60, 62, 60], Some("turn 2"), Some("turn 1"))
    );
    agent.redo().unwrap();
    assert_eq!((keys(&agent), agent.revision()), (vec![61, 62, 63], 5));
}

#[test]
fn a_turn_that_is_covered_up_is_reported_and_waits_its_turn() {
    let (_file, mut store) = Fixture::new(1);
    set(&mut store, 1, 0, 61);
    set(&mut store, 2, 0, 62);
    assert_eq!(store.undo_turn(1).unwrap().unwrap().kept, ["the notes of Bass in bar 1"]);
    assert!(store.undo_turn(9).unwrap().is_none());
    store.undo().unwrap();
    store.undo().unwrap();
    assert_eq!(keys(&store), [60]);
    assert!(store.undo_turn(1).unwrap().is_none());
}

#[test]
fn a_turn_that_cannot_be_undone_is_stepped_over() {
    // Turn 3 lies inside turn 2 on the same note, so turn 2's first edit stays, and hides turn 5.
    let (file, mut store) = Fixture::new(2);
    for (turn, beat, key) in [(1, 1, 70), (5, 0, 59), (2, 0, 61), (3, 0, 62), (2, 0, 63)] {
        set(&mut store, turn, beat, key);
    }
    store.undo().unwrap();
    store.undo().unwrap();
    let stuck = store.undo().unwrap().unwrap();
    assert_eq!((stuck.label.as_str(), stuck.kept.len(), &stuck.before), ("turn 5", 1, store.song()));
    assert_eq!((file.open().next_undo(), store.next_redo()), (Some("turn 1"), Some("turn 3")));
}

#[test]
fn a_turn_that_goes_on_after_its_undo_starts_afresh() {
    let (_file, mut store) = Fixture::new(2);
    set(&mut store, 1, 0, 61);
    store.undo().unwrap();
    set(&mut store, 1, 1, 62);
    assert!(store.undo().unwrap().unwrap().kept.is_empty());
    assert_eq!(keys(&store), [60, 60]);
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn two_stores_undo_and_redo_as_one_pair_of_stacks(steps in prop::collection::vec((0..2usize, 0..3, 0..4u64), 30)) {
        let (file, first) = Fixture::new(3);
        let mut stores = [first, file.open()];
        let (mut past, mut now, mut future) = (Vec::new(), stores[0].song().clone(), Vec::new());
        for (index, (which, action, beat)) in steps.into_iter().enumerate() {
            let store = &mut stores[which];
            if action == 0 {
                set(store, index as u64, beat, index as u8);
                past.push(std::mem::replace(&mut now, store.song().clone()));
                future.clear();
                continue;
            }
            let (result, from, to) =
                if action == 1 { (store.undo(), &mut past, &mut future) } else { (store.redo(), &mut future, &mut past) };
            prop_assert_eq!(result.unwrap().is_some(), !from.is_empty());
            to.extend(from.pop().map(|song| std::mem::replace(&mut now, song)));
            prop_assert_eq!(store.song(), &now);
        }
        prop_assert_eq!(file.open().song().clone(), now);
    }
}
