//! Through the real `ssh -t`, to an OpenSSH server of the test's own on loopback.
//! It runs if `TILESCROLL_SSHD` names the server's program.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use crate::support::emulator::Kind;
use crate::support::pty::{DOWN, RIGHT, Screen};
use crate::support::{Folder, ISLAND, PROGRAM};

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs TILESCROLL_SSHD"]
fn scrolling_through_openssh() {
    let sshd = std::env::var("TILESCROLL_SSHD").expect("TILESCROLL_SSHD names the sshd program");
    let folder = Folder::new();
    let path = |name: &str| folder.path(name).to_str().unwrap().to_owned();
    for key in ["host", "user"] {
        assert!(
            Command::new("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", &path(key)])
                .status()
                .unwrap()
                .success()
        );
    }
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let settings = "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nLogLevel INFO";
    folder.write(
        "config",
        format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {}\nAuthorizedKeysFile {}\n{settings}\n",
            path("host"),
            path("user.pub")
        ),
    );
    folder.write("known", format!("[127.0.0.1]:{port} {}", std::fs::read_to_string(path("host.pub")).unwrap()));
    let mut server =
        Server(Command::new(sshd).args(["-D", "-e", "-f", &path("config")]).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let is_listening = log.by_ref().inspect(|line| eprintln!("{line}")).any(|line| line.contains("Server listening"));
    assert!(is_listening, "the server did not start");

    // With no flag for colours, the terminal's answers decide: this one's say 256.
    let look = [ISLAND, "--colors", "256"];
    for kind in [Kind::Basic, Kind::Vt420] {
        let client = pty_process::blocking::Command::new("ssh")
            .args([
                "-t",
                "-F",
                "none",
                "-p",
                &port.to_string(),
                "-i",
                &path("user"),
                "-o",
                "BatchMode=yes",
                "-o",
                "IdentitiesOnly=yes",
            ])
            .args(["-o", &format!("UserKnownHostsFile={}", path("known")), "127.0.0.1"])
            .arg(format!("env -u NO_COLOR -u COLORTERM '{PROGRAM}' '{ISLAND}' --at 480,330 --no-status"))
            .env("TERM", "xterm-256color");
        let mut screen = Screen::spawn(kind, (100, 30), client);
        screen.matches(&look, (480, 330)).send(&(RIGHT.repeat(9) + DOWN)).matches(&look, (489, 331));
        screen.resize(70, 20);
        // No shell could bring it back, so Ctrl-Z must do nothing.
        screen.send("\x1aK").matches(&look, (489, 327));
        assert!(screen.send("q").exit().success());
        assert_eq!(screen.leftover(), None);
    }
}
