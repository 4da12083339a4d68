//! Runs a property on every file and database cell of the fixtures, both in its store and alone.
//!
//! | Variable | Effect |
//! |---|---|
//! | `AGENTSCROLL_TRIES` | how many cases to draw for each piece, or `all` |
//! | `AGENTSCROLL_HOME` | a home folder to try in place of the fixtures; it is copied first |
//! | `AGENTSCROLL_PIECE` | only pieces whose name has this in it |

pub mod exceptions;
pub mod json;
mod outcome;
mod piece;
mod store;

pub use outcome::Outcome;
pub use piece::{Form, Piece};
pub use store::{Store, stores};

use std::collections::BTreeMap;

/// Why some failures are expected, and patterns for their names, in which `*` is any text.
pub type Exception = (&'static str, &'static [&'static str]);

fn matches(name: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(name, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// The failures of one property, by piece and kind of case.
#[derive(Default)]
pub struct Failures(BTreeMap<String, Vec<String>>);

impl Failures {
    pub fn note(&mut self, name: String, verdict: Result<(), String>) {
        if let Err(why) = verdict {
            self.0.entry(name).or_default().push(why);
        }
    }

    pub fn assert_none_but(self, exceptions: &[Exception]) {
        let patterns = || exceptions.iter().flat_map(|(_, patterns)| *patterns);
        let is_excepted = |name: &str| patterns().any(|pattern| matches(name, pattern));
        let line = |(name, all): (&String, &Vec<String>)| {
            format!("{name} ({} times): {:.300}", all.len(), all[0])
        };
        let (excepted, failures): (Vec<_>, _) = self.0.iter().partition(|it| is_excepted(it.0));
        // For `--nocapture`.
        excepted.into_iter().for_each(|it| println!("excepted: {}", line(it)));
        let lines: Vec<_> = failures.into_iter().map(line).collect();
        assert!(lines.is_empty(), "\n{}", lines.join("\n"));
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("AGENTSCROLL_{name}")).ok()
}

fn tries() -> usize {
    variable("TRIES").map_or(1, |it| if it == "all" { usize::MAX } else { it.parse().unwrap() })
}

/// A seeded sample of the cases.
pub fn draw<T>(random: &mut fastrand::Rng, cases: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut cases: Vec<_> = cases.into_iter().collect();
    random.shuffle(&mut cases);
    cases.truncate(tries());
    cases
}

/// One piece, and one way to read it.
pub struct Trial<'a> {
    pub piece: &'a Piece,
    pub clean: &'a Outcome,
    /// Without one, the piece is read as bytes, with no name and no hint.
    store: Option<&'a Store>,
    pub random: fastrand::Rng,
    failures: &'a mut Failures,
}

impl Trial<'_> {
    pub fn is_alone(&self) -> bool {
        self.store.is_none()
    }

    pub fn draw<T>(&mut self, cases: impl IntoIterator<Item = T>) -> Vec<T> {
        draw(&mut self.random, cases)
    }

    /// What comes out when the piece has this content.
    pub fn read(&self, bytes: &[u8]) -> Outcome {
        let Some(store) = self.store else { return Outcome::of_bytes(bytes) };
        self.piece.put(bytes);
        store.read()
    }

    pub fn note(&mut self, case: &str, detail: impl ToString, verdict: Result<(), String>) {
        let how = if self.is_alone() { " alone" } else { "" };
        let verdict = verdict.map_err(|why| format!("{}: {why}", detail.to_string()));
        self.failures.note(format!("{}{how}: {case}", self.piece.name), verdict);
    }
}

/// The property for sources alone.
pub fn each_source(exceptions: &[Exception], property: impl Fn(&mut Trial<'_>)) {
    let (mut failures, mut seeds) = (Failures::default(), fastrand::Rng::with_seed(9));
    for store in stores() {
        for piece in store.pieces().iter().filter(|it| it.is_source) {
            let (clean, random) = (&Outcome::of_bytes(&piece.bytes), seeds.fork());
            property(&mut Trial { piece, clean, store: None, random, failures: &mut failures });
        }
    }
    failures.assert_none_but(exceptions);
}

pub fn each_piece(exceptions: &[Exception], property: impl Fn(&mut Trial<'_>)) {
    let (mut failures, mut seeds) = (Failures::default(), fastrand::Rng::with_seed(9));
    let wanted = variable("PIECE").unwrap_or_default();
    for store in stores() {
        let pieces: Vec<_> =
            store.pieces().into_iter().filter(|it| it.name.contains(&wanted)).collect();
        let clean = store.read();
        for piece in &pieces {
            let alone = piece.is_source.then(|| Outcome::of_bytes(&piece.bytes));
            // A store takes ten times as long to read, so by default only some pieces are tried in it.
            let in_store = (variable("TRIES").is_some() || seeds.u8(..6) == 0)
                .then_some((Some(&store), &clean));
            let ways = in_store.into_iter().chain(alone.iter().map(|it| (None, it)));
            for (store, clean) in ways {
                let (random, failures) = (seeds.fork(), &mut failures);
                property(&mut Trial { piece, clean, store, random, failures });
            }
            in_store.inspect(|_| piece.put(&piece.bytes));
        }
    }
    failures.assert_none_but(exceptions);
}
