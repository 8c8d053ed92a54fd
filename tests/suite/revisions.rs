//! These tests run `diff` on scratch git repositories. Tiles are 2x2.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::ldtk::{int_grid, project, with_layers};
use crate::support::{Folder, Output, PROGRAM, csv_layer, tmx};

const LAND: &str = r#"<tileset name="land" tilewidth="2" tileheight="2"><image source="land.png"/></tileset>"#;
const EDIT: &str = "Ground: 1 tile changed at 0,0: 0 became 1";
const SINCE_HEAD: &str = "tilescroll diff --rev HEAD maps";
const SAME: [&str; 0] = [];

fn edited(file: &str) -> [String; 1] {
    [format!("{file}: {EDIT}")]
}

fn map(gids: &str) -> String {
    let body = format!(r#"<tileset firstgid="1" source="land.tsx"/>{}"#, csv_layer(r#"name="Ground""#, gids));
    tmx(r#"width="3" height="2" tilewidth="2" tileheight="2""#, &body)
}

/// Runs a script with the program on the path, a function `commit`, and none of the user's settings for git.
fn run(folder: &Folder, script: &str) -> Output {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let commit = "commit() { git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Edit; }";
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{commit}\n{script}")]).current_dir(folder.path("")).env_clear().env("PATH", path);
    let output = shell.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

#[track_caller]
pub fn shell(folder: &Folder, script: &str) -> String {
    let Output { status, out, err } = run(folder, script);
    assert_eq!(status, 0, "{script}: {err}");
    out
}

/// Returns the lines of a script that ends in a `diff` with no trouble and no message.
#[track_caller]
pub fn told(folder: &Folder, script: &str) -> Vec<String> {
    let Output { status, out, err } = run(folder, script);
    assert_eq!((status, err.as_str()), (i32::from(!out.is_empty()), ""), "{script}: {out}");
    out.lines().map(str::to_owned).collect()
}

/// Checks that a script ends in trouble, with a message that holds `part`.
#[track_caller]
fn fails(folder: &Folder, script: &str, part: &str) {
    let Output { status, err, .. } = run(folder, script);
    assert!(status == 2 && err.contains(part), "{script}: {status}: {err}");
}

/// Makes a repository with one commit. `edited.new` is the town with one other tile.
fn game() -> Folder {
    let folder = Folder::new();
    folder.image("maps/land.png", "RRGG RRGG").write("maps/land.tsx", LAND).write("edited.new", map("2,1,1,1,1,1"));
    folder.write("maps/town.tmx", map("1,1,1,1,1,1")).write("maps/cave.tmx", map("2,2,2,2,2,2"));
    shell(&folder, "git init -q -b main; commit");
    folder
}

#[test]
fn maps_that_lack_a_file_are_never_the_same() {
    let folder = game();
    shell(&folder, "rm maps/land.png");
    fails(&folder, "tilescroll diff --rev HEAD maps", "not compared: the new");
    shell(&folder, "commit");
    for maps in ["maps/town.tmx maps/town.tmx", "--rev HEAD maps/town.tmx"] {
        for form in ["", "--json", "-o out.png"] {
            fails(&folder, &format!("tilescroll diff {maps} {form}"), "land.png");
        }
    }
    fails(&folder, "git checkout -q HEAD~1 maps; tilescroll diff --rev HEAD maps", "not compared: the old");
}

#[test]
fn a_link_is_followed_as_each_side_has_it() {
    let folder = game();
    shell(&folder, "cp -r maps v2; cp edited.new v2/town.tmx; ln -s maps now; ln -s town.tmx maps/start.tmx; commit");
    assert_eq!(told(&folder, "tilescroll diff --rev HEAD maps now"), SAME);
    shell(&folder, "ln -sfn ../v2/town.tmx maps/start.tmx; ln -sfn v2 now");
    assert_eq!(told(&folder, SINCE_HEAD), edited("maps/start.tmx"));
    assert_eq!(told(&folder, "tilescroll diff --rev HEAD now/town.tmx"), [EDIT]);
    fails(&folder, &format!("ln -s loop.tmx maps/loop.tmx; {SINCE_HEAD}"), "loop.tmx");
}

#[test]
fn a_change_that_the_index_hides_is_seen() {
    for flag in ["assume-unchanged", "skip-worktree"] {
        let script = format!("git update-index --{flag} maps/town.tmx; cp edited.new maps/town.tmx; {SINCE_HEAD}");
        assert_eq!(told(&game(), &script), edited("maps/town.tmx"));
    }
}

#[test]
fn a_deleted_or_emptied_text_map_is_seen() {
    let folder = game();
    folder.write("grids/a.csv", "1,2,3\n4,5,6\n7,8,9\n").write("grids/b.txt", "####\n#..#\n####\n");
    fails(&folder, "commit; : > grids/b.txt; tilescroll diff --rev HEAD grids", "grids/b.txt");
    for removal in ["rm grids/*", "rmdir grids"] {
        assert_eq!(
            told(&folder, &format!("{removal}; tilescroll diff --rev HEAD grids")),
            ["grids/a.csv: the map was removed", "grids/b.txt: the map was removed"]
        );
    }
}

#[test]
fn a_submodule_is_compared_at_the_commit_that_each_side_names() {
    let (folder, part) = (game(), game());
    let add = format!("git -c protocol.file.allow=always submodule -q add {} maps/part", part.path("").display());
    assert_eq!(told(&folder, &format!("{add}; commit; {SINCE_HEAD}")), SAME);
    let (town, edit) = ("maps/part/maps/town.tmx", edited("maps/part/maps/town.tmx"));
    assert_eq!(told(&folder, &format!("cp edited.new {town}; {SINCE_HEAD}")), edit);
    assert_eq!(told(&folder, &format!("(cd maps/part; commit); tilescroll diff --rev HEAD {town}")), [EDIT]);
    assert_eq!(told(&folder, &format!("cd maps/part; {SINCE_HEAD}")), SAME);
    assert_eq!(told(&folder, "commit; tilescroll diff --rev HEAD~1..HEAD maps"), edit);

    assert_eq!(told(&folder, &format!("git submodule -q deinit -f maps/part >/dev/null; {SINCE_HEAD}")), SAME);
    fails(&folder, "tilescroll diff --rev HEAD~1 maps", "not compared: the submodule");
}

#[test]
fn a_second_repository_has_its_own_revisions() {
    let (folder, other) = (game(), game());
    let other = other.path("").display().to_string();
    let script = format!("cp -r {other} maps/inner; {SINCE_HEAD} {other}");
    assert_eq!(told(&folder, &script), SAME);
    assert_eq!(
        told(&folder, &format!("rm maps/inner/maps/cave.tmx; {SINCE_HEAD}")),
        ["maps/inner/maps/cave.tmx: the map was removed"]
    );
}

#[test]
fn a_hook_of_a_linked_worktree_and_a_bare_repository_work() {
    let folder = game();
    folder.write(".git/hooks/pre-commit", "#!/bin/sh\ncd maps; tilescroll diff --rev HEAD . > ../../told; exit 0\n");
    let script = "chmod +x .git/hooks/*; git worktree add -q linked; cd linked; cp edited.new maps/town.tmx; commit";
    assert_eq!(shell(&folder, &format!("{script}; cat ../told")), format!("./town.tmx: {EDIT}\n"));
    let bare = Folder::new();
    shell(&bare, &format!("git clone -q --bare {} .", folder.path("").display()));
    assert_eq!(told(&bare, "GIT_DIR=. tilescroll diff --rev main..linked maps"), edited("maps/town.tmx"));
    fails(&bare, SINCE_HEAD, "give two revisions");
}

#[test]
fn ignored_maps_are_passed_over() {
    let folder = game();
    shell(&folder, "echo 'built*' > .gitignore; commit");
    shell(&folder, "cp -r maps built; mv built maps; mkdir maps/new; cp edited.new maps/new/built.tmx");
    let Output { status, out, err } = run(&folder, SINCE_HEAD);
    assert_eq!((status, &*out, &*err), (0, "", "tilescroll: maps: passed over 3 maps that git ignores\n"));
    fails(&folder, "tilescroll diff --rev HEAD maps/built/town.tmx", "git ignores");
}

#[test]
fn art_that_git_does_not_keep_is_named_once_and_is_never_the_same() {
    let elsewhere = Folder::new();
    let outside = elsewhere.path("").canonicalize().unwrap().join("land.png").display().to_string();
    let ignore = "echo '*.png' > .gitignore; git rm -q --cached maps/land.png";
    let move_out = format!("mv maps/land.png {outside}; ln -s {outside} maps/land.png");
    for (script, name) in [(ignore, "maps/land.png"), (&move_out, &outside)] {
        let folder = game();
        shell(&folder, &format!("{script}; commit"));
        let message = format!("tilescroll: not compared: {name}: git has no version of this file\n");
        let unknown = format!("{message}tilescroll: no change was found in what could be compared\n");
        let forms = ["maps", "maps --stat", "maps --view", "maps -o .git/out", "maps/town.tmx", "maps/town.tmx --json"];
        for form in forms {
            for range in ["HEAD", "HEAD..HEAD"] {
                let Output { status, err, .. } = run(&folder, &format!("tilescroll diff --rev {range} {form}"));
                assert_eq!((status, &err), (2, &unknown), "{range} {form}");
            }
        }
        let Output { status, out, err } = run(&folder, &format!("cp edited.new maps/town.tmx; {SINCE_HEAD}"));
        assert_eq!((status, out, err), (1, format!("maps/town.tmx: {EDIT}\n"), message));
    }
}

#[test]
fn art_that_was_only_just_ignored_is_still_compared() {
    let folder = game();
    shell(&folder, "echo '*.png' > .gitignore; git rm -q --cached maps/land.png");
    assert_eq!(told(&folder, SINCE_HEAD), SAME);
    assert_eq!(told(folder.image("maps/land.png", "BBGG BBGG"), SINCE_HEAD).len(), 1);
}

#[test]
fn a_folder_that_cannot_be_read_is_named_and_the_rest_is_still_used() {
    // The superuser can read any folder, so the program then runs as nobody, from a copy that nobody can reach.
    let is_root = rustix::process::geteuid().is_root();
    let user = if is_root { "setpriv --reuid 65534 --regid 65534 --clear-groups" } else { "" };
    let give = if is_root { "chown -R 65534 ." } else { ":" };
    let folder = game();
    shell(&folder, "mkdir maps/kept; cp maps/land.* maps/town.tmx maps/kept; commit; cp -r maps/kept maps/new");
    shell(&folder, &format!("cp {PROGRAM} .git/tilescroll; {give}"));
    let while_closed = |closed: &str, command: &str| {
        run(&folder, &format!("trap 'chmod 755 {closed}' EXIT; chmod 0 {closed}; {user} .git/tilescroll {command}"))
    };
    for closed in ["maps/kept", "maps/new", "maps"] {
        let diffs = ["diff --rev HEAD maps", "diff --rev HEAD maps --stat"].map(|command| (command, 2));
        for (command, expected) in [("info maps", 1), ("find Ground maps", 2)].into_iter().chain(diffs) {
            let Output { status, out, err } = while_closed(closed, command);
            assert_eq!(status, expected, "{closed}: {command}: {out}{err}");
            assert!(err.contains(&format!("could not read {closed}: Permission denied")), "{command}: {err}");
            assert!(!out.contains("removed"), "{closed}: {command}: {out}");
        }
    }
    let Output { status, err, .. } = while_closed("maps/new", "diff --rev HEAD maps --view");
    assert!(status == 2 && !err.contains("no map has changed"), "{status}: {err}");
    let Output { status, out, .. } = while_closed("maps/kept", "diff --rev HEAD maps");
    assert_eq!((status, &*out), (2, "maps/new/town.tmx: the map was added\n"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_read_from_git() {
    let folder = game();
    shell(&folder, "cp edited.new maps/town.tmx; commit; git sparse-checkout set --no-cone /maps/cave.tmx");
    assert!(!folder.path("maps/town.tmx").exists());
    assert_eq!(told(&folder, &format!("GIT_LITERAL_PATHSPECS=1 {SINCE_HEAD}")), SAME);
    assert_eq!(told(&folder, "tilescroll diff --rev HEAD~1 maps"), edited("maps/town.tmx"));
}

#[test]
fn line_ends_are_no_change() {
    let folder = game();
    let sign = "<properties><property name=\"a\">one\ntwo</property></properties><objectgroup name=\"Signs\">\
        <object id=\"1\" width=\"4\" height=\"4\"><text>one\ntwo</text></object></objectgroup></map>";
    let maps = [("maps/town.tmx", map("1,1,1,1,1,1").replace("</map>", sign)), ("maps/a.txt", "###\n#.#\n".to_owned())];
    maps.iter().for_each(|(name, text)| _ = folder.write(name, text));
    shell(&folder, "commit");
    assert_eq!(told(&folder, &format!("git config core.autocrlf true; {SINCE_HEAD} maps/a.txt")), SAME);
    maps.iter().for_each(|(name, text)| _ = folder.write(name, text.replace('\n', "\r\n")));
    assert_eq!(told(&folder, &format!("git config core.autocrlf false; {SINCE_HEAD} maps/a.txt")), SAME);
}

#[test]
fn filters_are_applied_and_one_that_fails_is_trouble() {
    let folder = game();
    folder.write(".gitattributes", "*.png filter=packed\n*.tmx filter=packed\n");
    shell(&folder, "git config filter.packed.clean 'gzip -n'; git config filter.packed.smudge gunzip");
    shell(&folder, "git config filter.packed.required true; git add --renormalize .; commit");
    assert_eq!(told(&folder, &format!("cp edited.new maps/town.tmx; {SINCE_HEAD}")), edited("maps/town.tmx"));
    fails(&folder, &format!("git config filter.packed.smudge false; {SINCE_HEAD}"), "filter packed failed");
}

#[test]
fn git_starts_as_often_for_many_maps_as_for_two() {
    let folder = game();
    let starts = || {
        shell(&folder, &format!("touch maps/*; : > .git/trace; GIT_TRACE=$PWD/.git/trace {SINCE_HEAD}"));
        shell(&folder, "grep -c built-in .git/trace")
    };
    let few = starts();
    shell(&folder, "for n in 1 2 3 4 5 6 7 8; do echo \"<!-- $n -->\" | cat edited.new - > maps/$n.tmx; done; commit");
    assert_eq!(starts(), few);
}

#[test]
fn two_revisions_are_compared_without_the_disk() {
    let folder = game();
    shell(&folder, "git switch -qc topic; cp edited.new maps/town.tmx; commit");
    shell(&folder, "git switch -q main; rm maps/cave.tmx; commit; rm -r maps");
    let diff = |arguments: &str| told(&folder, &format!("tilescroll diff --rev {arguments}"));
    assert_eq!(diff("main...topic maps"), edited("maps/town.tmx"));
    assert_eq!(diff("..topic maps/town.tmx"), [EDIT]);
    assert_eq!(diff("main..topic --stat maps/"), ["maps/cave.tmx: the map was added", "maps/town.tmx: 1 tile"]);
    fails(&folder, "tilescroll diff --rev main...nope maps", "no revision called nope");
}

#[test]
fn a_renamed_map_is_told_with_its_changes_and_an_unlike_one_is_not_renamed() {
    let folder = game();
    folder.write("maps/well.tmx", map("0,1,2,1,2,0"));
    shell(&folder, "rm maps/town.tmx maps/cave.tmx; cp edited.new \"maps/$(printf 'a\\033')city.tmx\"");
    assert_eq!(
        told(&folder, SINCE_HEAD),
        [
            r"maps/a\u{1b}city.tmx: renamed from maps/town.tmx",
            &edited(r"maps/a\u{1b}city.tmx")[0],
            "maps/well.tmx: the map was added",
            "maps/cave.tmx: the map was removed",
        ]
    );
}

#[test]
fn an_edited_sheet_is_told_once_and_first_with_the_tiles_of_all_the_maps() {
    let folder = game();
    folder.image("maps/land.png", "BBWW BBWW").write("maps/cave.tmx", map("0,2,2,2,2,2"));
    assert_eq!(
        told(&folder, &format!("{SINCE_HEAD} --stat")),
        ["tileset land: the picture changed for 2 tiles: 0, 1 (in 2 maps)", "maps/cave.tmx: 1 tile"]
    );
}

#[test]
fn two_sheets_of_one_name_are_told_apart_and_embedded_copies_of_one_are_not() {
    let folder = game();
    shell(&folder, "cp -r maps more; rm more/cave.tmx");
    let embedded = LAND.replace("<tileset", r#"<tileset firstgid="1""#);
    folder
        .write("maps/cave.tmx", map("1,1,1,1,1,1").replace(r#"<tileset firstgid="1" source="land.tsx"/>"#, &embedded));
    shell(folder.image("more/land.png", "WWBB WWBB").write("more/town.tmx", map("2,2,2,2,2,2")), "commit");
    folder.image("maps/land.png", "BBGG BBGG").image("more/land.png", "WWRR WWRR");
    assert_eq!(
        told(&folder, &format!("{SINCE_HEAD} more")),
        [
            "tileset land: the picture changed for 1 tile: 0 (in maps/cave.tmx and 1 other map)",
            "tileset land: the picture changed for 1 tile: 1 (in more/town.tmx)",
        ]
    );
}

#[test]
fn json_names_the_file_of_each_entry_in_a_folder_or_in_several_maps() {
    let folder = game();
    let sign = r#"<objectgroup name="Signs"><object id="1" name="Sign" x="2" y="0"/></objectgroup></map>"#;
    folder.write("maps/cave.tmx", map("2,2,2,2,2,1").replace("</map>", sign));
    shell(&folder, "cp edited.new maps/city.tmx; rm maps/town.tmx");
    let expected = json!({
        "tiles": [
            {"file": "maps/cave.tmx", "level": null, "layer": "Ground", "x": 2, "y": 1, "old": 1, "new": 0},
            {"file": "maps/city.tmx", "level": null, "layer": "Ground", "x": 0, "y": 0, "old": 0, "new": 1},
        ],
        "objects": [{
            "file": "maps/cave.tmx", "change": "added", "id": 1, "name": "Sign", "class": "", "level": null,
            "layer": "Signs", "x": 1, "y": 0, "edits": [],
        }],
        "other": [
            {"file": "maps/cave.tmx", "level": null, "layer": "Signs", "what": "the layer was added"},
            {"file": "maps/city.tmx", "level": null, "layer": null, "what": "renamed from maps/town.tmx"},
        ],
    });
    let answer = |arguments: &str| {
        let Output { status, out, err } = run(&folder, &format!("tilescroll diff --json --rev {arguments}"));
        assert_eq!(err, "");
        (status, serde_json::from_str::<serde_json::Value>(&out).unwrap())
    };
    for maps in ["HEAD maps", "HEAD maps/town.tmx maps/city.tmx maps/cave.tmx"] {
        assert_eq!(answer(maps), (1, expected.clone()));
    }
    assert_eq!(answer("HEAD maps/city.tmx").1["tiles"], json!([expected["tiles"][1]]));
    assert_eq!(answer("HEAD..HEAD maps"), (0, json!({"tiles": [], "objects": [], "other": []})));
}

#[test]
fn a_folder_gets_a_picture_of_each_changed_map() {
    let folder = game();
    shell(&folder, "cp -r maps more; commit; cp edited.new maps/town.tmx; cp edited.new more/town.tmx");
    assert_eq!(told(&folder, &format!("{SINCE_HEAD} more -o out")).len(), 2);
    assert_eq!(shell(&folder, "find out -type f | sort"), "out/maps/town.tmx.png\nout/more/town.tmx.png\n");
    assert_eq!(run(&folder, "tilescroll diff --rev HEAD maps/town.tmx -o one.png").status, 1);
    let [bare, labelled] =
        ["one.png", "out/maps/town.tmx.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgba8());
    // The map is 6x4 pixels, and each caption is 13 letters of 8x8 with 2 pixels around them.
    assert_eq!(labelled.dimensions(), (108 + 8 + 108, 12 + 4));
    let part = |picture: &image::RgbaImage, [x, y, width, height]: [u32; 4]| {
        image::imageops::crop_imm(picture, x, y, width, height).to_image()
    };
    for (bare_left, left) in [(0, 0), (6 + 8, 108 + 8)] {
        assert_eq!(part(&labelled, [left, 12, 6, 4]), part(&bare, [bare_left, 0, 6, 4]));
        let last_letter = part(&labelled, [left + 2 + 12 * 8, 2, 8, 8]);
        assert!(last_letter.pixels().any(|pixel| pixel.0 == [255; 4]));
    }
    fails(&folder, "tilescroll diff --rev HEAD maps/town.tmx -o maps/land.png", "would be lost");
}

#[test]
fn a_change_to_an_external_level_is_seen_between_two_revisions() {
    let folder = game();
    folder.image("maps/sheet.png", "RR RR");
    let mut whole = with_layers(json!([int_grid()]));
    let mut level = whole["levels"][0].clone();
    whole["levels"][0]["layerInstances"] = json!(null);
    whole["levels"][0]["externalRelPath"] = json!("a.ldtkl");
    shell(folder.write("maps/all.ldtk", project(whole)).write("maps/a.ldtkl", level.to_string()), "commit");
    level["layerInstances"][0]["intGridCsv"] = json!([1, 0]);
    folder.write("maps/a.ldtkl", level.to_string());
    assert_eq!(told(&folder, "commit; tilescroll diff --rev HEAD~1..HEAD maps --stat"), ["maps/all.ldtk: 1 tile"]);
}

#[test]
fn the_manuals_configuration_makes_git_diff_and_git_log_show_tiles_and_drop_nothing() {
    let mut blocks = include_str!("../../docs/diff.md").split("```").filter_map(|part| part.strip_prefix("sh\n"));
    let folder = game();
    let json = |gid: u32| {
        let layer = json!({"type": "tilelayer", "name": "Deep", "width": 1, "height": 1, "data": [gid]});
        let layers = json!([{"type": "group", "name": "All", "layers": [layer]}]);
        json!({"width": 1, "height": 1, "tilewidth": 2, "tileheight": 2, "layers": layers}).to_string()
    };
    shell(folder.write("maps/b.tmj", json(1)), blocks.find(|block| block.contains("textconv")).unwrap());
    shell(&folder, "commit; cp edited.new maps/town.tmx");
    folder.write("maps/b.tmj", json(1 << 31 | 1)).write("maps/cave.tmx", "<map \x1b[2J");
    folder.write("maps/land.tsx", LAND.replace("\"land\"", "\"soil\"")).image("maps/land.png", "BBGG BBGG");
    for script in ["git diff", "commit; git log -p -1"] {
        let patch = shell(&folder, script);
        let parts = ["\n-Ground 0,0: 0\n+Ground 0,0: 1\n", "Deep 0,0: 0 flipped ACROSS\n", "soil", "land.png differ"];
        parts.iter().for_each(|part| assert!(patch.contains(part), "{part:?} is not in {patch}"));
        assert!(
            patch.contains(r"+<map \u{1b}[2J") && !patch.contains("1,1,1") && !patch.contains("\"data\""),
            "{patch}"
        );
    }
}

#[test]
fn a_map_that_is_named_alone_is_followed_to_its_old_name() {
    let folder = game();
    shell(folder.write("maps/well.tmx", map("0,1,2,1,2,0")), "rm maps/town.tmx; cp edited.new maps/city.tmx");
    assert_eq!(told(&folder, "tilescroll diff --rev HEAD maps/city.tmx"), ["renamed from maps/town.tmx", EDIT]);
    assert_eq!(told(&folder, "tilescroll diff --rev HEAD maps/well.tmx"), ["the map was added"]);
}

#[test]
fn an_image_in_a_format_that_is_not_read_is_compared_by_its_bytes() {
    let folder = game();
    let sketch = r#"<imagelayer name="sketch"><image source="sketch.svg"/></imagelayer></map>"#;
    folder.write("maps/town.tmx", map("1,1,1,1,1,1").replace("</map>", sketch));
    let svg = "<svg xmlns='http://www.w3.org/2000/svg'>\n<rect fill='red'/></svg>\n";
    shell(folder.write("maps/sketch.svg", svg), "commit");
    assert_eq!(told(folder.write("maps/sketch.svg", svg.replace('\n', "\r\n")), SINCE_HEAD), SAME);
    let expected = ["maps/town.tmx: sketch.svg differs, and is in a format that is not drawn"];
    assert_eq!(told(folder.write("maps/sketch.svg", svg.replace("red", "blue")), SINCE_HEAD), expected);
}
