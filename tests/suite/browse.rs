//! A game's folder in the viewer: the list of maps, the search, doors, the first look and comparing.

use crate::support::emulator::Kind;
use crate::support::pty::{DOWN, Screen};
use crate::support::{Folder, csv_layer, tmx};

const ENTER: &str = "\r";
const BACKSPACE: &str = "\x7f";
const ESC: &str = "\x1b";

/// Square, with tiles of 8 pixels in a pattern that differs with `seed`.
fn map(side: u32, seed: u32, more: &str) -> String {
    let gids =
        Vec::from_iter((0..side * side).map(|index| (1 + (index * index / seed + index / side) % 4).to_string()));
    let tileset =
        r#"<tileset firstgid="1" name="paints" tilewidth="8" tileheight="8"><image source="../paints.png"/></tileset>"#;
    let attributes = format!(r#"orientation="orthogonal" width="{side}" height="{side}" tilewidth="8" tileheight="8""#);
    tmx(&attributes, &[tileset, &csv_layer(r#"name="ground""#, &gids.join(",")), more].join("\n"))
}

/// `properties` is pairs of attributes and a value.
fn object(id: u32, name: &str, (x, y): (u32, u32), properties: &[(&str, &str)]) -> String {
    let properties =
        String::from_iter(properties.iter().map(|(name, value)| format!(r#"<property {name} value="{value}"/>"#)));
    format!(
        r#"<object id="{id}" name="{name}" x="{}" y="{}" width="8" height="8"><properties>{properties}</properties></object>"#,
        x * 8,
        y * 8
    )
}

fn objects(all: &[String]) -> String {
    format!(r#"<objectgroup name="events">{}</objectgroup>"#, all.concat())
}

fn game() -> Folder {
    let folder = Folder::new();
    folder.image("paints.png", &format!("{} ", ["R", "G", "B", "Y"].map(|letter| letter.repeat(8)).concat()).repeat(8));
    let town = objects(&[
        object(1, "Front step", (20, 30), &[(r#"name="act""#, "transition_teleport house.tmx,4,6,0.3")]),
        object(2, "Sign", (20, 30), &[(r#"name="says""#, "Welcome")]),
        object(3, "Hatch", (5, 5), &[(r#"name="script""#, "fade level=cellar"), (r#"name="spawn""#, "ladder")]),
        object(4, "Lever", (35, 2), &[(r#"name="opens" type="object""#, "3")]),
        object(5, "Vault", (10, 35), &[(r#"name="to" type="file""#, "../private/vault.tmx")]),
        object(6, "Chest", (30, 10), &[]),
        object(7, "Chest", (32, 10), &[]),
        object(8, "Ruin", (12, 12), &[(r#"name="to""#, "torn")]),
    ]);
    let weather = r#"<properties><property name="weather" value="drizzle 1234567,7654321,123456789"/></properties>"#;
    folder.write("maps/town.tmx", map(40, 3, &(town + weather)));
    folder.write("maps/house.tmx", map(30, 5, &objects(&[object(1, "Chest", (25, 25), &[])])));
    folder.write("maps/big_house.tmx", map(31, 7, ""));
    folder.write("maps/cellar.tmx", map(32, 11, &objects(&[object(1, "Ladder", (21, 17), &[])])));
    folder.write("maps/torn.tmx", &map(20, 3, "")[..200]);
    folder.write("private/vault.tmx", map(20, 13, ""));
    folder
}

fn open(folder: &Folder, path: &str, more: &[&str]) -> Screen {
    Screen::viewer(Kind::Basic, (80, 24), &[&[folder.path(path).to_str().unwrap(), "--colors", "true"], more].concat())
}

#[test]
fn the_list_filters_previews_and_opens_the_exact_name() {
    let folder = game();
    let mut screen = open(&folder, "maps", &[]);
    screen.shows("5 maps, 1 broken").shows("! torn.tmx").shows("31x31 tiles");
    screen.send("HOUSE").shows("2 of 5 maps").shows("─ house.tmx ─").shows("30x30 tiles").hides("cellar");
    screen.send(DOWN).shows("31x31 tiles").send("\x15house\r").shows(" house.tmx  tile ");
    let house = folder.path("maps/house.tmx");
    screen.matches_at(&[house.to_str().unwrap(), "--colors", "true"], (0, 0), (80, 23));
}

#[test]
fn a_broken_map_says_why_and_stops_nothing() {
    let folder = game();
    let mut screen = open(&folder, "maps", &[]);
    screen.send("torn").shows("torn.tmx:3: ").send(ENTER).send("\x15town\r").shows(" town.tmx  tile ");
    screen.send("/ruin\r\r").shows("torn.tmx:").send("l").shows(" town.tmx  tile 12,12");
}

#[test]
fn esc_quits_from_the_first_list_and_closes_a_later_one() {
    let folder = game();
    assert!(open(&folder, "maps", &[]).shows("Esc quits").send(ESC).exit().success());
    open(&folder, "maps", &[]).send("town\rf").shows("Esc closes").send(ESC).shows(" town.tmx  tile ");
}

#[test]
fn each_map_keeps_its_place_and_zoom_even_when_keys_are_typed_ahead() {
    let folder = game();
    let mut screen = open(&folder, "maps", &[]);
    screen.send("town\rg22,17\r+fhouse\r--g12,13\rftown\r").shows(" town.tmx  tile 22,17  zoom 16");
    screen.send("fhouse\r").shows(" house.tmx  tile 12,13  zoom 4");
}

#[test]
fn a_search_lists_maps_then_this_map_then_the_others_and_n_visits_them() {
    let folder = game();
    let mut screen = open(&folder, "maps", &[]);
    screen.send("town\rg26,10\r/chest").shows("3 matches of chest").shows("* Chest").shows("house.tmx 25,25");
    assert_eq!(screen.emulator.text().matches("* Chest").count(), 1, "the second is just out of view");
    screen.send(ENTER).shows("town.tmx  tile 30,10   Chest, 1 of 3").send("n").shows("tile 32,10   Chest, 2 of 3");
    screen.send("n").shows("house.tmx  tile 25,25   Chest, 3 of 3").send("n").shows("town.tmx  tile 30,10");
    screen.send("N").shows("3 of 3").send("g\r").shows("1 of 3");

    screen.send("/house").shows("3 matches of house");
    let text = screen.emulator.text();
    let rows = ["  house.tmx ", "  big_house.tmx ", "Front step"].map(|row| text.find(row).unwrap());
    assert!(rows.is_sorted(), "{text}");
}

#[test]
fn enter_waits_for_a_match_that_only_another_map_has() {
    let folder = game();
    open(&folder, "maps", &[]).send("big\r/weather=\ri").shows("map properties").shows("town.tmx");
}

#[test]
fn a_match_selects_that_very_object_among_others_on_its_tile() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "says=welcome"]);
    screen.shows("town.tmx  tile 20,30").send(ENTER).shows("Sign is no door").send("i").shows("says = Welcome");
    let text = screen.emulator.text();
    assert!(text.find("object Sign").unwrap() < text.find("object Front step").unwrap(), "{text}");
    // No number is broken across lines.
    screen.shows("1234567,").shows("7654321,").shows("123456789");
}

#[test]
fn render_centres_on_what_go_finds_as_the_viewer_does() {
    let folder = game();
    let render = |flags: &str| folder.ok(&format!("render maps/town.tmx --colors true {flags}"));
    // A tile is 8x4 cells, so the middle of the first chest, at 30,10, is the cell 244,42.
    assert_eq!(render("--go chest --size 40x10"), render("--at 224,37 --size 40x10"));
    assert_eq!(render("--go chest"), render("--at 204,30 --size 80x24"));
    assert_eq!(render("--go chest --zoom 16 --size 40x10"), render("--at 468,79 --zoom 16 --size 40x10"));
    assert_eq!(render("--go 39,0 --size 40x10"), render("--at 280,0 --size 40x10"));
    assert_eq!(folder.pixels("maps/town.tmx --go chest"), folder.pixels("maps/town.tmx --at 204,30 --size 80x24"));

    let town = folder.path("maps/town.tmx");
    let look = [town.to_str().unwrap(), "--colors", "true"];
    open(&folder, "maps/town.tmx", &["--go", "12,20", "--no-status"]).matches(&look, (60, 70));
    assert_eq!(render("--go 12,20"), render("--at 60,70 --size 80x24"));
}

#[test]
fn render_prints_nothing_if_go_leads_nowhere() {
    let folder = game();
    for (flags, status, message) in [
        ("--go dragon", 1, "nothing matches dragon"),
        ("--go 40,0", 1, "40,0 is outside the map"),
        ("--go chest --at 0,0", 2, "--at"),
        ("--go chest --size 65536x1", 2, "at most 65535"),
    ] {
        let output = folder.run(&Vec::from_iter(["render", "maps/town.tmx"].into_iter().chain(flags.split(' '))));
        assert_eq!((output.status, output.out.as_str()), (status, ""), "{flags}");
        assert!(output.err.contains(message), "{flags}: {}", output.err);
    }
}

#[test]
fn doors_lead_to_a_tile_a_named_object_or_a_reference_and_backspace_returns() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "front step"]);
    screen.send(ENTER).shows("house.tmx  tile 4,6").send(BACKSPACE).shows("town.tmx  tile 20,30");
    screen.send("/lever\r\r").shows("town.tmx  tile 5,5").send(ENTER).shows("cellar.tmx  tile 21,17");
    screen.send(BACKSPACE).shows("town.tmx  tile 5,5").send(BACKSPACE).shows("tile 35,2");
    screen.send(BACKSPACE).shows("tile 20,30").send(BACKSPACE).shows("this is where you began");
    // With no object selected, any under the cursor will do.
    screen.send("g19,30\ril\r").shows("house.tmx  tile 4,6");
}

#[test]
fn a_door_that_is_broken_says_why() {
    let cases = [
        ("house.tmx,900,900", "900,900 is outside house.tmx"),
        ("house.tmx#chets", "house.tmx has no place called chets: did you mean Chest?"),
        ("huose.tmx", "huose.tmx is not among the maps: did you mean house.tmx?"),
        ("welcome to the yard", "Gate is no door"),
    ];
    let folder = game();
    for (value, outcome) in cases {
        folder.write("maps/yard.tmx", map(20, 3, &objects(&[object(1, "Gate", (3, 3), &[(r#"name="map""#, value)])])));
        open(&folder, "maps", &["--go", "gate"]).send(ENTER).shows(outcome);
    }
}

#[test]
fn the_list_of_doors_has_those_out_and_in_and_marks_the_broken() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "front step"]);
    screen.send("e").shows("doors: 4 out, 0 in ─").shows("to ../private/vault.tmx");
    std::fs::remove_file(folder.path("private/vault.tmx")).unwrap();
    let mut screen = open(&folder, "maps", &["--go", "front step"]);
    screen.send("e").shows("doors: 4 out, 0 in, 1 broken").shows("! out Vault at 10,35").shows("to cellar.tmx 21,17");
    screen.send(ENTER).shows("house.tmx  tile 4,6").send("e").shows("doors: 0 out, 1 in").shows("from town.tmx");
    screen.send(ENTER).shows("town.tmx  tile 20,30");
}

#[test]
fn enter_is_offered_only_on_a_door() {
    let folder = game();
    let mut screen = open(&folder, "maps/", &["--go", "front step"]);
    screen.send("z").shows("Enter takes the door").send("/chest\r").shows("Chest, 1 of").send("z");
    screen.shows("n next match").hides("Enter takes");
}

#[test]
fn a_door_that_fits_two_maps_offers_both_and_the_status_line_tells_them_apart() {
    let folder = game();
    let gate = object(1, "Gate", (3, 3), &[(r#"name="to""#, "boss.tmx")]);
    folder.write("two/start.tmx", map(20, 3, &objects(&[gate])));
    folder.write("two/cave/boss.tmx", map(20, 5, "")).write("two/forest/boss.tmx", map(20, 7, ""));
    let mut screen = open(&folder, "two", &["--go", "gate"]);
    screen.send(ENTER).shows("2 ways from here").shows("to cave/boss.tmx").shows("to forest/boss.tmx");
    screen.send(DOWN).send(ENTER).shows(" forest/boss.tmx  tile");
}

#[test]
fn the_tiles_of_a_layer_can_be_a_door() {
    let folder = game();
    let gids = Vec::from_iter((0..400).map(|index| if [42, 43].contains(&index) { "2" } else { "0" })).join(",");
    let exit = r#"<properties><property name="exitUrl" value="cellar.tmx#Ladder"/></properties><data"#;
    folder.write("maps/yard.tmx", map(20, 3, &csv_layer(r#"name="way down""#, &gids).replace("<data", exit)));
    let mut screen = open(&folder, "maps", &["--go", "yard"]);
    screen
        .send("g4,2\r")
        .send(ENTER)
        .shows("there is no door here")
        .send("g3,2\r")
        .send(ENTER)
        .shows("cellar.tmx  tile 21,17");
}

#[test]
fn a_door_follows_a_save_of_the_map_that_it_leads_to() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "hatch"]);
    screen.send(ENTER).shows("cellar.tmx  tile 21,17");
    folder.write(
        "maps/cellar.tmx",
        map(32, 11, &objects(&[object(1, "Rope", (3, 3), &[]), object(2, "Ladder", (9, 9), &[])])),
    );
    screen.shows("reloaded").send(BACKSPACE).shows("town.tmx  tile 5,5").send(ENTER).shows("cellar.tmx  tile 9,9");
}

#[test]
fn going_to_a_tile_or_giving_up_keeps_the_search() {
    let folder = game();
    let mut screen = open(&folder, "maps/town.tmx", &["--go", "chest"]);
    screen.send("g15,").shows("nothing matches 15,").send("15\r").shows("tile 15,15").send("n").shows("Chest, 2 of 2");
    screen.send("/lev").shows("Lever").send(ESC).hides("Lever").send("n").shows("Chest, 1 of 2");
}

#[test]
fn the_way_back_outlasts_a_missing_file_and_finds_its_object_after_a_save() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "hatch"]);
    screen.send(ENTER).shows("cellar.tmx  tile");
    let town = std::fs::read_to_string(folder.path("maps/town.tmx")).unwrap();
    std::fs::remove_file(folder.path("maps/town.tmx")).unwrap();
    screen.send(BACKSPACE).shows("town.tmx: ");
    folder.write("maps/town.tmx", town.replace(r#"<object id="1""#, r#"<object name="New"/><object id="1""#));
    screen.send(BACKSPACE).shows("town.tmx  tile 5,5").send(ENTER).shows("cellar.tmx  tile 21,17");
}

#[test]
fn a_door_never_opens_a_map_that_the_command_line_does_not_cover() {
    let folder = game();
    open(&folder, "maps", &["--go", "vault"]).send(ENTER).shows("vault.tmx is not among the maps");
    let mut screen = open(&folder, "maps/town.tmx", &["--go", "front"]);
    screen.send(ENTER).shows("house.tmx is not among the maps").send("f").shows("─ 1 map ─");
    open(&folder, "", &["--go", "Vault"])
        .shows("vault.tmx")
        .send("n")
        .shows("town.tmx")
        .send(ENTER)
        .shows("vault.tmx  tile");
}

#[test]
fn the_map_that_a_door_leads_to_is_the_one_that_reloads() {
    let folder = game();
    let mut screen = open(&folder, "maps", &["--go", "front step"]);
    screen.send(ENTER).shows("house.tmx  tile 4,6");
    folder.write("maps/house.tmx", map(30, 5, &objects(&[object(1, "Piano", (4, 6), &[])])));
    screen.shows("reloaded").send("i").shows("object Piano");
}

/// Two levels, far apart, so that the world's top left is empty.
fn world() -> Folder {
    let folder = game();
    let level = |name: &str, x: u32, y: u32| format!(r#"{{"fileName": "{name}.tmx", "x": {x}, "y": {y}}}"#);
    let levels = [level("town", 4000, 0), level("house", 0, 4000)].join(",");
    folder.write("maps/land.world", format!(r#"{{"type": "world", "maps": [{levels}]}}"#));
    folder
}

#[test]
fn a_world_opens_on_a_level_counts_tiles_within_it_and_fits_it_first() {
    let folder = world();
    let mut screen = open(&folder, "maps/land.world", &[]);
    screen.shows("land.world  town  tile ").send("g7,8\r").shows("town  tile 7,8");
    screen.send("0").shows("zoom 1.15").send("0").shows("zoom 0.0").send("0").hides("zoom").shows("town  tile 7,8");
    screen.send("/front\r\r").shows("house  tile 4,6").send("g35,1\r").shows("35,1 is outside house");
    screen.send("ftown\r").shows("land.world  town  tile ");
}

#[test]
fn an_ldtk_entity_leads_to_the_one_it_refers_to_in_another_level() {
    let level = |name: &str, x: u32, own: &str, other: &str| {
        format!(
            r##"{{"identifier": "{name}", "iid": "{name}", "uid": {x}, "worldX": {x}, "worldY": 0, "pxWid": 320, "pxHei": 320,
              "layerInstances": [{{"__identifier": "Things", "__type": "Entities", "__cWid": 20, "__cHei": 20, "__gridSize": 16,
                "__opacity": 1, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "layerDefUid": 1, "visible": true,
                "entityInstances": [{{"__identifier": "Portal", "iid": "{own}", "defUid": 2, "px": [{}, 48], "__pivot": [0, 0],
                  "width": 16, "height": 16, "__smartColor": "#ff0000",
                  "fieldInstances": [{{"__identifier": "exit", "__type": "EntityRef", "__value": {{"entityIid": "{other}"}}}}]}}]}}]}}"##,
            32 + x / 20
        )
    };
    let folder = Folder::new();
    let levels = [level("Shore", 0, "a-1", "b-2"), level("Cave", 640, "b-2", "a-1")].join(",");
    let definitions = r#"{"layers": [{"uid": 1, "identifier": "Things", "type": "Entities", "gridSize": 16}], "entities": [], "tilesets": []}"#;
    folder.write("w.ldtk", format!(r#"{{"jsonVersion": "1.5.3", "worldLayout": "Free", "defaultGridSize": 16, "defs": {definitions}, "levels": [{levels}]}}"#));
    let mut screen = open(&folder, "w.ldtk", &["--go", "portal"]);
    screen
        .shows("Shore  tile 2,3")
        .send("i")
        .shows("exit = Portal in Cave at 4,3")
        .send(ENTER)
        .shows("Cave  tile 4,3")
        .send(ENTER)
        .shows("Shore  tile 2,3");
}

#[test]
fn a_level_that_starts_with_empty_sky_opens_on_its_ground_unless_told_where() {
    let folder = Folder::new();
    let rows = (0..60).map(|y| Vec::from_iter((0..60).map(|x| if y < 50 { "0" } else { ["1", "2"][x % 2] })).join(","));
    folder.write("hill.csv", Vec::from_iter(rows).join("\n"));
    open(&folder, "hill.csv", &[]).shows("q quit").shows(",5");
    open(&folder, "hill.csv", &["--at", "0,0"]).shows("tile 5,2");
    let empty =
        tmx(r#"width="99" height="99" tilewidth="8" tileheight="8""#, &objects(&[object(1, "Spawn", (50, 60), &[])]));
    open(folder.write("plan.tmx", empty), "plan.tmx", &["--objects"]).shows("tile 50,60");
}

#[test]
fn compared_maps_are_visited_change_by_change_and_flipped() {
    let folder = game();
    let old = folder.path("maps/old.tmx");
    folder.write(
        "maps/old.tmx",
        map(30, 5, &objects(&[object(1, "Chest", (25, 25), &[]), object(2, "Rat", (9, 9), &[])])),
    );
    folder.write("maps/new.tmx", map(30, 5, &objects(&[object(1, "Chest", (20, 25), &[])])));
    let new = folder.path("maps/new.tmx");
    let mut screen =
        Screen::viewer(Kind::Basic, (80, 24), &["diff", old.to_str().unwrap(), new.to_str().unwrap(), "--view"]);
    screen.shows("1 of 2: ").send("n").shows("2 of 2: ").send("c").shows("2 changes").shows("Rat").shows("Chest");
    screen.send("cg9,9\ri").shows("  new ").shows("─ tile 9,9").hides("object Rat");
    screen.send("\t").shows("  old ").shows("object Rat").send("\t").hides("object Rat");
    assert_eq!(screen.send("q").exit().code(), Some(1));
}

/// Commits everything in a folder, which becomes a repository if it is none.
fn commit(folder: &Folder) {
    let script = "git init -q; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Edit";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder.path("")).env_clear().env("PATH", std::env::var("PATH").unwrap());
    assert!(shell.output().unwrap().status.success());
}

fn view_diff(folder: &Folder, arguments: &str) -> Screen {
    let mut command = pty_process::blocking::Command::new(crate::support::PROGRAM);
    command = command.arg("diff").args(arguments.split(' ')).arg("--view").current_dir(folder.path("")).env_clear();
    Screen::spawn(
        Kind::Basic,
        (80, 24),
        command.env("TERM", "xterm-256color").env("PATH", std::env::var("PATH").unwrap()),
    )
}

#[test]
fn a_comparison_reloads_after_a_save_and_outlasts_a_broken_one() {
    for arguments in ["maps/old.tmx maps/new.tmx", "--rev HEAD maps/new.tmx"] {
        let folder = game();
        let with = |name: &str| map(9, 5, &objects(&[object(1, name, (2, 2), &[])]));
        folder.write("maps/old.tmx", map(9, 5, &objects(&[]))).write("maps/new.tmx", map(9, 5, &objects(&[])));
        commit(&folder);
        folder.write("maps/new.tmx", with("Rat"));
        let mut screen = view_diff(&folder, arguments);
        screen.shows("1 of 1: ").send("c").shows("Rat");
        folder.write("maps/new.tmx", &with("Bat")[..200]);
        screen.shows("new.tmx:");
        folder.write("maps/new.tmx", with("Bat"));
        screen.shows("reloaded").shows("Bat").hides("Rat");
        assert_eq!(screen.send("q").exit().code(), Some(1));
    }
}

#[test]
fn a_review_lists_visits_and_searches_only_the_changed_maps_of_its_revisions() {
    let folder = game();
    std::fs::remove_file(folder.path("maps/torn.tmx")).unwrap();
    commit(&folder);
    folder.write("maps/cellar.tmx", map(32, 11, &objects(&[object(1, "Ladder", (20, 17), &[])])));
    folder.write("maps/well.tmx", map(5, 2, &objects(&[object(1, "Bucket", (1, 1), &[])])));
    std::fs::rename(folder.path("maps/house.tmx"), folder.path("maps/hut.tmx")).unwrap();
    commit(&folder);
    let mut unchanged = view_diff(&folder, "--rev HEAD maps");
    assert_eq!(unchanged.shows("no map has changed").exit().code(), Some(0));
    std::fs::remove_file(folder.path("maps/well.tmx")).unwrap();
    let mut screen = view_diff(&folder, "--rev HEAD~1..HEAD maps");
    screen.shows("cellar.tmx (map 1 of 3), 1 of 1: ").send("n").shows("renamed from maps/house.tmx");
    screen.send("n").shows("the map was added").send("f").shows("3 maps").hides("town.tmx");
    screen.send("cellar\r").shows("(map 1 of 3)").send("/bucket\r").shows("well.tmx").shows("Bucket, 1 of 1");
    assert_eq!(screen.send("q").exit().code(), Some(1));
}

#[test]
fn a_new_map_joins_the_open_list_and_leaves_the_selection_alone() {
    let folder = game();
    let mut screen = open(&folder, "maps", &[]);
    screen.shows("5 maps, 1 broken").send(DOWN).shows("32x32 tiles");
    folder.write("maps/players.csv", "1,2\n3,4\n").write("maps/attic.tmx", map(12, 3, ""));
    screen.shows("6 maps").shows("attic.tmx").shows("32x32 tiles").hides("players");
    screen.send("attic\r").shows(" attic.tmx  tile ");
    folder.write("maps/attic.tmx", map(13, 3, ""));
    screen.shows("reloaded");
}
