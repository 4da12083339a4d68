//! Going on after a failure, so that one run finds several.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

/// The place and the message of the first panic of this input, on any thread.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

/// The size of the smallest input for each kind of failure.
static SMALLEST: LazyLock<Mutex<HashMap<u64, usize>>> = LazyLock::new(Mutex::default);

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("FUZZ_FINDINGS")?);
    std::fs::create_dir_all(&folder).unwrap();
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let message = info.payload_as_str().unwrap_or_default().to_owned();
        PANIC.lock().unwrap().get_or_insert((place, message));
    }));
    Some(folder)
});

/// Runs `check`. If `FUZZ_FINDINGS` names a folder, a failure does not end the run: the smallest
/// input of each kind is kept there, beside its message.
pub fn run(input: &[u8], check: impl FnOnce(&[u8])) -> libfuzzer_sys::Corpus {
    let Some(folder) = &*FOLDER else {
        check(input);
        return libfuzzer_sys::Corpus::Keep;
    };
    drop(panic::catch_unwind(AssertUnwindSafe(|| check(input))));
    let Some((place, message)) = PANIC.lock().unwrap().take() else {
        return libfuzzer_sys::Corpus::Keep;
    };
    // What follows these, and any number, comes from the input.
    let rule = message.split(['\n', ';', '\'', '"']).next().unwrap_or_default();
    let rule = rule.replace(|c: char| c.is_ascii_digit(), "");
    let kind = BuildHasherDefault::<DefaultHasher>::new().hash_one((&place, rule));
    let mut smallest = SMALLEST.lock().unwrap();
    if smallest.get(&kind).is_none_or(|size| input.len() < *size) {
        smallest.insert(kind, input.len());
        let path = folder.join(format!("{kind:016x}"));
        std::fs::write(path.with_extension("txt"), format!("{place}: {message}\n")).unwrap();
        std::fs::write(path, input).unwrap();
    }
    libfuzzer_sys::Corpus::Reject
}
