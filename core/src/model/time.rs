use super::{Error, ErrorCode};
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

/// An instant, to the millisecond. It prints and parses as RFC 3339. Libraries of dates take it
/// as a [`SystemTime`].
///
/// ```
/// use agentscroll::Timestamp;
/// use std::time::{Duration, SystemTime};
///
/// let time: Timestamp = "2026-03-01T09:00:00+01:00".parse()?;
/// assert_eq!(time.to_string(), "2026-03-01T08:00:00.000Z");
/// let earlier = SystemTime::from(time) - Duration::from_secs(90);
/// assert_eq!(Timestamp::try_from(earlier)?.to_string(), "2026-03-01T07:58:30.000Z");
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
        as_javascript_writes(text).or_else(|| {
            let time = jiff::fmt::temporal::DateTimeParser::new().parse_timestamp(text).ok()?;
            Self::from_millis(time.as_millisecond())
        })
    }

    /// RFC 3339, a number for `from_epoch`, or a date and time without a zone. That is taken as
    /// UTC, so that the result does not depend on the machine that reads it.
    pub(crate) fn from_text(text: &[u8]) -> Option<Self> {
        Self::parse(text).or_else(|| match std::str::from_utf8(text).ok()?.parse() {
            Ok(number) => Self::from_fractional(number),
            Err(_) => Self::parse(&[text, b"Z"].concat()),
        })
    }

    /// Seconds, milliseconds, microseconds or nanoseconds since the epoch. Each unit has a range
    /// of its own for the years 2001 to 2286; any other number is milliseconds.
    pub(crate) fn from_epoch(number: i64) -> Option<Self> {
        Self::from_millis(match number.checked_ilog10() {
            Some(9) => number * 1000,
            Some(15) => number / 1000,
            Some(18) => number / 1_000_000,
            _ => number,
        })
    }

    /// `from_epoch` for a number that may have a fraction.
    pub(crate) fn from_fractional(number: f64) -> Option<Self> {
        let millis = if (1e9..1e10).contains(&number) { (number * 1e3).round() } else { number };
        number.is_finite().then(|| Self::from_epoch(millis as i64))?
    }

    /// The milliseconds from `start` to this, unless the clock went back.
    pub(crate) fn since(self, start: Self) -> Option<u64> {
        (self.0 - start.0).try_into().ok()
    }
}

/// `2026-03-01T08:00:00.000Z`, which nearly every record has, in a fraction of the general time.
/// Its leap years are those of this century.
fn as_javascript_writes(text: &[u8]) -> Option<Timestamp> {
    const PATTERN: &[u8; 24] = b"2000-00-00T00:00:00.000Z";
    const LARGEST: &[u8; 24] = b"2099-19-39T29:59:59.999Z";
    const DAYS_BEFORE: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    let text: &[u8; 24] = text.try_into().ok()?;
    (0..24)
        .fold(true, |all, at| all & (PATTERN[at] <= text[at]) & (text[at] <= LARGEST[at]))
        .then_some(())?;
    let digit = |at: usize| i64::from(text[at] & 15);
    let two = |at: usize| digit(at) * 10 + digit(at + 1);
    let (year, month, day, hour) = (two(2), two(5) as usize, two(8), two(11));
    let before =
        |month: usize| Some(DAYS_BEFORE.get(month)? + i64::from(year % 4 == 0 && month > 1));
    let day_of_year = before(month.checked_sub(1)?)? + day - 1;
    (day > 0 && day_of_year < before(month)? && hour < 24).then_some(())?;
    let days = 10_957 + year * 365 + (year + 3) / 4 + day_of_year;
    let seconds = ((days * 24 + hour) * 60 + two(14)) * 60 + two(17);
    Some(Timestamp(seconds * 1000 + two(20) * 10 + digit(22)))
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

/// A time before the system's earliest, which on Windows is in 1601, becomes the Unix epoch.
impl From<Timestamp> for SystemTime {
    fn from(Timestamp(millis): Timestamp) -> Self {
        let (epoch, distance) = (Self::UNIX_EPOCH, Duration::from_millis(millis.unsigned_abs()));
        let time =
            if millis < 0 { epoch.checked_sub(distance) } else { epoch.checked_add(distance) };
        time.unwrap_or(epoch)
    }
}

/// Drops what is finer than a millisecond.
impl TryFrom<SystemTime> for Timestamp {
    type Error = Error;

    fn try_from(time: SystemTime) -> Result<Self, Error> {
        let millis = jiff::Timestamp::try_from(time).map(jiff::Timestamp::as_millisecond);
        millis.ok().and_then(Self::from_millis).ok_or_else(|| {
            Error::new(ErrorCode::InvalidArgument, "the time is outside the years 1 to 9999")
        })
    }
}

as_string!(Timestamp, { "type": "string", "format": "date-time" });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_parser_agrees_with_the_general_one() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut text = **random
                .choice(&[b"2024-02-29T23:59:59.999Z", b"2000-12-31T00:00:00.000Z"])
                .unwrap();
            for _ in 0..random.usize(..4) {
                text[random.usize(..24)] = *random.choice(b"0123456789:-. +z").unwrap();
            }
            if let Some(quick) = as_javascript_writes(&text) {
                let general: jiff::Timestamp = std::str::from_utf8(&text).unwrap().parse().unwrap();
                assert_eq!(quick.0, general.as_millisecond());
                taken += 1;
            }
        }
        assert!(taken > 5000);
    }
}
