//! The editor, in Ardour's window on a virtual screen.

use std::fs;
use std::hash::{BuildHasher, RandomState};

use barwright_tests::model::{Reply, ScriptedModel};
use barwright_tests::{Run, Sandbox};
use serde_json::{Value, json};

use super::ardour;
use super::support::{Part, Running, bridges, give_song, wait_for};

const KEYS: Part = &[(0.5, 60, 100), (3.5, 64, 100), (7.0, 67, 100)];
const BASS: Part = &[(0.0, 36, 100)];

/// In Ardour's window: the headers of its first two tracks.
const HEADERS: [(u32, u32); 2] = [(100, 343), (100, 411)];
/// In the editor: the message box, and the strip that shows what the host reports.
const MESSAGE_BOX: (u32, u32) = (380, 532);
const HOST_STRIP: &str = "760x36+0+42";

struct Screen<'a>(&'a Sandbox);

impl Screen<'_> {
    fn xdotool(&self, arguments: &[&str]) -> String {
        Run::of(self.0.command("xdotool").args(arguments).output().unwrap()).stdout.trim().to_owned()
    }

    #[track_caller]
    fn window(&self, title: &str) -> String {
        wait_for(|| self.xdotool(&["search", "--onlyvisible", "--name", title]), |found| found.lines().count() == 1)
    }

    fn click(&self, window: &str, (x, y): (u32, u32)) {
        self.xdotool(&["mousemove", "--window", window, &x.to_string(), &y.to_string(), "click", "1"]);
    }

    /// The grey levels of part of a window.
    fn pixels(&self, window: &str, area: &str) -> Vec<u8> {
        let mut import = self.0.command("import");
        import.args(["-silent", "-window", window, "-crop", area, "-depth", "8", "gray:-"]).output().unwrap().stdout
    }
}

/// Has the project open its first plugin's editor, clear of Ardour's own window.
fn show_editor(sandbox: &Sandbox) {
    let path = sandbox.path("project/project.ardour");
    let xml = fs::read_to_string(&path).unwrap();
    let id = |tag: &str, name: &str| {
        let line = xml.lines().find(|line| line.contains(tag) && line.contains(&format!(" name=\"{name}\""))).unwrap();
        line.split(" id=\"").nth(1).unwrap().split('"').next().unwrap()
    };
    let name = format!("P-{}-{}", id("<Route ", "Keys"), id("<Processor ", "Barwright"));
    let window = format!(r#"<Extra><UI><Window name="{name}" visible="1" x-off="660" y-off="280"/></UI></Extra>"#);
    fs::write(&path, xml.replace("</Session>", &format!("{window}</Session>"))).unwrap();
}

fn keys(sandbox: &Sandbox) -> Vec<Value> {
    let dump = sandbox.dump("song.barwright");
    let track = dump["tracks"].as_array().unwrap().iter().find(|track| track["name"] == "Keys").unwrap();
    track["notes"].as_array().unwrap().iter().map(|note| note["key"].clone()).collect()
}

#[test]
fn the_editor_follows_ardour_and_a_typed_request_changes_the_song() {
    let mut sandbox = Sandbox::new();
    give_song(&mut sandbox, &[("Bass", BASS), ("Keys", KEYS)]);
    let mut headless = ardour::project(&mut sandbox, &[("Keys", KEYS), ("Bass", BASS)], &[]);
    headless.run(&["insert", "Keys", "Barwright", "mda Piano"]);
    headless.run(&["close"]);
    drop(headless);
    show_editor(&sandbox);

    let call = Reply::call("transpose", json!({"track": "Keys", "bars": "2", "by": 12}));
    let model = ScriptedModel::start([call, Reply::text("Bar 2 is an octave higher.")]);
    model.connect(&mut sandbox);
    let server =
        Running::start(sandbox.command("Xvfb").args(["-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24"]));
    sandbox.set("DISPLAY", format!(":{}", server.wait_for_line(|line| line.parse::<u32>().is_ok())));
    let manager = Running::start(sandbox.command("openbox").args(["--startup", "echo ready"]));
    manager.wait_for_line(|line| line == "ready");
    let _ardour = Running::start(&mut ardour::window(&sandbox));
    let screen = Screen(&sandbox);
    let (main, editor) = (screen.window("project - Ardour$"), screen.window("^Barwright$"));

    let hasher = RandomState::new();
    let strip = || hasher.hash_one(screen.pixels(&editor, HOST_STRIP));
    // Ardour takes no notice of a click while it is still busy loading.
    let select = |track: usize| {
        let click = || {
            screen.click(&main, HEADERS[track]);
            std::thread::sleep(std::time::Duration::from_millis(600));
            bridges(&sandbox)
        };
        wait_for(click, |listed| listed[0]["selected"] == (track == 0));
    };
    select(0);
    let settled = |is_right: &dyn Fn(u64) -> bool| {
        let mut last = None;
        wait_for(strip, |&now| last.replace(now) == Some(now) && is_right(now))
    };
    wait_for(|| screen.pixels(&editor, HOST_STRIP).into_iter().max(), |&brightest| brightest > Some(128));
    let selected = settled(&|_| true);
    select(1);
    let unselected = settled(&|now| now != selected);
    select(0);
    settled(&|now| now != unselected);

    screen.xdotool(&["key", "ctrl+s"]);
    screen.window("^project - Ardour$");
    // Ardour may take the focus back from a first click.
    let focus = || {
        screen.click(&editor, MESSAGE_BOX);
        screen.xdotool(&["sleep", "1", "getwindowfocus", "-f"])
    };
    wait_for(focus, |focused| *focused == editor);
    screen.xdotool(&["sleep", "1", "type", "--delay", "40", "Lift bar 2 by an octave"]);
    screen.xdotool(&["key", "Return"]);
    wait_for(|| keys(&sandbox), |keys| *keys == [60, 76, 67]);
    model.wait_for_requests(2);
    assert!(model.requests()[0].to_string().contains("Lift bar 2 by an octave"));
    assert!(model.tool_results()[0].contains("1 note changed"), "{:?}", model.tool_results());
    assert_eq!(bridges(&sandbox)[0]["playing"], false, "the spaces did not reach Ardour");
    // The star says that the project has unsaved changes.
    screen.window("^\\*project - Ardour$");

    screen.xdotool(&["windowactivate", "--sync", &main, "key", "l"]);
    wait_for(|| bridges(&sandbox), |listed| listed[0]["playing"] == true);
    let mut looks = std::collections::HashSet::new();
    wait_for(|| looks.insert(strip()).then_some(looks.len()), |&count| count > Some(4));
}
