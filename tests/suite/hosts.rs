//! The real program inside other programs that are terminals themselves. Each test needs those installed.

use std::process::Stdio;

use pty_process::blocking::Command;

use crate::support::emulator::Kind;
use crate::support::pty::{DOWN, LEFT, RIGHT, Screen, UP};
use crate::support::{BRICKS, Folder, ISLAND, PROGRAM};

fn host(program: &str, folder: &Folder, term: &str) -> Command {
    let command = Command::new(program).env_clear().env("TERM", term).env("LANG", "C.UTF-8");
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", folder.path(""))
}

fn viewer_line(look: &[&str], (x, y): (i64, i64)) -> String {
    format!("'{PROGRAM}' '{}' --at {x},{y} --no-status --speed 0", look.join("' '"))
}

/// Steps that mix the two axes, since each leaves the scroll region in a state that the other must cope with.
fn walk(screen: &mut Screen, look: &[&str], (mut x, mut y): (i64, i64), size: (u16, u16)) -> (i64, i64) {
    screen.matches_at(look, (x, y), size);
    let (down, right, up, left) = ((DOWN, 0, 1), (RIGHT, 1, 0), (UP, 0, -1), (LEFT, -1, 0));
    for (key, columns, rows) in [down, right, down, right, down, right, up, left, up, left, up] {
        (x, y) = (x + columns, y + rows);
        screen.send(key).matches_at(look, (x, y), size);
    }
    (x, y)
}

#[test]
#[ignore = "needs vim and nvim"]
fn a_scrolled_screen_equals_a_fresh_one_in_libvterm() {
    let (folder, look) = (Folder::new(), [BRICKS, "--colors", "256"]);
    folder.write("run", format!("exec {}", viewer_line(&look, (0, 0))));
    for (editor, start) in [("vim", "terminal ++curwin sh run"), ("nvim", "exe 'terminal sh run' | startinsert")] {
        let settings = "set encoding=utf-8 laststatus=0 notermguicolors";
        let command = host(editor, &folder, "xterm-256color").current_dir(folder.path(""));
        let command = command.args(["-u", "NONE", "-i", "NONE", "-n", "-N", "--cmd", settings, "-c", start]);
        // The editor keeps the last row for itself.
        walk(&mut Screen::spawn(Kind::Basic, (80, 25), command), &look, (0, 0), (80, 24));
    }
}

/// A server of the test's own.
struct Tmux(Folder);

impl Tmux {
    fn run(&self, arguments: &[&str]) -> bool {
        let mut command = std::process::Command::new("tmux");
        command.arg("-S").arg(self.0.path("socket")).args(arguments).stderr(Stdio::null()).status().unwrap().success()
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

/// Moves right and back until both steps reach the outer terminal in fewer than `most` bytes.
fn becomes_cheap(screen: &mut Screen, look: &[&str], at: (i64, i64), size: (u16, u16), columns: i64, most: usize) {
    let keys = if columns == 1 { ["l", "h"] } else { ["L", "H"] };
    screen.wait(|screen| {
        let before = screen.output.len();
        screen.send(keys[0]).matches_at(look, (at.0 + columns, at.1), size);
        screen.send(keys[1]).matches_at(look, at, size);
        let bytes = screen.output.len() - before;
        (bytes >= most).then(|| format!("two steps cost {bytes} bytes"))
    });
}

#[test]
#[ignore = "needs tmux"]
fn in_tmux_cells_stay_right_and_steps_cheap_as_the_pane_is_split_and_zoomed() {
    // Detailed tiles make any repaint large. All but one column are alike, so a tile's step changes little.
    let tmux = Tmux(Folder::new());
    tmux.0.write("settings", "set -g status off\nset -as terminal-features ',*:RGB'\n");
    let rows = ["RGBYWMRBKKYYKKYY", "GBYWMRBGWKKWWKKW", "YWMRBGYWMMKKMMKK"].repeat(3);
    tmux.0.image("sheet.png", &rows[..8].join(" "));
    tmux.0.write("map.txt", ("0 ".repeat(6) + "1 " + &"0 ".repeat(33) + "\n").repeat(20));
    let path = |name: &str| tmux.0.path(name).to_str().unwrap().to_owned();
    let (map, sheet) = (path("map.txt"), path("sheet.png"));
    let look = [&map, "--tileset", &sheet, "--tile-size", "8", "--colors", "true"];

    // This outer terminal lacks `bce`, as kitty does.
    let command = host("tmux", &tmux.0, "screen-256color").args(["-u", "-S", &path("socket"), "-f", &path("settings")]);
    let mut screen = Screen::spawn(Kind::Basic, (121, 24), command.args(["new", &viewer_line(&look, (20, 10))]));
    let (full, half) = ((121, 24), (60, 24));
    let at = walk(&mut screen, &look, (20, 10), full);
    becomes_cheap(&mut screen, &look, at, full, 1, 5000);

    assert!(tmux.run(&["split-window", "-h", "-d", "cat"]));
    let at = walk(&mut screen, &look, at, half);
    becomes_cheap(&mut screen, &look, at, half, 8, 30_000);

    assert!(tmux.run(&["resize-pane", "-Z"]));
    let at = walk(&mut screen, &look, at, full);
    becomes_cheap(&mut screen, &look, at, full, 1, 5000);
}

#[test]
#[ignore = "needs screen"]
fn gnu_screen_shows_the_right_cells_and_keeps_none_after_quitting() {
    let (folder, look) = (Folder::new(), [ISLAND, "--colors", "256"]);
    folder.write("settings", "startup_message off\nautodetach off\n");
    let command = host("screen", &folder, "xterm-256color").env("SCREENDIR", folder.path("sockets"));
    let line = viewer_line(&look, (490, 340)) + "; echo the prompt; read line";
    let command = command.arg("-U").arg("-c").arg(folder.path("settings")).args(["sh", "-c", &line]);
    let mut screen = Screen::spawn(Kind::Basic, (80, 24), command);
    walk(&mut screen, &look, (490, 340), (80, 24));
    screen.send("q").shows("the prompt");
    assert_eq!(screen.emulator.text().trim(), "the prompt");
    screen.send("\r").exit();
}
