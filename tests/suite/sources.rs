//! Maps from pipes, and maps whose files change while they are shown.

use std::fs;
use std::os::unix::fs::symlink;

use pty_process::blocking::Command;

use crate::support::emulator::Kind;
use crate::support::pty::Screen;
use crate::support::{Folder, PROGRAM, csv_layer, tmx};
use crate::{images, ldtk};

/// A shell line on a terminal, in the folder. `$0` is the program.
fn shell(folder: &Folder, line: &str) -> Screen {
    Screen::spawn(Kind::Basic, (80, 24), Command::new("bash").args(["-c", line, PROGRAM]).current_dir(folder.path("")))
}

#[test]
fn the_viewer_takes_a_map_from_a_pipe_and_its_keys_from_the_terminal() {
    for line in
        ["echo 4321 2 | $0", "echo 4321 2 | $0 -", "$0 <(echo 4321 2)", "$0 <a.txt", "echo 4321 2 | $0 /dev/stdin"]
    {
        let folder = Folder::new();
        let mut screen = shell(folder.write("a.txt", "4321 2"), line);
        assert!(screen.shows(" 4321 ").send("q").exit().success(), "{line}");
        assert_eq!(screen.leftover(), None);
    }
    shell(&Folder::new(), "$0 </dev/null").shows("island.pcx");
}

#[test]
fn every_format_is_known_in_a_pipe_by_its_content() {
    let folder = Folder::new();
    folder.write("a.tmx", tmx(r#"width="1" height="1" tilewidth="8" tileheight="8""#, &csv_layer("", "1")));
    folder.write("a.ldtk", ldtk::project(ldtk::with_layers(serde_json::json!([ldtk::int_grid()]))));
    folder.write("a.xp", images::rexpaint(&[[(65, false); 6]])).image("a.png", "RG");
    for (name, format) in [("a.tmx", "tiled"), ("a.ldtk", "ldtk"), ("a.xp", "rexpaint"), ("a.png", "true-colour")] {
        shell(&folder, &format!("cat {name} | $0 info -")).shows(&format!("standard input: {format}"));
    }
    shell(&folder, "true | $0 info -").shows("standard input: it is empty");
}

#[test]
#[ignore = "reads a gigabyte"]
fn a_pipe_that_never_ends_is_refused_at_the_limit() {
    shell(&Folder::new(), "yes | $0 dump -").shows("over the limit");
}

#[test]
fn the_map_follows_its_path_whatever_is_done_to_the_folders() {
    type Change = fn(&Folder);
    let swap_folders: Change = |folder| {
        fs::rename(folder.path("maps"), folder.path("old")).unwrap();
        fs::rename(folder.path("new"), folder.path("maps")).unwrap();
    };
    let relink: Change = |folder| {
        symlink("new", folder.path("link")).unwrap();
        fs::rename(folder.path("link"), folder.path("current")).unwrap();
    };
    let remake: Change = |folder| {
        fs::remove_dir_all(folder.path("maps")).unwrap();
        folder.write("maps/a.txt", "2222 0");
    };
    // As long as the old content, and with the old time, as `cp -p` and `rsync` leave it.
    let overwrite: Change = |folder| {
        let modified = folder.path("maps/a.txt").metadata().unwrap().modified().unwrap();
        folder.write("maps/a.txt", "2222 0");
        fs::File::open(folder.path("maps/a.txt")).unwrap().set_modified(modified).unwrap();
    };
    for (line, change) in [
        ("exec $0 maps/a.txt", swap_folders),
        ("cd maps; exec $0 a.txt", swap_folders),
        ("exec $0 current/a.txt", relink),
        ("cd current; exec $0 a.txt", relink),
        ("cd maps; exec $0 a.txt", remake),
        ("exec $0 maps/a.txt", overwrite),
    ] {
        let folder = Folder::new();
        folder.write("maps/a.txt", "1111 0").write("new/a.txt", "2222 0");
        symlink("maps", folder.path("current")).unwrap();
        let mut screen = shell(&folder, line);
        screen.shows(" 1111 ");
        change(&folder);
        screen.shows(" 2222 ");
    }
}

#[test]
fn the_island_takes_and_follows_a_tileset_that_is_named_like_its_own() {
    let tileset =
        |word: &str| String::from_iter((0..256).map(|number| format!("[tiles.{number}]\nglyphs = {:?}\n", [word; 4])));
    let folder = Folder::new();
    let mut screen = shell(folder.write("island.toml", tileset("my first")), "exec $0 --tileset island.toml");
    screen.shows("my first");
    folder.write("island.toml", tileset("the next"));
    screen.shows("the next");
}

#[test]
fn a_tileset_that_appears_beside_the_map_is_taken_up() {
    let folder = Folder::new();
    let mut screen = shell(folder.write("a.txt", "7 7"), "exec $0 a.txt");
    screen.shows(" 7 ");
    folder.write("A.TOML", format!("[tiles.7]\nglyphs = {:?}", ["my tiles"; 4]));
    screen.shows("my tiles");
}
