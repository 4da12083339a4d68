//! Columns under construction, and the macro that makes a table of them.

use crate::model::Timestamp;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    TimestampMillisecondArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use std::sync::Arc;

/// A batch ends at this many rows or bytes.
pub(super) const ROWS: usize = 16 << 10;
const BYTES: usize = 4 << 20;

/// Plain vectors fill several times as fast as Arrow's builders, and become its buffers uncopied.
#[derive(Default)]
struct Cells<T> {
    values: Vec<T>,
    is_known: Vec<bool>,
}

impl<T> Cells<T> {
    fn reserve(&mut self, rows: usize) {
        self.values.reserve_exact(rows + 1);
        self.is_known.reserve_exact(rows);
    }

    #[inline(always)]
    fn push(&mut self, value: T, is_known: bool) {
        self.values.push(value);
        self.is_known.push(is_known);
    }

    fn take(&mut self) -> (Vec<T>, Option<NullBuffer>) {
        let is_known = std::mem::take(&mut self.is_known);
        let nulls = is_known.contains(&false).then(|| is_known.into());
        (std::mem::take(&mut self.values), nulls)
    }
}

/// Its offsets have 64 bits, so that no text is too long.
#[derive(Default)]
pub(super) struct Text {
    starts: Cells<i64>,
    text: String,
}

impl Text {
    pub(super) fn reserve(&mut self, rows: usize) {
        self.starts.reserve(rows);
        self.text.reserve_exact(64 * rows);
    }

    #[inline(always)]
    pub(super) fn push<'a>(&mut self, text: impl Into<Option<&'a str>>) -> usize {
        let text = text.into();
        self.starts.push(self.text.len() as i64, text.is_some());
        text.inspect(|text| self.text.push_str(text)).map_or(0, str::len)
    }

    pub(super) fn finish(&mut self) -> ArrayRef {
        let ((mut offsets, nulls), mut text) = (self.starts.take(), std::mem::take(&mut self.text));
        offsets.push(text.len() as i64);
        text.shrink_to_fit();
        let offsets = OffsetBuffer::new(offsets.into());
        Arc::new(LargeStringArray::new(offsets, text.into_bytes().into(), nulls))
    }
}

macro_rules! columns {
    ($($name:ident: $value:ty => $stored:ty = $convert:expr, $array:expr;)+) => {$(
        #[derive(Default)]
        pub(super) struct $name(Cells<$stored>);

        impl $name {
            pub(super) fn reserve(&mut self, rows: usize) {
                self.0.reserve(rows);
            }

            #[inline(always)]
            pub(super) fn push(&mut self, value: impl Into<Option<$value>>) -> usize {
                let value = value.into().map($convert);
                self.0.push(value.unwrap_or_default(), value.is_some());
                size_of::<$value>()
            }

            pub(super) fn finish(&mut self) -> ArrayRef {
                let (values, nulls) = self.0.take();
                Arc::new($array(values.into(), nulls))
            }
        }
    )+};
}

use std::convert::identity as same;

columns! {
    Flag: bool => bool = same, BooleanArray::new;
    Integer: i64 => i64 = same, Int64Array::new;
    // Signed, since differences of unsigned columns wrap around in data frames.
    Count: u64 => i64 = |count| i64::try_from(count).unwrap_or(i64::MAX), Int64Array::new;
    Money: f64 => f64 = same, Float64Array::new;
    Time: Timestamp => i64 = Timestamp::as_millis,
        |times, nulls| TimestampMillisecondArray::new(times, nulls).with_timezone("UTC");
}

/// The rows of a table that are not yet in a batch.
pub(super) trait Rows {
    /// How many there are, and their size.
    fn size(&self) -> (usize, usize);

    /// A column that has to grow is copied, and touches twice the memory.
    fn reserve(&mut self, rows: usize);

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

            fn reserve(&mut self, rows: usize) {
                $(self.$column.reserve(rows.min(super::column::ROWS));)+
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
