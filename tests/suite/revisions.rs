//! These tests run `diff` on scratch git repositories. Tiles are 2x2.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, Output, PROGRAM, csv_layer, tmx};

const LAND: &str = r#"<tileset name="land" tilewidth="2" tileheight="2"><image source="land.png"/></tileset>"#;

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
fn shell(folder: &Folder, script: &str) -> String {
    let Output { status, out, err } = run(folder, script);
    assert_eq!(status, 0, "{script}: {err}");
    out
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
}
