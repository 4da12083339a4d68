//! The full-screen search on a pseudo-terminal, which it must give back as it was.

use crate::{Scratch, turn};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;

fn open() -> (File, File) {
    let outer =
        pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::grantpt(&outer).and_then(|()| pty::unlockpt(&outer)).unwrap();
    let name = pty::ptsname(&outer, Vec::new()).unwrap();
    let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let inner = rustix::fs::open(name, flags, rustix::fs::Mode::empty()).unwrap();
    let size = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    termios::tcsetwinsize(&inner, size).unwrap();
    (outer.into(), inner.into())
}

fn read_until(terminal: &mut File, wanted: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(wanted.as_bytes()) {
        let mut byte = [0];
        let read = terminal.read_exact(&mut byte);
        assert!(read.is_ok(), "no {wanted:?} in {:?}", String::from_utf8_lossy(&seen));
        seen.extend(byte);
    }
    String::from_utf8(seen).unwrap()
}

#[test]
fn the_terminal_is_given_back_however_it_ends() {
    let scratch = Scratch::new();
    scratch.write(".claude/projects/p/s1.jsonl", &turn("s1", "Fire it.", "Glazed."));
    scratch.write("notes.txt", &"Buy clay. ".repeat(20));
    let signals = [Signal::TERM, Signal::HUP, Signal::INT].map(|it| ("", Some(it), None));
    let keys = ["\u{1b}", "\u{3}"].map(|key| (key, None, Some(0)));
    for (key, signal, status) in [&signals[..], &keys, &[("", None, Some(1))]].concat() {
        let (mut outer, inner) = open();
        let index = if status == Some(1) { "notes.txt" } else { "index.db" };
        let mut command = scratch.command(&["search", "--index", index]);
        command.env("TERM", "xterm").env("NO_COLOR", "1");
        command.stdin(inner.try_clone().unwrap()).stdout(inner.try_clone().unwrap()).stderr(inner);
        let mut child = command.spawn().unwrap();
        drop(command);
        let modes = |outer: &File| termios::tcgetattr(outer).unwrap().local_modes;

        read_until(&mut outer, "\u{1b}[?1049h");
        if status != Some(1) {
            let screen = read_until(&mut outer, "Glazed.");
            assert!(!modes(&outer).contains(LocalModes::ECHO) && !screen.contains("[38;"));
        }
        outer.write_all(key.as_bytes()).unwrap();
        signal.iter().for_each(|it| kill_process(Pid::from_child(&child), *it).unwrap());
        read_until(&mut outer, "\u{1b}[?2004l\u{1b}[?1049l\u{1b}[?25h");
        let end = child.wait().unwrap();
        assert_eq!((end.code(), end.signal()), (status, signal.map(Signal::as_raw)));
        assert!(modes(&outer).contains(LocalModes::ECHO | LocalModes::ICANON));
    }
}
