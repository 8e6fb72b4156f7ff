//! `barwright scripts`.

use std::fs;

use barwright_tests::Sandbox;

#[test]
fn the_scripts_go_to_each_daw_that_is_found() {
    let mut sandbox = Sandbox::new();
    assert!(sandbox.ok(&["scripts", "list"]).starts_with("No Ardour, REAPER or Studio One was found"));
    assert!(sandbox.fails(&["scripts", "install", "reaper"]).contains("REAPER was not found"));

    for daw in ["ardour7", "REAPER"] {
        fs::create_dir_all(sandbox.path("user/.config").join(daw)).unwrap();
    }
    let statuses = |sandbox: &Sandbox| -> Vec<String> {
        let list = sandbox.ok(&["scripts", "list"]);
        list.lines()
            .map(|line| line.split('/').next().unwrap().split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    assert_eq!(statuses(&sandbox), ["Ardour not installed", "REAPER not installed"]);
    sandbox.ok(&["scripts", "install", "ardour"]);
    assert_eq!(statuses(&sandbox), ["Ardour installed", "REAPER not installed"]);
    sandbox.ok(&["scripts", "install"]);
    assert!(sandbox.path("user/.config/REAPER/Scripts/Barwright - Follow.lua").is_file());

    sandbox.set("BARWRIGHT_HOME", sandbox.path("moved"));
    assert_eq!(statuses(&sandbox), ["Ardour out of date", "REAPER out of date"]);
}
