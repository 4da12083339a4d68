//! Columns under construction, and the macro that makes a table of them.

use crate::model::Timestamp;
use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, LargeStringBuilder, TimestampMillisecondBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};
use std::sync::Arc;

/// A batch ends at this many rows or bytes.
const ROWS: usize = 16 << 10;
const BYTES: usize = 4 << 20;

/// Its offsets have 64 bits, so that no text is too long.
#[derive(Default)]
pub(super) struct Text(LargeStringBuilder);

impl Text {
    pub(super) fn push<'a>(&mut self, text: impl Into<Option<&'a str>>) -> usize {
        let text = text.into();
        self.0.append_option(text);
        text.map_or(0, str::len)
    }

    pub(super) fn finish(&mut self) -> ArrayRef {
        Arc::new(self.0.finish())
    }
}

macro_rules! columns {
    ($($name:ident($builder:ty): $value:ty = $convert:expr, $finish:expr;)+) => {$(
        #[derive(Default)]
        pub(super) struct $name($builder);

        impl $name {
            pub(super) fn push(&mut self, value: impl Into<Option<$value>>) -> usize {
                self.0.append_option(value.into().map($convert));
                size_of::<$value>()
            }

            pub(super) fn finish(&mut self) -> ArrayRef {
                Arc::new($finish(self.0.finish()))
            }
        }
    )+};
}

use std::convert::identity as same;
type Times = arrow_array::TimestampMillisecondArray;

columns! {
    Flag(BooleanBuilder): bool = same, same;
    Integer(Int64Builder): i64 = same, same;
    // Signed, since differences of unsigned columns wrap around in data frames.
    Count(Int64Builder): u64 = |count| i64::try_from(count).unwrap_or(i64::MAX), same;
    Money(Float64Builder): f64 = same, same;
    Time(TimestampMillisecondBuilder): Timestamp = Timestamp::as_millis,
        |times: Times| times.with_timezone("UTC");
}

/// The rows of a table that are not yet in a batch.
pub(super) trait Rows {
    /// How many there are, and their size.
    fn size(&self) -> (usize, usize);

    fn take(&mut self) -> RecordBatch;

    fn is_full(&self) -> bool {
        let (rows, bytes) = self.size();
        rows >= ROWS || bytes >= BYTES
    }
}

/// Declares a table by what a row is made from, and each column's name, type and value.
macro_rules! table {
    ($name:ident($($source:ident: $type:ty),+) { $($column:ident: $kind:ident = $value:expr,)+ }) => {
        #[derive(Default)]
        pub(super) struct $name {
            size: (usize, usize),
            $($column: $kind,)+
        }

        impl $name {
            pub(super) fn push(&mut self, $($source: $type),+) {
                self.size.0 += 1;
                $(self.size.1 += self.$column.push($value);)+
            }
        }

        impl Rows for $name {
            fn size(&self) -> (usize, usize) {
                self.size
            }

            fn take(&mut self) -> arrow_array::RecordBatch {
                self.size = (0, 0);
                let columns = [$((stringify!($column), self.$column.finish(), true)),+];
                arrow_array::RecordBatch::try_from_iter_with_nullable(columns)
                    .expect("`push` gives every column one value")
            }
        }
    };
}

pub(super) use table;
