use super::{Error, ErrorCode};
use std::fmt;
use std::str::FromStr;

/// An instant, to the millisecond. It prints and parses as RFC 3339.
///
/// ```
/// let time: agentscroll::Timestamp = "2026-03-01T09:00:00+01:00".parse()?;
/// assert_eq!(time.to_string(), "2026-03-01T08:00:00.000Z");
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The instant that many milliseconds after the Unix epoch, if RFC 3339 can write it.
    pub fn from_millis(millis: i64) -> Option<Self> {
        const YEAR_ONE: i64 = -62_135_596_800_000;
        (millis >= YEAR_ONE && jiff::Timestamp::from_millisecond(millis).is_ok())
            .then_some(Self(millis))
    }

    /// Milliseconds since the Unix epoch.
    pub fn as_millis(self) -> i64 {
        self.0
    }

    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let time = jiff::fmt::temporal::DateTimeParser::new().parse_timestamp(text).ok()?;
        Self::from_millis(time.as_millisecond())
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A fixed width, so that the strings sort as the instants do.
        write!(f, "{:.3}", jiff::Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let message = "expected an RFC 3339 time, such as 2026-03-01T08:00:00Z";
        Self::parse(text.as_bytes()).ok_or_else(|| Error::new(ErrorCode::InvalidArgument, message))
    }
}

as_string!(Timestamp, { "type": "string", "format": "date-time" });
