use super::json::Fault;
use crate::model::{Error, ErrorCode};

string_set! {
    /// One of the [`Limits`].
    pub enum Limit {
        /// How deep arrays and objects may nest in one record. The default is 512.
        Nesting = "nesting",
        /// The most bytes that are held as one piece: a line, a value, a member of an archive, or a
        /// file that cannot be read in parts. The default is 512 MiB, and over 2 GiB counts as that.
        RecordSize = "record_size",
        /// The most bytes that one compressed file or value may unpack to. The default is 4 GiB.
        DecompressedSize = "decompressed_size",
        /// How far the indexes of one mutation log may reach past the ends of their arrays, all
        /// together. The default is 100,000.
        ArrayIndex = "array_index",
        /// The most members that are read of one archive. The default is 100,000.
        ArchiveMembers = "archive_members",
    }
}

impl Limit {
    /// Says that `what` is past this limit.
    pub(crate) fn passed_by(self, what: &str) -> String {
        format!("{what} is over the limit `{self}`")
    }

    pub(crate) fn error(self, what: &str) -> Error {
        Error::new(ErrorCode::LimitExceeded, self.passed_by(what))
    }
}

/// How large and how deep input may be.
///
/// The defaults lie above what agents write. What is past a limit costs that record or that file,
/// and leaves a diagnostic `limit_exceeded` that names the limit.
///
/// ```
/// use agentscroll::{Limit, Limits, Reader};
///
/// let log = r#"{"session_id": "a", "ts": 1772355600, "text": "Cone 6?"}
/// {"session_id": "a", "ts": 1772355660, "text": "Or cone 10, if the kiln can take it?"}"#;
/// let limits = Limits::new().with(Limit::RecordSize, 64);
/// let session = Reader::new().limits(limits).read_bytes(log)?;
/// assert_eq!(session.counts.prompts, 1);
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    nesting: u64,
    record_size: u64,
    decompressed_size: u64,
    array_index: u64,
    archive_members: u64,
}

impl Limits {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            // Real files reach about 30.
            nesting: 512,
            // The longest string, and so the longest line, that V8 can write.
            record_size: 512 << 20,
            decompressed_size: 4 << 30,
            array_index: 100_000,
            archive_members: 100_000,
        }
    }

    /// Sets one limit.
    #[must_use]
    pub fn with(self, limit: Limit, value: u64) -> Self {
        match limit {
            Limit::Nesting => Self { nesting: value, ..self },
            Limit::RecordSize => Self { record_size: value, ..self },
            Limit::DecompressedSize => Self { decompressed_size: value, ..self },
            Limit::ArrayIndex => Self { array_index: value, ..self },
            Limit::ArchiveMembers => Self { archive_members: value, ..self },
        }
    }

    /// The value of one limit.
    #[inline]
    pub fn get(&self, limit: Limit) -> u64 {
        match limit {
            Limit::Nesting => self.nesting,
            // The index of a record has offsets of 32 bits.
            Limit::RecordSize => self.record_size.min(2 << 30),
            Limit::DecompressedSize => self.decompressed_size,
            Limit::ArrayIndex => self.array_index,
            Limit::ArchiveMembers => self.archive_members,
        }
    }

    /// Whether a record of this size may be read into memory, and then decoded.
    #[inline]
    pub(crate) fn admit(&self, size: u64) -> Result<(), Fault> {
        if size > self.get(Limit::RecordSize) {
            Err(Fault::TooLarge)
        } else if size > TRUSTED as u64 && !has_room(size * 5 / 2) {
            Err(Fault::NoRoom)
        } else {
            Ok(())
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// So many bytes are held without asking. Anything larger is measured first.
pub(crate) const TRUSTED: usize = 8 << 20;

/// Whether the system would give so much memory. Running out of it later would end the process.
#[cold]
pub(crate) fn has_room(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_given = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&trial);
    is_given
}
