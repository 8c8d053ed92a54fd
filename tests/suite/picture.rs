//! `render -o`: what is left in the folder, however the program ends.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::fd::AsFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use pty_process::blocking::Pty;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, ISLAND, PROGRAM};

/// Four thousand million pixels, which no test waits for.
const ENDLESS: &str = "--zoom 500";
const SMALL: &str = "--zoom 2";

/// `render -o out.png`, started by a shell that has run `setup`.
fn render(folder: &Folder, setup: &str, flags: &str) -> Command {
    let script = format!("ulimit -c 0\n{setup}\nexec \"$0\" render \"$1\" {flags} -o out.png");
    let mut command = Command::new("sh");
    command.args(["-c", &script, PROGRAM, ISLAND]).current_dir(folder.path(""));
    command
}

/// A render that is under way, and the terminal on which it reports its progress.
struct Rendering {
    child: Child,
    reports: BufReader<Pty>,
}

impl Rendering {
    fn start(folder: &Folder, setup: &str) -> Self {
        let (pty, terminal) = pty_process::blocking::open().unwrap();
        let stderr = terminal.as_fd().try_clone_to_owned().unwrap();
        let child = render(folder, setup, ENDLESS).stderr(stderr).spawn().unwrap();
        drop(terminal);
        let mut rendering = Self { child, reports: BufReader::new(pty) };
        assert!(rendering.reports_progress(), "the render did not start");
        rendering
    }

    /// Waits for the next percentage. False if the program has ended.
    fn reports_progress(&mut self) -> bool {
        let mut text = Vec::new();
        self.reports.read_until(b'%', &mut text).is_ok() && text.ends_with(b"%")
    }

    /// Sends a signal, and tells if the work goes on after it. The program is ended in either case.
    fn outlives(mut self, signal: Signal) -> bool {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        let goes_on = (0..5).all(|_| self.reports_progress());
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        goes_on
    }
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn with_old_picture(mode: u32) -> Folder {
    let folder = Folder::new();
    fs::set_permissions(folder.write("out.png", "old").path("out.png"), Permissions::from_mode(mode)).unwrap();
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(names(folder), ["out.png"]);
    assert_eq!(fs::read(folder.path("out.png")).unwrap(), b"old");
}

#[test]
fn no_signal_leaves_a_draft_or_harms_the_old_picture() {
    for signal in [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::KILL] {
        let folder = with_old_picture(0o644);
        let goes_on = Rendering::start(&folder, "").outlives(signal);
        // Under `nohup`, or in the background of a script, the tests hand these down ignored.
        assert!(!goes_on || [Signal::HUP, Signal::INT, Signal::QUIT].contains(&signal), "{signal:?}");
        assert_untouched(&folder);
    }
}

#[test]
fn signals_that_were_ignored_stay_ignored() {
    for (name, signal) in [("HUP", Signal::HUP), ("INT", Signal::INT), ("TERM", Signal::TERM)] {
        assert!(Rendering::start(&Folder::new(), &format!("trap '' {name}")).outlives(signal), "{name}");
    }
}

#[test]
fn running_out_of_room_leaves_no_draft_and_keeps_the_old_picture() {
    let folder = with_old_picture(0o644);
    let killed = render(&folder, "ulimit -f 1", SMALL).output().unwrap();
    assert_eq!(killed.status.signal(), Some(Signal::XFSZ.as_raw()));
    assert_untouched(&folder);

    // With the signal ignored, the write fails as it does on a full disk.
    let failed = render(&folder, "ulimit -f 1; trap '' XFSZ", SMALL).output().unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&failed.stderr).contains("out.png"));
    assert_untouched(&folder);
}

#[test]
fn a_read_only_file_is_refused_before_anything_is_written() {
    let folder = with_old_picture(0o444);
    let output = render(&folder, "ulimit -f 0", SMALL).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("out.png: the file is read-only"));
    assert_untouched(&folder);
}

#[test]
fn a_replaced_picture_keeps_its_permissions_and_a_new_one_follows_the_umask() {
    for (folder, mode) in [(with_old_picture(0o606), 0o606), (Folder::new(), 0o640)] {
        assert!(render(&folder, "umask 027", SMALL).status().unwrap().success());
        assert_eq!(names(&folder), ["out.png"]);
        assert_eq!(image::open(folder.path("out.png")).unwrap().width(), 256);
        assert_eq!(folder.path("out.png").metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn symbolic_links_are_written_through_even_if_they_dangle() {
    let folder = Folder::new();
    folder.write("a.txt", "1").write("links/other", "");
    symlink("links/next.png", folder.path("out.png")).unwrap();
    symlink("../real.png", folder.path("links/next.png")).unwrap();
    for zoom in [4, 6] {
        folder.ok(&format!("render a.txt --zoom {zoom} -o out.png"));
        assert_eq!(image::open(folder.path("real.png")).unwrap().width(), zoom);
        assert!(folder.path("out.png").is_symlink() && folder.path("links/next.png").is_symlink());
    }
}

#[test]
fn a_place_that_cannot_hold_a_file_is_refused() {
    let folder = Folder::new();
    folder.write("a.txt", "1").write("folder.png/other", "");
    symlink("loop.png", folder.path("loop.png")).unwrap();
    folder.refuses("render a.txt -o loop.png", &["loop.png", "symbolic links"]);
    folder.refuses("render a.txt -o folder.png", &["folder.png", "directory"]);
    folder.refuses("render a.txt -o nowhere/out.png", &["cannot make a file in", "nowhere"]);
}
