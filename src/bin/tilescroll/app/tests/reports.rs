//! The viewer's answers to the worker's reports, in orders that real threads give only now and then. There are no
//! threads here: each test takes the viewer's jobs, and hands it the reports.

use std::ops::ControlFlow;

use tilescroll::Map;

use super::{ESC, Rig, SECOND, settings};
use crate::app::Content;
use crate::app::viewer::Viewer;
use crate::comparison::Comparison;
use crate::source::worker::{Ends, Job, Report, Scan, ScannedMap, Shown, Worker};
use crate::source::{Catalog, Choices, Found, Loaded};

/// The maps of the tests' catalog. The first is open at the start.
const NAMES: [&str; 3] = ["home.tmx", "cave.tmx", "shop.tmx"];
const HOME: usize = 0;
const CAVE: usize = 1;
const SHOP: usize = 2;
const DOWN: &str = "\x1b[B";
const BACKSPACE: &str = "\x7f";

/// One version of a map, known by its width, with objects that have these attributes.
fn loaded(map: usize, width: i64, objects: &[&str]) -> Loaded {
    let objects = String::from_iter(objects.iter().map(|it| format!(r#"<object {it} width="8" height="8"/>"#)));
    let text = format!(
        r#"<map orientation="orthogonal" width="{width}" height="40" tilewidth="8" tileheight="8">
        <objectgroup name="things">{objects}</objectgroup></map>"#
    );
    Loaded::new(Map::from_memory(NAMES[map], &[(NAMES[map], text.as_bytes())]).unwrap(), &Choices::default(), None)
}

fn version(map: usize, width: i64, objects: &[&str]) -> Shown {
    Shown::Map(loaded(map, width, objects))
}

/// Compares an empty map with one that has gained an object of each name.
fn gained(map: usize, names: &[&str]) -> Shown {
    let objects = Vec::from_iter(names.iter().map(|name| format!(r#"name="{name}""#)));
    let objects = Vec::from_iter(objects.iter().map(String::as_str));
    let [old, new] = [&[], &objects[..]].map(|objects| Map::clone(&loaded(map, 40, objects).map));
    Shown::Comparison(Comparison::new(old, new, &Choices::default(), None).into())
}

/// What a scan reports of one map that has these objects.
fn scanned(scan: &Scan, map: usize, objects: &[&str], is_last: bool) -> Report {
    let mut matches = Vec::new();
    _ = scan.query.as_ref().unwrap().each_match(&loaded(map, 40, objects).map, |found| {
        matches.push(Found::new(map, found));
        ControlFlow::<()>::Continue(())
    });
    let maps = vec![ScannedMap { map, fault: None, matches, is_cut: false }];
    Report::Scanned { search_number: scan.search_number, maps, is_last }
}

/// A viewer of three maps, and the far ends of its worker's channels.
struct Stage {
    rig: Rig,
    ends: Ends,
}

impl Stage {
    fn new(objects_at_home: &[&str]) -> Self {
        Self::showing(version(HOME, 40, objects_at_home))
    }

    fn showing(home: Shown) -> Self {
        let (worker, ends) = Worker::with_ends();
        let catalog = Catalog::new(NAMES.map(Into::into).into());
        let content = Content { catalog, open: Some((HOME, home)) };
        let viewer = Viewer::new(content, Some(worker), &settings());
        Self { rig: Rig::of(viewer, (80, 24), &settings(), false), ends }
    }

    fn report(&mut self, report: Report) -> &mut Rig {
        self.ends.reports.send(report).unwrap();
        self.rig.pass(SECOND);
        &mut self.rig
    }

    /// The maps that the viewer has asked to open since the last call.
    fn opens(&self) -> Vec<usize> {
        self.ends.loads.try_iter().filter_map(|job| if let Job::Open(map) = job { Some(map) } else { None }).collect()
    }

    fn newest_scan(&self) -> Scan {
        self.ends.scans.try_iter().last().unwrap()
    }

    /// The name and the width of the map on show.
    fn shown(&self) -> (&str, i64) {
        let map = self.rig.frames.app.view().map();
        (map.name(), map.size().0)
    }

    #[track_caller]
    fn assert_lacks(&self, text: &str) {
        assert!(!self.rig.text().contains(text), "{text:?} is in\n{}", self.rig.text());
    }
}

#[test]
fn a_reload_that_crosses_an_opening_goes_to_its_own_map_or_is_dropped() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("fcave\r");
    assert_eq!(stage.opens(), [CAVE]);
    stage.report(Report::Reloaded(HOME, Ok(version(HOME, 41, &[]))));
    assert_eq!(stage.shown(), ("home.tmx", 41));
    stage.report(Report::Opened(CAVE, Ok(version(CAVE, 50, &[])), None));
    stage.report(Report::Reloaded(HOME, Ok(version(HOME, 42, &[]))));
    stage.report(Report::Reloaded(HOME, Err("home is broken".to_owned())));
    assert_eq!(stage.shown(), ("cave.tmx", 50));
    stage.assert_lacks("broken");
}

#[test]
fn keys_wait_for_a_map_that_is_being_opened_and_a_preview_does_not_stand_in_for_it() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("fcave").send("\r").send("ll");
    stage.report(Report::Previewed(CAVE, Ok(loaded(CAVE, 50, &[]))));
    assert_eq!((stage.shown(), stage.rig.camera().x), (("home.tmx", 40), 0));
    stage.report(Report::Opened(CAVE, Ok(version(CAVE, 51, &[])), None));
    assert_eq!((stage.shown(), stage.rig.camera().x), (("cave.tmx", 51), 2));
}

#[test]
fn a_late_preview_of_a_row_that_was_left_is_not_shown_but_its_fault_is_kept() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("f").send(DOWN).send(DOWN);
    stage.report(Report::Previewed(CAVE, Ok(loaded(CAVE, 50, &[]))));
    stage.assert_lacks("50x40");
    stage.report(Report::Previewed(SHOP, Ok(loaded(SHOP, 60, &[])))).assert_shows("60x40");
    stage.report(Report::Previewed(CAVE, Err("the roof fell in".to_owned()))).assert_shows("! cave.tmx");
    stage.rig.assert_shows("60x40");
    stage.assert_lacks("the roof fell in");
}

#[test]
fn the_last_report_of_an_earlier_search_neither_adds_to_a_later_one_nor_ends_it() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("/g");
    let earlier = stage.newest_scan();
    stage.rig.send("em");
    let later = stage.newest_scan();
    stage.report(scanned(&earlier, CAVE, &[r#"name="goblin""#], true)).assert_shows("searching");
    stage.assert_lacks("goblin");
    stage.report(scanned(&later, SHOP, &[r#"name="gem""#], true)).assert_shows("1 match of gem");
}

#[test]
fn enter_before_any_match_waits_through_empty_reports_unless_esc_gives_up() {
    for (keys, opens) in [("", &[SHOP][..]), (ESC, &[])] {
        let mut stage = Stage::new(&[]);
        stage.rig.send("/gem\r");
        let scan = stage.newest_scan();
        stage.report(scanned(&scan, CAVE, &[], false)).send(keys);
        assert!(stage.opens().is_empty());
        stage.report(scanned(&scan, SHOP, &[r#"name="gem""#], true));
        assert_eq!(stage.opens(), opens);
    }
}

#[test]
fn a_match_is_looked_for_again_in_a_map_that_was_saved_after_its_scan() {
    let (rat, gem) = (r#"id="1" name="rat""#, r#"id="2" name="gem" x="16""#);
    for (saved, shows) in
        [([r#"id="2" name="gem" x="80""#, rat], "tile 10,0"), ([rat, r#"id="3" x="16""#], "no longer here")]
    {
        let mut stage = Stage::new(&[]);
        stage.rig.send("/gem\r");
        stage.report(scanned(&stage.newest_scan(), CAVE, &[rat, gem], true));
        stage.report(Report::Opened(CAVE, Ok(version(CAVE, 40, &saved)), None)).assert_shows(shows);
    }
}

#[test]
fn an_opening_that_fails_leaves_the_way_back_as_it_was() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("fcave\r");
    stage.report(Report::Opened(CAVE, Ok(version(CAVE, 50, &[])), None)).send(BACKSPACE);
    stage.report(Report::Opened(HOME, Err("home is gone".to_owned()), None)).assert_shows("home is gone");
    stage.rig.send(BACKSPACE);
    assert_eq!(stage.opens(), [CAVE, HOME, HOME]);
}

#[test]
fn the_selection_follows_its_object_through_a_reload_and_a_broken_save_changes_nothing() {
    let (north, south) = (r#"id="1" name="north""#, r#"id="2" name="south""#);
    let mut stage = Stage::new(&[north, south]);
    stage.rig.send("/north\ri");
    stage.report(Report::Reloaded(HOME, Err("cut short".to_owned()))).assert_shows("cut short");
    assert_eq!(stage.shown(), ("home.tmx", 40));
    let text = stage.report(Report::Reloaded(HOME, Ok(version(HOME, 41, &[south, north])))).text();
    assert!(text.contains("│ object north") && !text.contains("cut short"), "{text}");
}

#[test]
fn a_reload_keeps_the_filter_and_the_selection_of_the_list() {
    for (filter, selected) in [("", CAVE), ("o", SHOP)] {
        let mut stage = Stage::new(&[]);
        stage.rig.send("f").send(filter).send(DOWN);
        stage.report(Report::Reloaded(HOME, Ok(version(HOME, 41, &[])))).send("\r");
        assert_eq!(stage.opens(), [selected]);
    }
}

#[test]
fn backspace_selects_the_right_one_of_two_doors_on_a_tile() {
    let door = |id: u32, to: &str| format!(r#"id="{id}" name="door" type="{to}" x="16" y="16""#);
    let (up, down) = (door(1, "up"), door(2, "down"));
    // The second save has inserted an object, and numbered the doors anew.
    for saved in
        [vec![down.clone(), up.clone()], vec![r#"id="1" name="rat""#.to_owned(), door(2, "up"), door(3, "down")]]
    {
        for class in ["up", "down"] {
            let mut stage = Stage::new(&[&up, &down]);
            stage.rig.send(&format!("/{class}\rfcave\r"));
            stage.report(Report::Opened(CAVE, Ok(version(CAVE, 50, &[])), None)).send(BACKSPACE);
            let home = version(HOME, 40, &Vec::from_iter(saved.iter().map(String::as_str)));
            let text = stage.report(Report::Opened(HOME, Ok(home), None)).send("i").text();
            // The inspector lists both doors, with the selected one first.
            assert!(text.split_once("object door (").unwrap().1.starts_with(class), "{text}");
        }
    }
}

#[test]
fn esc_gives_up_an_opening_and_the_late_map_is_neither_shown_nor_watched() {
    let mut stage = Stage::new(&[]);
    stage.rig.send("fcave\r").send("q").send(ESC).send("\x15shop\r");
    stage.report(Report::Opened(CAVE, Ok(version(CAVE, 50, &[])), None));
    assert_eq!(stage.shown(), ("home.tmx", 40));
    assert!(!stage.ends.loads.try_iter().any(|job| matches!(job, Job::Watch(_))));
    stage.report(Report::Opened(SHOP, Ok(version(SHOP, 60, &[])), None));
    assert!(stage.ends.loads.try_iter().any(|job| matches!(job, Job::Watch(_))));
    stage.rig.send(BACKSPACE).send(ESC).assert_shows("gave up opening home.tmx");
    assert_eq!(stage.shown(), ("shop.tmx", 60));
    assert_eq!(stage.rig.requests, []);
}

#[test]
fn a_reload_of_a_comparison_keeps_the_side_and_the_place_among_the_changes() {
    let mut stage = Stage::showing(gained(HOME, &["bat", "cat", "dog"]));
    stage.rig.send("\txnn").assert_shows("2 of 3: things: cat");
    stage.report(Report::Reloaded(HOME, Ok(gained(HOME, &["ant", "bat", "cat", "dog", "eel"]))));
    stage.rig.assert_shows("old  no marks  reloaded");
    stage.rig.send("n").assert_shows("4 of 5: things: dog");
    stage.report(Report::Reloaded(HOME, Ok(gained(HOME, &["ant", "bat", "cat", "eel"]))));
    stage.rig.send("n").assert_shows("4 of 4: things: eel");
}

#[test]
fn n_goes_on_from_one_changed_map_to_the_next_and_past_one_that_is_broken() {
    let mut stage = Stage::showing(gained(HOME, &["ant"]));
    stage.rig.send("nn");
    stage.report(Report::Opened(CAVE, Err("cut short".to_owned()), None)).assert_shows("cut short");
    stage.rig.send("n");
    let shop = || Report::Opened(SHOP, Ok(gained(SHOP, &["bat", "cat"])), None);
    stage.report(shop()).assert_shows("shop.tmx (map 3 of 3), 1 of 2: things: bat");
    stage.rig.send("nn");
    stage.report(Report::Opened(HOME, Ok(gained(HOME, &["ant"])), None)).send("N");
    stage.report(shop()).assert_shows("2 of 2: things: cat");
    assert_eq!(stage.opens(), [CAVE, SHOP, HOME, SHOP]);
}
