//! Runs a test in a process of its own, so that an abort or a hang fails only that test.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MARK: &str = "AGENTSCROLL_CHILD";
const NOBODY: u32 = 65534;

/// Only a hang comes near it.
const PATIENCE: Duration = Duration::from_secs(900);

/// With 1 GB of address space, and 256 KB of stack for every thread.
pub fn capped(test: impl FnOnce() + Send) {
    if is_child() {
        return std::thread::scope(|scope| scope.spawn(test).join().unwrap());
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 976562 && exec "$@""#, "sh"]);
    run(shell.arg(std::env::current_exe().unwrap()).env("RUST_MIN_STACK", "262144"));
}

/// As a user whom permissions bind. That user may not see the fixtures, so `prepare` fills a folder
/// for the test.
pub fn unprivileged(prepare: impl FnOnce(&Path), test: impl FnOnce(&Path)) {
    if is_child() {
        return test(&std::env::current_dir().unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    prepare(folder.path());
    // This link also leads through folders that are closed to the user.
    let mut child = Command::new("/proc/self/exe");
    if folder.path().metadata().unwrap().uid() == 0 {
        let owner = format!("{NOBODY}:{NOBODY}");
        assert!(
            Command::new("chown")
                .args(["-R", &owner])
                .arg(folder.path())
                .status()
                .unwrap()
                .success()
        );
        child.uid(NOBODY).gid(NOBODY);
    }
    run(child.current_dir(folder.path()));
}

fn is_child() -> bool {
    std::env::var_os(MARK).is_some()
}

fn run(command: &mut Command) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let name = std::thread::current().name().unwrap().to_owned();
    command.args([&name, "--exact", "--nocapture"]).env(MARK, "1").env("RUST_BACKTRACE", "0");
    let output = || Stdio::from(log.as_file().try_clone().unwrap());
    let mut child = command.stdout(output()).stderr(output()).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().ok();
    let (status, log) = (child.wait().unwrap(), std::fs::read_to_string(log.path()).unwrap());
    assert!(status.success() && log.contains(" 1 passed"), "{status}\n{log}");
}
